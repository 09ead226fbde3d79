"""The policy of the issues flow."""

from regreen_config.connections import Names, Section


class Issues(Section):
    bug_labels: Names = ("bug", "type: bug", "type::bug", "kind/bug")
    """Globs of the labels that call an issue a bug. From a maintainer, one starts the first attempt at a fix."""
    start_labels: Names = ("regreen-fix",)
    """Globs of the labels by which a maintainer asks for an attempt, as with `/regreen fix`."""

    def narrowed_by(self, asked: "Issues") -> "Issues":
        """What a repository calls its labels is its own affair."""
        return self.model_copy(update=asked.model_dump(exclude_unset=True))
