"""Make cases of files. Nothing is stored here, so a file that cannot be read stops an import before it begins."""

import hashlib
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from regreen_events.cases import Case, Outcome
from regreen_knowledge.cases import MAX_CHARACTERS, clean_text
from regreen_knowledge.reading.dates import is_day_first, read_date
from regreen_knowledge.reading.markdown import markdown_records
from regreen_knowledge.reading.records import Record, UnreadableCases, field_named, field_of
from regreen_knowledge.reading.tables import csv_records, json_records
from regreen_logs.diagnosis import Category
from regreen_logs.terminal import without_controls

MAX_FILE_BYTES = 2**30
NO_REPOSITORY = "kb:imported"
READERS = {"markdown": markdown_records, "jsonl": json_records, "csv": csv_records}

_SUFFIXES = {".md": "markdown", ".markdown": "markdown", ".csv": "csv", ".tsv": "csv"}
_SUFFIXES |= dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl")
_OFFICE = (".xlsx", ".xls", ".ods", ".docx", ".doc", ".odt", ".pdf")
_LONGEST_NAME = 300
_PLACEHOLDER = re.compile(r"[-\u2013\u2014?]*|#?n/?a|null|none|nan|\\N|tbd|_?no response_?", re.I)
# Jira's "Resolution" says how a ticket was closed, not what was done.
_TICKET_STATE = re.compile(
    r"fixed|done|(?:un)?resolved|closed|open|won.?t (?:fix|do)|duplicate|invalid|incomplete|cannot reproduce"
    r"|not a (?:bug|problem)|works for me|declined|implemented",
    re.I,
)


@dataclass(frozen=True)
class Options:
    resolve_repo: Callable[[str], str]
    """Gives the key of a repository as a person named it."""
    redact: Callable[[str], str]
    repo: str | None = None
    """For every case, whatever its row says."""
    format: str | None = None
    encoding: str = "utf-8-sig"
    day_first: bool | None = None


@dataclass(frozen=True)
class Read:
    place: str
    case: Case
    patch: bytes | None


@dataclass
class Reading:
    cases: list[Read] = field(default_factory=list)
    _remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def remark(self, what: str, place: str) -> None:
        self._remarks[what].append(place)

    @property
    def notes(self) -> list[str]:
        return [
            f"{what}: {places[0]}" + (f" and {len(places) - 1} more" if places[1:] else "")
            for what, places in self._remarks.items()
        ]


def read_cases(paths: Sequence[Path], options: Options) -> Reading:
    reading = Reading()
    for path in _files(paths, reading):
        if path.suffix.lower() in _OFFICE:
            raise UnreadableCases(f"{path} is not text; save it as CSV or Markdown")
        kind = options.format or _SUFFIXES.get(path.suffix.lower())
        if kind is None:
            raise UnreadableCases(f"{path}: its name does not tell its format; add --format {'|'.join(READERS)}")
        records = list(READERS[kind](text_of_file(path, options.encoding), str(path)))
        parts = [(record.place, _Parts(record)) for record in records]
        day_first = is_day_first(((place, part.one("at")) for place, part in parts), options.day_first)
        before = len(reading.cases)
        for place, part in parts:
            if case := _case(place, part, options, day_first, reading):
                reading.cases.append(Read(place, case, part.patch(place)))
        if records and len(reading.cases) == before:
            raise UnreadableCases(f"{path} has no case: nothing in it is named title, summary, description or the like")
        if not records:
            reading.remark("Nothing to import in", str(path))
        unknown = (name.strip() for record in records for name, text in record.values if text and not field_of(name))
        if names := list(dict.fromkeys(filter(None, unknown))):
            reading.remark("Fields that were not read", f"{path} ({', '.join(names)[:200]})")
    return reading


def _files(paths: Sequence[Path], reading: Reading) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        inside = [file for file in sorted(path.rglob("*")) if file.is_file()]
        # Hidden folders, and the files that editors and archivers leave beside the real ones.
        visible = [file for file in inside if not any(part[0] in ".~" for part in file.relative_to(path).parts)]
        readable = [file for file in visible if file.suffix.lower() in _SUFFIXES]
        if not readable:
            raise UnreadableCases(f"{path} holds no Markdown, JSON Lines or CSV file")
        for file in visible:
            if file.suffix.lower() in (*_OFFICE, ".txt", ".rst", ".adoc", ".html"):
                reading.remark("Left out, being no Markdown, JSON Lines or CSV file", str(file))
        yield from readable


def text_of_file(path: Path, encoding: str) -> str:
    advice = "save it as UTF-8, or name its encoding, as in --encoding utf-16, cp1252 or gbk"
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UnreadableCases(f"{path} is larger than {MAX_FILE_BYTES // 2**30} GiB; split it")
        text = path.read_bytes().decode(encoding)
    except OSError as error:
        raise UnreadableCases(f"cannot read {path}: {error.strerror}") from None
    except LookupError:
        raise UnreadableCases(f"there is no encoding named {encoding}") from None
    except UnicodeError:
        raise UnreadableCases(f"{path} is not {encoding.removesuffix('-sig')} text; {advice}") from None
    if "\0" in text[:20]:
        raise UnreadableCases(f"{path} is not {encoding.removesuffix('-sig')} text; {advice}")
    return text.lstrip("\ufeff").rstrip("\x1a")


