"""The clean tree that each run of a check starts from. A mirror has one, which is swept after each job."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from regreen_repo.checkouts import WorkTree
from regreen_repo.mirror import Mirror
from regreen_sandbox import folders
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
            folders.remove(folder)
        work.move_to(commit)
        inventory = Inventory(work.tree)
        work.make_clone()
        try:
            yield work.tree
        finally:
            try:
                inventory.sweep()
                swept.touch()
            except OSError:  # Perhaps the job has filled the disk, so what it wrote must not stay.
                folders.remove(folder)
