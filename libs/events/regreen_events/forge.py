"""One vocabulary for all code hosts and CI systems."""

import re
from collections.abc import Callable
from datetime import datetime
from enum import StrEnum
from typing import Self

from regreen_events.checks import Check
from regreen_events.value import Value

BRANCH_PREFIX = "autofix/"
UPDATE_BOTS = ("dependabot/", "dependabot-", "renovate/")
"""How their branches' names begin."""
LOCAL = "local"
MAX_DESCRIPTION = 4000


class Repo(Value):
    host: str
    """The code host's instance name: `github`, `gitlab.work`, `local`."""
    path: str

    @classmethod
    def from_key(cls, key: str) -> Self:
        host, _, path = key.partition(":")
        return cls(host=host, path=path)

    @property
    def key(self) -> str:
        return f"{self.host}:{self.path}"

    @property
    def system(self) -> str:
        """`gitlab` for the instance `gitlab.work`."""
        return self.host.partition(".")[0]

    @property
    def is_local(self) -> bool:
        """It is the user's own checkout, where nothing that we write reaches a forge or starts a CI."""
        return self.host == LOCAL


class Status(StrEnum):
    RUNNING = "running"
    WAITING = "waiting"
    """For a person's approval or a manual start."""
    PASSED = "passed"
    FAILED = "failed"
    CANCELLED = "cancelled"
    SKIPPED = "skipped"


class PullState(StrEnum):
    OPEN = "open"
    MERGED = "merged"
    CLOSED = "closed"


class PullRequest(Value):
    number: int
    url: str
    title: str
    description: str = ""
    state: PullState
    draft: bool = False
    branch: str
    commit: str
    base: str
    ref: str
    """The ref of the base repository that holds `commit`, for forks too."""
    fork: bool = False
    ours: bool = False
    """Opened by the account that we act as."""
    merge_commit: str | None = None
    """What merging put on the base."""
    author: str = ""
    labels: tuple[str, ...] = ()

    def redacted(self, redact: Callable[[str], str]) -> Self:
        words = {"title": redact(self.title), "description": redact(self.description)[:MAX_DESCRIPTION]}
        names = {"branch": redact(self.branch), "base": redact(self.base), "labels": tuple(map(redact, self.labels))}
        return self.model_copy(update=words | names)


class RunRef(Value):
    """Enough to read a run from its CI system."""

    ci: str
    """The CI system's instance name."""
    project: str
    """The repository's path, or for Jenkins the job's full name."""
    id: str
    attempt: str = ""
    """Differs each time the same run finishes again. Empty where only reading the run tells."""

    @property
    def key(self) -> str:
        return f"{self.ci}:{self.project}:{self.id}:{self.attempt}"


class Job(Value):
    id: str
    name: str
    status: Status
    url: str = ""
    tolerated: bool = False
    """Its failure does not fail the run."""
    environment: str | None = None
    """Where it deploys to."""
    seconds: float | None = None
    failed_step: str | None = None
    skipped_steps: tuple[str, ...] = ()
    failure_reason: str | None = None
    """The CI system's own words for a failure outside the job's script, such as a lost runner."""
    infrastructure: bool = False
    """The CI system blames itself, so a re-run may pass."""
    check: Check | None = None
    """What it runs, where the CI system itself tells."""
    upgrades: dict[str, tuple[str, str]] = {}
    """Versions that differ from its last green run, where the CI system itself tells."""
    tests: int | None = None
    """How many tests ran, if its log was read and tells."""
    did_nothing: str | None = None
    """Why its green log shows nothing, if that was read."""

    @property
    def family(self) -> str:
        """What the legs of a matrix share."""
        return re.split(r" \(|:? \[| \d+/\d+$", self.name)[0]


class Revision(Value):
    """A branch's head, as something to check or to build a patch on."""

    repo: Repo
    branch: str
    commit: str
    """The branch's head, even where a merge was tested."""
    merged_with: str | None = None
    """The base's commit, if the run tested a merge with it."""
    updates_from: str | None = None
    """On an update bot's branch, the commit that it began from."""
    pull_request: PullRequest | None = None
    fork: bool = False
    requested: bool = False
    """A person asked for this very run to be healed."""


class Run(Revision):
    ref: RunRef
    workflow: str
    """The same for every run of one workflow, pipeline or job, on whichever branch."""
    definition: str | None = None
    """The repository's file that defines it."""
    trigger: str = "push"
    """`push`, `pull_request`, `tag`, `merge_queue`, `schedule`, `manual`, `bot`, or the CI system's own word."""
    status: Status
    url: str = ""
    started_at: datetime
    """When this attempt began."""
    jobs: tuple[Job, ...] = ()
    overtaken: bool = False
    """Its branch has moved on, and no later run has given a verdict."""

    @property
    def line(self) -> str:
        """The line of work that it tested. A fork's `main` is not ours, and no branch name holds a colon."""
        if self.fork:
            return f"fork:{self.pull_request.number if self.pull_request else self.commit}"
        return f"tag:{self.branch}" if self.trigger == "tag" else self.branch

    @property
    def series(self) -> str:
        """Runs on one line with the same series test the same thing, so a later one overrules an earlier one."""
        return f"{self.ref.ci}:{self.workflow}:{'merge' if self.merged_with else 'head'}"

    @property
    def passed_jobs(self) -> dict[str, Job]:
        others = {job.name for job in self.jobs if job.status is not Status.PASSED}
        return {job.name: job for job in self.jobs if job.name not in others}

    @property
    def failed_jobs(self) -> list[Job]:
        return [job for job in self.jobs if job.status is Status.FAILED and not job.tolerated]


class FailedTest(Value):
    name: str
    path: str | None = None
    message: str = ""
    details: str = ""
