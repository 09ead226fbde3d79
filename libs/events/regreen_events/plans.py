"""A plan is one round of work as data, and a result is the operator's answer to it."""

from collections.abc import Collection
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from regreen_config.rules import Rules
from regreen_events.checks import Check, CheckRun
from regreen_events.forge import PullRequest, Revision, Run
from regreen_events.threads import Remark, ThreadKind
from regreen_events.value import Value
from regreen_events.verdicts import Verdict
from regreen_logs.diagnosis import Category, Cause


class Way(StrEnum):
    """Where a change comes from."""

    FIXER = "fixer"
    KNOWN = "known case"
    MODEL = "model"
    REVERT = "revert"
    SUBMITTED = "submitted"


class RunFixer(Value):
    step: Literal["run fixer"] = "run fixer"
    check: Check
    cause: Cause
    upgrades: dict[str, tuple[str, str]] = {}


class ApplyPatch(Value):
    step: Literal["apply a patch"] = "apply a patch"
    patch: str
    description: str
    cause: Cause
    way: Literal[Way.KNOWN, Way.SUBMITTED] = Way.KNOWN


class TextEdit(Value):
    path: str
    old: str
    new: str


class ApplyEdits(Value):
    step: Literal["edit"] = "edit"
    edits: tuple[TextEdit, ...]
    description: str
    cause: Cause


class RevertCulprit(Value):
    step: Literal["revert"] = "revert"
    check: Check
    since: str
    """The last commit on which the CI was green."""
    cause: Cause


class Prove(Value):
    """Run the check without the patch and with it."""

    step: Literal["prove"] = "prove"
    check: Check
    times: int = Field(default=1, ge=1)
    given: str | None = None
    """The blob of a part of the patch that both runs have: the new test that shows a bug."""


class RunCheck(Value):
    """Run the check once, with the patch if there is one. That proves nothing."""

    step: Literal["run check"] = "run check"
    check: Check
    asked_by: str | None = None
    """The person who asked for a rule that names it. Only then may it deploy or publish."""


class Push(Value):
    step: Literal["push"] = "push"
    branch: str
    """For a first push, a wish: a number is added if the name is taken."""
    previous: str | None = None
    """Our last commit on the branch. If the branch is anywhere else, a person has taken it over."""
    message: str
    checks: tuple[Check, ...] = ()
    """Those that were run on the patch."""
    targets: tuple[Check, ...] = ()
    """Those that it is meant to turn green."""
    approval: str | None = None
    """For a patch that the guards hold."""


class Merge(Value):
    step: Literal["merge"] = "merge"
    approval: str


class DeleteBranch(Value):
    step: Literal["delete branch"] = "delete branch"
    approval: str


class Describe(Value):
    """Open the pull request for the branch just pushed, or rewrite the one with this number."""

    step: Literal["describe"] = "describe"
    number: int | None = None
    title: str
    body: str
    draft: bool


class Withdraw(Value):
    """Close our pull request, unless a person has added to it."""

    step: Literal["withdraw"] = "withdraw"
    number: int
    commit: str
    reason: str


class Rerun(Value):
    step: Literal["rerun"] = "rerun"
    run: Run


class Comment(Value):
    """Make this a section of our one comment on the thread. An empty body takes the section away."""

    step: Literal["comment"] = "comment"
    number: int
    body: str
    on: ThreadKind = ThreadKind.PULL_REQUEST
    section: str = "status"
    head: str | None = None
    """Only while this commit is the pull request's head."""


class Reply(Value):
    """Make this our one answer in the discussion of a remark on a line."""

    step: Literal["reply"] = "reply"
    number: int
    to: Remark
    body: str


class Label(Value):
    step: Literal["label"] = "label"
    number: int
    on: ThreadKind = ThreadKind.ISSUE
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()


class Route(Value):
    """Give an issue these owners and this milestone, where it has none."""

    step: Literal["route"] = "route"
    number: int
    assignees: tuple[str, ...] = ()
    milestone: str | None = None


class CloseDuplicate(Value):
    step: Literal["close a duplicate"] = "close a duplicate"
    number: int
    original: int


class StartWorkflow(Value):
    """On the plan's branch, and at most once."""

    step: Literal["start a workflow"] = "start a workflow"
    workflow: str
    inputs: dict[str, str] = {}
    asked_by: str | None = None
    """The person who asked for a rule that names it. Only then may it deploy or publish."""


