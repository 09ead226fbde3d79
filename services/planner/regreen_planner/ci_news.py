"""What a CI run means for the incidents of its branch, or for the one whose fix it tested."""

from datetime import timedelta

from regreen_events.failures import Failure, Fault
from regreen_events.fixes import Remedy
from regreen_events.forge import Run, Status
from regreen_events.incidents import Incident, Pull, State
from regreen_events.plans import Way, hollowness
from regreen_logs.diagnosis import Category
from regreen_store.runs import incident_id
from regreen_store.tables import now

# A job that is missing from one run may only have been filtered out by its paths.
RETIRED_AFTER = timedelta(days=7)


def _job_names(faults: list[Fault]) -> set[str]:
    # A run that failed before any job has no job to pass later: the empty name stands for the whole run.
    return {failed.job.name if failed.job.id else "" for fault in faults for failed in fault.jobs}


def _doubts(faults: list[Fault], run: Run, of_our_fix: bool) -> dict[str, str]:
    """For each job that failed, why this run does not show it green. Only a job that ran and checked counts."""
    doubts, passed = {}, run.passed_jobs
    for fault in faults:
        for red in (failed.job for failed in fault.jobs if failed.job.id):
            if (green := passed.get(red.name)) is None:
                doubts[red.name] = "did not run and pass"
            elif red.failed_step in green.skipped_steps:
                doubts[red.name] = "skipped the step that failed"
            elif of_our_fix and (hollow := hollowness(red.tests, green.tests, green.did_nothing)):
                doubts[red.name] = hollow
            # People may delete tests, and a job that failed its linter may have none.
            elif green.did_nothing and (green.tests is None or fault.cause.category is Category.TEST):
                doubts[red.name] = f"passed without checking anything: {green.did_nothing}"
    return doubts


def why_not_green(faults: list[Fault], run: Run, of_our_fix: bool) -> str:
    return "; ".join([f"{job} {doubt}" for job, doubt in _doubts(faults, run, of_our_fix).items()][:3])


def _green_jobs(faults: list[Fault], run: Run, of_our_fix: bool) -> set[str]:
    return run.passed_jobs.keys() - _doubts(faults, run, of_our_fix).keys()


def belongs(incident: Incident, run: Run, faults: list[Fault]) -> bool:
    """It shares an open cause, or one of its jobs has been red without a break."""
    shares_cause = incident.fingerprints & {fault.cause.fingerprint for fault in faults}
    return bool(incident.red_jobs and (shares_cause or incident.red_jobs.get(run.series, set()) & _job_names(faults)))


def same_commit(incident: Incident, run: Run, faults: list[Fault]) -> bool:
    """One commit that breaks several workflows is one thing to mend. A re-run would mend only its own workflow."""
    lasting = not any(fault.cause.transient or fault.is_outside for fault in [*faults, *incident.faults])
    tested_the_same = (incident.run.commit, incident.run.merged_with) == (run.commit, run.merged_with)
    return bool(incident.red_jobs) and tested_the_same and lasting and not (incident.decided or run.requested)


def is_past_taking(incident: Incident, faults: list[Fault]) -> bool:
    """Whether a red run that belongs to it needs an incident of its own all the same."""
    has_new_cause = not {fault.cause.fingerprint for fault in faults} <= incident.fingerprints
    return incident.state in (State.MERGED, State.REVERTED) or (
        incident.state in (State.REJECTED, State.CANCELLED) and has_new_cause
    )


def is_retired(incident: Incident, green: Run) -> bool:
    """Its red jobs have been renamed or removed, so they will never pass."""
    present = {job.name for job in green.jobs}
    return (
        incident.red_jobs.keys() == {green.series}
        and not incident.red_jobs[green.series] & present
        and green.started_at - incident.run.started_at > RETIRED_AFTER
    )


