"""The hunks of a diff."""

from collections.abc import Iterator
from dataclasses import dataclass

import pygit2


@dataclass(frozen=True)
class Hunk:
    path: str
    start: int
    """Its first line in the new file."""
    end: int
    added: tuple[int, ...]
    """The numbers of its added lines."""
    text: str


def hunks_of(diff: pygit2.Diff, max_files: int) -> Iterator[Hunk]:
    for number in range(min(len(diff), max_files)):
        if (patch := diff[number]) is None:
            continue
        for hunk in patch.hunks:
            lines = [line for line in hunk.lines if line.origin in " +-"]
            body = "".join(
                line.origin + line.raw_content.decode(errors="replace").rstrip("\r\n") + "\n" for line in lines
            )
            added = tuple(line.new_lineno for line in lines if line.origin == "+")
            end = hunk.new_start + hunk.new_lines - 1
            yield Hunk(patch.delta.new_file.path, hunk.new_start, end, added, hunk.header + body)
