"""What a person, or a coding agent, can tell an incident."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from regreen_events.value import Value
from regreen_logs.diagnosis import Category


class Accept(Value):
    """The diagnosis is right."""

    order: Literal["accept"] = "accept"


class Reject(Value):
    order: Literal["reject"] = "reject"
    reason: str


class Correct(Value):
    """The real cause, which becomes a case."""

    order: Literal["correct"] = "correct"
    category: Category
    cause: str
    fix: str = ""


class Retry(Value):
    order: Literal["retry"] = "retry"
    hint: str = ""


class Cancel(Value):
    order: Literal["cancel"] = "cancel"


class Submit(Value):
    """A patch for the red commit, to go through the same guards and proof as ours."""

    order: Literal["submit"] = "submit"
    patch: str
    """The blob of a unified diff that holds no secret."""
    description: str


Steering = Annotated[Accept | Reject | Correct | Retry | Cancel | Submit, Field(discriminator="order")]


class Judgement(StrEnum):
    """What a person made of a diagnosis."""

    ACCEPTED = "accepted"
    REJECTED = "rejected"
    CORRECTED = "corrected"


class Action(StrEnum):
    """What is only done with a person's approval."""

    PUSH = "push"
    MERGE = "merge"
    DELETE_BRANCH = "delete branch"