class RaiseIssue(Value):
    """Make this the text of our one issue on the topic."""

    step: Literal["raise issue"] = "raise issue"
    topic: str
    title: str
    body: str
    resolved: bool = False


class Notify(Value):
    step: Literal["notify"] = "notify"
    topic: str
    """Each destination hears of a topic at most once."""
    kind: Literal["fix", "report"]
    title: str
    text: str
    url: str


Mending = RunFixer | ApplyPatch | ApplyEdits | RevertCulprit
Telling = Comment | Reply | Label | Route | CloseDuplicate | RaiseIssue | Notify
Step = Annotated[
    Mending | Prove | RunCheck | Push | Describe | Withdraw | Merge | DeleteBranch | Rerun | StartWorkflow | Telling,
    Field(discriminator="step"),
]


class Plan(Value):
    id: str
    incident: str
    made_at: datetime
    base: Run | Revision
    """What the patch is on: a red run's commit, or a branch's head."""
    occasion: str
    """Plans with the same one share the results of their checks."""
    patch: str | None = None
    """The blob of the patch so far."""
    ways: frozenset[Way] = frozenset()
    """Where the patch so far comes from."""
    categories: frozenset[Category] = frozenset()
    """Those of the failures that it is to fix."""
    steps: tuple[Step, ...]
    rules: Rules = ()
    """The team's own, for reading what its checks print."""


def hollowness(tests_before: int | None, tests_after: int | None, did_nothing: str | None) -> str | None:
    """Why a green exit, here or in the real CI, is no pass."""
    if did_nothing:
        return f"passed without checking anything: {did_nothing}"
    if tests_after == 0 or (tests_after or 0) < (tests_before or 0):
        return f"passed with {tests_after or 0} tests, where {tests_before or 0} ran before"
    return None


class Proof(Value):
    before: CheckRun
    after: CheckRun
    times: int = 1
    """Which pair of runs this is. All earlier pairs went from red to green."""

    @property
    def doubt(self) -> str | None:
        """Why this proves nothing, or None if it is proof. No other code decides that."""
        before, after = self.before, self.after
        if before.check != after.check:
            return "the two runs were of different checks"
        if not after.passed:
            return "the check still fails" if self.times == 1 else "the check passed once and then failed: it is flaky"
        if hollow := hollowness(before.tests, after.tests, after.did_nothing):
            return f"the check {hollow}"
        if before.passed:
            return "the failure did not reproduce here" if self.times == 1 else "the check also passed without it"
        if before.cut_short:
            return f"the run without the change did not finish ({before.cut_short})"
        return None

    @property
    def holds(self) -> bool:
        return self.doubt is None


def is_proven(proofs: Collection[Proof]) -> bool:
    """At least one check went from red to green, and none is red or green for a wrong reason."""
    sound = (proof.holds or (proof.before.passed and proof.after.passed) for proof in proofs)
    return any(proof.holds for proof in proofs) and all(sound)


class Edit(Value):
    """One part of a patch."""

    way: Way
    description: str
    by_hand: str = ""
    paths: tuple[str, ...] = ()
    cause: Cause

    @property
    def kind(self) -> str:
        """What acceptance is tracked by. A formatter's run on a model's edits has no cause, and is the model's."""
        if self.way is not Way.FIXER:
            return self.way
        return (self.cause.tool or self.cause.category) if self.cause.fingerprint else Way.MODEL


class StopKind(StrEnum):
    SUPERSEDED = "superseded"
    HELD = "held"
    """By a brake. The same may be asked again later."""
    REFUSED = "refused"


class Stop(Value):
    kind: StopKind
    reason: str


class Pushed(Value):
    branch: str
    commit: str


class Result(Value):
    plan: Plan
    steps_done: int
    stop: Stop | None = None
    patch: str | None = None
    edits: tuple[Edit, ...] = ()
    refusals: tuple[str, ...] = ()
    """Why changes were kept out of the patch."""
    verdicts: tuple[Verdict, ...] = ()
    """What the guards say of the patch as it stands."""
    proofs: tuple[Proof, ...] = ()
    runs: tuple[CheckRun, ...] = ()
    """One for each check that was only run."""
    notes: tuple[str, ...] = ()
    pushed: Pushed | None = None
    pull_request: PullRequest | None = None
    issue_url: str | None = None
