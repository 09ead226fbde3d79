"""A rule's condition: tests of an event's fields, joined by `and`, `or` and `not`."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from regreen_config.connections import Section
from regreen_config.documents import listed
from regreen_config.flows.rules_fields import FLAGS, LISTS, Fact
from regreen_config.rules import usable_pattern

MAX_DEPTH = 8
TESTS = ("contains", "equals", "startsWith", "endsWith", "matches", "in")
_JOINS = ("and", "or", "not")


class Keyworded(Section):
    """Some of its keys are Python's keywords, so it is read and written by its aliases."""

    model_config = ConfigDict(serialize_by_alias=True)


def spelt(value: object, known: list[str], what: str) -> object:
    """Forgives letter case and the American spelling, and names the nearest for any other mistake."""
    if not isinstance(value, str):
        return value
    if (name := value.strip().lower().replace("labeled", "labelled")) in known:
        return name
    near = get_close_matches(name, known, 1)
    raise ValueError(
        f"there is no such {what}; " + (f"did you mean `{near[0]}`?" if near else f"use {', '.join(known)}")
    )


def as_text(value: object) -> object:
    if isinstance(value, bool | float):
        raise ValueError("YAML does not read this as text; put it in quotes")
    return str(value) if isinstance(value, int) else value


def _flag(value: object) -> str:
    if (word := str(value).lower()) not in ("true", "false"):
        raise ValueError("this field takes `equals: true` or `equals: false`")
    return word


_Text = Annotated[str, Field(max_length=500), BeforeValidator(as_text, json_schema_input_type=str | int | bool)]
_Part = Annotated[_Text, Field(min_length=1)]
_Pattern = Annotated[_Part, AfterValidator(usable_pattern)]
_Parts = Annotated[
    Annotated[tuple[_Part, ...], Field(min_length=1)] | None,
    BeforeValidator(listed, json_schema_input_type=str | list[str]),
]
_Conditions = Annotated[tuple["Condition", ...], Field(min_length=1)]


class Condition(Keyworded):
    """Either a `field` with one test, or one of `and`, `or` and `not`."""

    field: Annotated[Fact | None, BeforeValidator(lambda name: spelt(name, list(map(str, Fact)), "field"))] = None
    """The field of the event to test."""
    contains: _Parts = None
    """It holds this text, or one of these."""
    equals: _Text | None = None
    """It is this text."""
    starts_with: _Parts = Field(default=None, alias="startsWith")
    """It begins with this text, or one of these."""
    ends_with: _Parts = Field(default=None, alias="endsWith")
    """It ends with this text, or one of these."""
    matches: _Pattern | None = None
    """This RE2 pattern is found in it."""
    among: Annotated[tuple[_Text, ...], Field(min_length=1)] | None = Field(default=None, alias="in")
    """It is one of this list."""
    every: bool = False
    """For a field that is a list: all of it must pass, where otherwise one is enough."""
    all_of: _Conditions | None = Field(default=None, alias="and")
    """All of these hold."""
    any_of: _Conditions | None = Field(default=None, alias="or")
    """At least one of these holds."""
    unless: "Condition | None" = Field(default=None, alias="not")
    """This does not hold."""

    @model_validator(mode="before")
    @classmethod
    def _as_written(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("a condition is a `field` with a test, as in `{field: branch, equals: main}`")
        if str(given.get("field")).strip().lower() in FLAGS:
            return given | {"equals": _flag(given.get("equals"))}
        return given

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        stated = [key for key in (*TESTS, *_JOINS) if self.stated(key) is not None]
        if len(stated) != 1 or (self.field is None) != (stated[0] in _JOINS):
            raise ValueError(f"give a `field` and one of {', '.join(TESTS)}; or else only one of {', '.join(_JOINS)}")
        if self.every and self.field not in LISTS:
            raise ValueError(f"`every` is for {', '.join(sorted(LISTS))}")
        if self.depth > MAX_DEPTH:
            raise ValueError(f"conditions nest at most {MAX_DEPTH} deep")
        return self

    def stated(self, key: str) -> Any:
        """What the file gives under this key."""
        return next(getattr(self, name) for name, one in Condition.model_fields.items() if key == (one.alias or name))

    @property
    def parts(self) -> tuple["Condition", ...]:
        return self.all_of or self.any_of or ((self.unless,) if self.unless else ())

    @property
    def depth(self) -> int:
        return 1 + max((part.depth for part in self.parts), default=0)

    def facts(self) -> Iterator[Fact]:
        if self.field:
            yield self.field
        for part in self.parts:
            yield from part.facts()


def _joined(given: object) -> object:
    return {"and": given} if isinstance(given, list) else given


Conditions = Annotated[Condition | None, BeforeValidator(_joined, json_schema_input_type=Condition | list[Condition])]
"""A list stands for the `and` of its items."""
