"""The incident that owns a pull request of ours: its budget pays for a push, and its record must learn of it."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from regreen_events.catalog import IncidentDue
from regreen_events.forge import Repo
from regreen_events.incidents import Docket, Incident, State
from regreen_planner import records
from regreen_store.tables import FAILURE, IncidentRow, PullRow
from regreen_store.transaction import Transaction

UNPROVEN = "a model has since changed it for review feedback, and the runs below are from before that"


@dataclass(frozen=True)
class Owner:
    commit: str
    """Our last on the branch."""
    attempts_left: bool
    stopped: bool
    busy: bool
    """The operator has a plan of it, which may be a push."""


def owner_of(session: Session, repo: Repo, number: int, allowed: int) -> Owner | None:
    pull = session.get(PullRow, (repo.key, number))
    if not (pull and (record := records.stored(session, pull.incident))):
        return None
    docket = Docket.model_validate(record)
    stopped = docket.state in (State.CANCELLED, State.REJECTED)
    return Owner(pull.commit, docket.attempts < docket.allowance(allowed), stopped, docket.plan is not None)


def note_push(transaction: Transaction, repo: Repo, number: int, commit: str, by: str) -> None:
    """For a pull request that another incident than `by` owns."""
    pull = transaction.session.get_one(PullRow, (repo.key, number))
    row = transaction.session.get_one(IncidentRow, pull.incident)
    transaction.record(row.id, "feedback pushed", incident=by, commit=commit)
    if row.kind == FAILURE:
        incident = records.load(transaction.session, row.id)
        _hand_over(incident, commit)
        records.save(transaction, incident)
    else:
        # Each flow has a record of its own, and all of them have these two fields.
        moved = row.record["pull"] | {"commit": commit}
        row.record, pull.commit = row.record | {"attempts": row.record["attempts"] + 1, "pull": moved}, commit
    transaction.emit(IncidentDue(repo=repo, incident=row.id))


def _hand_over(incident: Incident, commit: str) -> None:
    """Its own next push would be of its own patch alone, and undo the feedback."""
    incident.attempts += 1
    if pull := incident.pull:
        pull.earlier_commits.add(pull.commit)
        pull.commit, pull.taken_over, pull.ci_deadline, pull.green, pull.red = commit, True, None, set(), {}
        pull.reworked, pull.ci_doubt, pull.ci_never_ran = True, "", False
        pull.fix.cautions = list(dict.fromkeys([UNPROVEN, *pull.fix.cautions]))
    if incident.state in (State.FIXING, State.PROPOSING):
        incident.move(State.PROPOSED, "review feedback has been added to the pull request")
