"""Remove incidents that have been over for long enough: each one whole, and with a record that it was."""

import json
from datetime import timedelta

from sqlalchemy import delete, func, select

from regreen_store import ledger
from regreen_store.approval_tables import ApprovalRow
from regreen_store.case_tables import CaseRow
from regreen_store.model_tables import ModelCallRow, VerdictRow
from regreen_store.proof_tables import BundleRow, ExpiryRow
from regreen_store.tables import BlobRow, CauseRow, IncidentRow, LedgerRow, PullRow, now
from regreen_store.transaction import Transaction

AT_A_TIME = 100
# A run's logs are stored a little before its incident opens.
_MARGIN = timedelta(days=1)


def expire(transaction: Transaction, days: int) -> None:
    transaction.lock("retention")
    session, limit = transaction.session, now() - timedelta(days=days)
    over = select(IncidentRow.id, IncidentRow.repo).filter_by(active=False).where(IncidentRow.changed_at < limit)
    for incident, repo in session.execute(over.limit(AT_A_TIME)).all():
        entries = (json.loads(text)["data"] for text, _ in ledger.links(session, incident))
        for chain in [incident, *(data["evidence"]["chain"] for data in entries if "evidence" in data)]:
            transaction.insert_new(ExpiryRow, chain=chain, head=ledger.head(session, chain) or "")
            session.execute(delete(LedgerRow).filter_by(chain=chain))
        for table in (ApprovalRow, BundleRow, CauseRow, PullRow):
            session.execute(delete(table).filter_by(incident=incident))
        session.execute(delete(IncidentRow).filter_by(id=incident))
        transaction.skip(repo, f"incident {incident}", f"removed whole, {days} days after it was last changed")
    oldest = min(session.scalar(select(func.min(IncidentRow.opened_at))) or limit, limit)
    still_used = select(CaseRow.patch).where(CaseRow.patch.is_not(None))
    session.execute(delete(BlobRow).where(BlobRow.used_at < oldest - _MARGIN, BlobRow.id.not_in(still_used)))
    for dated in (ModelCallRow, VerdictRow):
        session.execute(delete(dated).where(dated.at < oldest - _MARGIN))
