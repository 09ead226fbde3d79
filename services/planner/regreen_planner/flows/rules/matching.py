"""Whether a condition holds of an event's fields, and why."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import re2  # type: ignore[import-untyped]

from regreen_config.flows.rules import EventRule
from regreen_config.flows.rules_conditions import TESTS, Condition
from regreen_planner.flows.rules.occasions import Facts, Occasion
from regreen_planner.markup import one_line


@dataclass(frozen=True)
class Finding:
    holds: bool
    why: str
    """The tests that decided it."""


def _folded(text: str) -> str:
    return text.replace("\r\n", "\n").casefold()


def _texts(wanted: str | tuple[str, ...]) -> tuple[str, ...]:
    return (wanted,) if isinstance(wanted, str) else wanted


def _by(test: Callable[[str, str], bool]) -> Callable[[str, Any], bool]:
    return lambda value, wanted: any(test(_folded(value.strip()), _folded(one)) for one in _texts(wanted))


def _matches(value: str, pattern: str) -> bool:
    return re2.search(pattern, value.strip().replace("\r\n", "\n").encode(errors="replace").decode()) is not None


_TESTS: dict[str, tuple[Callable[[str, Any], bool], str, str]] = {
    "contains": (_by(str.__contains__), "contains", "does not contain"),
    "equals": (_by(str.__eq__), "is", "is not"),
    "startsWith": (_by(str.startswith), "starts with", "does not start with"),
    "endsWith": (_by(str.endswith), "ends with", "does not end with"),
    "matches": (_matches, "matches", "does not match"),
    "in": (_by(str.__eq__), "is", "is not"),
}


def judge(condition: Condition | None, facts: Facts) -> Finding:
    if condition is None:
        return Finding(True, "it has no condition")
    if condition.field is not None:
        return _test(condition, facts.get(condition.field))
    found = [judge(part, facts) for part in condition.parts]
    if condition.unless:
        return Finding(not found[0].holds, found[0].why)
    # One part settles an `and` by failing, and an `or` by holding.
    settling = next((one for one in found if one.holds == bool(condition.any_of)), None)
    return settling or Finding(found[0].holds, "; ".join(one.why for one in found))


def _test(condition: Condition, values: tuple[str, ...] | None) -> Finding:
    if not values:
        return Finding(False, f"the event has no {condition.field}")
    key = next(key for key in TESTS if condition.stated(key) is not None)
    wanted, (test, does, does_not) = condition.stated(key), _TESTS[key]
    deciding = next((value for value in values if test(value, wanted) != condition.every), None)
    holds = (deciding is None) == condition.every
    shown = values if deciding is None else (deciding,)
    more = f" and {len(shown) - 3} more" if len(shown) > 3 else ""
    seen = ", ".join(repr(one_line(value, 60)) for value in shown[:3]) + more
    return Finding(
        holds, f"{condition.field} ({seen}) {does if holds else does_not} {' or '.join(map(repr, _texts(wanted)))}"
    )


def match(rule: EventRule, occasion: Occasion) -> Finding:
    if occasion.event not in rule.events:
        return Finding(False, f"it is on {', '.join(rule.on)}")
    return judge(rule.condition, occasion.facts)
