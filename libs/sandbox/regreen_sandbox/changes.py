"""Find what commands did to a tree, without git and without following a symlink."""

import hashlib
import mmap
import os
import stat
import tempfile
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from regreen_sandbox.interface import ChangedFile

LARGEST_COMPARED = 2 << 20
"""A larger file counts as changed once it is written to, whatever it then holds."""
SMALLEST_CHARGE = 512
"""What even an empty file takes of the limit, which thereby also bounds their number."""
_AS_IT_IS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


@dataclass
class Changes:
    files: dict[str, ChangedFile | None] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)


class Snapshot:
    def __init__(self, tree: Path, ignored: Collection[str]) -> None:
        self._root, self._ignored = f"{tree}/", frozenset(ignored)
        self._before, _ = self._scan()
        self._digests = {
            path: _digest(file)
            for path, status in self._before.items()
            if status.st_size <= LARGEST_COMPARED and (file := self._read(path, status))
        }
        distrusted = () if stamps_show_writes(tree) else self._before
        self._contents = {path: self._content(path) for path in distrusted}

    def changes(self, limit_bytes: int) -> Changes:
        after, unreadable = self._scan()
        changes = Changes(left_out=[folder.rstrip("/") or "." for folder in unreadable])
        for path in sorted(self._before.keys() - after.keys()):
            if not path.startswith(unreadable):
                changes.files[path] = None
        written = [path for path, status in after.items() if not self._is_untouched(path, status)]
        # Edits first and small files next, so that build products cannot crowd out a fix.
        for path in sorted(written, key=lambda path: (path not in self._before, after[path].st_size, path)):
            charge = max(after[path].st_size, SMALLEST_CHARGE)
            file = self._read(path, after[path]) if charge <= limit_bytes else None
            if file and _digest(file) == self._digests.get(path):
                continue
            if file and _as_text(path) == path:
                changes.files[path] = file
                limit_bytes -= charge
            else:
                changes.left_out.append(_as_text(path))
        return changes

    def _is_untouched(self, path: str, status: os.stat_result) -> bool:
        if path not in self._before or stamp(self._before[path]) != stamp(status):
            return False
        return path not in self._contents or self._contents[path] == self._content(path)

    def _content(self, path: str) -> bytes | None:
        """The digest of a plain file of any size."""
        try:
            with os.fdopen(os.open(self._root + path, _AS_IT_IS), "rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
        except OSError:
            return None

    def _scan(self) -> tuple[dict[str, os.stat_result], tuple[str, ...]]:
        """Every file and symlink, and the folders that could not be listed."""
        found, unreadable, folders = {}, [], [""]
        while folders:
            folder = folders.pop()
            try:
                for entry in list(os.scandir(self._root + folder)):
                    path = folder + entry.name
                    if entry.name.lower() == ".git" or path in self._ignored:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(path + "/")
                    elif entry.is_file(follow_symlinks=False) or entry.is_symlink():
                        found[path] = entry.stat(follow_symlinks=False)
            except OSError:
                unreadable.append(folder)
        return found, tuple(unreadable)

    def _read(self, path: str, status: os.stat_result) -> ChangedFile | None:
        try:
            if stat.S_ISLNK(status.st_mode):
                return ChangedFile(os.readlink(os.fsencode(self._root + path)), symlink=True)  # noqa: PTH115 (exact bytes)
            descriptor = os.open(self._root + path, _AS_IT_IS)
            try:
                return ChangedFile(os.read(descriptor, status.st_size), bool(status.st_mode & stat.S_IXUSR))
            finally:
                os.close(descriptor)
        except OSError:
            return None


def stamps_show_writes(folder: Path) -> bool:
    """On tmpfs and some other file systems, a write through a memory map moves none of a file's times."""
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"0")
            os.utime(file.fileno(), ns=(0, 0))
            with mmap.mmap(file.fileno(), 1) as mapped:
                mapped[0] += 1  # After the read, the kernel may need to hear no more of the page.
            return os.fstat(file.fileno()).st_mtime_ns != 0
    except OSError:
        return False


def stamp(status: os.stat_result) -> tuple[int, ...]:
    """A command can set a file's time of modification, but not its time of change."""
    return status.st_mode, status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


def _digest(file: ChangedFile) -> tuple[bytes, bool, bool]:
    return hashlib.sha256(file.content).digest(), file.executable, file.symlink


def _as_text(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")
