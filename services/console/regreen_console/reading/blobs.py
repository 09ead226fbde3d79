"""Stored logs and patches, as lines for a person."""

import zlib
from collections.abc import Sequence

from sqlalchemy.orm import Session

from regreen_events.value import Value
from regreen_logs.diagnosis import Evidence
from regreen_store.tables import BlobRow

CONTEXT = 4
MAX_LINE = 2000
MAX_DIFF = 200_000


class Line(Value):
    number: int
    text: str
    cited: bool = False


class Excerpt(Value):
    lines: tuple[Line, ...]
    in_log: bool = True
    """False for words from elsewhere, such as a test report, whose numbers mean nothing."""


class Diff(Value):
    text: str
    cut: bool
    """Only its first 200,000 bytes are here."""


def content(session: Session, blob: str | None) -> bytes | None:
    row = session.get(BlobRow, blob) if blob else None
    return zlib.decompress(row.packed) if row else None


def lines_of(session: Session, blob: str | None) -> list[bytes]:
    log = content(session, blob)
    return log.removesuffix(b"\n").split(b"\n") if log else []


def diff_of(session: Session, blob: str | None) -> Diff | None:
    patch = content(session, blob)
    return Diff(text=patch[:MAX_DIFF].decode(errors="replace"), cut=len(patch) > MAX_DIFF) if patch else None


def numbered(log: Sequence[bytes], start: int, end: int, evidence: Sequence[Evidence]) -> tuple[Line, ...]:
    cited = {number for one in evidence if _is_in(log, one) for number in range(one.start, one.end + 1)}
    return tuple(
        Line(number=number, text=_text(log[number - 1]), cited=number in cited)
        for number in range(max(start, 1), min(end, len(log)) + 1)
    )


def quoted(evidence: Evidence) -> tuple[Line, ...]:
    lines = enumerate(evidence.text.split("\n"), evidence.start)
    return tuple(Line(number=number, text=text, cited=True) for number, text in lines)


def in_context(log: Sequence[bytes], evidence: Sequence[Evidence]) -> tuple[Excerpt, ...]:
    """In the log's order. Citations that are close together share an excerpt."""
    spans: list[list[int]] = []
    elsewhere = []
    for one in sorted(evidence, key=lambda one: one.start):
        if not _is_in(log, one):
            elsewhere.append(Excerpt(lines=quoted(one), in_log=False))
        elif spans and one.start - CONTEXT <= spans[-1][1] + 1:
            spans[-1][1] = max(spans[-1][1], one.end + CONTEXT)
        else:
            spans.append([one.start - CONTEXT, one.end + CONTEXT])
    return (*(Excerpt(lines=numbered(log, start, end, evidence)) for start, end in spans), *elsewhere)


def _is_in(log: Sequence[bytes], evidence: Evidence) -> bool:
    """A citation of a very long line is only a part of it."""
    if not 1 <= evidence.start <= evidence.end <= len(log):
        return False
    cited = b"\n".join(log[evidence.start - 1 : evidence.end]).decode(errors="replace")
    return max(evidence.text.split("\n"), key=len).strip(" .…")[:40] in cited


def _text(line: bytes) -> str:
    return line[:MAX_LINE].decode(errors="replace") + "…" * (len(line) > MAX_LINE)
