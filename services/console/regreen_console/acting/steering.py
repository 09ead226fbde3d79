"""Tell an incident something. The planner acts on it, or says among the skips why it could not."""

from sqlalchemy.orm import Session

from regreen_config.policy import Mode
from regreen_console.access.callers import Caller
from regreen_console.acting.means import Means, Receipt
from regreen_console.acting.patches import checked_patch
from regreen_console.reading.chains import no_incident
from regreen_console.refusals import Conflict
from regreen_events.catalog import Steered
from regreen_events.forge import Repo
from regreen_events.incidents import Incident
from regreen_events.steering import Accept, Cancel, Correct, Reject, Retry, Steering, Submit
from regreen_logs.diagnosis import Category
from regreen_store.tables import FAILURE, IncidentRow
from regreen_store.transaction import Transaction

ORDERS = ("accept", "reject", "correct", "retry", "cancel", "submit")


def accept(means: Means, caller: Caller, incident: str) -> Receipt:
    return _steer(means, caller, incident, Accept(), "The diagnosis is accepted.")


def reject(means: Means, caller: Caller, incident: str, reason: str) -> Receipt:
    order = Reject(reason=means.clean(reason, "reason", required=True))
    return _steer(means, caller, incident, order, "The diagnosis is rejected.")


def correct(means: Means, caller: Caller, incident: str, category: Category, cause: str, fix: str = "") -> Receipt:
    order = Correct(category=category, cause=means.clean(cause, "cause", required=True), fix=means.clean(fix, "fix"))
    return _steer(means, caller, incident, order, "The cause is corrected, and becomes a case.")


def retry(means: Means, caller: Caller, incident: str, hint: str = "") -> Receipt:
    return _steer(means, caller, incident, Retry(hint=means.clean(hint, "hint")), "It will be tried again.")


def cancel(means: Means, caller: Caller, incident: str) -> Receipt:
    return _steer(means, caller, incident, Cancel(), "The incident is being cancelled.")


def submit(means: Means, caller: Caller, incident: str, patch: bytes, description: str) -> Receipt:
    caller.require_operator()
    description, patch = means.clean(description, "description", required=True), checked_patch(patch, means.store)
    with means.writing(caller) as transaction:
        _emit(means, transaction, caller, incident, Submit(patch=transaction.put_blob(patch), description=description))
    return Receipt("The patch goes to the guards and the check. The incident will show what became of it.")


def possible_orders(means: Means, incident: str) -> list[str]:
    """Those of `ORDERS` that would not be refused at once."""
    with means.store.reading() as session:
        row = incident_row(means, session, incident)
    return [order for order in ORDERS if _obstacle(row, order) is None]


def incident_row(means: Means, session: Session, incident: str) -> IncidentRow:
    incident = means.name(incident, "incident's id")
    if row := session.get(IncidentRow, incident):
        return row
    raise no_incident(session, incident)


def _steer(means: Means, caller: Caller, incident: str, order: Steering, message: str) -> Receipt:
    with means.writing(caller) as transaction:
        _emit(means, transaction, caller, incident, order)
    return Receipt(message)


def _emit(means: Means, transaction: Transaction, caller: Caller, incident: str, order: Steering) -> None:
    row = incident_row(means, transaction.session, incident)
    if obstacle := _obstacle(row, order.order):
        raise Conflict(f"{order.order} was refused: {obstacle}")
    if isinstance(order, Retry | Submit):
        means.require_allowed(row.repo)
    transaction.emit(Steered(repo=Repo.from_key(row.repo), incident=row.id, by=caller.name, steering=order))


def _obstacle(row: IncidentRow, order: str) -> str | None:
    if row.kind != FAILURE:
        if order not in ("cancel", "retry"):
            return f"it is no red build, but work of the {row.kind} flow"
        return f"it is {row.state}, and nothing of it is under way" if order == "cancel" and not row.active else None
    if order in ("accept", "reject", "correct"):
        return None
    incident = Incident.model_validate(row.record)
    if order != "cancel" and incident.repo.is_local:
        return "it is of a local checkout; run `regreen heal` there again"
    if order == "submit" and incident.run.fork:
        return "the run is of a fork, whose code is not run"
    if order == "submit" and incident.failure.policy.mode is not Mode.FIX:
        return f"the repository's mode is {incident.failure.policy.mode}, and only in fix mode is a patch proposed"
    return incident.obstacle_to(order)
