"""Find a repository's last failed runs, and the passed ones around them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from regreen_events.forge import BRANCH_PREFIX, Repo, Run, RunRef, Status
from regreen_providers.errors import NotFound
from regreen_providers.forges import Forges
from regreen_providers.reading import CI

# Each is a few requests against the forge's quota.
MOST_READ = 200
READ_BEYOND = 10
"""Past the oldest failure that is wanted, to find the last green run before it."""


@dataclass
class History:
    failed: list[Run] = field(default_factory=list)
    """Oldest first."""
    passed: list[Run] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def passed_before(self, run: Run) -> list[Run]:
        """Times come in whole seconds, so within one the runs' numbers tell."""
        return [green for green in self.passed if _order(green) < _order(run)]


def _order(run: Run) -> tuple[datetime, int, str]:
    return run.started_at, len(run.ref.id), run.ref.id


def history_of(forges: Forges, repo: Repo, since: datetime, wanted: int) -> History:
    history = History()
    for name, provider in forges.providers.items():
        if name == repo.host or provider.host is None:
            # A code host lists runs newest first. Jenkins lists them job by job.
            enough = wanted if provider.host else MOST_READ
            _read(provider.ci, provider.ci.finished_runs(repo, since), enough, history)
    history.failed = sorted(history.failed, key=_order)[-wanted:]
    return history


def _read(ci: CI, refs: Iterable[RunRef], enough: int, history: History) -> None:
    failed = beyond = read = 0
    for ref in islice(refs, MOST_READ):
        read += 1
        try:
            run = ci.run(ref)
        except NotFound as error:
            history.notes.append(f"run {ref.id} cannot be read: {error}")
            continue
        if failed < enough and run.status is Status.FAILED and not run.branch.startswith(BRANCH_PREFIX):
            history.failed.append(run)
            failed += 1
            continue
        if run.status is Status.PASSED:
            history.passed.append(run)
        beyond += failed == enough
        if beyond == READ_BEYOND:
            return
    if read == MOST_READ and failed < enough:
        history.notes.append(f"only {MOST_READ} runs were read")
