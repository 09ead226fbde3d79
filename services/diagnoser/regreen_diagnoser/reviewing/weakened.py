"""Tests that a person's change skips, removes or weakens.

The guards refuse any such thing in a fix of ours. People rewrite tests all the time, so this asks for more.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from regreen_config.flows.review import BuiltIn, Severity
from regreen_diagnoser.reviewing.diffs import CONTEXT_LINES, ChangedFile, Row
from regreen_events.flows.review import Finding
from regreen_guards.roles import Language
from regreen_guards.skipping import SKIPS
from regreen_guards.source import Source, gained, shown
from regreen_guards.weakening import Found, matched_tests, weakening

_TRIED = 20
_WORD = re.compile(r"[A-Za-z_]\w{3,}")
_NO_SKIP = re.compile(r"filterwarnings|expected=|should_panic")
_ONLY = re.compile(r"\.only\b|^f(?:it|describe|context)\b|^F(?:It|Describe|Context)\(")
_ASSERTS = re.compile(r"(?i)assert|expect|should|raises|require\.|\bt\.\w+\(")
_TAKES_AWAY = ("removes", "drops", "no longer", "replaces")
"""How the reasons begin that any rewriting of a test may give."""


def weakened_tests(files: Sequence[ChangedFile]) -> Iterator[Finding]:
    by_path = {file.path: file for file in files}
    pairs, lost, fresh = matched_tests([file.edit for file in files])
    gone = _words_gone(files)
    old, new = [*lost, *(before for before, _ in pairs)], [*fresh, *(after for _, after in pairs)]
    # An assertion may move into a helper, but a test that becomes one no longer runs.
    balance = _balance(old, new)
    in_tests = _balance(*([each for each in side if each.test.name] for side in (old, new)))
    for before, after in pairs:
        file = by_path[after.edit.path]
        if not (before.test.name and before.edit is after.edit and (reason := weakening(before, after))):
            continue
        takes_away, adds = reason.startswith(_TAKES_AWAY), bool(set(after.demands) - set(before.demands))
        has_moved = balance[file.path] >= 0 and not reason.startswith("drops")
        if takes_away and (adds or has_moved or _lost_words(before, after) & gone):
            continue
        if "conditional" in reason and _demands(after) > _demands(before):
            continue
        if row := _changed_in(file, before.test.name, reason):
            severity = Severity.LOW if takes_away else Severity.MEDIUM
            yield _finding(file, row, severity, f"It {reason} in the test {shown(before.test.name)}.")
    removed, added = _names_by_path(each for each in lost if not _lost_words(each) & gone), _names_by_path(fresh)
    demands_less = in_tests.total() < 0
    for file in files:
        if demands_less and in_tests[file.path] < 0:
            yield from _removed(file, removed[file.path])
        yield from _skipped(file, added[file.path])


def _names_by_path(tests: Iterable[Found]) -> defaultdict[str, list[str]]:
    names = defaultdict(list)
    for found in tests:
        if found.test.name:
            names[found.edit.path].append(found.test.name)
    return names


def _balance(old: list[Found], new: list[Found]) -> Counter[str]:
    """How many more demands each file makes."""
    balance = Counter[str]()
    for sign, side in ((-1, old), (1, new)):
        for found in side:
            balance[found.edit.path] += sign * _demands(found)
    return balance


def _demands(found: Found) -> int:
    """A test with no assertion still demands that nothing is raised."""
    return max(bool(found.test.name), sum(assertion.can_fail for assertion in found.test.assertions))


def _words_gone(files: Sequence[ChangedFile]) -> set[str]:
    """Names that the change takes out of the code under test. Their tests go with them."""
    code = [file for file in files if file.edit.old.is_code and not file.edit.is_test]
    old, new = (
        {word for file in code for word in _WORD.findall(getattr(file.edit, side).text)} for side in ("old", "new")
    )
    return old - new


def _lost_words(before: Found, after: Found | None = None) -> set[str]:
    texts = set(before.demands) - set(after.demands if after else ())
    return set(_WORD.findall(" ".join([*texts, *before.test.calls, before.test.name.replace("test_", " ")])))


def _declared_at(lines: Sequence[str], name: str) -> int | None:
    """A name in words is quoted as a whole. Otherwise the classes that it is in come before it."""
    number = -1
    for part in [name.strip('"')] if " " in name or '"' in name else name.split("."):
        wanted = re.compile(rf"(?<!\w){re.escape(part)}(?!\w)")
        found = next((index for index in range(number + 1, len(lines)) if wanted.search(lines[index])), None)
        if found is None:
            return None
        number = found
    return number + 1


def _changed_in(file: ChangedFile, name: str, reason: str) -> Row | None:
    """The changed line that best shows it: the first in the test that asserts, or the table's row that is nearest."""
    sides = "-" if reason.startswith(_TAKES_AWAY) else "+-"
    start, position, rows = _declared_at(file.new, name) or 0, 0, []
    for hunk in file.hunks:
        for row in hunk:
            position = position if row.sign == "-" else row.number
            rows += [(position - start, row)] if row.sign in sides else []
    if reason.startswith("drops"):
        in_table = [(abs(distance), row) for distance, row in rows if abs(distance) <= 2 * CONTEXT_LINES]
        return min(in_table)[1] if in_table else None
    later = [(distance, row) for distance, row in rows if distance >= 0]
    near = [row for distance, row in later if distance <= later[0][0] + CONTEXT_LINES]
    lines = {"-": file.old, "+": file.new}
    return min(near, key=lambda row: (not _ASSERTS.search(lines[row.sign][row.number - 1]), row.sign), default=None)


