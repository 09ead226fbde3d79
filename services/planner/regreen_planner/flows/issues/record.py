"""What is known of the work on one issue."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from regreen_events.checks import CheckRun
from regreen_events.fixes import Record
from regreen_events.threads import Issue
from regreen_planner.editing.jobs import Changing, Job
from regreen_planner.editing.prompts import Edits


class Place(Record):
    path: str
    line: int
    """0 for the file as a whole."""
    why: str
    named: str = ""
    """The report's own words for it."""


class NewTest(Edits):
    pass


class Mend(Edits):
    cause: str


class Doubt(BaseModel):
    doubt: Literal["intended", "decision", "unclear"]
    why: str


class Stage(StrEnum):
    LOCATING = "locating"
    """And no more than that."""
    BASELINE = "baseline"
    TESTING = "testing"
    FIXING = "fixing"
    PUSHING = "pushing"


class IssueJob(Job):
    stage: Stage = Stage.BASELINE
    asked: bool = False
    """A person asked for it in so many words, and is owed an answer."""
    test: NewTest | None = None
    mend: Mend | None = None
    """Both are used again, with no model, if the branch moves on."""
    test_patch: str | None = None
    shown_by: CheckRun | None = None
    """The run in which the new test failed."""


class IssueErrand(Changing):
    job: IssueJob | None = None
    issue: Issue | None = None
    """The text that is worked from."""
    vouched_for: bool = False
    """A maintainer has started the work, so an outsider's later edits no longer count."""
    goes: int = 0
    hints: list[str] = []
    places: list[Place] = []
    located_at: str = ""

    @property
    def may_go_again(self) -> bool:
        return self.goes < self.allowance(self.policy.attempts)

    @property
    def spent(self) -> str:
        return f"all {self.goes} attempts at this issue are used" if self.goes else "the policy allows no attempts"