def turn_to_what_is_left(incident: Incident) -> None:
    """One of its workflows is green again, so reports and re-runs are from now on of another."""
    left = [run for series, run in incident.runs_by_series.items() if series in incident.red_jobs]
    if incident.run.series in incident.red_jobs or not left:
        return
    incident.failure = incident.failure.model_copy(update={"run": left[-1]})
    if incident.state is State.RERUNNING and incident.run.ref.key not in incident.reruns_asked:
        incident.move(State.DIAGNOSED, "another workflow is still red")


def open_incident(failure: Failure) -> Incident:
    name = incident_id(failure.run)
    return Incident(id=name, opened_at=now(), failure=failure, issue_topic=name)


def add_red_run(incident: Incident, failure: Failure, faults: list[Fault], remedies: list[Remedy]) -> None:
    run = failure.run
    same_work = run.commit == incident.run.commit and {f.cause.fingerprint for f in faults} <= incident.fingerprints
    incident.failure = failure
    incident.red_runs += 1
    incident.outage_over = False
    incident.faults_by_series[run.series] = faults
    incident.runs_by_series[run.series] = run
    incident.red_jobs[run.series] = _job_names(faults)
    incident.remedies |= {remedy.cause.fingerprint: remedy for remedy in remedies}
    incident.remedies = {key: remedy for key, remedy in incident.remedies.items() if key in incident.fingerprints}
    if not incident.decided and (incident.state is State.RERUNNING or not same_work):
        incident.move(State.DIAGNOSED, "a new run is red")


def add_passed_jobs(incident: Incident, run: Run, whole_run_passed: bool) -> bool:
    """Tells whether the incident is over."""
    green = _green_jobs(incident.faults_by_series[run.series], run, of_our_fix=False)
    incident.red_jobs[run.series] -= green | ({""} if whole_run_passed else set())
    if not incident.red_jobs[run.series]:
        drop_series(incident, run.series)
    return not incident.red_jobs


def drop_series(incident: Incident, series: str) -> None:
    """The last one's faults stay, to say what the incident was about."""
    del incident.red_jobs[series]
    if incident.red_jobs:
        del incident.faults_by_series[series]


def add_run_of_fix(
    incident: Incident, pull: Pull, run: Run, faults: list[Fault], remedies: list[Remedy], on_the_base: set[str]
) -> None:
    """`on_the_base` are the causes of all the base's incidents. Those are no fault of the fix, and have their own."""
    awaited = run.workflow in {target.workflow for target in pull.fix.targets}
    if awaited:
        pull.ci_deadline, pull.ci_never_ran = None, False
    claimed = [fault for fault in incident.faults if fault.cause.fingerprint in pull.fix.fingerprints]
    pull.green |= {(run.workflow, job) for job in _green_jobs(claimed, run, of_our_fix=True)}
    if run.status is Status.PASSED and awaited:
        pull.ci_doubt = why_not_green(claimed, run, of_our_fix=True)
    pull.green -= {(run.workflow, job.name) for job in run.failed_jobs}
    never_claimed = (incident.fingerprints | on_the_base) - pull.fix.fingerprints
    news = [fault for fault in faults if fault.cause.fingerprint not in never_claimed]
    pull.red.pop(run.series, None)
    if news or (awaited and not pull.red):
        pull.ci_url = run.url
    if not news:
        return
    pull.red[run.series] = news
    if incident.decided or incident.state in (State.DIAGNOSED, State.RERUNNING, State.FIXING, State.PROPOSING):
        return
    todo = [remedy for remedy in remedies if remedy.cause.fingerprint not in never_claimed and Way.FIXER in remedy.ways]
    if all(fault.cause.transient for fault in news) and incident.reruns_left:
        incident.rerun = run
    elif todo and incident.attempts_left and not pull.taken_over:
        incident.fix = pull.fix.model_copy(deep=True, update={"rounds": 0})
        incident.fix.take_on(todo)
        incident.move(State.FIXING, "the CI is red on the pull request, and a fixer can take that on")
    else:
        why = "no fixer can mend that" if incident.attempts_left else "all attempts of this incident are used"
        incident.move(incident.state, f"the CI is red on the pull request, and {why}")
