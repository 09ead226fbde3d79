"""The patch that a plan is building, and what the guards make of it."""

from collections.abc import Iterable, Mapping

from regreen_checks.patched import Patched
from regreen_guards import FileChange
from regreen_operator.sealing import seal
from regreen_repo.building import NewFile, merged_tree, with_files


class Workbench(Patched):
    def tree_with(self, tested: str, files: Mapping[str, NewFile | None]) -> str:
        """The patch's tree, with these changes to the commit `tested` added."""
        return merged_tree(self.mirror, self.tree, with_files(self.mirror, tested, files), ancestor=tested)

    def sealed_patch(self, our_secrets: Iterable[str]) -> bytes:
        return seal(self.mirror.diff(self.base_tree, self.tree), self.changes(), our_secrets)

    def changes(self) -> list[FileChange]:
        before, after = self.mirror.files(self.base_tree), self.mirror.files(self.tree)
        paths = self.mirror.changed_paths(self.base_tree, self.tree)
        return [FileChange.between(before, after, path) for path in paths]