def _removed(file: ChangedFile, names: list[str]) -> Iterator[Finding]:
    for name in names[:_TRIED]:
        declared = _declared_at(file.old, name) or 0
        # Or only the annotation above it is gone.
        if line := next((line for line in range(declared, declared - 3, -1) if line in file.removed), None):
            others = f" and {len(names) - 1} more" if len(names) > 1 else ""
            message = f"The test {shown(name)}{others} will no longer run, and nothing takes its place."
            yield _finding(file, Row("-", line), Severity.MEDIUM, message)
            return


def _skipped(file: ChangedFile, new_tests: list[str]) -> Iterator[Finding]:
    """A new test that is skipped on some platform takes nothing away."""
    edit, skips = file.edit, SKIPS.get(file.edit.language)
    if not (skips and (edit.is_test or edit.language is Language.RUST)):
        return
    if not gained(skips, edit.old.bare_code, edit.new.bare_code):
        return
    coded = {token.line for token in edit.new.tokens if not token.is_string}
    among_old = set(_among_old_tests(file, new_tests))
    before = {file.old[line - 1].strip() for line in file.removed}
    for line in sorted(file.added & coded):
        text = file.new[line - 1]
        found = skips.search(Source(file.path, text.encode()).bare_code + " ")
        if not found or _NO_SKIP.search(found[0]) or text.strip() in before:
            continue
        if _ONLY.search(found[0]):
            yield _finding(file, Row("+", line), Severity.HIGH, f"With {shown(found[0])}, the other tests do not run.")
        elif edit.old.exists and line in among_old:
            yield _finding(file, Row("+", line), Severity.MEDIUM, "It skips or excuses what used to be tested.")


def _among_old_tests(file: ChangedFile, new_tests: list[str]) -> Iterator[int]:
    """The added lines, less each run of them that brings a test of its own."""
    names = [name.strip('"') if " " in name else name.strip('"').rpartition(".")[2] for name in new_tests]
    for _, pairs in groupby(enumerate(sorted(file.added)), lambda pair: pair[1] - pair[0]):
        run = [line for _, line in pairs]
        text = "\n".join(file.new[run[0] - 1 : run[-1]])
        if not any(name in text for name in names):
            yield from run


def _finding(file: ChangedFile, row: Row, severity: Severity, message: str) -> Finding:
    path, place = file.old_path if row.sign == "-" else file.path, {"line": row.number, "removed": row.sign == "-"}
    return Finding(rule=BuiltIn.WEAKENED_TESTS, severity=severity, path=path, message=message, **place)
