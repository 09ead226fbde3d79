"""The policy of the review flow."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic_settings import NoDecode

from regreen_config.connections import Names, Section, split_commas
from regreen_config.documents import fold_case
from regreen_config.globs import matches
from regreen_config.rules import usable_pattern

MOST_RULES = 30


class Severity(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    @property
    def rank(self) -> int:
        """The most severe is the lowest."""
        return list(Severity).index(self)


class BuiltIn(StrEnum):
    CORRECTNESS = "correctness"
    SECURITY = "security"
    SQL_INJECTION = "sql-injection"
    SECRETS = "secrets"
    WEAKENED_TESTS = "weakened-tests"
    DUPLICATION = "duplication"
    REFACTORING = "refactoring"


class ReviewRule(Section):
    name: Annotated[str, BeforeValidator(fold_case), Field(pattern=r"^\w[\w .-]*$", max_length=40)]
    """What its findings are listed under."""
    text: str = Field(min_length=1, max_length=500)
    """What must hold, in plain words. A model applies it, unless it has a `pattern`."""
    pattern: Annotated[str, Field(max_length=500), AfterValidator(usable_pattern)] | None = None
    """An RE2 pattern. Each added line with a match breaks the rule, and no model is needed."""
    paths: Names = ()
    """Globs of the files that it is for. Without any, it is for all."""
    severity: Annotated[Severity, BeforeValidator(fold_case)] = Severity.MEDIUM
    """`high`, `medium` or `low`."""

    def covers(self, path: str) -> bool:
        return not self.paths or matches(path, self.paths)


def _or_none(value: object) -> object:
    """A key with nothing under it."""
    return () if value is None else split_commas(value)


class Review(Section):
    drafts: bool = False
    """Review a draft too. Otherwise that waits until it is ready, or for `/regreen review`."""
    forks: bool = True
    """Let a model read a fork's pull request unasked. The checks that need no model always run."""
    characters: int = Field(default=120_000, ge=0, le=2_000_000)
    """The most of one pull request's diff that a model is shown."""
    ignore: Names = ()
    """Globs of paths that are not reviewed, besides generated, vendored and lock files."""
    without: Annotated[
        tuple[Annotated[BuiltIn, BeforeValidator(fold_case)], ...], NoDecode, BeforeValidator(_or_none)
    ] = ()
    """The built-in rules that are off."""
    rules: Annotated[tuple[ReviewRule, ...], BeforeValidator(_or_none)] = ()
    """Rules of your own. A repository's are added to the server's."""
    checks_seconds: float = Field(default=60, gt=0, le=3600)
    """The wait before checks that were still running are read again. It doubles each time."""

    @model_validator(mode="after")
    def _has_distinct_rules(self) -> Self:
        names = [*BuiltIn, *(rule.name for rule in self.rules)]
        if len(self.rules) > MOST_RULES:
            raise ValueError(f"a review takes at most {MOST_RULES} rules")
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"there is already a rule named {twice}")
        return self

    def narrowed_by(self, asked: "Review") -> "Review":
        stated = self.model_copy(update={name: getattr(asked, name) for name in asked.model_fields_set})
        taken = {rule.name for rule in self.rules}
        return Review(
            drafts=self.drafts and stated.drafts,
            forks=self.forks and stated.forks,
            characters=min(self.characters, stated.characters),
            ignore=tuple(dict.fromkeys(self.ignore + stated.ignore)),
            without=tuple(dict.fromkeys(self.without + stated.without)),
            rules=(*self.rules, *(rule for rule in stated.rules if rule.name not in taken))[:MOST_RULES],
            checks_seconds=max(self.checks_seconds, stated.checks_seconds),
        )
