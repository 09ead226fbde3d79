"""Ask the CI to run the failed jobs again, unless that could deploy or publish anything."""

from regreen_checks.releases import releases, rerun_risk
from regreen_config.globs import matches
from regreen_config.policy import JobKind, Mode
from regreen_events.forge import Run, Status
from regreen_events.plans import Rerun
from regreen_operator.stops import Declined
from regreen_operator.work import Work


def rerun(step: Rerun, work: Work) -> None:
    run = step.run
    if run.repo != work.repo or run.fork:
        raise Declined("code from a fork is not run")
    work.require_latest(run)
    if not run.repo.is_local and (risk := _risk(run, work)):
        raise Declined(risk)
    with work.writing("re-run", Mode.FIX, run=run.ref):
        work.at_most_once(f"rerun:{run.ref.key}", lambda: work.writers[run.ref.ci].reruns.rerun(run))


def _risk(run: Run, work: Work) -> str | None:
    if run.trigger == "tag":
        return "a tag's run is a release"
    named = work.policy.jobs
    for job in run.jobs:
        guessed = releases(job.name) and not matches(job.name, named.get(JobKind.CHECK, ()))
        stated = any(matches(name, named.get(JobKind.RELEASE, ())) for name in (job.name, run.workflow))
        if job.status not in (Status.PASSED, Status.WAITING) and (job.environment or stated or guessed):
            return f"that could start {job.name}, which deploys or publishes"
    files = work.forges.mirror_with(run).files(run.commit)
    if run.ref.ci != run.repo.host and not any("Jenkinsfile" in path for path in files.paths()):
        # Jenkins keeps this job's definition to itself, so its allow-list is all there is to go by.
        return None
    return rerun_risk(files, run.definition, [job.name for job in run.failed_jobs])
