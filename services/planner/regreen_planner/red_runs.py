"""The handlers for red runs. Each reads what it must, then changes incidents in one transaction."""

from dataclasses import dataclass
from datetime import timedelta

from regreen_events import catalog
from regreen_events.cases import Outcome
from regreen_events.failures import Failure, Fault
from regreen_events.fixes import Remedy
from regreen_events.forge import BRANCH_PREFIX, PullState, Run
from regreen_events.incidents import Incident, State
from regreen_events.later import Later
from regreen_events.plans import StopKind
from regreen_planner import approving, ci_news, history, outages, outcomes, records, sending
from regreen_planner.advancing import Advancer
from regreen_planner.records import deciding
from regreen_planner.remedies import Dispensary
from regreen_planner.results import absorb
from regreen_providers.forges import Forges
from regreen_store import ledger
from regreen_store.approval_tables import ApprovalRow
from regreen_store.dispatch import Turn
from regreen_store.runs import chain_of, overruled
from regreen_store.tables import now
from regreen_store.transaction import Transaction

PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Planner:
    forges: Forges
    advance: Advancer

    def diagnosis_made(self, event: catalog.DiagnosisMade, turn: Turn) -> None:
        failure, run, faults = event.failure, event.failure.run, list(event.faults)
        may_revert = failure.guarded_branch and failure.policy.reverts and failure.change is not None
        remedies = Dispensary(self.forges, run, may_revert=may_revert).remedies(faults)
        rewritten = history.rewritten(self.forges, turn.store, run)
        with deciding(turn) as transaction:
            if self._is_about_the_base(transaction, turn, run, faults, remedies):
                self._base_is_red(transaction, failure, faults, remedies, rewritten)

    def run_passed(self, event: catalog.RunPassed, turn: Turn) -> None:
        deleted = history.deleted_workflows(self.forges, turn.store, event.run)
        with deciding(turn) as transaction:
            if self._is_about_the_base(transaction, turn, event.run, [], []):
                for incident in records.active(transaction.session, event.repo, event.run.line):
                    self._workflows_deleted(transaction, incident, deleted)
                    self._jobs_passed(transaction, incident, event.run, whole_run=True)

    def plan_finished(self, transaction: Transaction, event: catalog.PlanFinished) -> None:
        """For a plan that writes."""
        result, wait = event.result, self.forges.settings.ci_wait_seconds
        incident = records.load(transaction.session, result.plan.incident)
        if incident.plan != result.plan.id:
            return
        attempts, incident.plan = incident.attempts, None
        approving.note_failure(transaction, result)
        absorb(incident, result, deadline=now() + timedelta(seconds=wait))
        if incident.attempts > attempts:
            transaction.emit(catalog.IncidentDue(repo=event.repo, incident=incident.id), delay=wait)
        if result.stop and result.stop.kind is not StopKind.HELD:
            sending.record_stop(transaction, result)
        if incident.pull and result.pull_request and result.pull_request.state is not PullState.OPEN:
            outcomes.pull_ended(transaction, incident, incident.pull, result.pull_request)
        self.advance(transaction, incident)

    def incident_due(self, transaction: Transaction, event: catalog.IncidentDue) -> None:
        incident = records.load(transaction.session, event.incident)
        if event.outage_over:
            outages.release(incident)
        self.advance(transaction, incident)

    def approval_decided(self, transaction: Transaction, event: catalog.ApprovalDecided) -> None:
        incident = records.load(transaction.session, event.incident)
        approving.decided(incident, transaction.session.get_one(ApprovalRow, event.approval))
        self.advance(transaction, incident)

    def pull_ended(self, transaction: Transaction, event: catalog.PullMerged | catalog.PullClosed) -> None:
        request = event.pull_request
        if (ours := records.of_pull(transaction.session, event.repo, request.number)) and ours.pull:
            outcomes.pull_ended(transaction, ours, ours.pull, request, event.remark)
            self.advance(transaction, ours)
        for incident in records.red_on_pull(transaction.session, event.repo, request.number):
            incident.end(State.SUPERSEDED, f"the pull request that was red has been {request.state}")
            self.advance(transaction, incident)

    def branch_gone(self, event: catalog.BranchGone, turn: Turn) -> None:
        moved = event.moved_to and f"the repository has been renamed to {event.moved_to}"
        with deciding(turn) as transaction:
            for incident in records.active(transaction.session, event.repo, event.branch):
                incident.end(State.SUPERSEDED, moved or "the branch that was red has been deleted or renamed")
                self.advance(transaction, incident)

    def pull_reverted(self, event: catalog.PullReverted, turn: Turn) -> None:
        with deciding(turn) as transaction:
            incident = records.of_pull(transaction.session, event.repo, event.number)
            if incident and incident.pull and incident.state is State.MERGED:
                incident.move(State.REVERTED, f"commit {event.commit[:12]} reverted the fix")
                outcomes.judge(transaction, incident, incident.pull, Outcome.REVERTED, event.remark)
                self.advance(transaction, incident)

    def _workflows_deleted(self, transaction: Transaction, incident: Incident, runs: set[str]) -> None:
        gone = [one for one, run in incident.runs_by_series.items() if one in incident.red_jobs and run.ref.key in runs]
        if not gone:
            return
        for series in gone:
            ci_news.drop_series(incident, series)
        if incident.red_jobs:
            ci_news.turn_to_what_is_left(incident)
        else:
            incident.end(State.SUPERSEDED, "the workflow that was red has been deleted or renamed")
        self.advance(transaction, incident)

    def _is_about_the_base(
        self, transaction: Transaction, turn: Turn, run: Run, faults: list[Fault], remedies: list[Remedy]
    ) -> bool:
        """If not, the run has been dealt with."""
        if overruled(transaction.session, run):
            _skip(transaction, run, "a later run has already given its verdict")
            return False
        if run.line.startswith(BRANCH_PREFIX) and not run.requested:
            self._fix_was_tested(transaction, turn, run, faults, remedies)
            return False
        return True

    def _base_is_red(
        self,
        transaction: Transaction,
        failure: Failure,
        faults: list[Fault],
        remedies: list[Remedy],
        rewritten: set[str],
    ) -> None:
        run = failure.run
        on_line = records.active(transaction.session, run.repo, run.line)
        earlier = next((incident for incident in on_line if ci_news.belongs(incident, run, faults)), None)
        earlier = earlier or next((one for one in on_line if ci_news.same_commit(one, run, faults)), None)
        for other in on_line:
            if other is not earlier:
                self._jobs_passed(transaction, other, run, whole_run=False)
        asked_anew = run.requested and earlier is not None and earlier.run.ref.id != run.ref.id
        if earlier and earlier.id in rewritten and earlier.pull:
            earlier.pull.stale = True
        # Adding to our branch would bring back the commits that a person has just dropped.
        outdated = earlier is not None and earlier.id in rewritten and not run.updates_from
        if earlier and not (asked_anew or outdated or ci_news.is_past_taking(earlier, faults)):
            incident = earlier
        else:
            incident = ci_news.open_incident(failure)
            if earlier:
                _hand_over(earlier, incident)
                self.advance(transaction, earlier)
        ci_news.add_red_run(incident, failure, faults, remedies)
        incident.on_base = _shared_with_base(transaction, incident)
        evidence = {"chain": chain_of(run), "hash": ledger.head(transaction.session, chain_of(run))}
        transaction.record(incident.id, "run failed", run=run.ref, commit=run.commit, evidence=evidence)
        self.advance(transaction, incident)

    def _jobs_passed(self, transaction: Transaction, incident: Incident, run: Run, whole_run: bool) -> None:
        if run.series not in incident.red_jobs:
            return
        if ci_news.add_passed_jobs(incident, run, whole_run):
            transaction.record(incident.id, "run passed", run=run.ref, commit=run.commit)
            if incident.reruns and run.commit == incident.run.commit and not incident.decided:
                incident.recurrences = records.Past(transaction.session, incident).passed_on_rerun_this_week + 1
            outages.declare_over(transaction, incident)
            incident.green_at = now()
            incident.end(
                State.RECOVERED, "it passed on a re-run" if incident.recurrences else "the branch is green again"
            )
        elif run.series not in incident.red_jobs:
            ci_news.turn_to_what_is_left(incident)
        elif whole_run and ci_news.is_retired(incident, run):
            incident.end(State.SUPERSEDED, "the job that was red has not been part of the workflow for a week")
        elif whole_run:
            why = ci_news.why_not_green(incident.faults_by_series[run.series], run, of_our_fix=False)
            _skip(transaction, run, f"the run is green, but that does not end incident {incident.id}: {why}")
        self.advance(transaction, incident)

    def _fix_was_tested(
        self, transaction: Transaction, turn: Turn, run: Run, faults: list[Fault], remedies: list[Remedy]
    ) -> None:
        incidents = records.all_active(transaction.session, run.repo)
        incident = next((one for one in incidents if one.pull and one.pull.request.branch == run.branch), None)
        pull = incident.pull if incident else None
        if pull and run.commit in pull.earlier_commits:
            _skip(transaction, run, f"commit {run.commit[:12]} is no longer the head of its branch")
            return
        if pull is None or pull.commit != run.commit:
            if any(one.pushing for one in incidents) and turn.age_seconds < PATIENCE_SECONDS:
                raise Later("the push that started this run is not on record yet", seconds=0.5)
            _skip(
                transaction, run, "a run on a fix branch opens no incident, and this commit is not our fix of a red run"
            )
        if incident is None or pull is None:
            return
        if pull.commit == run.commit:
            was_green = pull.ci_passed
            on_the_base = [one.fingerprints for one in incidents if one.run.line == incident.run.line and one.red_jobs]
            ci_news.add_run_of_fix(incident, pull, run, faults, remedies, set().union(*on_the_base))
            transaction.record(incident.id, "fix tested", run=run.ref, commit=run.commit, status=run.status)
            if pull.ci_passed and not was_green:
                outcomes.judge(transaction, incident, pull, Outcome.GREEN)
        else:
            pull.taken_over, pull.reworked, pull.ci_deadline = True, False, None
        self.advance(transaction, incident)


def _skip(transaction: Transaction, run: Run, reason: str) -> None:
    transaction.skip(run.repo.key, f"run {run.url or run.ref.key}", reason)


def _hand_over(earlier: Incident, later: Incident) -> None:
    """An incident has at most one pull request, so a failure that outlives one goes on under a new name."""
    place = f"raise issue:{earlier.issue_topic}"
    if place in earlier.told:
        later.issue_topic, later.issue_url, later.told = earlier.issue_topic, earlier.issue_url, {place: ""}
    earlier.issue_topic = ""
    earlier.end(State.SUPERSEDED, f"incident {later.id} has taken its place")


def _shared_with_base(transaction: Transaction, incident: Incident) -> dict[str, str]:
    if incident.failure.base is None:
        return {}
    return {
        fingerprint: base.issue_url or (base.open_pull.request.url if base.open_pull else base.run.url)
        for base in records.active(transaction.session, incident.repo, incident.failure.base)
        if base.red_jobs
        for fingerprint in base.fingerprints & incident.fingerprints
    }
