"""The events of the commands flow."""

from regreen_events.catalog import Event, Service
from regreen_events.value import Value


class Answer(Value):
    heading: str = ""
    text: str = ""
    steered: dict[str, int] = {}
    """The incidents that the command went to, each with how often the person will then have steered it."""


class AnswersDue(Event):
    """A comment's commands have been passed on. Its writer is told what came of them."""

    type = "answers.due"
    to = Service.PLANNER

    incident: str
    by: str
    answers: tuple[Answer, ...]
