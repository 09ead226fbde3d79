"""A repository's rules that map an event to a plan."""

from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from regreen_config.documents import fold_case, listed
from regreen_config.flows.rules_conditions import Conditions, Keyworded, as_text, spelt
from regreen_config.flows.rules_fields import NEW_CODE, Fact, On, facts_of

MOST_RULES = 50
MOST_STEPS = 20

_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), BeforeValidator(as_text)]
_Input = Annotated[
    str,
    Field(max_length=1000),
    BeforeValidator(
        lambda value: str(value).lower() if isinstance(value, bool) else as_text(value),
        json_schema_input_type=str | int | bool,
    ),
]
_Event = Annotated[On, BeforeValidator(lambda name: spelt(name, list(map(str, On)), "event"))]


class When(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ALWAYS = "always"


class RuleStep(Keyworded):
    check: _Name | None = None
    """Run the check of this name, from the policy's `checks`."""
    workflow: _Name | None = None
    """Start the workflow with this file name. On GitLab that is `.gitlab-ci.yml`."""
    inputs: dict[_Name, _Input] = Field(default_factory=dict, max_length=25)
    """The workflow's inputs, or on GitLab its variables."""
    about: str = Field(default="", max_length=300)
    """What the step is for, for a model to choose by. A workflow with none is not offered for a request."""
    condition: Conditions = Field(default=None, alias="if")
    """Without it, the step is for every event that its rule matches."""
    when: Annotated[When, BeforeValidator(fold_case)] = When.PASSED
    """`passed`: no earlier step has failed. `failed`: one has. `always`: either way."""

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if (self.check is None) == (self.workflow is None):
            raise ValueError("a step has either a `check` or a `workflow`")
        if self.check and self.inputs:
            raise ValueError("`inputs` are for a workflow")
        return self

    @property
    def name(self) -> str:
        return self.check or self.workflow or ""


class EventRule(Keyworded):
    name: _Name
    """What the summary calls it."""
    on: Annotated[
        tuple[_Event, ...], Field(min_length=1), BeforeValidator(listed, json_schema_input_type=On | list[On])
    ]
    """The event or events that it is for."""
    condition: Conditions = Field(default=None, alias="if")
    """Without it, the rule matches each of those events."""
    steps: tuple[RuleStep, ...] = Field(min_length=1, max_length=MOST_STEPS)
    """What to do, in order."""
    choose: bool = False
    """Let a model leave out the checks that the change does not need."""

    @model_validator(mode="before")
    @classmethod
    def _bare_on(cls, given: Any) -> Any:
        """YAML reads a bare `on` as true."""
        return {"on" if key is True else key: one for key, one in given.items()} if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _tests_what_is_there(self) -> Self:
        if lacking := self.facts.difference(*map(facts_of, self.events)):
            raise ValueError(f"none of this rule's events has the field `{min(lacking)}`")
        return self

    @property
    def events(self) -> frozenset[On]:
        return frozenset(event for one in self.on for event in (NEW_CODE if one is On.PULL_CHANGED else [one]))

    @property
    def facts(self) -> set[Fact]:
        """The fields that it tests."""
        conditions = filter(None, (self.condition, *(step.condition for step in self.steps)))
        return {fact for condition in conditions for fact in condition.facts()}


def _few(given: object) -> object:
    if isinstance(given, list) and len(given) > MOST_RULES:
        raise ValueError(f"there may be {MOST_RULES} rules at most")
    return given or ()


EventRules = Annotated[tuple[EventRule, ...], BeforeValidator(_few)]
