"""Gather what there is to know about a red run. Nothing is stored before it is redacted."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from threading import Lock

from regreen_checks.images import Images
from regreen_checks.reproducing import FailedJob, stated_check
from regreen_checks.selecting import failing_step
from regreen_collector.logs import download, side_by_side
from regreen_config.checks import StatedCheck
from regreen_config.policy import JobKind
from regreen_events.checks import Check
from regreen_events.failures import Change, GreenJob, JobFailure
from regreen_events.forge import FailedTest, Job, Run
from regreen_events.later import Later
from regreen_logs.diagnosis import Cause, UnreadableLog
from regreen_logs.steps import failed_commands
from regreen_providers.definitions import pipeline_files
from regreen_providers.errors import NotFound, Refused
from regreen_providers.reading import CI
from regreen_repo.files import Files
from regreen_repo.mirror import Mirror
from regreen_store.store import Store
from regreen_tools.counts import tests_run
from regreen_tools.diagnose import diagnose

MAX_JOBS = 100
MAX_TESTS = 50
MAX_DIFF_BYTES = 1 << 20


@dataclass
class Gathering:
    run: Run
    ci: CI
    mirror: Mirror
    store: Store
    patient: bool
    """A log may be missing for a short while after its job has ended."""
    stated: Mapping[str, StatedCheck] = field(default_factory=dict)
    images: Images = field(default_factory=Images)
    notes: list[str] = field(default_factory=list)
    _reading_code: Lock = field(default_factory=Lock)

    def jobs(
        self, failed: Sequence[tuple[Job, JobKind]], greens: Mapping[str, tuple[GreenJob, ...]]
    ) -> tuple[JobFailure, ...]:
        if len(failed) > MAX_JOBS:
            self.notes.append(f"Only the first {MAX_JOBS} of {len(failed)} failed jobs were read.")
        return tuple(side_by_side(lambda one: self._job(*one, greens), failed[:MAX_JOBS]))

    def tests(self) -> tuple[FailedTest, ...]:
        try:
            failed = self.ci.failed_tests(self.run)[:MAX_TESTS]
        except Refused as error:
            self.notes.append(self.store.redact(f"The test reports could not be read: {error}"))
            return ()
        return tuple(
            FailedTest(**{name: self.store.redact(text)[:2000] for name, text in test if text is not None})
            for test in failed
        )

    def change(self, since: str | None) -> Change | None:
        head = self.run.commit
        since = self.mirror.fork_point(head, since) if since and self.mirror.has(since) else None
        if since is None or since == head:
            return None
        diff = self.mirror.start_of_diff(since, head, MAX_DIFF_BYTES)
        messages = (self.store.redact(commit.message) for commit in self.mirror.history(head, since, limit=20))
        return Change(
            since=since,
            subjects=tuple(message.partition("\n")[0][:200] for message in messages),
            paths=tuple(map(self.store.redact, self.mirror.changed_paths(since, head)[:200])),
            diff=self.store.put_blob(self.store.redact(diff).encode()),
        )

    def _job(self, job: Job, kind: JobKind, greens: Mapping[str, tuple[GreenJob, ...]]) -> JobFailure:
        log = self._log(job) if job.id else None
        with self._reading_code:
            check = job.check or self._check(job, log or b"")
        return JobFailure(
            job=job.model_copy(update={"tests": tests_run(log) if log else None}),
            kind=kind,
            log=None if log is None else self.store.put_blob(log),
            check=check,
            greens=greens.get(job.family, ()),
        )

    def _log(self, job: Job) -> bytes | None:
        try:
            log, shortened = download(self.ci, self.run, job, self.store)
        except Refused as error:
            if isinstance(error, NotFound) and self.patient and not job.failure_reason:
                raise Later(f"the log of {job.name} is not there yet", seconds=5) from None
            self.notes.append(self.store.redact(f"The log of {job.name} could not be read: {error}"))
            return None
        if shortened:
            self.notes.append(f"The middle of the very long log of {job.name} was not read.")
        return log

    def _check(self, job: Job, log: bytes) -> Check | None:
        """The policy's check for the job, else its failing step as the repository declares it."""
        passed = any(other.family == job.family for other in self.run.passed_jobs.values())
        failed = FailedJob(job.name, job.failed_step, log, siblings_passed=passed, images=self.images)
        check = stated_check(self.mirror.files(self.run.commit), self.stated, failed, job.family)
        if check is None and log.strip():
            files, definition = self._pipeline
            check = failing_step(files, tuple(failed_commands(log)), _causes(log), definition, failed)
        if check is None:
            return None
        # A merged configuration comes from outside the repository, and a pipeline may spell out a secret.
        plain = {name: value for name, value in check.environment.items() if self._is_plain(f"{name}={value}")}
        scripts = [check.command, *(step.command for step in check.setup), *check.caveats]
        return check.model_copy(update={"environment": plain}) if all(map(self._is_plain, scripts)) else None

    def _is_plain(self, text: str) -> bool:
        return self.store.redact(text) == text

    @cached_property
    def _pipeline(self) -> tuple[Files, str | None]:
        return pipeline_files(self.ci, self.run, self.mirror.files(self.run.commit))


def _causes(log: bytes) -> Sequence[Cause]:
    try:
        return diagnose(io.BytesIO(log)).causes
    except UnreadableLog:
        return ()
