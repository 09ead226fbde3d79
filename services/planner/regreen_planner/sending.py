"""What happens to an incident of any kind: its decisions are recorded, its plans sent, and its evidence sealed."""

import logging

from regreen_events import tracing
from regreen_events.catalog import IncidentDue, PlanMade, SealDue, Steered
from regreen_events.forge import Repo
from regreen_events.incidents import Docket
from regreen_events.plans import Plan, Result
from regreen_planner import records
from regreen_store import brakes, ledger
from regreen_store.tables import now
from regreen_store.transaction import Transaction

log = logging.getLogger(__name__)

BRAKE_SECONDS = 5


def record_decision(transaction: Transaction, docket: Docket) -> None:
    tracing.note({"regreen.incident": docket.id, "regreen.incident.state": docket.state})
    saved = records.seen(transaction.session).get(docket.id)
    if saved is None or (saved["state"], saved["reason"]) != (docket.state, docket.reason):
        transaction.record(docket.id, "decided", state=docket.state, reason=docket.reason)
        log.info("incident %s is %s: %s", docket.id, docket.state, docket.reason)


def record_steering(transaction: Transaction, event: Steered, refusal: str | None) -> None:
    reason = refusal and f"{event.steering.order} was refused: {refusal}"
    transaction.record(
        event.incident, "steered", by=event.by, what=event.steering.order, steering=event.steering, reason=reason
    )
    if reason:
        transaction.skip(event.repo.key, f"incident {event.incident}", reason)


def record_stop(transaction: Transaction, result: Result) -> None:
    if result.stop:
        plan = result.plan
        subject = f"incident {plan.incident}: {plan.steps[result.steps_done].step}"
        transaction.skip(plan.base.repo.key, subject, result.stop.reason)


def is_braked(transaction: Transaction, docket: Docket, repo: Repo, writes_per_hour: int) -> bool:
    """If so, nothing is queued and a timer is set, so that what is written afterwards is what is true by then."""
    if (reason := brakes.holding(transaction.session, repo, writes_per_hour)) is None:
        return False
    tick = now().timestamp() // BRAKE_SECONDS + 1
    transaction.emit(IncidentDue(repo=repo, incident=docket.id), key=f"{docket.id}:{tick}", delay=BRAKE_SECONDS)
    if transaction.first_time(f"held:{docket.id}:{docket.plans}"):
        transaction.skip(repo.key, f"incident {docket.id}", f"waiting: {reason}")
    return True


def send(transaction: Transaction, plan: Plan) -> None:
    transaction.record(plan.incident, "planned", plan=plan.id, patch=plan.patch, steps=plan.steps)
    transaction.emit(PlanMade(repo=plan.base.repo, plan=plan), key=plan.id)


def seal(transaction: Transaction, docket: Docket, repo: Repo) -> None:
    transaction.emit(SealDue(repo=repo, incident=docket.id), key=ledger.head(transaction.session, docket.id))
