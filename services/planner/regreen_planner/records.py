"""Load and save incidents, and look up the past that bears on one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from regreen_events.forge import PullRequest, Repo
from regreen_events.incidents import Docket, Incident, State
from regreen_store.dispatch import Turn
from regreen_store.tables import FAILURE, CauseRow, IncidentRow, PullRow, now
from regreen_store.transaction import Transaction


@contextmanager
def deciding(turn: Turn) -> Iterator[Transaction]:
    """Planners take turns within a repository, so that two runs of one failure cannot open two incidents."""
    with turn.finish() as transaction:
        transaction.lock(f"incidents:{turn.envelope.event.repo.key}")
        yield transaction


def _all(session: Session, query: Select[IncidentRow]) -> list[Incident]:
    return [Incident.model_validate(row.record) for row in session.scalars(query.order_by(IncidentRow.opened_at))]


def load(session: Session, incident_id: str) -> Incident:
    return Incident.model_validate(session.get_one(IncidentRow, incident_id).record)


def active(session: Session, repo: Repo, line: str | None = None) -> list[Incident]:
    query = select(IncidentRow).filter_by(repo=repo.key, active=True, kind=FAILURE)
    return _all(session, query if line is None else query.filter_by(line=line))


def of_pull(session: Session, repo: Repo, number: int) -> Incident | None:
    pull = session.get(PullRow, (repo.key, number))
    return load(session, pull.incident) if pull and kind_of(session, pull.incident) == FAILURE else None


def kind_of(session: Session, incident_id: str) -> str:
    """Empty if there is no such incident."""
    return session.scalar(select(IncidentRow.kind).filter_by(id=incident_id)) or ""


def row_of(docket: Docket, kind: str, repo: Repo, line: str, summary: str) -> IncidentRow:
    shared = docket.model_dump(include={"id", "state", "reason", "opened_at"})
    return IncidentRow(
        kind=kind, repo=repo.key, line=line, summary=summary, record=docket.model_dump(mode="json"), **shared
    )


def save(transaction: Transaction, incident: Incident) -> None:
    cause = incident.faults[0].cause
    row = row_of(incident, FAILURE, incident.repo, incident.run.line, cause.summary)
    for name in ("active", "red_pull", "audience", "rerun_at", "judgement"):
        setattr(row, name, getattr(incident, name))
    row.red_jobs = sorted({name for names in incident.red_jobs.values() for name in names})
    row.category, row.confidence = cause.category, cause.confidence
    row.seconds_to_green = (incident.green_at - incident.opened_at).total_seconds() if incident.green_at else None
    transaction.session.merge(row)
    for fingerprint in incident.fingerprints:
        transaction.insert_new(CauseRow, fingerprint=fingerprint, incident=incident.id)
    if pull := incident.pull:
        save_pull(
            transaction,
            incident,
            incident.repo,
            pull.request,
            pull.commit,
            sorted({edit.kind for edit in pull.fix.edits}),
        )


def save_pull(
    transaction: Transaction, docket: Docket, repo: Repo, request: PullRequest, commit: str, kinds: list[str]
) -> None:
    facts = request.model_dump(include={"number", "branch", "base", "state", "merge_commit"})
    transaction.session.merge(PullRow(repo=repo.key, incident=docket.id, commit=commit, kinds=kinds, **facts))


@dataclass(frozen=True)
class Past:
    """Earlier incidents of the repository that share a cause with this one."""

    turned_down: list[Incident]
    """On this line, with a fix that a person closed or reverted."""
    fixed_today: int
    """On this line."""
    passed_on_rerun_this_week: int


def past_of(session: Session, incident: Incident) -> Past:
    sharing = select(CauseRow.incident).where(CauseRow.fingerprint.in_(incident.fingerprints))
    alike = select(IncidentRow).filter_by(repo=incident.repo.key)
    alike = alike.where(IncidentRow.id.in_(sharing), IncidentRow.id != incident.id)
    here = alike.filter_by(line=incident.run.line)

    def within(days: int, query: Select[IncidentRow]) -> list[Incident]:
        return _all(session, query.where(IncidentRow.opened_at > now() - timedelta(days=days)))

    return Past(
        turned_down=_all(session, here.where(IncidentRow.state.in_([State.REJECTED, State.REVERTED]))),
        fixed_today=len(within(1, here.filter_by(state=State.MERGED))),
        passed_on_rerun_this_week=sum(
            bool(earlier.recurrences) for earlier in within(7, alike.filter_by(state=State.RECOVERED))
        ),
    )
