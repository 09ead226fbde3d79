"""The incident that owns a pull request of ours: its budget pays for a push, and its record must learn of it."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from regreen_config.policy import Policy
from regreen_events.catalog import IncidentDue
from regreen_events.forge import Repo
from regreen_events.incidents import Incident, State
from regreen_planner import records
from regreen_store.tables import FAILURE, IncidentRow, PullRow
from regreen_store.transaction import Transaction


@dataclass(frozen=True)
class Owner:
    commit: str
    """Our last on the branch."""
    attempts_left: bool
    busy: bool
    """The operator has a plan of it, which may be a push."""


def owner_of(session: Session, repo: Repo, number: int, policy: Policy) -> Owner | None:
    if (pull := session.get(PullRow, (repo.key, number))) is None or (
        row := session.get(IncidentRow, pull.incident)
    ) is None:
        return None
    allowed = policy.attempts + row.record.get("retries", 0) if policy.attempts else 0
    return Owner(pull.commit, row.record["attempts"] < allowed, row.record["plan"] is not None)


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
    if incident.state in (State.FIXING, State.PROPOSING):
        incident.move(State.PROPOSED, "review feedback has been added to the pull request")
