"""Where a patch may write."""

import re
import unicodedata

from regreen_repo.files import FOLDER, SUBMODULE, SYMLINK, FilesWithModes

MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 1024

# NTFS ignores trailing dots and spaces and a stream's name, and knows `.git` as `git~1` too.
_GIT_FOLDER = re.compile(r"(?:\.git|git~\d+)[. ]*(?::.*)?")
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]|~[/\\]")
DIRECTION_MARKS = re.compile("[\u202a-\u202e\u2066-\u2069]")
LINKS = {SYMLINK: "a symbolic link", SUBMODULE: "a submodule"}


def path_objection(path: str, files: FilesWithModes) -> str | None:
    """Why nothing may be written at `path`, as a phrase that follows "it"."""
    if reason := spelling_objection(path):
        return reason
    names = path.split("/")
    for depth in range(1, len(names) + 1):
        mode, is_last = files.mode("/".join(names[:depth])), depth == len(names)
        if mode in LINKS:
            return f"writes {'onto' if is_last else 'through'} {LINKS[mode]}"
        if mode is not None and (mode == FOLDER) == is_last:
            return "writes a file in place of a folder" if is_last else "takes a file for a folder"
    return None


def spelling_objection(path: str) -> str | None:
    if any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in path) or DIRECTION_MARKS.search(path):
        return "has a control character in a path"
    names = re.split(r"[/\\]", path)
    if _ABSOLUTE.match(path) or any(name.rstrip(" ") == ".." for name in names):
        return "writes outside the tree"
    if any(_GIT_FOLDER.fullmatch(folded(name)) for name in names):
        return "writes into .git"
    if "" in names or "." in names or "\\" in path:
        return "has a path that is not in its plain form"
    if len(path.encode()) > MAX_PATH_BYTES or any(len(name.encode()) > MAX_NAME_BYTES for name in names):
        return "has a path that is too long"
    return None


def folded(path: str) -> str:
    """As macOS and Windows compare names. HFS+ leaves out characters that have no width."""
    visible = path if path.isascii() else "".join(letter for letter in path if unicodedata.category(letter) != "Cf")
    return unicodedata.normalize("NFC", visible).casefold()
