"""The policy of the issues flow."""

from regreen_config.connections import Section


class Issues(Section):
    def narrowed_by(self, asked: "Issues") -> "Issues":
        return asked
