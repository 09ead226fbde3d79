"""Take out of a tree all that a job has written or touched, so that the next job need not get a whole new one."""

import os
import stat
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

from regreen_sandbox import folders
from regreen_sandbox.changes import stamp


class Inventory:
    """What a tree holds before a job. The folder around the tree must be out of the job's reach."""

    def __init__(self, tree: Path) -> None:
        self._tree, self._beside = str(tree), tree.parent
        began = _file_clock(self._beside)
        self._stamps = {self._tree: stamp(tree.lstat())}
        waiting = [self._tree]
        while waiting:
            for entry in list(os.scandir(waiting.pop())):
                self._stamps[entry.path] = stamp(entry.stat(follow_symlinks=False))
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
        # Some file systems count whole seconds, and a write within the same one would not show.
        while _file_clock(self._beside) == began:
            time.sleep(0.001)

    def sweep(self) -> None:
        """Leaves only untouched files and their folders. None of the job's processes may be left."""
        with folders.temporary(self._beside) as trash:
            waiting, kept = [self._tree], []
            while waiting:
                status = os.lstat(path := waiting.pop())
                known, is_folder = self._stamps.get(path), stat.S_ISDIR(status.st_mode)
                if stamp(status) != known:
                    if not is_folder:
                        os.unlink(path)  # noqa: PTH108 (thousands of calls)
                        continue
                    if known is None or known[0] != status.st_mode:
                        Path(path).chmod(0o700)
                        Path(path).rename(trash / uuid.uuid4().hex)
                        continue
                    _drop_attributes(path)
                if is_folder:
                    kept.append(path)
                    waiting += [f"{path}/{name}" for name in os.listdir(path)]  # noqa: PTH208
        # Git removes a folder only together with the last file in it.
        for path in reversed(kept[1:]):
            with suppress(OSError):
                os.rmdir(path)  # noqa: PTH106


def _drop_attributes(folder: str) -> None:
    """With these, a folder could hide the cache's layers under it, or set the modes of new files."""
    if sys.platform == "linux":
        for name in os.listxattr(folder):
            if name.startswith(("user.", "system.posix_acl_")):
                os.removexattr(folder, name)


def _file_clock(folder: Path) -> int:
    os.utime(folder)
    return folder.stat().st_ctime_ns
