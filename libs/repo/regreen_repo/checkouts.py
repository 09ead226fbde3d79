"""A work tree that goes from commit to commit, for which git writes only the files that differ or are missing."""

import shutil
from pathlib import Path

from regreen_repo.git import git, settings
from regreen_repo.history import add_history
from regreen_repo.mirror import Mirror

MAX_PACKS = 50


class WorkTree:
    """Git works from a folder that no command sees, and of which the tree gets a copy."""

    def __init__(self, mirror: Mirror, folder: Path) -> None:
        self.tree, self._mirror, self._own = folder / "tree", mirror, folder / "own/.git"

    def can_move_to(self, commit: str) -> bool:
        """New attributes may ask for other line ends in files that stay the same."""
        if not self._mirror.has(old := self._head()) or len(list(self._own.glob("objects/pack/*.pack"))) >= MAX_PACKS:
            return False
        return not any(path.endswith(".gitattributes") for path in self._mirror.changed_paths(old, commit))

    def move_to(self, commit: str) -> None:
        """The tree must be absent, or hold nothing but untouched files of the last commit."""
        if not self._own.exists():
            self._own.parent.mkdir(parents=True)
            git("init", "--template=", cwd=self._own.parent)
            self._add_objects(commit)
        elif (old := self._head()) != commit:
            self._add_objects(commit, f"^{old}^{{tree}}")
        self.tree.mkdir(exist_ok=True)
        place = {"GIT_DIR": str(self._own), "GIT_WORK_TREE": str(self.tree)}
        git(
            "read-tree", "--reset", "-u", "HEAD", cwd=self.tree, environment=place | settings({"checkout.workers": "0"})
        )

    def make_clone(self) -> None:
        """One that shares nothing with the mirror: of depth one as in a CI, unless history is kept."""
        shutil.copytree(self._own, self.tree / ".git")
        if not add_history(self._mirror, commit := self._head(), self.tree):
            (self.tree / ".git/shallow").write_text(f"{commit}\n")

    def _head(self) -> str:
        return (self._own / "HEAD").read_text().strip()

    def _add_objects(self, commit: str, *known: str) -> None:
        listed = f"{commit}\n".encode() + self._mirror.git("rev-list", "--objects", f"{commit}^{{tree}}", *known)
        pack = self._own / "objects/pack/p"
        self._mirror.git("pack-objects", "--quiet", "--window=0", "--compression=0", pack, stdin=listed)
        (self._own / "HEAD").write_text(f"{commit}\n")
