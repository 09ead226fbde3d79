"""The clean tree that each run of a check starts from. A mirror has one, which is swept after each job."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from regreen_repo.checkouts import WorkTree
from regreen_repo.mirror import Mirror
from regreen_sandbox import folders
from regreen_sandbox.changes import stamps_show_writes
from regreen_sandbox.sweeping import Inventory


@contextmanager
def clean_tree(mirror: Mirror, commit: str) -> Iterator[Path]:
    folder = mirror.path.with_suffix(".checkout")
    work, swept = WorkTree(mirror, folder), folder / "swept"
    with FileLock(f"{folder}.lock"):
        # Without the mark, a process died here, and the tree may hold anything.
        if swept.exists() and work.can_move_to(commit):
            swept.unlink()
        else:
            _discard(folder)
        work.move_to(commit)
        inventory = Inventory(work.tree)
        work.make_clone()
        try:
            yield work.tree
        finally:
            try:
                if stamps_show_writes(folder):
                    inventory.sweep()
                    swept.touch()
                else:
                    folders.remove(folder)
            except OSError:  # Perhaps the job has filled the disk, so what it wrote must not stay.
                folders.remove(folder)


def _discard(folder: Path) -> None:
    """By way of another name, so that a removal that fails or is cut short leaves nothing to be taken for a tree."""
    if folder.exists():
        folder.rename(folder.with_suffix(f".discarded-{uuid.uuid4().hex}"))
    for discarded in list(folder.parent.glob(f"{folder.stem}.discarded-*")):
        folders.remove(discarded)
