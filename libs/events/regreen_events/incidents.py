"""An incident: all that is known about one red line of work. Only the planner changes it."""

from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from typing import ClassVar

from regreen_config.policy import Mode
from regreen_events.failures import Failure, Fault
from regreen_events.fixes import Fix, Record, Remedy
from regreen_events.forge import PullRequest, PullState, Repo, Run
from regreen_events.plans import DeleteBranch, Mending, Merge
from regreen_events.steering import Judgement


class State(StrEnum):
    DIAGNOSED = "diagnosed"
    RERUNNING = "re-running"
    HELD = "held"
    """Part of an outage, which another incident is trying and telling of."""
    FIXING = "fixing"
    PROPOSING = "proposing"
    PROPOSED = "proposed"
    REPORTED = "reported"
    NOTED = "noted"
    """On record, and not worth anybody's attention."""
    MERGED = "merged"
    REJECTED = "rejected"
    REVERTED = "reverted"
    RECOVERED = "recovered"
    """Green again without a fix of ours."""
    SUPERSEDED = "superseded"
    CANCELLED = "cancelled"
    WAITING = "waiting"
    """An errand, for a person's answer or for a burst of remarks to end."""
    DONE = "done"
    """An errand with nothing left to do."""


_DECISIONS = {State.RERUNNING, State.FIXING, State.PROPOSED, State.REPORTED, State.NOTED}
_NEWS = {State.DIAGNOSED, State.MERGED, State.REJECTED, State.RECOVERED, State.SUPERSEDED, State.CANCELLED}
_WAITING = _NEWS | {State.FIXING, State.PROPOSING}
_MOVES: dict[State, set[State]] = {
    State.DIAGNOSED: _DECISIONS | _NEWS,
    State.RERUNNING: _NEWS | {State.HELD, State.REPORTED, State.NOTED},
    State.HELD: _NEWS | {State.RERUNNING},
    State.FIXING: _NEWS | {State.PROPOSING, State.PROPOSED, State.REPORTED, State.NOTED},
    State.PROPOSING: _NEWS | {State.PROPOSED, State.REPORTED, State.NOTED},
    State.PROPOSED: _WAITING,
    State.REPORTED: _WAITING | {State.HELD},
    State.NOTED: _WAITING | {State.REPORTED},
    State.REJECTED: {State.MERGED},
    State.RECOVERED: {State.MERGED},
    State.SUPERSEDED: {State.MERGED},
    State.CANCELLED: {State.MERGED, State.REPORTED},
    State.MERGED: {State.REVERTED},
    State.REVERTED: set(),
}


class Pull(Record):
    """Our pull request, and what the real CI makes of its latest commit."""

    request: PullRequest
    commit: str
    fix: Fix
    earlier_commits: set[str] = set()
    ci_deadline: datetime | None = None
    ci_never_ran: bool = False
    ci_url: str = ""
    ci_doubt: str = ""
    green: set[tuple[str, str]] = set()
    """Each workflow and job that ran and passed."""
    red: dict[str, list[Fault]] = {}
    """By series, the failures that the base does not share."""
    taken_over: bool = False
    reworked: bool = False
    """It was the feedback flow that took it over, so its description is still ours to keep true."""
    stale: bool = False
    """Its base was force-pushed."""

    @property
    def open(self) -> bool:
        return self.request.state is PullState.OPEN

    @property
    def ci_passed(self) -> bool:
        return {(target.workflow, job) for target in self.fix.targets for job in target.jobs} <= self.green

    @property
    def draft(self) -> bool:
        return bool(self.red or self.fix.cautions) or not (self.fix.proven or self.ci_passed)


class Docket(Record):
    """What every incident has: a state that only moves as `MOVES` allows, a budget, and one plan at a time."""

    MOVES: ClassVar[Mapping[State, set[State]]]

    id: str
    opened_at: datetime
    state: State = State.DIAGNOSED
    reason: str = ""
    attempts: int = 0
    retries: int = 0
    plan: str | None = None
    """The plan that the operator has now. There is one at a time."""
    plans: int = 0

    def can_move(self, state: State) -> bool:
        return state is self.state or state in self.MOVES[self.state]

    def move(self, state: State, reason: str) -> None:
        if not self.can_move(state):
            raise ValueError(f"an incident cannot go from {self.state} to {state}")
        self.state, self.reason = state, reason

    def allowance(self, by_policy: int) -> int:
        """Each retry that a person asks for is good for one more, unless the policy allows none at all."""
        return by_policy and by_policy + self.retries

    def next_plan(self) -> str:
        self.plans += 1
        self.plan = f"{self.id}-{self.plans}"
        return self.plan


