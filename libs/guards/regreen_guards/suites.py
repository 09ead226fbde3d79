"""What a file's tests demand, in terms that are the same for every language."""

import re
from dataclasses import dataclass, field
from enum import IntEnum

OUTSIDE_TESTS = ""
"""Stands for a test's name where an assertion is in a helper or a fixture."""


class Strength(IntEnum):
    NONE = 0
    """It cannot fail."""
    VAGUE = 1
    """True, not null, not equal, of some type."""
    PARTIAL = 2
    """Contains, matches, is near, is less than."""
    EXACT = 3

    def lowered(self) -> "Strength":
        return self if self <= Strength.VAGUE else Strength(self - 1)


@dataclass(frozen=True)
class Context:
    conditions: int = 0
    """How many branches lie around it."""
    exits: int = 0
    """How many ways out of the test come before it."""
    swallowed: bool = False
    dead: bool = False


@dataclass(frozen=True)
class Assertion:
    text: str
    subject: str
    strength: Strength
    slack: float | None = None
    """A tolerance or a bound, such that more lets more pass."""
    context: Context = Context()

    @property
    def can_fail(self) -> bool:
        return self.strength > Strength.NONE and not (self.context.swallowed or self.context.dead)


@dataclass
class Test:
    name: str
    assertions: list[Assertion] = field(default_factory=list)
    cases: int = 0
    """The rows of its tables of parameters."""
    calls: set[str] = field(default_factory=set)


_VAGUE = re.compile(
    r"not_?(?:be|to)?_?(?:strict|deep|same|equal|eq|null|nil|none|empty)|^not\b|\.not\.|not_to|to_not|_ne\b|refute"
    r"|truthy|falsy|defined|instance|typeof|kind_of|be_an?\b|exist|anything|expect\.any\b|called$"
)
_PARTIAL = re.compile(
    r"contain|includ|match(?!(?:inline)?snapshot)|regex|close|near|almost|approx|within|delta|epsilon|greater|less"
    r"|above|below|least|most|start_?s?_?with|end_?s?_?with|subset|property|assert(?:not)?in$|throw|raise|reject"
)
_EXACT = re.compile(r"equal|eql|eq\b|tobe\b|same|snapshot|length|called_?(?:once|with|times)|assertis$|\.is$")


def strength_of_matcher(name: str) -> Strength:
    """By the words in it, since every library has its own names. `name` may be a chain, as in `expect.not.toBe`."""
    name = name.lower()
    if _VAGUE.search(name):
        return Strength.VAGUE
    if _PARTIAL.search(name):
        return Strength.PARTIAL
    return Strength.EXACT if _EXACT.search(name) else Strength.VAGUE


def slack_of_digits(digits: float) -> float:
    return float(10 ** -max(-300.0, min(digits, 300.0)))