class _Parts:
    """A record's texts by field."""

    def __init__(self, record: Record) -> None:
        self._texts: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self.is_export = {"incident", "fingerprint", "outcome", "patch_text"} <= {name for name, _ in record.values}
        for name, text in record.values:
            found = field_named(name)
            if not found or not text:
                continue
            if not self.is_export:
                lines = unicodedata.normalize("NFC", text).replace("\xa0", " ").splitlines()
                text = "\n".join(without_controls(line).rstrip() for line in lines).strip()
                if _PLACEHOLDER.fullmatch(text) or (found[0] == "fix" and _TICKET_STATE.fullmatch(text)):
                    continue
                if found[0] not in ("summary", "evidence", "cause", "fix", "reason", "url", "patch") and not _is_name(
                    text
                ):
                    found = ("evidence", 0)
            self._texts[found[0]].append((found[1], text))

    def one(self, name: str) -> str:
        return min(self._texts[name], key=lambda pair: pair[0], default=(0, ""))[1]

    def all(self, name: str) -> list[str]:
        return list(dict.fromkeys(text for _, text in self._texts[name]))

    @property
    def outcome(self) -> Outcome | None:
        word = unicodedata.normalize("NFKC", self.one("outcome")).lower().strip(" .!")
        return Outcome(word) if word in tuple(Outcome) else None

    def patch(self, place: str) -> bytes | None:
        try:
            return self.one("patch").encode(errors="surrogateescape") or None
        except UnicodeError:
            raise UnreadableCases(f"{place}: patch_text is not text") from None


def _is_name(text: str) -> bool:
    return len(text) <= _LONGEST_NAME and "\n" not in text


def _case(place: str, parts: _Parts, options: Options, day_first: bool, reading: Reading) -> Case | None:
    texts = _texts(parts)
    if not (texts["summary"] or parts.is_export):
        reading.remark("Left out, having no title or description", place)
        return None
    if max(map(len, texts.values())) > MAX_CHARACTERS:
        reading.remark(f"Cut at {MAX_CHARACTERS:,} characters", place)
    texts = {name: clean_text(text, options.redact) for name, text in texts.items()}
    at = read_date(parts.one("at"), day_first) if parts.one("at") else None
    if parts.one("at") and not at:
        reading.remark("Dated today, as the date was not understood", place)
    if parts.one("outcome") and not parts.outcome:
        reading.remark(f"Taken as documented, as the outcome is none of {', '.join(Outcome)}", place)
    try:
        repo = options.repo or options.resolve_repo(parts.one("repo") or NO_REPOSITORY)
    except UnreadableCases as error:
        raise UnreadableCases(f"{place}: {error}") from None
    names = {
        name: clean_text(parts.one(name), options.redact) for name in ("incident", "fingerprint", "url", "category")
    }
    if max(len(repo), len(names["incident"]), len(names["fingerprint"])) > 2 * _LONGEST_NAME:
        raise UnreadableCases(f"{place}: its id, fingerprint or repository has over {2 * _LONGEST_NAME} characters")
    if not parts.is_export:
        names["category"] = names["category"].lower() or Category.UNKNOWN
        names["incident"] = names["incident"] or _made_up_id([*texts.values(), names["url"], str(at and at.date())])
    outcome = parts.outcome or Outcome.DOCUMENTED
    return Case.model_validate(texts | names | {"repo": repo, "at": at, "outcome": outcome, "patch": None})


def _texts(parts: _Parts) -> dict[str, str]:
    summary = parts.one("summary")
    evidence = [text for text in parts.all("summary") if text != summary] + parts.all("evidence")
    texts = {name: "\n\n".join(parts.all(name)) for name in ("cause", "fix", "reason")}
    if not parts.is_export:
        if parts.one("outcome") and not parts.outcome:
            evidence.append(parts.one("outcome"))
        if texts["reason"] and parts.outcome not in (Outcome.REJECTED, Outcome.REVERTED):
            texts |= {"cause": f"{texts['cause']}\n\n{texts['reason']}".strip(), "reason": ""}
        if "\n" in summary:
            evidence.insert(0, summary)
        summary = (summary or "\n".join([*evidence, texts["cause"]]).strip()).partition("\n")[0]
    return {"summary": summary, "evidence": "\n\n".join(evidence), **texts}


def _made_up_id(contents: Sequence[str]) -> str:
    """From what it says and not from its file's name: two folders may each hold a `postmortem.md`."""
    words = [content.split() for content in contents]
    return "doc-" + hashlib.sha256(json.dumps(words).encode()).hexdigest()[:16]