class Incident(Docket):
    MOVES = _MOVES

    failure: Failure
    """The latest red run."""
    red_runs: int = 0
    faults_by_series: dict[str, list[Fault]] = {}
    runs_by_series: dict[str, Run] = {}
    """The latest red run of each."""
    red_jobs: dict[str, set[str]] = {}
    """By series, the jobs that must pass for this to be over."""
    remedies: dict[str, Remedy] = {}
    on_base: dict[str, str] = {}
    """For each cause that the base branch shares, where to read of it."""
    given_up: dict[str, str] = {}
    """The causes for which no known case, model or revert helped, each with the reason."""
    model_edits: dict[str, list[Mending]] = {}
    """By cause, what a model last wrote for it. On the next red commit that is tried before the model is paid again."""
    reruns: int = 0
    rerun: Run | None = None
    """A re-run that is decided on and not yet asked for."""
    reruns_asked: set[str] = set()
    rerun_deadline: datetime | None = None
    rerun_at: datetime | None = None
    others_struck: int = 0
    """How many other repositories share its outage."""
    outage_over: bool = False
    recurrences: int = 0
    fix: Fix | None = None
    pushing: Fix | None = None
    """The fix that the operator is pushing now, which a newer red run may already have replaced."""
    pull: Pull | None = None
    judgement: Judgement | None = None
    hint: str = ""
    """What the person who last asked for a retry told the model."""
    approved: list[Merge | DeleteBranch] = []
    """What people have approved, and the operator has yet to do."""
    green_at: datetime | None = None
    issue_topic: str
    issue_url: str | None = None
    told: dict[str, str] = {}
    """A digest of the last text sent to each place."""

    @property
    def run(self) -> Run:
        return self.failure.run

    @property
    def repo(self) -> Repo:
        return self.run.repo

    @property
    def faults(self) -> list[Fault]:
        faults = (fault for series in self.faults_by_series.values() for fault in series)
        return list({fault.cause.fingerprint: fault for fault in faults}.values())

    @property
    def fingerprints(self) -> set[str]:
        return {fault.cause.fingerprint for fault in self.faults}

    @property
    def is_transient(self) -> bool:
        return self.outage_over or all(fault.cause.transient for fault in self.faults)

    @property
    def audience(self) -> int:
        if self.failure.policy.mode is Mode.SHADOW:
            return 0
        return 2 if self.failure.guarded_branch else int(self.run.pull_request is not None)

    @property
    def red_pull(self) -> int | None:
        return self.run.pull_request.number if self.run.pull_request and not self.failure.guarded_branch else None

    @property
    def open_pull(self) -> Pull | None:
        return self.pull if self.pull and self.pull.open else None

    @property
    def held_fix(self) -> Fix | None:
        """The one that only a person's approval lets through."""
        fix = None if self.pull and self.pull.taken_over else self.fix
        return fix if fix and fix.held_for and self.state in (State.REPORTED, State.PROPOSING) else None

    @property
    def decided(self) -> bool:
        """People or the CI have had the last word, so nothing more is tried."""
        return not self.can_move(State.DIAGNOSED)

    @property
    def active(self) -> bool:
        return bool(self.red_jobs or self.open_pull or self.plan or self.approved)

    @property
    def attempts_left(self) -> bool:
        return self.attempts < self.allowance(self.failure.policy.attempts)

    @property
    def reruns_left(self) -> bool:
        return self.attempts_left and self.reruns < self.allowance(self.failure.policy.reruns)

    def obstacle_to(self, order: str) -> str | None:
        """Why it cannot be steered so, as far as the record alone tells."""
        if order not in ("cancel", "retry", "submit"):
            return None
        takes_it_up_again = order == "retry" and self.state is State.CANCELLED and self.pull is None
        if self.decided and not takes_it_up_again:
            return f"it is already {self.state}"
        if order != "cancel" and not self.red_jobs:
            return "nothing of it is red any more"
        if (pull := self.open_pull) and order == "submit":
            return "it has an open pull request already"
        if pull and order == "retry" and self.fingerprints <= pull.fix.fingerprints:
            return "its pull request is open; a review comment there is the way to change it"
        return None

    def try_again(self, reason: str) -> None:
        self.move(State.RERUNNING, reason)
        self.rerun = self.run

    def end(self, state: State, reason: str) -> None:
        """Nothing of it is red any more, or anybody's concern."""
        self.red_jobs, self.rerun = {}, None
        if not self.decided:
            self.move(state, reason)
