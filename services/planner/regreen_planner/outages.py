"""One outside cause in several repositories at once is one outage, with one trial re-run at a time and one report."""

import re
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session, defer

from regreen_config.policy import Mode
from regreen_events.catalog import IncidentDue
from regreen_events.failures import Culprit, Fault
from regreen_events.forge import LOCAL, Repo
from regreen_events.incidents import Incident, State
from regreen_logs.diagnosis import Category
from regreen_store.tables import CauseRow, IncidentRow, now
from regreen_store.transaction import Transaction

AT_ONCE = timedelta(hours=1)
TRIAL_PAUSE = timedelta(minutes=10)
_STRUCK = (State.RERUNNING, State.HELD, State.REPORTED)
_HOST = re.compile(r"[a-z0-9]\.[a-z]{2,}\b", re.IGNORECASE)


def _may_be_shared(incident: Incident) -> bool:
    return all(fault.is_outside and not _is_its_own(fault) for fault in incident.faults)


def _is_its_own(fault: Fault) -> bool:
    """Every bad token gets the same "401", so a refusal is shared only if it says whose it is."""
    nameless = fault.cause.category is Category.CREDENTIALS and not _HOST.search(fault.cause.summary)
    return nameless or (fault.blame is not None and fault.blame.culprit is Culprit.CHANGE)


def _fellows(session: Session, incident: Incident) -> list[IncidentRow]:
    """The incidents of other repositories that are struck by the same outage."""
    if incident.repo.is_local or not _may_be_shared(incident):
        return []
    sharing = select(CauseRow.incident).where(CauseRow.fingerprint.in_(incident.fingerprints))
    query = select(IncidentRow).where(IncidentRow.id.in_(sharing), IncidentRow.active, IncidentRow.state.in_(_STRUCK))
    query = query.where(IncidentRow.repo != incident.repo.key, ~IncidentRow.repo.startswith(f"{LOCAL}:"))
    fellows = list(session.scalars(query.options(defer(IncidentRow.record))))
    return fellows if any(abs(fellow.opened_at - incident.opened_at) < AT_ONCE for fellow in fellows) else []


def _wake(transaction: Transaction, fellow: IncidentRow, outage_over: bool = False) -> None:
    host, _, path = fellow.repo.partition(":")
    transaction.emit(IncidentDue(repo=Repo(host=host, path=path), incident=fellow.id, outage_over=outage_over))


def heed(transaction: Transaction, incident: Incident, joining: bool) -> None:
    """Hold back a re-run or a report that was just decided on, if it is part of an outage."""
    if incident.state not in (State.RERUNNING, State.REPORTED) or incident.outage_over:
        return
    if not _may_be_shared(incident):
        return
    transaction.lock("outages")
    if not (fellows := _fellows(transaction.session, incident)):
        return
    voices = [one for one in fellows if one.state == State.REPORTED and one.audience >= incident.audience]
    trying = any(one.state == State.RERUNNING for one in fellows)
    tried_at = max(filter(None, [incident.rerun_at, *(one.rerun_at for one in fellows)]), default=None)
    may_try = incident.reruns_left and incident.failure.policy.mode is Mode.FIX and not incident.run.fork
    if incident.state is State.RERUNNING and incident.reruns and not trying and not voices and joining:
        return
    if incident.state is State.REPORTED and not voices and not trying:
        return
    rested = now() - (tried_at or min(one.opened_at for one in fellows)) > TRIAL_PAUSE
    incident.move(State.HELD, "the same outage has struck other repositories; it is re-run once a trial run passes")
    incident.rerun = None
    if may_try and not trying and (rested or (tried_at is None and incident.is_transient)):
        incident.try_again("it is the trial run of an outage")
    else:
        due = IncidentDue(repo=incident.repo, incident=incident.id)
        tick = now().timestamp() // TRIAL_PAUSE.total_seconds()
        transaction.emit(due, key=f"outage:{incident.id}:{tick}", delay=TRIAL_PAUSE.total_seconds())
    for voice in voices if joining else ():
        _wake(transaction, voice)


def others_struck(session: Session, incident: Incident) -> int:
    return len({fellow.repo for fellow in _fellows(session, incident)})


def declare_over(transaction: Transaction, recovered: Incident) -> None:
    if _may_be_shared(recovered):
        transaction.lock("outages")
        for fellow in _fellows(transaction.session, recovered):
            _wake(transaction, fellow, outage_over=True)


def release(incident: Incident) -> None:
    if incident.state in (State.HELD, State.REPORTED) and incident.red_jobs:
        incident.outage_over = True
        incident.move(State.DIAGNOSED, "the outage is over in another repository")
