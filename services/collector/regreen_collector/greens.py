"""Read passed jobs: to compare a red job with its past, and to see whether a green one checked anything."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, select

from regreen_collector.logs import download, side_by_side
from regreen_events.failures import GreenJob
from regreen_events.forge import BRANCH_PREFIX, Job, Run, Status
from regreen_events.later import Later
from regreen_providers.errors import NotFound, Refused
from regreen_providers.reading import CI
from regreen_store.store import Store
from regreen_store.tables import GreenLogRow, IncidentRow
from regreen_tools.counts import did_nothing, tests_run

# Each log is a request against the forge's quota, so only the first failed job gets a history of them.
MAX_FAMILIES = 10
LOGS_OF_THE_FIRST = 5
MAX_RECOVERED_JOBS = 100
_RED_JOBS = select(IncidentRow.red_jobs).filter_by(repo=bindparam("repo"), active=True)
_RED_JOBS_OF_LINE = _RED_JOBS.filter_by(line=bindparam("line"))


@dataclass(frozen=True)
class Greens:
    ci: CI
    store: Store

    def pasts_of(self, failed: Iterable[Job], green_runs: Sequence[Run]) -> dict[str, tuple[GreenJob, ...]]:
        """By family."""
        pasts: dict[str, tuple[GreenJob, ...]] = {}
        for job in failed:
            if job.family not in pasts and len(pasts) < MAX_FAMILIES:
                passed = [(run, earlier) for run in green_runs if (earlier := run.passed_jobs.get(job.name))]
                logs = side_by_side(lambda one: self._blob(*one), passed[: 1 if pasts else LOGS_OF_THE_FIRST])
                pasts[job.family] = tuple(
                    GreenJob(name=one.name, url=one.url or run.url, commit=run.commit, seconds=one.seconds, log=log)
                    for (run, one), log in zip(passed, [*logs, *[None] * len(passed)], strict=False)
                )
        return pasts

    def scrutinised(self, run: Run, patient: bool) -> Run:
        """The run, with what each job checked if an incident is waiting for that job to pass."""
        waiting = _RED_JOBS if run.line.startswith(BRANCH_PREFIX) else _RED_JOBS_OF_LINE
        with self.store.reading() as session:
            red_jobs = session.connection().scalars(waiting, {"repo": run.repo.key, "line": run.line})
            awaited = {name for names in red_jobs for name in names}
        wanted = [job for job in run.jobs if job.status is Status.PASSED and job.name in awaited]
        read = {
            job.id: job for job in side_by_side(lambda job: self._read(run, job, patient), wanted[:MAX_RECOVERED_JOBS])
        }
        return run.model_copy(update={"jobs": tuple(read.get(job.id, job) for job in run.jobs)})

    def _read(self, run: Run, job: Job, patient: bool) -> Job:
        try:
            log, _ = download(self.ci, run, job, self.store)
        except Refused as error:
            if isinstance(error, NotFound) and patient:
                raise Later(f"the log of {job.name} is not there yet", seconds=5) from None
            return job
        return job.model_copy(update={"tests": tests_run(log), "did_nothing": did_nothing(log)})

    def _blob(self, run: Run, job: Job) -> str | None:
        key = f"{run.ref.key}:{job.id}"
        with self.store.transaction() as transaction:
            if (known := transaction.session.get(GreenLogRow, key)) and transaction.keep_blob(known.blob):
                return known.blob
        try:
            log, _ = download(self.ci, run, job, self.store)
        except Refused:
            return None
        with self.store.transaction() as transaction:
            blob = transaction.put_blob(log)
            transaction.insert_new(GreenLogRow, key=key, blob=blob)
        return blob
