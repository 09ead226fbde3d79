"""All known signs, compiled so that one pass over a line tries every one of them."""

import copy
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from regreen_logs.diagnosis import Category
from regreen_logs.patterns import LinePatterns, PatternSet
from regreen_logs.signs import Sign, alarm
from regreen_logs.team_rules import TeamRule

Kind = tuple[str | None, Category | None]


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    """A sign, with the tool that it belongs to, if any."""

    sign: Sign
    tool: str | None
    category: Category | None

    @property
    def kind(self) -> Kind:
        return self.tool, self.category


_ANNOTATION = Rule(alarm(r"^##\[error\]", 0.3), None, None)


@dataclass(frozen=True, slots=True)
class Program:
    """Something that a command may run: a tool, or a kind of job such as `lint`."""

    pattern: str
    tool: str | None
    category: Category | None


_NARROWEST_FIRST = (
    Category.FORMAT,
    Category.TYPES,
    Category.LOCKFILE,
    Category.GENERATED,
    Category.LINT,
    Category.POLICY,
)


def kind_of(programs: Sequence[Program]) -> Category | None:
    """What one command checks. Of `lint:types` or `ruff format`, the narrower word counts."""
    kinds = [program.category for program in programs if program.category]
    return next((kind for kind in (*_NARROWEST_FIRST, *kinds) if kind in kinds), None)


class Rulebook:
    def __init__(self, rules: Iterable[Rule], programs: Iterable[Program], cues: Iterable[str]) -> None:
        self.cues = tuple(cues)
        self._rules = sorted(rules, key=lambda rule: (-rule.sign.role, -rule.sign.weight))
        self._signs = LinePatterns([rule.sign.pattern for rule in self._rules])
        self._built_in_rules = lru_cache(maxsize=1 << 13)(self._match)
        self._programs = tuple(programs)
        self._commands = PatternSet(
            rf"(?:^|[^\w.-])(?:{program.pattern})(?:-action)?(?:$|[^\w/.-]|\.(?:sh|py|m?js|exe|cmd|bat)\b)"
            for program in self._programs
        )
        self._team_rules: Sequence[Rule] = ()
        self._team_signs: PatternSet | None = None

    def with_team_rules(self, rules: Sequence[TeamRule]) -> "Rulebook":
        book, signs = copy.copy(self), [rule.as_sign() for rule in rules]
        book._team_rules = [Rule(sign, None, sign.category) for sign in signs]
        book._team_signs = PatternSet((sign.pattern for sign in signs), as_bytes=False)
        return book

    def team_rule_for(self, *texts: str) -> Rule | None:
        """The first that matches any of these forms of a line."""
        if self._team_signs is None:
            return None
        found = [index for text in set(texts) for index in self._team_signs.found_in(text.encode())]
        return self._team_rules[min(found)] if found else None

    def rules_for(self, text: str, body: str) -> Sequence[Rule]:
        """Those that match a line, by role and then by weight, highest first."""
        if self._team_signs and (rule := self.team_rule_for(text, body)):
            return (rule,)
        rules = self._built_in_rules(body)
        # Whatever its words, a line that was raised as an error is an alarm.
        return rules if rules or not text.startswith("##[error]") else (_ANNOTATION,)

    def _match(self, body: str) -> Sequence[Rule]:
        found = self._signs.found_in(body.encode())
        return [self._rules[index] for index in found] if found else ()

    def programs_in(self, command: str) -> list[Program]:
        return [self._programs[index] for index in sorted(self._commands.found_in(command.lower().encode()))]


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Few of the many patterns are ever needed for their groups, so each is compiled on first use."""
    return re.compile(pattern, re.ASCII)


def groups(pattern: str, body: str) -> Mapping[str, str] | None:
    match = compiled(pattern).search(body)
    return {name: value for name, value in match.groupdict().items() if value} if match else None
