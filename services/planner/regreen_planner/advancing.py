"""After any news, take an incident one step on: decide, and make the next plan if there is one."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from regreen_config.globs import matches_repository
from regreen_config.policy import Mode
from regreen_config.settings import Settings
from regreen_events.catalog import EditsWanted, IncidentDue
from regreen_events.checks import Check
from regreen_events.fixes import Fix
from regreen_events.incidents import Incident, State
from regreen_events.plans import Plan, Prove, Push, Rerun, Step
from regreen_logs.diagnosis import Category
from regreen_planner import approving, messages, outages, records, sending
from regreen_planner.proposals import branch_name, commit_message, description
from regreen_planner.triage import OVERTAKEN, TAKEN_OVER, triage
from regreen_store.store import Store
from regreen_store.tables import now
from regreen_store.transaction import Transaction

RUNS_OF_A_TEST = 3


@dataclass(frozen=True)
class Advancer:
    settings: Settings
    store: Store

    def __call__(self, transaction: Transaction, incident: Incident) -> None:
        if incident.plan is None:
            _notice_deadlines(incident)
            if incident.state is State.PROPOSING and incident.open_pull and incident.open_pull.taken_over:
                incident.move(State.PROPOSED, TAKEN_OVER)
            if (state := incident.state) in (State.DIAGNOSED, State.HELD):
                incident.move(State.DIAGNOSED, incident.reason)
                triage(incident, records.Past(transaction.session, incident))
                outages.heed(transaction, incident, joining=state is State.DIAGNOSED)
            if incident.state is State.NOTED and incident.failure.guarded_branch:
                self._break_silence(transaction, incident)
            if incident.state is State.REPORTED:
                incident.others_struck = outages.others_struck(transaction.session, incident)
        sending.record_decision(transaction, incident)
        approving.tend(transaction, self.settings, incident)
        if incident.plan is None and incident.state is State.FIXING and incident.fix and incident.fix.awaits_edits:
            plan = incident.next_plan()
            transaction.emit(EditsWanted(repo=incident.repo, incident=incident.id, plan=plan), key=plan)
        if incident.plan is None and (steps := _work(incident) or self._message(transaction, incident)):
            self._send(transaction, incident, steps)
        if incident.plan is None:
            sending.seal(transaction, incident, incident.repo)
        records.save(transaction, incident)

    def _break_silence(self, transaction: Transaction, incident: Incident) -> None:
        """Its work was dropped for a newer commit, whose run may never come, or be overtaken in its turn."""
        due = incident.opened_at + timedelta(seconds=self.settings.ci_wait_seconds)
        if due <= now():
            incident.move(State.REPORTED, OVERTAKEN)
        else:
            timer = IncidentDue(repo=incident.repo, incident=incident.id)
            transaction.emit(timer, key=f"silence:{incident.id}:{due}", delay=(due - now()).total_seconds())

    def _message(self, transaction: Transaction, incident: Incident) -> list[Step]:
        is_shared = incident.red_pull is not None
        on_line = records.active(transaction.session, incident.repo, incident.run.line) if is_shared else []
        neighbours = [other for other in on_line if other.id != incident.id]
        notify = any(matches_repository(incident.repo.key, to.repositories) for to in self.settings.notify.values())
        for step in messages.unsent(incident, neighbours, self.store.blob, self.settings.console, notify):
            if incident.failure.policy.mode is not Mode.SHADOW:
                return [step]
            transaction.record(incident.id, "left unsent in shadow mode", message=step)
            incident.told[messages.place_of(step)] = messages.digest(step)
        return []

    def _send(self, transaction: Transaction, incident: Incident, steps: list[Step]) -> None:
        writes = incident.state is not State.FIXING
        if writes and sending.is_braked(transaction, incident, incident.repo, self.settings.writes_per_hour):
            return
        fix = incident.fix if incident.state in (State.FIXING, State.PROPOSING) else None
        incident.pushing = fix if isinstance(steps[0], Push) else None
        run = fix.run if fix else incident.run
        plan = Plan(
            id=incident.next_plan(),
            incident=incident.id,
            made_at=now(),
            base=run,
            occasion=run.ref.key + "+" * incident.retries,
            patch=fix.patch if fix else None,
            ways=frozenset(fix.ways if fix else ()),
            categories=frozenset(cause.category for cause in fix.causes) if fix else frozenset(),
            steps=tuple(steps),
            rules=incident.failure.policy.rules,
        )
        sending.send(transaction, plan)


def _notice_deadlines(incident: Incident) -> None:
    def passed(deadline: datetime | None) -> bool:
        return deadline is not None and deadline <= now()

    if incident.state is State.RERUNNING and incident.rerun is None and passed(incident.rerun_deadline):
        incident.move(State.REPORTED, "the failure looks transient, and a re-run was asked for, but it never ended")
    if incident.pull and passed(incident.pull.ci_deadline):
        incident.pull.ci_deadline, incident.pull.ci_never_ran = None, True


def _runs_to_trust(fix: Fix, check: Check) -> int:
    """A test may pass by luck, and then any change at all would look like its fix."""
    remedies = [*fix.targets, *(guess.remedy for guess in fix.guesses)]
    return RUNS_OF_A_TEST if any(one.check == check and one.cause.category is Category.TEST for one in remedies) else 1


def _work(incident: Incident) -> list[Step]:
    fix, pull = incident.fix, incident.open_pull
    if incident.state is State.FIXING and fix:
        return [*fix.todo, *(Prove(check=check, times=_runs_to_trust(fix, check)) for check in fix.checks)]
    if incident.state is State.PROPOSING and fix:
        push = Push(
            branch=pull.request.branch if pull else branch_name(fix),
            previous=pull.commit if pull else None,
            message=commit_message(incident, fix),
            checks=tuple(fix.checks),
            targets=tuple(target.check for target in fix.targets),
            approval=fix.approval,
        )
        return [push] if pull else [push, description(incident, fix, None)]
    return [Rerun(run=incident.rerun)] if incident.rerun and not incident.decided else [*incident.approved[:1]]
