"""Load and save incidents of any kind, and look up the past that bears on one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

from sqlalchemy import Executable, bindparam, select, update
from sqlalchemy.orm import Session

from regreen_events.errands import Errand
from regreen_events.forge import PullRequest, Repo
from regreen_events.incidents import Docket, Incident, State
from regreen_events.threads import ThreadKind
from regreen_store.dispatch import Turn
from regreen_store.tables import FAILURE, CauseRow, IncidentRow, PullRow, now
from regreen_store.transaction import Transaction

Stored = dict[str, Any]

# Every event needs some of these, and building a statement costs more than running it.
_ROW, _CAUSE = IncidentRow.__table__.c, CauseRow.__table__.c
_BY_ID = select(_ROW.record).where(_ROW.id == bindparam("incident"))
_OF_REPO = select(_ROW.record).where(_ROW.repo == bindparam("repo")).order_by(_ROW.opened_at)
_ACTIVE = _OF_REPO.where(_ROW.active, _ROW.kind == FAILURE)
_ACTIVE_ON_LINE = _ACTIVE.where(_ROW.line == bindparam("line"))
_ACTIVE_ON_PULL = _ACTIVE.where(_ROW.red_pull == bindparam("number"))
_SHARING = select(_CAUSE.incident).where(_CAUSE.fingerprint.in_(bindparam("fingerprints")))
_ALIKE = _OF_REPO.where(_ROW.id.in_(_SHARING), _ROW.id != bindparam("incident"))
_ALIKE_HERE = _ALIKE.where(_ROW.line == bindparam("line"))
_TURNED_DOWN = _ALIKE_HERE.where(_ROW.state.in_([State.REJECTED, State.REVERTED]))
_MERGED = _ALIKE_HERE.where(_ROW.state == State.MERGED, _ROW.opened_at > bindparam("since"))
_RECOVERED = _ALIKE.where(_ROW.state == State.RECOVERED, _ROW.opened_at > bindparam("since"))
_CHANGE = update(IncidentRow).where(_ROW.id == bindparam("incident"))


@contextmanager
def deciding(turn: Turn) -> Iterator[Transaction]:
    """Planners take turns within a repository, so that two runs of one failure cannot open two incidents."""
    with turn.finish() as transaction:
        transaction.lock(f"incidents:{turn.envelope.event.repo.key}")
        yield transaction


def seen(session: Session) -> dict[str, Stored]:
    """The records that this transaction has read or written, by id. One that is changed and not among them is new."""
    records: dict[str, Stored] = session.info.setdefault("incidents", {})
    return records


def _read(session: Session, query: Executable, **values: object) -> list[Stored]:
    found = list(session.connection().scalars(query, values))
    seen(session).update((record["id"], record) for record in found)
    return found


def _incidents(session: Session, query: Executable, **values: object) -> list[Incident]:
    return list(map(Incident.model_validate, _read(session, query, **values)))


def stored(session: Session, incident: str) -> Stored | None:
    return seen(session).get(incident) or next(iter(_read(session, _BY_ID, incident=incident)), None)


def kind_of(session: Session, incident: str) -> str:
    """Empty if there is no such incident."""
    return str(record.get("flow", FAILURE)) if (record := stored(session, incident)) else ""


def load(session: Session, incident: str) -> Incident:
    if (record := stored(session, incident)) is None:
        raise LookupError(f"there is no incident {incident}")
    return Incident.model_validate(record)


def active(session: Session, repo: Repo, line: str) -> list[Incident]:
    return _incidents(session, _ACTIVE_ON_LINE, repo=repo.key, line=line)


def all_active(session: Session, repo: Repo) -> list[Incident]:
    return _incidents(session, _ACTIVE, repo=repo.key)


def red_on_pull(session: Session, repo: Repo, number: int) -> list[Incident]:
    return _incidents(session, _ACTIVE_ON_PULL, repo=repo.key, number=number)


def of_pull(session: Session, repo: Repo, number: int) -> Incident | None:
    pull = session.get(PullRow, (repo.key, number))
    return load(session, pull.incident) if pull and kind_of(session, pull.incident) == FAILURE else None


def save(transaction: Transaction, incident: Incident) -> None:
    cause, pull, green_at = incident.faults[0].cause, incident.pull, incident.green_at
    changed = _write(
        transaction,
        incident,
        kind=FAILURE,
        repo=incident.repo.key,
        line=incident.run.line,
        summary=cause.summary,
        red_jobs=sorted({name for names in incident.red_jobs.values() for name in names}),
        category=cause.category,
        confidence=cause.confidence,
        seconds_to_green=(green_at - incident.opened_at).total_seconds() if green_at else None,
        **{name: getattr(incident, name) for name in ("active", "red_pull", "audience", "rerun_at", "judgement")},
    )
    for fingerprint in incident.fingerprints if "faults_by_series" in changed else ():
        transaction.insert_new(CauseRow, fingerprint=fingerprint, incident=incident.id)
    if pull and "pull" in changed:
        kinds = sorted({edit.kind for edit in pull.fix.edits})
        _save_pull(transaction, incident.id, incident.repo, pull.request, pull.commit, kinds)


def save_errand(transaction: Transaction, errand: Errand) -> None:
    changed = _write(
        transaction,
        errand,
        kind=errand.flow,
        repo=errand.repo.key,
        line=errand.line,
        summary=errand.title,
        active=errand.active,
        red_jobs=[],
        red_pull=errand.thread.number if errand.thread.kind is ThreadKind.PULL_REQUEST else None,
        audience=0,
    )
    if errand.pull and "pull" in changed:
        _save_pull(transaction, errand.id, errand.repo, errand.pull, errand.pull.commit, [])


def _write(transaction: Transaction, docket: Docket, **columns: object) -> set[str]:
    """Tells which of the record's fields have changed."""
    known, record = seen(transaction.session), docket.model_dump(mode="json")
    before, known[docket.id] = known.get(docket.id, {}), record
    columns |= {"state": docket.state, "reason": docket.reason, "opened_at": docket.opened_at, "record": record}
    if record != before and (before or not transaction.insert_new(IncidentRow, id=docket.id, **columns)):
        transaction.session.connection().execute(_CHANGE, {"incident": docket.id, **columns})
    return {name for name, value in record.items() if value != before.get(name)}


def _save_pull(
    transaction: Transaction, incident: str, repo: Repo, request: PullRequest, commit: str, kinds: list[str]
) -> None:
    facts = request.model_dump(include={"number", "branch", "base", "state", "merge_commit"})
    transaction.session.merge(PullRow(repo=repo.key, incident=incident, commit=commit, kinds=kinds, **facts))


@dataclass(frozen=True)
class Past:
    """Earlier incidents of the repository that share a cause with this one. Most decisions need none of them."""

    session: Session
    incident: Incident

    @cached_property
    def turned_down(self) -> set[str]:
        """The causes on this line whose fix a person closed or reverted."""
        return {cause for one in self._alike(_TURNED_DOWN) if one.pull for cause in one.pull.fix.fingerprints}

    @cached_property
    def fixed_today(self) -> int:
        """On this line."""
        return len(self._alike(_MERGED, since=now() - timedelta(days=1)))

    @cached_property
    def passed_on_rerun_this_week(self) -> int:
        return sum(bool(one.recurrences) for one in self._alike(_RECOVERED, since=now() - timedelta(days=7)))

    def _alike(self, query: Executable, **values: object) -> list[Incident]:
        one = self.incident
        values |= {"repo": one.repo.key, "line": one.run.line, "fingerprints": list(one.fingerprints)}
        return _incidents(self.session, query, incident=one.id, **values)
