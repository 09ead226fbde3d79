"""The history of CI runs."""

import hashlib
from collections.abc import Iterable

from sqlalchemy import Select, or_, select
from sqlalchemy.orm import Session, defer

from regreen_events.forge import Repo, Run, Status
from regreen_store.tables import FAILURE, IncidentRow, PullRow, RunRow
from regreen_store.transaction import Transaction


def chain_of(run: Run) -> str:
    """The ledger chain of what was gathered and concluded before the run had an incident."""
    return f"run:{run.ref.key}"


def incident_id(first_red_run: Run) -> str:
    return hashlib.sha256(first_red_run.ref.key.encode()).hexdigest()[:12]


def likely_incident(session: Session, run: Run) -> str:
    """Whose budget pays for work on a red run that the planner has yet to see."""
    ours = select(PullRow.incident).filter_by(repo=run.repo.key, branch=run.line)
    active = select(IncidentRow.id).filter_by(repo=run.repo.key, active=True).order_by(IncidentRow.opened_at.desc())
    found = session.scalar(active.where(or_(IncidentRow.line == run.line, IncidentRow.id.in_(ours))).limit(1))
    return incident_id(run) if run.requested or found is None else found


def add_run(transaction: Transaction, run: Run, superseded: bool = False) -> bool:
    """Tells whether this attempt is new."""
    return transaction.insert_new(
        RunRow,
        key=run.ref.key,
        repo=run.repo.key,
        line=run.line,
        series=run.series,
        commit=run.commit,
        status=run.status,
        superseded=superseded,
        started_at=run.started_at,
        record=run.model_dump(mode="json", exclude_defaults=True),
    )


def _newest(run: Run, line: str, *statuses: Status) -> Select[RunRow]:
    query = select(RunRow).filter_by(repo=run.repo.key, line=line).where(RunRow.status.in_(statuses))
    return query.order_by(RunRow.started_at.desc(), RunRow.seen_at.desc())


def greens_before(session: Session, run: Run, line: str, limit: int) -> list[Run]:
    """Passed runs of the same workflow on `line`, newest first."""
    query = _newest(run, line, Status.PASSED).where(RunRow.started_at <= run.started_at)
    query = query.where(RunRow.series.startswith(f"{run.series.rpartition(':')[0]}:", autoescape=True))
    return [Run.model_validate(row.record) for row in session.scalars(query.limit(limit))]


def runs_of_commits(session: Session, repo: Repo, commits: Iterable[str]) -> list[Run]:
    query = select(RunRow).filter_by(repo=repo.key).where(RunRow.commit.in_(commits)).order_by(RunRow.started_at)
    return [Run.model_validate(row.record) for row in session.scalars(query)]


def last_red(session: Session, run: Run) -> RunRow | None:
    """The newest red run of the same thing."""
    return session.scalar(_newest(run, run.line, Status.FAILED).filter_by(series=run.series).limit(1))


def passed_since(session: Session, run: Run) -> list[RunRow]:
    """Passed runs of the same thing that began no earlier, be it on the branch's head or not."""
    later = _newest(run, run.line, Status.PASSED).filter_by(series=run.series).options(defer(RunRow.record))
    return list(session.scalars(later.where(RunRow.started_at >= run.started_at)))


def red_incidents(repo: Repo) -> Select[IncidentRow]:
    return select(IncidentRow).filter_by(repo=repo.key, active=True, kind=FAILURE).options(defer(IncidentRow.record))


def overruled(session: Session, run: Run) -> bool:
    """Whether a run of the same thing began later and has given its verdict."""
    later = _newest(run, run.line, Status.PASSED, Status.FAILED).where(RunRow.started_at > run.started_at)
    later = later.filter_by(series=run.series, superseded=False).with_only_columns(RunRow.key)
    return session.scalar(later.limit(1)) is not None
