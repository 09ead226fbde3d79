"""A full disk is our own outage. What a command does meanwhile says nothing about the repository."""

import os
from pathlib import Path

LEAST_BYTES = 4 << 20
LEAST_FILES = 100
_COMPLAINTS = (b"o space left on device", b"ENOSPC", b"isk quota exceeded", b"Out of diskspace")


def is_full(folder: Path) -> bool:
    disk = os.statvfs(folder)
    # A file system that has no such limit gives none.
    lacks_bytes = disk.f_blocks and disk.f_bavail * disk.f_frsize < LEAST_BYTES
    return bool(lacks_bytes or (disk.f_files and disk.f_favail < LEAST_FILES))


def tells_of_no_room(output: bytes) -> bool:
    return any(complaint in output for complaint in _COMPLAINTS)
