"""Work that a coding tool has registered on a branch. Review feedback on that branch is linked to it, and waits."""

from datetime import datetime, timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from regreen_config.flows import Flow
from regreen_events.catalog import IncidentDue
from regreen_events.forge import Repo
from regreen_store.tables import IncidentRow, Table, now
from regreen_store.transaction import Transaction

USUAL_SECONDS = 15 * 60
MAX_SECONDS = 4 * 3600
KEPT = timedelta(days=30)


class RegistrationRow(Table):
    __tablename__ = "registrations"

    repo: Mapped[str] = mapped_column(primary_key=True)
    branch: Mapped[str] = mapped_column(primary_key=True)
    tool: Mapped[str] = mapped_column(primary_key=True)
    link: Mapped[str]
    """To the tool's session, or empty."""
    by: Mapped[str]
    expires_at: Mapped[datetime]

    @property
    def active(self) -> bool:
        return self.expires_at > now()


def register(
    transaction: Transaction,
    repo: Repo,
    branch: str,
    tool: str,
    by: str,
    link: str = "",
    seconds: float = USUAL_SECONDS,
) -> RegistrationRow:
    """Or renew. A renewal without a link keeps the earlier one."""
    transaction.lock(f"registrations:{repo.key}")
    session, tool = transaction.session, transaction.redact(tool)
    session.execute(delete(RegistrationRow).filter_by(repo=repo.key).where(RegistrationRow.expires_at < now() - KEPT))
    earlier = session.get(RegistrationRow, (repo.key, branch, tool))
    link = transaction.redact(link) or (earlier.link if earlier else "")
    expires_at = now() + timedelta(seconds=min(seconds, MAX_SECONDS))
    if earlier and expires_at < earlier.expires_at:
        _wake_feedback(transaction, repo, branch)
    return session.merge(
        RegistrationRow(repo=repo.key, branch=branch, tool=tool, link=link, by=by, expires_at=expires_at)
    )


def release(transaction: Transaction, repo: Repo, branch: str, tool: str) -> bool:
    """Tells whether it was active."""
    own = update(RegistrationRow).filter_by(repo=repo.key, branch=branch, tool=transaction.redact(tool))
    ending = own.where(RegistrationRow.expires_at > now()).values(expires_at=now()).returning(RegistrationRow.tool)
    if transaction.session.scalar(ending) is None:
        return False
    _wake_feedback(transaction, repo, branch)
    return True


def on_branch(session: Session, repo: Repo, branch: str) -> list[RegistrationRow]:
    """Ended ones too. The one that lasts longest is first."""
    rows = select(RegistrationRow).filter_by(repo=repo.key, branch=branch)
    return list(session.scalars(rows.order_by(RegistrationRow.expires_at.desc())))


def feedback_on(session: Session, repo: Repo, branch: str) -> list[IncidentRow]:
    """The active feedback incidents of the branch's pull requests. `record["points"]` is what reviewers said."""
    rows = session.scalars(select(IncidentRow).filter_by(repo=repo.key, kind=Flow.FEEDBACK, active=True))
    return [row for row in rows if row.record["branch"] == branch]


def _wake_feedback(transaction: Transaction, repo: Repo, branch: str) -> None:
    for row in feedback_on(transaction.session, repo, branch):
        transaction.emit(IncidentDue(repo=repo, incident=row.id))
