"""A CI with one job, the user's check. Its runs wait in a queue until `run_next` is called."""

import uuid
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

from regreen_checks.witness import Witness
from regreen_events.checks import Check, CheckRun
from regreen_events.forge import LOCAL, FailedTest, Job, Repo, Run, RunRef, Status
from regreen_providers.errors import NotFound
from regreen_providers.local.checkout import Head
from regreen_repo.mirror import Mirror


@dataclass(frozen=True)
class _Queued:
    ref: RunRef
    branch: str
    commit: str
    occasion: RunRef


@dataclass
class LocalCI:
    head: Head
    check: Check
    mirror: Mirror
    witness: Witness
    upgrades: dict[str, tuple[str, str]]
    _queue: deque[_Queued] = field(default_factory=deque)
    _done: dict[str, tuple[Run, CheckRun]] = field(default_factory=dict)

    def queue_head(self) -> None:
        ref = self._new_ref()
        self._queue.append(_Queued(ref, self.head.branch, self.head.commit, ref))

    def queue_fix(self, branch: str, commit: str) -> None:
        """Under the red run's name, so that files which were just proven need not be checked a third time."""
        red = [run.ref for run, _ in self._done.values() if run.requested]
        self._queue.append(_Queued(self._new_ref(), branch, commit, red[-1]))

    def rerun(self, run: Run) -> None:
        ref = run.ref.model_copy(update={"attempt": str(int(run.ref.attempt) + 1)})
        self._queue.append(_Queued(ref, run.branch, run.commit, ref))

    def run_next(self) -> tuple[Run, CheckRun] | None:
        if not self._queue:
            return None
        queued, started_at = self._queue.popleft(), datetime.now(UTC)
        seen = self.witness.see(
            queued.occasion.key,
            self.head.repo,
            self.mirror,
            queued.commit,
            self.check,
            confine=queued.commit != self.head.commit,
        )
        status = Status.PASSED if seen.passed else Status.FAILED
        run = Run(
            ref=queued.ref,
            repo=self.head.repo,
            workflow=self.check.command,
            trigger="manual",
            status=status,
            branch=queued.branch,
            commit=queued.commit,
            started_at=started_at,
            jobs=(Job(id="check", name="check", status=status, check=self.check, upgrades=self.upgrades),),
            updates_from=self.head.updates_from if queued.branch == self.head.branch else None,
            requested=queued.branch == self.head.branch,
        )
        self._done[run.ref.key] = run, seen
        return run, seen

    def run(self, ref: RunRef) -> Run:
        return self._done[ref.key][0]

    def finished_runs(self, repo: Repo, since: datetime) -> Iterator[RunRef]:
        return (run.ref for run, _ in self._done.values() if run.started_at >= since)

    def log(self, run: Run, job: Job) -> Iterator[bytes]:
        if run.ref.key not in self._done:
            raise NotFound("the logs of earlier heals are not kept")
        yield self.witness.store.blob(self._done[run.ref.key][1].log)

    def failed_tests(self, run: Run) -> list[FailedTest]:
        return []

    def _new_ref(self) -> RunRef:
        return RunRef(ci=LOCAL, project=self.head.repo.path, id=uuid.uuid4().hex[:12], attempt="1")
