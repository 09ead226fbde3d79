"""What a person's or an agent's order does to a red run's incident."""

from dataclasses import dataclass

from regreen_events.cases import CORRECTED, Case, Outcome
from regreen_events.catalog import CauseCorrected, Steered
from regreen_events.fixes import Fix, Remedy
from regreen_events.incidents import Incident, State
from regreen_events.later import Later
from regreen_events.plans import ApplyPatch, Way
from regreen_events.steering import Accept, Cancel, Correct, Judgement, Reject, Retry, Submit
from regreen_planner import approving, outcomes, records, sending, triage
from regreen_planner.advancing import Advancer
from regreen_planner.remedies import Dispensary
from regreen_providers.forges import Forges
from regreen_store.dispatch import Turn
from regreen_store.transaction import Transaction

PATIENCE_SECONDS = 3600


@dataclass(frozen=True)
class Helm:
    forges: Forges
    advance: Advancer

    def __call__(self, event: Steered, turn: Turn) -> None:
        with turn.store.reading() as session:
            seen = records.load(session, event.incident)
        remedies = self._remedies(seen, event)
        with records.deciding(turn) as transaction:
            incident = records.load(transaction.session, event.incident)
            if _must_wait(incident, seen, event) and turn.age_seconds < PATIENCE_SECONDS:
                raise Later("the incident is in the middle of a round", seconds=1)
            sending.record_steering(transaction, event, _obey(transaction, incident, event, remedies))
            self.advance(transaction, incident)

    def _remedies(self, incident: Incident, event: Steered) -> list[Remedy]:
        match event.steering:
            case Submit():
                return Dispensary(self.forges, incident.run, asked=Way.SUBMITTED).remedies(incident.faults)
            case Retry(hint=hint) if hint and self.forges.settings.models.editor:
                return Dispensary(self.forges, incident.run, asked=Way.MODEL).remedies(incident.faults)
        return []


def _must_wait(incident: Incident, seen: Incident, event: Steered) -> bool:
    if isinstance(event.steering, Reject):
        # The push may open a pull request, which is then the thing to close.
        return incident.pushing is not None and incident.plan is not None and incident.pull is None
    return isinstance(event.steering, Retry | Submit) and (incident.plan is not None or incident.run != seen.run)


def _obey(transaction: Transaction, incident: Incident, event: Steered, remedies: list[Remedy]) -> str | None:
    """Tells why not, if it cannot."""
    if obstacle := incident.obstacle_to(event.steering.order):
        return obstacle
    match steering := event.steering:
        case Accept():
            incident.judgement = Judgement.ACCEPTED
        case Reject():
            _reject(transaction, incident, steering.reason, event.by)
        case Correct():
            _correct(transaction, incident, steering)
        case Cancel():
            incident.rerun = None
            incident.move(State.CANCELLED, f"{event.by} stopped the work on this")
        case Retry():
            _retry(incident, steering.hint, remedies, event.by)
        case Submit():
            return _submit(transaction, incident, steering, remedies, event.by)
    return None


def _reject(transaction: Transaction, incident: Incident, reason: str, by: str) -> None:
    incident.judgement = Judgement.REJECTED
    if (pull := incident.open_pull) and not incident.decided:
        incident.move(State.REJECTED, f"{by} turned the fix down")
        outcomes.judge(transaction, incident, pull, Outcome.REJECTED, reason)
    elif incident.fix and (incident.held_fix or incident.state in (State.FIXING, State.PROPOSING)):
        approving.turn_down(incident, incident.fix, by)


def _correct(transaction: Transaction, incident: Incident, correction: Correct) -> None:
    incident.judgement = Judgement.CORRECTED
    fault = incident.faults[0]
    case = Case(
        incident=incident.id + CORRECTED,
        fingerprint=fault.cause.fingerprint,
        summary=fault.cause.summary,
        evidence="\n".join(cited.text for cited in fault.cause.evidence),
        patch=None,
        url=incident.issue_url or incident.run.url,
        outcome=Outcome.DOCUMENTED,
        **correction.model_dump(exclude={"order"}),
    )
    agreed = fault.verdict.agreed if fault.verdict else None
    refuted = fault.verdict.id if fault.verdict and agreed and agreed.category is not correction.category else None
    transaction.emit(CauseCorrected(repo=incident.repo, incident=incident.id, case=case, verdict=refuted))


def _reopen(incident: Incident, reason: str) -> None:
    if incident.state is State.CANCELLED:
        incident.move(State.REPORTED, reason)
    incident.move(State.DIAGNOSED, reason)


def _retry(incident: Incident, hint: str, remedies: list[Remedy], by: str) -> None:
    _reopen(incident, f"{by} asked for another try")
    incident.retries, incident.hint, incident.given_up, incident.model_edits = incident.retries + 1, hint, {}, {}
    incident.remedies |= {remedy.cause.fingerprint: remedy for remedy in remedies}


def _submit(
    transaction: Transaction, incident: Incident, submit: Submit, remedies: list[Remedy], by: str
) -> str | None:
    targets = [one.model_copy(update={"ways": (Way.SUBMITTED,)}) for one in remedies if not one.check.obstacle]
    if refusal := triage.bar_to_a_patch(incident, records.Past(transaction.session, incident)):
        return refusal
    if not targets:
        return "the check that failed cannot be run here, so the patch cannot be proven"
    _reopen(incident, f"{by} submitted a patch")
    incident.move(State.FIXING, incident.reason)
    incident.rerun, incident.fix = None, Fix(run=incident.run, targets=targets)
    incident.fix.take_on(targets)
    incident.fix.todo = [
        ApplyPatch(patch=submit.patch, description=submit.description, cause=targets[0].cause, way=Way.SUBMITTED)
    ]
    return None
