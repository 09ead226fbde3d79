"""What is known of the feedback on one pull request."""

from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel, Field

from regreen_events.fixes import Record
from regreen_events.plans import TextEdit
from regreen_events.threads import Remark
from regreen_planner.editing.jobs import Changing, Job
from regreen_planner.editing.prompts import Edits


class Weight(StrEnum):
    """From the most pressing to the least."""

    MUST = "must fix"
    DECISION = "needs a decision"
    SHOULD = "should fix"
    IGNORE = "ignore"


class Standing(StrEnum):
    OPEN = "open"
    FIXED = "fixed"
    ANSWERED = "answered"
    """The model changed nothing for it, and said why."""
    LEFT = "left"
    """It was tried in vain. Only a new remark or a request has it tried again."""


class Point(Record):
    """A comment, a review's text, or the whole discussion of a line."""

    remark: Remark
    """Its latest from a maintainer, without the body. That gets one reply."""
    text: str
    heard: list[str]
    """A digest of each remark in it."""
    weight: Weight
    standing: Standing = Standing.OPEN
    answer: str = ""
    """As Markdown."""

    @property
    def wants_a_change(self) -> bool:
        return self.standing is Standing.OPEN and self.weight in (Weight.MUST, Weight.SHOULD)


class Answer(BaseModel):
    remark: int
    changed: bool
    reply: str


class Rework(Edits):
    edits: list[TextEdit] = Field(max_length=40)
    answers: list[Answer] = Field(max_length=100)


class FeedbackJob(Job):
    asked: bool = False
    """By `/regreen fix`."""
    keys: list[str] = []
    """The points that the model was given, in order."""
    rework: Rework | None = None
    onto: int | None = None
    """The pull request of ours that is added to. With none, one is opened."""
    may_push_unchecked: bool = False
    checked: str = ""
    pushing: bool = False


class Batch(Record):
    """Remarks that have not been looked at yet."""

    first_at: datetime
    due_at: datetime
    asked: bool = False


class FeedbackErrand(Changing):
    job: FeedbackJob | None = None
    branch: str = ""
    target: str = ""
    """The pull request's two branches."""
    batch: Batch | None = None
    held: Batch | None = None
    """What has been sorted and must wait: for a coding tool, or because it was too much for one go."""
    outcome: str = ""
    """What the comment says of the last try at a change."""
    batches: int = 0
    hint: str = ""
    for_the_red_run: set[str] = set()
    """The commands whose words have gone to the pull request's failure, and so are no points."""
    points: dict[str, Point] = {}
    tool: str = ""
    tool_link: str = ""
    """Of the coding tool that last registered work on the branch."""
