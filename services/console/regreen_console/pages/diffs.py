"""A unified diff as files and numbered lines."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_SAME_PATH = re.compile(r"a/(.+) b/\1")
_SAYS_NOTHING = ("index ", "--- ", "+++ ")
# Whoever approves a patch must see what would hide or reorder its text.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]")


class Row(NamedTuple):
    kind: str
    old: int | str
    new: int | str
    text: str


@dataclass
class File:
    path: str
    rows: list[Row] = field(default_factory=list)

    def count(self, kind: str) -> int:
        return sum(row.kind == kind for row in self.rows)


def files_of(diff: str) -> list[File]:
    files, old, new, in_hunk = [File("")], 0, 0, False
    for raw in diff.removesuffix("\n").split("\n"):
        line = _UNSEEN.sub(lambda found: f"<U+{ord(found[0]):04X}>", raw.removesuffix("\r"))
        rows = files[-1].rows
        if line.startswith("diff --git "):
            paths, in_hunk = line.removeprefix("diff --git "), False
            files.append(File(same[1] if (same := _SAME_PATH.fullmatch(paths)) else paths))
        elif hunk := _HUNK.match(line):
            old, new, in_hunk = int(hunk[1]), int(hunk[2]), True
            rows.append(Row("note", "", "", line))
        elif in_hunk and line[:1] in "+- ":
            was, stays = line[:1] != "+", line[:1] != "-"
            kind = "same" if was and stays else "added" if stays else "removed"
            rows.append(Row(kind, old if was else "", new if stays else "", line))
            old, new = old + was, new + stays
        elif not line.startswith(_SAYS_NOTHING):
            rows.append(Row("note", "", "", line))
    return [file for file in files if file.path or file.rows]
