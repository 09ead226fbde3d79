"""An approval's life: asked for, decided by a person, and used once. Each change is on the incident's chain."""

import uuid
from datetime import timedelta

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from regreen_config.settings import Settings
from regreen_events.catalog import ApprovalDecided
from regreen_events.forge import PullState, Repo
from regreen_events.incidents import Incident
from regreen_events.steering import Action
from regreen_store.approval_tables import ApprovalRow, ApprovalState
from regreen_store.tables import IncidentRow, PullRow, now
from regreen_store.transaction import Transaction

_OPEN = (ApprovalState.PENDING, ApprovalState.APPROVED)
_OF_INCIDENT = select(ApprovalRow).filter_by(incident=bindparam("incident")).order_by(ApprovalRow.requested_at)


class NotApprovable(Exception):
    """The message is for the person who asked."""


def open_for(session: Session, incident: str) -> list[ApprovalRow]:
    return [row for row in session.scalars(_OF_INCIDENT, {"incident": incident}) if row.standing in _OPEN]


def ask(transaction: Transaction, settings: Settings, wanted: ApprovalRow) -> ApprovalRow:
    """Gives the open approval of exactly this, if there is one. One of the same action on anything else is void."""
    transaction.lock(f"approvals:{wanted.incident}")
    for other in open_for(transaction.session, wanted.incident):
        if other.action == wanted.action:
            if (other.pull, other.commit, other.patch) == (wanted.pull, wanted.commit, wanted.patch):
                return other
            void(transaction, other, "a newer commit or patch has taken its place")
    wanted.id, wanted.version, wanted.requested_at = uuid.uuid4().hex[:12], 0, now()
    wanted.expires_at = now() + timedelta(hours=settings.approval_hours)
    wanted.requested_by = transaction.redact(wanted.requested_by)
    transaction.session.add(wanted)
    _change(transaction, wanted, ApprovalState.PENDING)
    return wanted


def request(transaction: Transaction, settings: Settings, incident: str, action: Action, by: str) -> ApprovalRow:
    """For a person or an agent. The planner asks about a held patch, so this only renews that."""
    wanted = ApprovalRow(incident=incident, action=action, requested_by=by)
    if action is Action.PUSH:
        pushes = select(ApprovalRow).filter_by(incident=incident, action=action)
        last = transaction.session.scalar(pushes.order_by(ApprovalRow.requested_at.desc()).limit(1))
        record = transaction.session.scalar(select(IncidentRow.record).filter_by(id=incident))
        held = Incident.model_validate(record).held_fix if last and record else None
        if not (last and held and held.patch == last.patch):
            raise NotApprovable("the incident holds no patch that waits for approval")
        for name in ("repo", "pull", "branch", "commit", "patch", "why"):
            setattr(wanted, name, getattr(last, name))
        return ask(transaction, settings, wanted)
    pull = transaction.session.scalar(select(PullRow).filter_by(incident=incident))
    if pull is None:
        raise NotApprovable("the incident has no pull request")
    if action is Action.MERGE and not settings.policy_for(pull.repo).merges:
        raise NotApprovable("merging is off for this repository; the policy's `merges` turns it on")
    if (action is Action.MERGE) != (pull.state == PullState.OPEN):
        raise NotApprovable(f"pull request {pull.number} is {pull.state}")
    wanted.repo, wanted.pull, wanted.branch, wanted.commit = pull.repo, pull.number, pull.branch, pull.commit
    wanted.why = f"merge {pull.branch} into {pull.base}" if action is Action.MERGE else f"delete {pull.branch}"
    return ask(transaction, settings, wanted)


def decide(transaction: Transaction, approval: str, version: int, login: str, approve: bool) -> ApprovalRow:
    """The caller has made sure that the person is `login` on the forge, and may write to the repository."""
    row = _locked(transaction, approval)
    if row.standing is not ApprovalState.PENDING:
        raise NotApprovable(f"the approval is {row.standing}")
    if row.version != version:
        raise NotApprovable(f"the approval has changed since version {version}; look at it again")
    row.decided_by, row.decided_at = login, now()
    _change(transaction, row, ApprovalState.APPROVED if approve else ApprovalState.DENIED)
    transaction.emit(ApprovalDecided(repo=Repo.from_key(row.repo), incident=row.incident, approval=row.id), key=row.id)
    return row


def use(transaction: Transaction, approval: str, plan: str) -> None:
    """Only one plan ever gets past this, though it may come again after a crash."""
    row = _locked(transaction, approval)
    if row.used_by == plan:
        return
    if row.standing is not ApprovalState.APPROVED:
        raise NotApprovable(f"the approval is {row.standing}")
    row.used_by = plan
    _change(transaction, row, ApprovalState.USED)


def void(transaction: Transaction, row: ApprovalRow, reason: str) -> None:
    """For one that was used, this only says why nothing came of it."""
    row = _locked(transaction, row.id)
    _change(transaction, row, ApprovalState.VOID if row.state in _OPEN else ApprovalState(row.state), reason)


def _locked(transaction: Transaction, approval: str) -> ApprovalRow:
    row = transaction.session.get(ApprovalRow, approval, with_for_update=True, populate_existing=True)
    if row is None:
        raise NotApprovable(f"there is no approval {approval}")
    return row


def _change(transaction: Transaction, row: ApprovalRow, state: ApprovalState, outcome: str = "") -> None:
    row.state, row.version, row.outcome = state, row.version + 1, outcome
    facts = ("id", "version", "action", "pull", "branch", "commit", "patch", "requested_by", "decided_by", "expires_at")
    transaction.record(
        row.incident, "approval", state=state, reason=outcome, **{one: getattr(row, one) for one in facts}
    )
