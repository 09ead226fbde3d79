"""One file of a patch."""

from dataclasses import dataclass
from typing import Self

from regreen_repo.files import PLAIN, FilesWithModes


@dataclass(frozen=True)
class FileChange:
    path: str
    before: bytes | None
    after: bytes | None
    before_mode: int = PLAIN
    after_mode: int = PLAIN

    @classmethod
    def between(cls, old: FilesWithModes, new: FilesWithModes, path: str) -> Self:
        return cls(path, old.read(path), new.read(path), old.mode(path) or PLAIN, new.mode(path) or PLAIN)
