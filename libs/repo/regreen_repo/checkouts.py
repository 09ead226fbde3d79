"""A work tree that goes from commit to commit, for which git writes only the files that differ or are missing."""

import json
import os
import shutil
from bisect import bisect
from pathlib import Path

from regreen_repo.git import git, settings
from regreen_repo.history import add_history
from regreen_repo.mirror import Mirror

MAX_PACKS = 50
_ALWAYS_NEW = ("pyproject.toml", "setup.py", "setup.cfg")
"""uv reuses its wheel of a local package for as long as these keep their time of change, whatever its sources do."""


class WorkTree:
    """Git works from a folder that no command sees, and of which the tree gets a copy."""

    def __init__(self, mirror: Mirror, folder: Path) -> None:
        self.tree, self._mirror, self._own = folder / "tree", mirror, folder / "own/.git"
        self._times = folder / "times.json"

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
        self._git("read-tree", "--reset", "-u", "HEAD")
        self._keep_order_of_times()

    def make_clone(self) -> None:
        """One that shares nothing with the mirror: of depth one as in a CI, unless history is kept."""
        shutil.copytree(self._own, self.tree / ".git")
        if not add_history(self._mirror, commit := self._head(), self.tree):
            (self.tree / ".git/shallow").write_text(f"{commit}\n")

    def _keep_order_of_times(self) -> None:
        """Each path keeps its first time, and a new one gets that of the file before it, as in a fresh checkout.

        Otherwise `make` would take a stale file for up to date, only because git has just written it again.
        """
        now = _times_in(str(self.tree))
        first: dict[str, int] = json.loads(self._times.read_bytes()) if self._times.exists() else now
        if new := now.keys() - first.keys():
            known = sorted(first)
            first |= {path: first[known[max(bisect(known, path) - 1, 0)]] if known else now[path] for path in new}
        if new or first is now:
            self._times.write_text(json.dumps(first))
        if moved := [path for path, time in now.items() if time != first[path] or path.endswith(_ALWAYS_NEW)]:
            for path in moved:
                os.utime(self.tree / path, ns=(first[path], first[path]), follow_symlinks=False)
            self._git("update-index", "-q", "--refresh")

    def _git(self, *arguments: str) -> None:
        place = {"GIT_DIR": str(self._own), "GIT_WORK_TREE": str(self.tree)}
        git(*arguments, cwd=self.tree, environment=place | settings({"checkout.workers": "0"}))

    def _head(self) -> str:
        return (self._own / "HEAD").read_text().strip()

    def _add_objects(self, commit: str, *known: str) -> None:
        listed = f"{commit}\n".encode() + self._mirror.git("rev-list", "--objects", f"{commit}^{{tree}}", *known)
        pack = self._own / "objects/pack/p"
        self._mirror.git("pack-objects", "--quiet", "--window=0", "--compression=0", pack, stdin=listed)
        (self._own / "HEAD").write_text(f"{commit}\n")


def _times_in(tree: str) -> dict[str, int]:
    """Each file's time of modification, by its path."""
    times, waiting = {}, [""]
    while waiting:
        folder = waiting.pop()
        for entry in list(os.scandir(f"{tree}/{folder}")):
            if entry.is_dir(follow_symlinks=False):
                waiting.append(f"{folder}{entry.name}/")
            else:
                times[folder + entry.name] = entry.stat(follow_symlinks=False).st_mtime_ns
    return times
