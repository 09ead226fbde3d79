"""What a read-only token can learn."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol, runtime_checkable

from regreen_events.forge import FailedTest, Job, PullRequest, Repo, Run, RunRef
from regreen_repo.remote import Remote


@dataclass(frozen=True)
class Branch:
    commit: str
    protected: bool = False


class CodeHost(Protocol):
    def repositories(self) -> Iterator[str]:
        """The paths of the repositories that we have been given access to, archived ones left out."""

    def default_branch(self, path: str) -> str: ...

    def remote(self, path: str) -> Remote: ...

    def path_of(self, clone_url: str) -> str | None:
        """The repository that an HTTP or SSH clone URL names, if it is on this host."""

    def branch(self, path: str, name: str) -> Branch | None: ...

    def pull_request(self, path: str, number: int) -> PullRequest: ...

    def pull_requests_from(self, path: str, branch: str) -> list[PullRequest]:
        """Those in any state whose head is this repository's own `branch`, newest first."""


class RemoteHost(CodeHost, Protocol):
    """One that another system's builds can check out from."""

    def proper_path(self, path: str) -> str:
        """As the host spells it now. A clone URL still works in another letter case, or after a rename."""


class CI(Protocol):
    def run(self, ref: RunRef) -> Run:
        """The run with all its jobs, and with its attempt filled in."""

    def finished_runs(self, repo: Repo, since: datetime) -> Iterator[RunRef]:
        """Runs that ended at or after `since`, with their attempt where the list tells it."""

    def log(self, run: Run, job: Job) -> Iterator[bytes]:
        """The raw log in chunks. Raises NotFound if there is none, or none yet."""

    def failed_tests(self, run: Run) -> list[FailedTest]:
        """From the run's JUnit reports, if it has any. Not yet redacted."""


@runtime_checkable
class ExpandingCI(Protocol):
    """One whose pipelines take in files from outside the repository."""

    def merged_definition(self, run: Run) -> str | None:
        """The run's definition with all that it includes, or None if the CI will not tell."""
