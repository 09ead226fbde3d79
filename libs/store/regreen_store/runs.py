"""The history of CI runs."""

import hashlib
from collections.abc import Iterable

from sqlalchemy import Select, bindparam, func, or_, select
from sqlalchemy.orm import Session, defer

from regreen_events.forge import Repo, Run, RunRef, Status
from regreen_store.tables import FAILURE, IncidentRow, PullRow, RunRow
from regreen_store.transaction import Transaction

# Building a statement costs more than running it, and these run for every red run. So each is built once.
_NEWEST = select(RunRow).filter_by(repo=bindparam("repo"), line=bindparam("line"))
_NEWEST = _NEWEST.order_by(RunRow.started_at.desc(), RunRow.seen_at.desc())
_OF_SERIES = _NEWEST.filter_by(series=bindparam("series"))
_GREENS = _NEWEST.filter_by(status=Status.PASSED).with_only_columns(RunRow.record).limit(bindparam("limit"))
_GREENS = _GREENS.where(
    RunRow.started_at <= bindparam("began"), func.substr(RunRow.series, 1, bindparam("length")) == bindparam("workflow")
)
_OF_COMMITS = select(RunRow.record).filter_by(repo=bindparam("repo")).where(RunRow.commit.in_(bindparam("commits")))
_OF_COMMITS = _OF_COMMITS.order_by(RunRow.started_at)
_LAST_RED = _OF_SERIES.filter_by(status=Status.FAILED).limit(1)
_PASSED_SINCE = _OF_SERIES.filter_by(status=Status.PASSED).where(RunRow.started_at >= bindparam("began"))
_PASSED_SINCE = _PASSED_SINCE.options(defer(RunRow.record))
_LATER_VERDICT = _OF_SERIES.filter_by(superseded=False).with_only_columns(RunRow.key).limit(1)
_LATER_VERDICT = _LATER_VERDICT.where(
    RunRow.started_at > bindparam("began"), or_(RunRow.status == Status.PASSED, RunRow.status == Status.FAILED)
)
_KNOWN = select(RunRow.key).filter_by(key=bindparam("key"))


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


def is_known(session: Session, ref: RunRef) -> bool:
    return session.connection().scalar(_KNOWN, {"key": ref.key}) is not None


def _like(run: Run) -> dict[str, object]:
    return {"repo": run.repo.key, "line": run.line, "series": run.series, "began": run.started_at}


def greens_before(session: Session, run: Run, line: str, limit: int) -> list[Run]:
    """Passed runs of the same workflow on `line`, newest first."""
    workflow = f"{run.series.rpartition(':')[0]}:"
    values = _like(run) | {"line": line, "limit": limit, "workflow": workflow, "length": len(workflow)}
    return list(map(Run.model_validate, session.connection().scalars(_GREENS, values)))


def runs_of_commits(session: Session, repo: Repo, commits: Iterable[str]) -> list[Run]:
    records = session.connection().scalars(_OF_COMMITS, {"repo": repo.key, "commits": list(commits)})
    return list(map(Run.model_validate, records))


def last_red(session: Session, run: Run) -> RunRow | None:
    """The newest red run of the same thing."""
    return session.scalar(_LAST_RED, _like(run))


def passed_since(session: Session, run: Run) -> list[RunRow]:
    """Passed runs of the same thing that began no earlier, be it on the branch's head or not."""
    return list(session.scalars(_PASSED_SINCE, _like(run)))


def red_incidents(repo: Repo) -> Select[IncidentRow]:
    return select(IncidentRow).filter_by(repo=repo.key, active=True, kind=FAILURE).options(defer(IncidentRow.record))


def overruled(session: Session, run: Run) -> bool:
    """Whether a run of the same thing began later and has given its verdict."""
    return session.connection().scalar(_LATER_VERDICT, _like(run)) is not None
