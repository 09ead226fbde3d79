"""Read the files of a commit or a tree."""

from collections.abc import Iterable, Iterator, Sequence
from threading import Lock

import pygit2
from cachetools import LRUCache, cached

MAX_REMEMBERED_PATHS = 200_000


class TreeFiles:
    def __init__(self, tree: pygit2.Tree) -> None:
        self._tree = tree
        self._paths: Sequence[str] = ()
        self._folders: dict[str, pygit2.Object | None] = {}

    def paths(self) -> Sequence[str]:
        self._paths = self._paths or _paths(self._tree)
        return self._paths

    def read(self, path: str) -> bytes | None:
        entry = self._entry(path)
        return entry.data if isinstance(entry, pygit2.Blob) else None

    def mode(self, path: str) -> int | None:
        entry = self._entry(path)
        return None if entry is None else entry.filemode

    def _entry(self, path: str) -> pygit2.Object | None:
        folder, inside, name = path.rpartition("/")
        # libgit2 would unpack a wide folder again for each file that is looked for under it.
        if inside and folder not in self._folders:
            self._folders[folder] = _child(self._tree, folder)
        return _child(self._folders[folder] if inside else self._tree, name)


def _child(tree: pygit2.Object | None, path: str) -> pygit2.Object | None:
    try:
        return tree[path] if isinstance(tree, pygit2.Tree) else None
    except (KeyError, ValueError):
        return None


def changed_paths(old: Iterable[pygit2.Object], new: Iterable[pygit2.Object], prefix: str = "") -> set[str]:
    """Unlike libgit2's diff, this does not open the folders that are the same."""
    sides = [{(entry.raw_name, entry.filemode, entry.id): entry for entry in tree} for tree in (old, new)]
    found: set[str] = set()
    folders: list[dict[str, pygit2.Tree]] = [{}, {}]
    for key in sides[0].keys() ^ sides[1].keys():
        side = int(key in sides[1])
        if isinstance(entry := sides[side][key], pygit2.Tree):
            folders[side][f"{prefix}{entry.name}/"] = entry
        else:
            found.add(f"{prefix}{entry.name}")
    for folder in {*folders[0], *folders[1]}:
        found |= changed_paths(folders[0].get(folder, ()), folders[1].get(folder, ()), folder)
    return found


# Each service, and each step of a plan, asks about the same few commits.
@cached(
    LRUCache(MAX_REMEMBERED_PATHS, getsizeof=lambda paths: len(paths) + 10), key=lambda tree: tree.id.raw, lock=Lock()
)
def _paths(tree: pygit2.Tree) -> Sequence[str]:
    return tuple(_walk(tree, ""))


def _walk(tree: pygit2.Tree, prefix: str) -> Iterator[str]:
    for entry in tree:
        if isinstance(entry, pygit2.Tree):
            yield from _walk(entry, f"{prefix}{entry.name}/")
        elif isinstance(entry, pygit2.Blob):
            yield f"{prefix}{entry.name}"
