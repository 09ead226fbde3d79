"""A pull request's diff, file by file, read from git and never checked out."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import pygit2

from regreen_diagnoser.reviewing.passing_over import IGNORED, VENDORED, Passing
from regreen_events.flows.review import Gap
from regreen_guards import FileChange
from regreen_guards.paths import LINKS
from regreen_guards.source import Edit, Source

MAX_FILES = 3000
MAX_FILE_BYTES = 1 << 20
MAX_BYTES = 30 << 20
CONTEXT_LINES = 8
NAMED_PATHS = 5


class Row(NamedTuple):
    sign: str
    """`+`, `-` or a space."""
    number: int
    """In the old file if it is removed, and else in the new one."""


def _lines(source: Source) -> list[str]:
    """Numbered as git and the forges do: a lone carriage return ends no line."""
    text = source.content.replace(b"\r\n", b"\n").replace(b"\r", b" ")
    is_wide = b"\0" in source.content[:100]
    return (
        (source if is_wide else Source(source.path, text)).text.removesuffix("\n").split("\n") if source.content else []
    )


@dataclass(frozen=True)
class ChangedFile:
    edit: Edit
    old_path: str

    @property
    def path(self) -> str:
        return self.edit.path

    @cached_property
    def old(self) -> list[str]:
        return _lines(self.edit.old)

    @cached_property
    def new(self) -> list[str]:
        return _lines(self.edit.new)

    @cached_property
    def hunks(self) -> list[list[Row]]:
        """Another encoding or other line ends change no line."""
        old, new = ("".join(f"{line}\n" for line in lines).encode() for lines in (self.old, self.new))
        as_text = pygit2.enums.DiffOption.FORCE_TEXT
        patch = pygit2.Patch.create_from(old, new, flag=as_text, context_lines=CONTEXT_LINES)
        return [
            [Row(line.origin, line.old_lineno if line.origin == "-" else line.new_lineno) for line in hunk.lines]
            for hunk in patch.hunks
        ]

    @cached_property
    def added(self) -> set[int]:
        return {row.number for hunk in self.hunks for row in hunk if row.sign == "+"}

    @cached_property
    def removed(self) -> set[int]:
        return {row.number for hunk in self.hunks for row in hunk if row.sign == "-"}

    def redacted(self, redact: Callable[[str], str]) -> Callable[[Row], str]:
        """Each side as a whole, since a hunk may hold the middle of a key."""
        old, new = (redact("\n".join(lines)).split("\n") for lines in (self.old, self.new))
        return lambda row: (old if row.sign == "-" else new)[row.number - 1]


@dataclass
class Gaps:
    _paths: defaultdict[tuple[str, bool], dict[str, None]] = field(default_factory=lambda: defaultdict(dict))

    def add(self, path: str, why: str, expected: bool = False) -> None:
        self._paths[why, expected][path] = None

    def listed(self) -> tuple[Gap, ...]:
        return tuple(
            Gap(why=why, count=len(paths), paths=tuple(paths)[:NAMED_PATHS], expected=expected)
            for (why, expected), paths in self._paths.items()
        )


@dataclass
class Diff:
    files: list[ChangedFile] = field(default_factory=list)
    by_tools: list[ChangedFile] = field(default_factory=list)
    """Generated and lock files, which are only searched for secrets."""
    gaps: Gaps = field(default_factory=Gaps)


def read_diff(repository: pygit2.Repository, since: str, commit: str, passing: Passing) -> Diff:
    changes = repository[since].peel(pygit2.Tree).diff_to_tree(repository[commit].peel(pygit2.Tree))
    changes.find_similar()
    diff, room = Diff(), MAX_BYTES
    for delta in changes.deltas:
        ends = (delta.old_file, delta.new_file)
        old_path, path = (end.raw_path.decode(errors="replace") for end in ends)
        if delta.old_file.id == delta.new_file.id:
            continue
        if (why := passing.why(path, b"")) in (VENDORED, IGNORED):
            diff.gaps.add(path, str(why), expected=True)
        elif delta.new_file.mode in LINKS or delta.old_file.mode == pygit2.enums.FileMode.COMMIT:
            diff.gaps.add(path, "links or submodules", expected=True)
        elif len(diff.files) + len(diff.by_tools) >= MAX_FILES or room <= 0:
            diff.gaps.add(path, why or f"past the limit of {MAX_FILES:,} files and {MAX_BYTES >> 20} MiB", bool(why))
        else:
            before, after = (repository[end.id].read_raw() if end.mode else None for end in ends)
            room -= _take(diff, FileChange(path, before, after), old_path, passing)
    return diff


def _take(diff: Diff, change: FileChange, old_path: str, passing: Passing) -> int:
    """Gives the bytes that it keeps."""
    before, after = change.before or b"", change.after or b""
    why = passing.why(change.path, before or after)
    if "\0" in Source(change.path, (after or before)[:8000]).text:
        diff.gaps.add(change.path, "binary", expected=True)
        return 0
    is_large = max(len(before), len(after)) > MAX_FILE_BYTES
    if why or is_large:
        diff.gaps.add(change.path, why or f"over {MAX_FILE_BYTES >> 20} MiB", expected=bool(why))
    if is_large:
        return 0
    (diff.by_tools if why else diff.files).append(ChangedFile(Edit(change), old_path))
    return len(before) + len(after)
