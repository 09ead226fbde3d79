"""A job: one go at a change on an errand's thread, from the first look to the push."""

from regreen_checks.suites import Suite
from regreen_events.checks import Check, CheckRun
from regreen_events.errands import Errand, Order
from regreen_events.fixes import Record
from regreen_events.incidents import State
from regreen_events.plans import Result, Step, Way


class Job(Record):
    suites: list[Suite] = []
    before: list[CheckRun] = []
    """The checks without any change."""
    taken_back: list[str] = []
    """What the model is told of its earlier tries."""
    restarts: int = 0
    """How often the branch has moved on under it."""
    awaited: Order | None = None
    result: Result | None = None
    """The answer to that order."""

    @property
    def checks(self) -> list[Check]:
        return [suite.check for suite in self.suites if not suite.check.obstacle]


class Changing(Errand):
    """An errand that has a model change code."""

    job: Job | None = None
    round: int = 0
    """Slow work that was begun in an earlier round is thrown away."""

    def settle(self, state: State, reason: str) -> None:
        if self.can_move(state):
            self.move(state, reason)

    def run(self, job: Job, *steps: Step, patch: str | None = None) -> None:
        self.order(*steps, patch=patch, ways=frozenset([Way.MODEL] if patch else []))
        job.awaited, job.result = self.orders[-1], None

    def end_job(self, state: State, reason: str) -> None:
        self.job = None
        self.round += 1
        self.settle(state, reason)
