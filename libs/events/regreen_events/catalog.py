"""Every event, and the service that it is for."""

from enum import StrEnum
from typing import ClassVar

from regreen_config.flows import Flow
from regreen_events.cases import Case
from regreen_events.failures import Failure, Fault
from regreen_events.forge import PullRequest, Repo, Run, RunRef
from regreen_events.plans import Plan, Result
from regreen_events.steering import Steering
from regreen_events.threads import Happening, News, Thread
from regreen_events.value import Value


class Service(StrEnum):
    COLLECTOR = "collector"
    DIAGNOSER = "diagnoser"
    PLANNER = "planner"
    OPERATOR = "operator"
    CONSOLE = "console"


class Event(Value):
    type: ClassVar[str]
    to: ClassVar[Service]

    repo: Repo


class RunEnded(Event):
    """A hint from a webhook or a poll. For Jenkins, `repo` names the job until the run is read."""

    type = "run.ended"
    to = Service.COLLECTOR

    run: RunRef
    asked_by: str = ""
    """Who asked for this run to be taken on, though it was passed over or is from before the enrolment."""


class RunOverdue(Event):
    """A red run was passed over because its branch had moved on, and a later one should have ended by now."""

    type = "run.overdue"
    to = Service.COLLECTOR

    run: RunRef


class PullEnded(Event):
    """A hint that a pull request may have been merged or closed."""

    type = "pr.ended"
    to = Service.COLLECTOR

    number: int


class BranchMoved(Event):
    """A hint that a branch may have a new head, or be gone."""

    type = "branch.moved"
    to = Service.COLLECTOR

    branch: str
    before: str | None = None
    """Its head before the push. A poll does not know."""


class ThreadTouched(Event):
    """A hint from a webhook or a poll. All that is acted on is read back from the forge."""

    type = "thread.touched"
    to = Service.COLLECTOR

    thread: Thread
    what: Happening
    actor: str = ""
    remark: str | None = None
    label: str = ""


class IssueAsked(Event):
    """An operator of the console wants a pull request for an issue. It counts as `/regreen fix`."""

    type = "issue.asked"
    to = Service.COLLECTOR

    number: int
    by: str


class ThreadStirred(Event):
    """There is one for each flow that is on."""

    type = "thread.stirred"
    to = Service.PLANNER

    flow: Flow
    news: News


class Steered(Event):
    """A person's or an agent's order to an incident."""

    type = "incident.steered"
    to = Service.PLANNER

    incident: str
    by: str
    steering: Steering


class ApprovalDecided(Event):
    """A person has approved or denied it."""

    type = "approval.decided"
    to = Service.PLANNER

    incident: str
    approval: str


class PollDue(Event):
    """With an empty path, the host's repositories are to be listed."""

    type = "poll.due"
    to = Service.COLLECTOR


class RunFailed(Event):
    """A red run, with its redacted logs and what changed since the last green one."""

    type = "run.failed"
    to = Service.DIAGNOSER

    failure: Failure


class RunPassed(Event):
    """It may end an incident, or prove a fix."""

    type = "run.passed"
    to = Service.PLANNER

    run: Run


class PullMerged(Event):
    """Ours, or one that was red."""

    type = "pr.merged"
    to = Service.PLANNER

    pull_request: PullRequest
    remark: str = ""


class PullClosed(Event):
    """Without a merge."""

    type = "pr.closed"
    to = Service.PLANNER

    pull_request: PullRequest
    remark: str = ""
    """On a pull request of ours, the last thing that a person said."""


class PullReverted(Event):
    """A commit has taken a merged fix back."""

    type = "pr.reverted"
    to = Service.PLANNER

    number: int
    commit: str
    remark: str = ""


class BranchGone(Event):
    """A red branch has been deleted or renamed."""

    type = "branch.gone"
    to = Service.PLANNER

    branch: str
    moved_to: str = ""
    """The repository's new path, if it is that which has been renamed."""


class DiagnosisMade(Event):
    """The causes of a red run."""

    type = "diagnosis.made"
    to = Service.PLANNER

    failure: Failure
    faults: tuple[Fault, ...]


class PlanMade(Event):
    """One round of work, as typed steps."""

    type = "plan.made"
    to = Service.OPERATOR

    plan: Plan


class CheckStillFails(Event):
    """A finished plan on its way to the planner, by way of the diagnoser."""

    type = "check.failed"
    to = Service.DIAGNOSER

    result: Result


class PlanFinished(Event):
    """The operator's answer to a plan."""

    type = "plan.finished"
    to = Service.PLANNER

    result: Result
    faults: tuple[Fault, ...] = ()
    """Why its checks still fail."""


class IncidentDue(Event):
    """A wait is over: look at the incident again."""

    type = "incident.due"
    to = Service.PLANNER

    incident: str
    outage_over: bool = False


class EditsWanted(Event):
    """A model's turn, which is too slow for the transaction in which it was decided on."""

    type = "edits.wanted"
    to = Service.PLANNER

    incident: str
    plan: str


class SealDue(Event):
    """An incident has come to rest, so its evidence is to be signed."""

    type = "seal.due"
    to = Service.OPERATOR

    incident: str


class FixJudged(Event):
    """What became of a fix, for the knowledge base."""

    type = "fix.judged"
    to = Service.DIAGNOSER

    cases: tuple[Case, ...]
    verdicts: tuple[str, ...] = ()
    """The votes that the fix rested on."""


class CauseCorrected(Event):
    """A person's account of the real cause, for the knowledge base."""

    type = "cause.corrected"
    to = Service.DIAGNOSER

    incident: str
    case: Case
    verdict: str | None = None
    """The vote that this shows to be wrong."""


class UpkeepDue(Event):
    """The knowledge base is to be pruned, and its new cases embedded."""

    type = "upkeep.due"
    to = Service.DIAGNOSER


TIMERS = (PollDue.type, RunOverdue.type, IncidentDue.type, UpkeepDue.type)
