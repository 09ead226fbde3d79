"""Approvals, with all that a person needs to decide one."""

from datetime import datetime

from sqlalchemy import ColumnElement, and_, select, tuple_
from sqlalchemy.orm import Session

from regreen_console.reading.blobs import Diff, diff_of
from regreen_console.reading.paging import PAGE, Name, Page, key_in, page_of, typed
from regreen_console.reading.repositories import within
from regreen_console.refusals import Missing
from regreen_events.chains import BrokenChain
from regreen_events.steering import Action
from regreen_events.value import Value
from regreen_store import ledger
from regreen_store.approval_tables import ApprovalRow, ApprovalState
from regreen_store.store import Store
from regreen_store.tables import IncidentRow, now


class Approval(Value):
    id: str
    incident: str
    repo: str
    action: Action
    pull: int | None
    branch: str
    commit: str
    why: str
    state: ApprovalState
    version: int
    """A decision must name it."""
    requested_by: str
    requested_at: datetime
    expires_at: datetime
    decided_by: str | None
    decided_at: datetime | None
    outcome: str


class ApprovalInFull(Approval):
    diff: Diff | None
    """The held patch, or else the patch of that very commit."""


def is_pending() -> ColumnElement[bool]:
    return and_(ApprovalRow.state == ApprovalState.PENDING, ApprovalRow.expires_at > now())


def view_of(row: ApprovalRow) -> Approval:
    return Approval.model_validate(row, from_attributes=True).model_copy(update={"state": row.standing})


def approvals(
    store: Store, *, repo: str = "*", pending: bool | None = None, after: str | None = None, limit: int = PAGE
) -> Page[Approval]:
    """Newest first. `pending` picks those that wait for a person, or those that do not."""
    row = ApprovalRow
    query = select(row).order_by(row.requested_at.desc(), row.id.desc()).limit(limit + 1)
    if pending is not None:
        query = query.where(is_pending() if pending else ~is_pending())
    if after:
        query = query.where(tuple_(row.requested_at, row.id) < key_in(after, tuple[datetime, Name]))
    with store.reading() as session:
        rows = session.scalars(query.where(within(session, repo, row.repo, among=IncidentRow.repo)))
        return page_of([view_of(one) for one in rows], limit, lambda last: (last.requested_at, last.id))


def approval(store: Store, approval_id: str) -> ApprovalInFull:
    with store.reading() as session:
        row = session.get(ApprovalRow, typed(approval_id))
        if row is None:
            raise Missing(f"there is no approval {typed(approval_id)}")
        return ApprovalInFull(**dict(view_of(row)), diff=diff_of(session, row.patch or _pushed_patch(session, row)))


def _pushed_patch(session: Session, row: ApprovalRow) -> str | None:
    try:
        entries = ledger.read(session, row.incident)
    except BrokenChain:
        return None
    pushes = (entry.data for entry in entries if entry.kind == "pushed")
    return next((push["patch"] for push in pushes if push["commit"] == row.commit), None)
