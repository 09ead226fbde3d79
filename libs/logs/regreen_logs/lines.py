"""A stretch of a log whose lines are cleaned and matched only when somebody looks at them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from regreen_logs.redaction import redact, redact_bytes
from regreen_logs.rulebook import Rule, Rulebook, compiled
from regreen_logs.signs import Role
from regreen_logs.terminal import visible_lines

WIDEST_RAW = 8000
WIDEST = 1000
_ENDING = 200  # a long command line is followed by how it ended
_GAP = " [...] "

_PREFIX = re.compile(
    r"(?:##\[(?:error|warning)\]"
    r"|#\d+ \d+\.\d+(?: |$)"  # BuildKit
    r"|(?:\d\.\d{3}|\d\d\.\d\d|\d{3,4}\.\d) "  # and its repeat of a failed step
    r"| +\[(?:exec|java|junit)\] "  # Ant
    r"|\[[^\]/]{1,80}/[^\]]{1,80}\] +\|(?: |$)"  # act
    r"|(?:@[\w.-]+/)?[\w-]+:(?:[\w-]+:)?(?:build|test|lint|type|check|format|fmt|compile|e2e|ci)[\w:-]*:"
    r"(?: |$)"  # turbo
    r"|[\w./-]+ (?:build|test|lint|typecheck|check|format)(?:[:-][\w:-]+)?: "  # pnpm
    r"|[a-z][\w.-]*[_-]\d+ +\| "  # Compose
    r"|\[\d\] "  # concurrently
    r"|\[\d\d:\d\d:\d\d\] "  # gulp
    r")+"
)


@dataclass(slots=True, eq=False)
class Line:
    number: int
    text: str
    body: str
    """The text without what the CI system or a task runner puts in front of each line."""
    rules: Sequence[Rule]

    @property
    def is_noise(self) -> bool:
        return bool(self.rules) and self.rules[0].sign.role is Role.NOISE

    @property
    def is_wrapper(self) -> bool:
        return any(rule.sign.role is Role.WRAPPER for rule in self.rules)

    @property
    def is_ignored(self) -> bool:
        return bool(self.rules) and self.rules[0].sign.role is Role.IGNORED


def body_of(text: str) -> str:
    prefix = _PREFIX.match(text)
    return text[prefix.end() :] if prefix else text


class Lines:
    def __init__(self, rulebook: Rulebook, first: int = 1) -> None:
        self.first = first
        self.raw: list[bytes] = []
        self.whole: dict[int, bytes] = {}
        """The lines that are too wide for `raw` to hold all of them."""
        self._rulebook = rulebook
        self._read: dict[int, Line] = {}
        self._searched: dict[str, tuple[range, Line | None]] = {}

    @property
    def last(self) -> int:
        return self.first + len(self.raw) - 1

    def extend(self, raw: list[bytes]) -> None:
        if max(map(len, raw)) > WIDEST_RAW:
            self.whole |= {number: line for number, line in enumerate(raw, self.last + 1) if len(line) > WIDEST_RAW}
            raw = [line if len(line) <= WIDEST_RAW else _narrowed(line) for line in raw]
        self.raw += raw

    def forget_before(self, number: int) -> None:
        del self.raw[: max(0, number - self.first)]
        self.first = max(self.first, number)
        self._read.clear()

    def excerpt(self, first: int, last: int) -> "Lines":
        """A copy that outlives `forget_before`."""
        part = Lines(self._rulebook, max(first, self.first))
        part.raw = self.raw[part.first - self.first : max(0, last + 1 - self.first)]
        return part

    def text(self, number: int) -> str:
        return visible_lines(self.raw[number - self.first])[0]

    def whole_body(self, number: int) -> str:
        return body_of(visible_lines(self.whole.get(number) or self.raw[number - self.first])[0])

    def __getitem__(self, number: int) -> Line:
        line = self._read.get(number)
        if line is None:
            line = self._read[number] = Line(number, *self._parsed(self.text(number)))
        return line

    def pick(self, numbers: Sequence[int]) -> list[Line]:
        """Quicker than one at a time."""
        read, raw, first = self._read, self.raw, self.first
        new = {number: raw[number - first] for number in numbers if number not in read}
        distinct = dict.fromkeys(new.values())
        parsed = dict(zip(distinct, map(self._parsed, visible_lines(b"\n".join(distinct))), strict=False))
        read.update({number: Line(number, *parsed[line]) for number, line in new.items()})
        return [read[number] for number in numbers]

    def after(self, number: int, last: int) -> Iterator[Line]:
        return map(self.__getitem__, range(max(number + 1, self.first), min(last, self.last) + 1))

    def before(self, number: int, first: int) -> Iterator[Line]:
        """Nearest first."""
        return map(self.__getitem__, range(min(number - 1, self.last), max(first, self.first) - 1, -1))

    def nearest_before(self, number: int, first: int, pattern: str) -> Line | None:
        """A long list asks for the same heading again and again, so a search goes on from the last one's end."""
        span = range(max(first, self.first), number)
        known, found = self._searched.get(pattern, (range(0), None))
        if not known.start <= span.start <= known.stop <= number:
            known, found = range(span.start), None
        found = next((line for line in self.before(number, known.stop) if compiled(pattern).search(line.body)), found)
        self._searched[pattern] = span, found
        return found if found and found.number in span else None

    def _parsed(self, text: str) -> tuple[str, str, Sequence[Rule]]:
        if len(text) > WIDEST:
            text = redact(text)  # first, or half a secret could be left
        if len(text) > WIDEST:
            text = text[: WIDEST - _ENDING - len(_GAP)] + _GAP + text[-_ENDING:]
        body = body_of(text)
        return text, body, self._rulebook.rules_for(text, body) if body else ()


def _narrowed(raw: bytes) -> bytes:
    """Redacted whole, since the end of a long secret does not give itself away."""
    visible = redact_bytes(visible_lines(raw)[0].encode())
    half = WIDEST_RAW // 2
    return visible if len(visible) <= WIDEST_RAW else visible[:half] + _GAP.encode() + visible[-half:]
