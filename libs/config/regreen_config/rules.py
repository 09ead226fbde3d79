"""A team's own rules for reading its logs."""

from typing import Annotated, Literal, Self

import re2  # type: ignore[import-untyped]
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from regreen_config.connections import Section
from regreen_config.documents import explain, fold_case, parse_document

MOST_RULES = 100
_LARGEST_PROGRAM = 2000

CategoryName = Literal[
    "format",
    "lint",
    "types",
    "compile",
    "test",
    "dependency",
    "lockfile",
    "generated",
    "config",
    "credentials",
    "network",
    "resources",
    "timeout",
    "policy",
    "unknown",
]


def usable_pattern(pattern: str) -> str:
    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(pattern, options)
    except re2.error as error:
        problem = error.args[0].decode(errors="replace").partition(":")[0]
        raise ValueError(f"not an RE2 pattern, which has no look-around or back-references ({problem})") from None
    if compiled.programsize > _LARGEST_PROGRAM:
        raise ValueError("the pattern is too large; lower its counts of repetition")
    if compiled.search(""):
        raise ValueError("the pattern matches even an empty line")
    return pattern


class Rule(Section):
    pattern: Annotated[str, Field(max_length=500), AfterValidator(usable_pattern)]
    """An RE2 pattern, looked for in each line of the failing step."""
    category: Annotated[CategoryName | None, BeforeValidator(fold_case)] = None
    """What kind of failure such a line means."""
    transient: bool = False
    """Whether a re-run is likely to pass."""
    summary: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    """What to report in place of the line."""
    ignore: bool = False
    """Such a line is harmless: never a cause, never evidence."""

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if self.ignore and (self.category or self.transient or self.summary):
            raise ValueError("a rule with `ignore` takes no category, transient or summary")
        if not self.ignore and not self.category:
            raise ValueError("a rule needs a `category`, or `ignore: true`")
        return self


Rules = Annotated[tuple[Rule, ...], BeforeValidator(lambda value: value or ()), Field(max_length=MOST_RULES)]


class _RulesOnly(Section, extra="ignore"):
    rules: Rules = ()


def rules_in(policy_file: bytes, name: str) -> tuple[Rule, ...]:
    """Reads only the `rules` key. Raises `InvalidSettings`."""
    try:
        return _RulesOnly.model_validate(parse_document(policy_file, name)).rules
    except ValidationError as error:
        raise explain(error, name, _RulesOnly) from None
