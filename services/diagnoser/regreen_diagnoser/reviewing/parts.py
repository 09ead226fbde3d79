"""Cut a diff into the parts that a model reads, redacted and numbered."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from regreen_diagnoser.reviewing.diffs import ChangedFile, Diff, Row
from regreen_diagnoser.voting.excerpts import one_line
from regreen_guards.roles import Language

PART_BYTES = 24_000
LINE_CHARACTERS = 2000


@dataclass(frozen=True)
class Piece:
    """One file's change, or as much of it as fits into a part."""

    file: ChangedFile
    name: str
    """The path as a model is shown it."""
    rows: frozenset[Row]
    text: str


def pieces_of(diff: Diff, characters: int, redact: Callable[[str], str]) -> list[Piece]:
    """Code comes first, so that the limit falls on prose and deleted files."""
    pieces, room = [], characters
    for file in sorted(diff.files, key=_importance):
        for piece in _pieces(file, diff, redact) if room > 0 else [None]:
            if piece and len(piece.text) <= room:
                pieces.append(piece)
                room -= len(piece.text)
            else:
                diff.gaps.add(
                    file.path, f"not read in full by a model, which is shown {characters:,} characters at most"
                )
                break
    return pieces


def parts_of(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    part: list[Piece] = []
    for piece in pieces:
        if part and sum(len(each.text.encode()) for each in [*part, piece]) > PART_BYTES:
            yield part
            part = []
        part.append(piece)
    if part:
        yield part


def _importance(file: ChangedFile) -> tuple[bool, bool, bool, str]:
    return not file.edit.new.exists, file.edit.language is Language.PROSE, file.edit.is_test, file.path


def _pieces(file: ChangedFile, diff: Diff, redact: Callable[[str], str]) -> Iterator[Piece]:
    """Each line of outside text has a prefix of ours, so none can pass for a heading."""
    name, text_of = one_line(redact(file.path), LINE_CHARACTERS), file.redacted(redact)
    shown: dict[Row, str] = {}
    size = 0
    for hunk in file.hunks:
        for row in hunk:
            text = text_of(row)
            if len(text) > LINE_CHARACTERS and row.sign == "+":
                diff.gaps.add(file.path, f"with lines that a model read only up to {LINE_CHARACTERS:,} characters")
            line = ("...\n" if shown and row is hunk[0] else "") + f"{row.sign}{row.number}| {_shown(text)}"
            if size + len(line.encode()) > PART_BYTES:
                yield _piece(file, name, shown)
                shown, size = {}, 0
            shown[row] = line
            size += len(line.encode()) + 1
    if shown:
        yield _piece(file, name, shown)


def _shown(text: str) -> str:
    indent = text[: len(text) - len(text.lstrip(" \t"))]
    return indent[:80] + one_line(text, LINE_CHARACTERS)


def _piece(file: ChangedFile, name: str, shown: dict[Row, str]) -> Piece:
    return Piece(file, name, frozenset(shown), "\n".join([f"FILE {name}", *shown.values()]))
