"""How large a commit is once it is checked out. A few trees that name one another can stand for billions of files."""

from threading import Lock
from typing import NamedTuple

import pygit2
from cachetools import LRUCache, cached

MAX_ENTRIES = 1_000_000
MAX_GIB = 16
MAX_DEPTH = 100


class _Size(NamedTuple):
    entries: int
    content: int
    depth: int


class _Excess(Exception):
    pass


def excess_of(objects: pygit2.Repository, tree: pygit2.Tree) -> str | None:
    """The limit that the tree is past, if any."""
    try:
        _size(objects.odb, tree, 0)
    except _Excess as excess:
        return str(excess)
    return None


# A commit shares most of its folders with the one before.
@cached(LRUCache(20_000), key=lambda odb, tree, level: tree.id.raw, lock=Lock())
def _size(odb: pygit2.Odb, tree: pygit2.Tree, level: int) -> _Size:
    entries, content, depth = len(tree), 0, 0
    for entry in tree:
        if isinstance(entry, pygit2.Blob):
            content += odb.read_header(entry.id)[1]
        elif isinstance(entry, pygit2.Tree):
            inner = _size(odb, entry, level + 1) if level < MAX_DEPTH else _Size(0, 0, 0)
            entries, content, depth = entries + inner.entries, content + inner.content, max(depth, inner.depth + 1)
        if entries > MAX_ENTRIES:
            raise _Excess(f"more than {MAX_ENTRIES:,} files and folders")
        if content > MAX_GIB << 30:
            raise _Excess(f"more than {MAX_GIB} GiB of files")
        if level + depth > MAX_DEPTH:
            raise _Excess(f"folders more than {MAX_DEPTH} deep")
    return _Size(entries, content, depth)
