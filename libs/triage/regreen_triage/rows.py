"""Read issues from JSON Lines, or from the JSON list that a forge's API or command gives."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from regreen_knowledge.reading.files import text_of_file
from regreen_knowledge.reading.records import Record, UnreadableCases
from regreen_knowledge.reading.tables import json_records
from regreen_triage.text import MAX_BODY, Text


@dataclass(frozen=True)
class Row:
    repo: str
    number: int
    text: Text
    labels: tuple[str, ...] = ()
    open: bool = True

    @property
    def key(self) -> tuple[str, int]:
        return self.repo.casefold(), self.number


def read_rows(path: Path, encoding: str, redact: Callable[[str], str]) -> list[Row]:
    """Raises `UnreadableCases`."""
    return [_row(record, redact) for record in json_records(text_of_file(path, encoding), str(path))]


def _row(record: Record, redact: Callable[[str], str]) -> Row:
    fields = {name.strip().casefold(): text.strip() for name, text in record.values}

    def field(*names: str) -> str:
        return next((fields[name] for name in names if fields.get(name)), "")

    if not fields.keys() & {"title", "body"}:
        raise UnreadableCases(f"{record.place} has no title or body")
    written = field("number", "iid")
    if not (number := re.fullmatch(r"#?(\d{1,18})", written)):
        found = f"the number {written[:40]!r}, which is not a whole number" if written else "no number"
        raise UnreadableCases(f"{record.place} has {found}")
    title, body = (redact(field(*names)[: 4 * MAX_BODY]) for names in (["title"], ["body", "description"]))
    labels = tuple(filter(None, map(str.strip, re.split(r"[\n,;]", field("label", "labels")))))
    repo = field("repo", "repository").encode(errors="replace").decode()
    return Row(repo, int(number[1]), Text.of(title, body), labels, open=field("state").casefold() != "closed")
