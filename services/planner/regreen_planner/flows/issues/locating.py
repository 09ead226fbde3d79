"""Find the files and lines that a bug report is about, by its stack traces, error messages and names."""

import re
from collections.abc import Iterator
from itertools import islice

from regreen_checks.places import places_in
from regreen_guards.roles import LOCK_FILE, TEST_FILE, Language, language_of
from regreen_logs.paths import is_foreign
from regreen_planner.editing.desk import Desk
from regreen_planner.flows.issues.record import Place
from regreen_repo.files import read_text

MAX_CHARACTERS = 60_000
MAX_PLACES = 6
MAX_NAMES = 12
MAX_MESSAGES = 6
MAX_SEARCHES = 24
TOO_COMMON = 3
"""A name or a message in more places than this points at none of them."""

_PYTHON_FRAME = re.compile(r'File "([^"\n]+)", line (\d{1,7}).*\n[ \t]+(?!File ")(\S.*)')
_ERROR = re.compile(
    r"(?m)(?:\b\w*(?:Error|Exception|Warning)|\b(?i:error|panic|fatal|warning)|错误|报错|异常)[:\uff1a][ \t]*(\S.*)"
)
_QUOTED = re.compile(r'"([^"\n]{4,200})"|`([^`\n]{4,200})`|[“「]([^”」\n]{4,200})[”」]')
_FILLED_IN = re.compile(r"""'[^']*'|"[^"]*"|\S*[\d/\\]\S*|[:\uff1a]\s*""", re.ASCII)
_SPAN = re.compile(r"(?<!`)`([\w.:#]{3,80})(?:\([^`\n]*\))?`")
_CODE_LIKE = re.compile(
    r"\b(?:[A-Za-z_]\w{2,60}(?=\()|\w*[a-z]_[a-z]\w*|[A-Za-z][a-z]+(?:[A-Z][a-z0-9]+)+)\b", re.ASCII
)


def locate(report: str, desk: Desk) -> list[Place]:
    """The most telling first, and tests last."""
    lines = (line[:500] for line in report[:MAX_CHARACTERS].replace("\r\n", "\n").split("\n"))
    report = "\n".join(lines)
    cited = list(_cited(report, desk))
    lined = [place for place in cited if place.line]
    found: dict[tuple[str, int], Place] = {}
    for place in [*lined[:3], *_messages(report, desk), *_names(report, desk), *lined[3:], *cited]:
        if place.line or all(path != place.path for path, _ in found):
            found.setdefault((place.path, place.line), place)
    return sorted(found.values(), key=lambda place: bool(TEST_FILE.search(place.path)))[:MAX_PLACES]


def _is_source(path: str) -> bool:
    return language_of(path) is not Language.PROSE and not LOCK_FILE.search(path)


def _cited(report: str, desk: Desk) -> Iterator[Place]:
    frames = {(_own(path, desk), int(line)): source.strip() for path, line, source in _PYTHON_FRAME.findall(report)}
    places = [(path, line) for printed, line in places_in(report) if (path := _own(printed, desk))]
    # Python prints the innermost frame last, and the others print it first.
    for path, line in reversed(places) if "most recent call last" in report else places:
        lines = [text.strip() for text in read_text(desk.files, path).split("\n")]
        # The reporter may run another version, in which the line was elsewhere.
        if same := [number for number, text in enumerate(lines, 1) if text == frames.get((path, line))]:
            _, line = min((abs(number - line), number) for number in same)
        is_there = 0 < line <= len(lines)
        yield Place(
            path=path, line=line if is_there else 0, why="the report points here" if is_there else "the report names it"
        )


def _own(printed: str, desk: Desk) -> str | None:
    """Unlike a CI, a reporter has the project installed among their libraries."""
    _, *installed = re.split(r"(?:site|dist)-packages/", printed.replace("\\", "/"))
    if installed:
        return desk.tracked.resolve(installed[-1])
    rooted = f"/{printed}"
    return None if is_foreign(rooted) else desk.tracked.resolve(printed) or desk.tracked.resolve(rooted)


def _messages(report: str, desk: Desk) -> Iterator[Place]:
    quoted = ("".join(groups) for groups in _QUOTED.findall(report))
    texts = [*_ERROR.findall(report), *(text for text in quoted if " " in text or not text.isascii())]
    searches = 0
    for text in list(dict.fromkeys(texts))[:MAX_MESSAGES]:
        for part in islice(_fixed_parts(text), MAX_SEARCHES - searches):
            searches += 1
            hits = [hit for hit in desk.mirror.grep(desk.commit, part, 50) if _is_source(hit[0])]
            own = [(path, line) for path, line, _ in hits if not TEST_FILE.search(path)]
            if 0 < len(own) <= TOO_COMMON:
                yield from (Place(path=path, line=line, why="it has the message", named=part) for path, line in own)
            if own:
                break


def _fixed_parts(message: str) -> Iterator[str]:
    """What a program would have as a literal: the message less the values in it, and then its first or last words."""
    parts = sorted(
        (part.strip(" .,`\"'。\0") for part in _FILLED_IN.split(message.replace("\0", ""))), key=len, reverse=True
    )
    words = parts[0].split()
    ends = [" ".join(words[:3]), " ".join(words[-3:])] if len(words) > 3 else []
    yield from (part for part in [*parts[:2], *ends] if len(part.encode()) >= 10)


def _names(report: str, desk: Desk) -> Iterator[Place]:
    spans = [part for span in _SPAN.findall(report) for part in reversed(re.split(r"[.:#]+", span)) if len(part) > 2]
    for name in list(dict.fromkeys([*spans, *_CODE_LIKE.findall(report)]))[:MAX_NAMES]:
        defined = [(path, line) for path, line in desk.definitions(name) if _is_source(path)]
        if len(defined) <= TOO_COMMON:
            yield from (Place(path=path, line=line, why="it defines", named=name) for path, line in defined)
