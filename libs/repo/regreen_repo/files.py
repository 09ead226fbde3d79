"""A repository's files at one commit, for code that only reads them."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Protocol, TypeVar, cast
from weakref import WeakKeyDictionary

PLAIN, EXECUTABLE, SYMLINK, SUBMODULE, FOLDER = 0o100644, 0o100755, 0o120000, 0o160000, 0o040000

_Question = TypeVar("_Question", bound=Callable[..., Any])


class Files(Protocol):
    """They never change."""

    def paths(self) -> Sequence[str]:
        """Every file's path from the repository's root, with forward slashes."""

    def read(self, path: str) -> bytes | None:
        """The file's content, or None if there is no such file."""


class FilesWithModes(Files, Protocol):
    def mode(self, path: str) -> int | None:
        """Git's mode for the file, link, submodule or folder, or None if nothing is there."""


def read_text(files: Files, path: str) -> str:
    """The file's text with plain line ends, or nothing if there is no such file."""
    return (files.read(path) or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")


def once_per_files(question: _Question) -> _Question:
    """Keeps the answers for as long as the first argument lives. No answer may be changed, or refer to the files."""
    answers: WeakKeyDictionary[Files, dict[tuple[object, ...], object]] = WeakKeyDictionary()

    @wraps(question)
    def remembering(files: Files, *arguments: object) -> object:
        known = answers.setdefault(files, {})
        if arguments not in known:
            known[arguments] = question(files, *arguments)
        return known[arguments]

    return cast(_Question, remembering)


@once_per_files
def paths_ending(files: Files, *endings: str) -> Sequence[str]:
    return [path for path in files.paths() if path.endswith(endings)]


def paths_named(files: Files, *names: str) -> list[str]:
    """The files of these names, in any folder."""
    return [path for path in paths_ending(files, *names) if path.rpartition("/")[2] in names]
