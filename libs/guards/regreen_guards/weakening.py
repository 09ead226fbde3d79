"""Every test stays, and demands no less than it did."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from posixpath import dirname, splitext
from typing import TypeVar

from regreen_events.verdicts import Level, Verdict
from regreen_guards import python_tests, token_tests
from regreen_guards.roles import COLLECTED, SNAPSHOT, TEST_FILE, Language
from regreen_guards.source import Edit, Patch, Source, shown
from regreen_guards.suites import OUTSIDE_TESTS, Assertion, Strength, Test

T = TypeVar("T")

_COUNTED = {
    "deleted-test": ("a test", re.compile(r"(?m)^[ \t]*(?:(?:async )?def test|@test |test_?\w+ ?\(\))")),
    "weakened-test": (
        "an assertion",
        re.compile(r"(?m)^[ \t]*(?:(?:self\.)?assert|with .{0,20}aises|\[\[? |diff |grep )"),
    ),
}
_EXAMPLE = re.compile(r"(?m)^[ \t]*+(?:r?[\"']{3} ?)?>>> (?!import |from )")


@dataclass(frozen=True)
class Found:
    edit: Edit
    test: Test

    @property
    def demands(self) -> tuple[str, ...]:
        return tuple(assertion.text for assertion in self.test.assertions)


def tests_stay_whole(patch: Patch) -> Iterator[Verdict]:
    for edit in patch.edits:
        if (
            len(_EXAMPLE.findall(edit.new.text)) < len(_EXAMPLE.findall(edit.old.text))
            and edit.old.tree
            and edit.new.exists
        ):
            yield edit.refuse("deleted-test", "removes an example that doctest runs")
        if SNAPSHOT.search(edit.path):
            if edit.old.text.strip() and not edit.new.text.strip():
                yield edit.refuse("deleted-test", "throws a snapshot away")
        elif _may_hold_tests(edit) and not _is_parsed(edit) and edit.language in (Language.PYTHON, Language.SHELL):
            yield from _by_counting(edit, patch)
    yield from _compared(patch)


def _may_hold_tests(edit: Edit) -> bool:
    return (edit.is_test or edit.language is Language.RUST) and not SNAPSHOT.search(edit.path)


def _is_parsed(edit: Edit) -> bool:
    return edit.old.is_code and (edit.language is not Language.PYTHON or bool(edit.old.tree and edit.new.tree))


def matched_tests(edits: Sequence[Edit]) -> tuple[list[tuple[Found, Found]], list[Found], list[Found]]:
    """Those that stay, before and after; those that go; and the new ones. One may move, or take another name."""
    parsed = [edit for edit in edits if _may_hold_tests(edit) and _is_parsed(edit)]
    old = [Found(edit, test) for edit in parsed for test in _tests(edit.old)]
    new = [Found(edit, test) for edit in parsed for test in _tests(edit.new)]
    pairs, lost = pair_up(
        old,
        new,
        lambda it: (it.edit.path, it.test.name, it.demands),
        lambda it: (it.edit.path, it.test.name),
        lambda it: (it.test.name, it.demands),
        lambda it: it.test.name and (it.test.name, splitext(it.edit.path)[1]),
        lambda it: it.test.name and (it.edit.path, it.demands),
        lambda it: it.test.name and (it.edit.path, frozenset(each.subject for each in it.test.assertions)),
    )
    kept = {id(after) for _, after in pairs}
    return pairs, lost, [found for found in new if id(found) not in kept]


def _compared(patch: Patch) -> Iterator[Verdict]:
    pairs, lost, _ = matched_tests(patch.edits)
    any_moved = any(before.edit is not after.edit for before, after in pairs)
    folders = {dirname(path) for path in patch.files.paths() if TEST_FILE.search(path)} if any_moved else set()
    for before, after in pairs:
        label = f"the test {shown(before.test.name)}" if before.test.name else "the code that tests share"
        if before.test.name and not _still_found(before.edit.path, after.edit.path, folders):
            yield before.edit.refuse("deleted-test", f"moves {label} to where it may not run")
        elif reason := weakening(before, after):
            yield after.edit.refuse("weakened-test", f"{reason} in {label}")
    for found in lost:
        if found.test.name:
            yield found.edit.refuse(
                "deleted-test", f"removes the test {shown(found.test.name)}, or keeps it from running"
            )


def _tests(source: Source) -> list[Test]:
    found = python_tests.read_tests(source.tree) if source.tree else token_tests.read_tests(source)
    return [test for test in found if test.name != OUTSIDE_TESTS or TEST_FILE.search(source.path)]


def _by_counting(edit: Edit, patch: Patch) -> Iterator[Verdict]:
    """For shell, and for Python that is broken or newer than ours."""
    for guard, (thing, pattern) in _COUNTED.items():
        if len(pattern.findall(edit.new.text)) < len(pattern.findall(edit.old.text)):
            yield edit.refuse(guard, f"removes {thing}")
    if edit.old.tree and edit.old.exists and not patch.by_tool:
        yield edit.verdict(Level.HOLD, "unreadable", "leaves a test file that the guards cannot parse")


def _still_found(old: str, new: str, test_folders: set[str]) -> bool:
    if old == new:
        return True
    is_named_alike = all(convention.search(new) for convention in COLLECTED if convention.search(old))
    return is_named_alike and (dirname(new) == dirname(old) or dirname(new) in test_folders)


def pair_up(old: Sequence[T], new: Sequence[T], *keys: Callable[[T], Hashable]) -> tuple[list[tuple[T, T]], list[T]]:
    """Pairs by the first key, what is left by the next, and so on. Also gives the old ones that found no partner."""
    pairs: list[tuple[T, T]] = []
    for key in keys:
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for index, item in enumerate(new):
            waiting[key(item)].append(index)
        unpaired, taken = [], set()
        for item in old:
            if (value := key(item)) and (queue := waiting.get(value)):
                taken.add(index := queue.popleft())
                pairs.append((item, new[index]))
            else:
                unpaired.append(item)
        old, new = unpaired, [item for index, item in enumerate(new) if index not in taken]
    return pairs, list(old)


def weakening(before: Found, after: Found) -> str | None:
    old, new = before.test, after.test
    pairs, lost = pair_up(
        [assertion for assertion in old.assertions if assertion.can_fail],
        sorted(new.assertions, key=lambda assertion: not assertion.can_fail),
        lambda it: it,
        lambda it: it.text,
        lambda it: (it.subject, it.strength),
        lambda it: it.subject,
        lambda it: (it.strength,),
        lambda _: True,
    )
    if lost:
        return "removes an assertion"
    if reason := next(filter(None, (_loosening(*pair) for pair in pairs)), None):
        return reason
    texts = {assertion.text for assertion in old.assertions}
    if any(was.subject != now.subject and now.text in texts for was, now in pairs):
        return "replaces an assertion with a copy of another"
    if new.cases < old.cases:
        return "drops a case"
    return "no longer calls anything" if old.name and old.calls and not (new.calls or new.assertions) else None


def _loosening(old: Assertion, new: Assertion) -> str | None:
    findings = {
        "makes an assertion trivial": new.strength is Strength.NONE,
        "swallows an assertion's failure": new.context.swallowed,
        "puts an assertion in dead code": new.context.dead,
        "leaves before an assertion": new.context.exits > old.context.exits,
        "makes an assertion conditional": new.context.conditions > old.context.conditions,
        "loosens an assertion": new.strength < old.strength,
        "widens a tolerance": old.slack is not None and new.slack is not None and new.slack > old.slack,
    }
    return next((reason for reason, applies in findings.items() if applies), None)
