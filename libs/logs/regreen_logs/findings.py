"""Read a finding from a line, and keep a bounded number of them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from regreen_logs.diagnosis import Finding
from regreen_logs.fingerprint import test_identity
from regreen_logs.lines import Line, Lines
from regreen_logs.rulebook import compiled, groups
from regreen_logs.signs import Sign

MOST_FINDINGS = 1000
REACH_ABOVE = 250
REACH_BELOW = 60
_PLACED = re.compile(
    r"\s*(?P<path>(?:[A-Za-z]:)?[^\s:()]+\.[A-Za-z]\w*)[:(](?P<line>\d{1,9})(?:[:,] ?\d+)?\)?:? +(?:- )?"
    r"(?:(?i:error):? )?(?P<message>\S.*)"
)


class Findings:
    """When there are too many, the first of each file has precedence."""

    def __init__(self, findings: Iterable[Finding] = ()) -> None:
        self._kept: dict[Finding, bool] = {}
        self._paths: set[str | None] = set()
        self.add(findings)

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if finding.path not in self._paths and len(self._paths) < MOST_FINDINGS:
                self._paths.add(finding.path)
                self._kept[finding] = True
            elif len(self._kept) < MOST_FINDINGS:
                self._kept.setdefault(finding, False)

    def __iter__(self) -> Iterator[Finding]:
        room = MOST_FINDINGS - len(self._paths)
        for finding, is_first_of_file in self._kept.items():
            if is_first_of_file or (room := room - 1) >= 0:
                yield finding


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """A runner names a failed test as it goes, in its report and in its summary. Each time it tells a part."""
    tests: dict[str, list[Finding]] = {}
    others = []
    for finding in findings:
        if finding.test is None:
            others.append(finding)
            continue
        namesakes = tests.setdefault(test_identity(finding.test), [])
        for index, known in enumerate(namesakes):
            if not (known.path and finding.path and known.line and finding.line) or known.path == finding.path:
                placed = known if known.line or not finding.path else finding
                namesakes[index] = replace(placed, message=known.message or finding.message)
                break
        else:
            namesakes.append(finding)
    found = [*(finding for namesakes in tests.values() for finding in namesakes), *others]
    placed_ones = [finding for finding in found if finding.path]
    messages, codes = {each.message for each in placed_ones}, {each.code for each in placed_ones} - {None}
    return [each for each in found if each.path or each.test or not (each.message in messages or each.code in codes)]


def read_findings(sign: Sign, line: Line, lines: Lines) -> Iterable[Finding]:
    if sign.read:
        return sign.read(lines.whole_body(line.number))
    fields = dict(groups(sign.pattern, line.body) or {})
    for _, more in companions(sign, line, lines):
        fields = {**more, **fields}
    number = fields.get("line", "")
    finding = Finding(
        path=sign.unquote(fields["path"]).strip() if "path" in fields else None,
        line=int(number) if 0 < len(number) < 10 else None,
        code=fields.get("code"),
        test=" ".join(fields[part] for part in ("test", "subtest") if part in fields) or None,
        message=sign.unquote(fields.get("message", "" if fields else line.body)).strip(),
    )
    return (finding,)


def located(lines: Sequence[Line]) -> list[Finding]:
    """For a tool that no module knows: if the most telling line names a place, each line that does."""
    found = [_PLACED.match(line.body) for line in lines]
    if not found or not found[0]:
        return []
    return [Finding(each["path"], int(each["line"]), message=each["message"]) for each in found if each]


def companions(sign: Sign, line: Line, lines: Lines) -> Iterator[tuple[Line, Mapping[str, str]]]:
    """The lines that the sign's `above` and `below` stand for, with their groups."""
    above = partial(lines.nearest_before, line.number, line.number - REACH_ABOVE)
    start = above(sign.since) if sign.since and sign.above else None
    for pattern in sign.above:
        if (heading := above(pattern)) and not (start and heading.number < start.number):
            yield heading, groups(pattern, heading.body) or {}
    for pattern in sign.below:
        for other in lines.after(line.number, line.number + REACH_BELOW):
            if (found := groups(pattern, other.body)) is not None:
                yield other, found
                break
            if _is_another(sign, other):
                break


def is_borne_out(sign: Sign, line: Line, lines: Lines) -> bool:
    if sign.beside is None:
        return True
    pattern, reach = sign.beside
    for other in (lines.after if reach > 0 else lines.before)(line.number, line.number + reach):
        if compiled(pattern).search(other.body):
            return True
        if _is_another(sign, other):
            break
    return False


def _is_another(sign: Sign, line: Line) -> bool:
    return any(rule.sign is sign for rule in line.rules)
