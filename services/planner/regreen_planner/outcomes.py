"""What became of a fix, and what the knowledge base is told of it."""

from regreen_events.cases import Case, Outcome
from regreen_events.catalog import FixJudged
from regreen_events.forge import PullRequest, PullState
from regreen_events.incidents import Incident, Pull, State
from regreen_events.plans import Way
from regreen_planner.proposals import headline
from regreen_store.transaction import Transaction


def pull_ended(
    transaction: Transaction, incident: Incident, pull: Pull, request: PullRequest, remark: str = ""
) -> None:
    pull.request, pull.ci_deadline, incident.rerun = request, None, None
    if request.state is PullState.MERGED and incident.state not in (State.MERGED, State.REVERTED):
        incident.move(State.MERGED, "the fix was merged")
        judge(transaction, incident, pull, Outcome.MERGED)
    elif incident.repo.is_local:
        # People delete a local branch after squashing it as often as after disliking it.
        incident.end(State.SUPERSEDED, "the fix's branch was deleted")
    elif not incident.decided or (remark and incident.state is State.REJECTED):
        incident.move(State.REJECTED, "a person closed the fix without merging it")
        judge(transaction, incident, pull, Outcome.REJECTED, remark)


def judge(transaction: Transaction, incident: Incident, pull: Pull, outcome: Outcome, reason: str = "") -> None:
    cases = {
        cause.fingerprint: Case(
            incident=incident.id,
            fingerprint=cause.fingerprint,
            category=cause.category,
            summary=cause.summary,
            evidence="\n".join(cited.text for cited in cause.evidence),
            fix=headline(pull.fix.edits),
            patch=None if Way.REVERT in pull.fix.ways else pull.fix.patch,
            url=pull.request.url,
            outcome=outcome,
            reason=reason,
        )
        for cause in pull.fix.causes
    }
    verdicts = tuple(
        fault.verdict.id
        for fault in incident.faults
        if fault.cause.fingerprint in cases
        and fault.verdict
        and fault.verdict.agreed
        and fault.verdict.agreed.category is fault.cause.category
    )
    transaction.emit(FixJudged(repo=incident.repo, cases=tuple(cases.values()), verdicts=verdicts))
