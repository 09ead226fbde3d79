"""The two things that hold back every forge write: a pause, and the installation's hourly cap."""

from datetime import timedelta

from sqlalchemy import bindparam, delete, func, select
from sqlalchemy.orm import Session

from regreen_config.globs import matches_repository
from regreen_events.forge import Repo
from regreen_store.tables import PauseRow, WriteRow, now
from regreen_store.transaction import Transaction

HOUR = timedelta(hours=1)
_PAUSES = select(PauseRow.glob).order_by(PauseRow.glob)
_WRITES = select(func.count()).where(WriteRow.at > bindparam("since"))


def pauses(session: Session) -> list[str]:
    return list(session.connection().scalars(_PAUSES))


def pause(transaction: Transaction, glob: str) -> None:
    transaction.insert_new(PauseRow, glob=glob)


def resume(transaction: Transaction, glob: str | None) -> list[str]:
    """Lift one pause or all of them, and tell which."""
    lifting = delete(PauseRow) if glob is None else delete(PauseRow).filter_by(glob=glob)
    return list(transaction.session.scalars(lifting.returning(PauseRow.glob)))


def holding(session: Session, repo: Repo, writes_per_hour: int) -> str | None:
    """Why nothing may be written to the repository now."""
    if repo.is_local:
        return None
    if matches_repository(repo.key, pauses(session)):
        return "writes are paused"
    if session.execute(_WRITES, {"since": now() - HOUR}).scalar_one() >= writes_per_hour:
        return f"the cap of {writes_per_hour} forge writes an hour is reached"
    return None


def reserve_write(transaction: Transaction, repo: Repo, writes_per_hour: int) -> str | None:
    """Count one write, or tell why it must wait."""
    transaction.lock("writes")
    reason = holding(transaction.session, repo, writes_per_hour)
    if reason is None and not repo.is_local:
        transaction.session.execute(delete(WriteRow).where(WriteRow.at <= now() - HOUR))
        transaction.session.add(WriteRow())
    return reason
