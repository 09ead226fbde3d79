"""The reading that is the same on both systems."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Protocol

from pydantic import AwareDatetime

from regreen_events.forge import FailedTest, Job, PullRequest, Repo, Run, RunRef
from regreen_providers import junit
from regreen_providers.clone_urls import path_on_host
from regreen_providers.errors import NotFound
from regreen_providers.github_style.payloads import BranchDetails, Pull, Repository, RepositoryDetails
from regreen_providers.github_style.session import Session
from regreen_providers.reading import Branch
from regreen_providers.shapes import Id, Shape
from regreen_repo.remote import Remote

LOOK_BACK = timedelta(hours=12)
"""Runs are listed by when they were created, so this is how long one may take and still be found by polling."""
MAX_ARTIFACTS = 20
SMALL_ARTIFACT_BYTES = 2**20
REPORT_WORDS = ("test", "unit", "report", "result", "surefire", "xml")


class Host(ABC):
    pull_shape = Pull

    def __init__(self, session: Session) -> None:
        self._session = session

    def repositories(self) -> Iterator[str]:
        return self._session.repositories()

    def default_branch(self, path: str) -> str:
        return self._session.repository(path).get(RepositoryDetails).default_branch

    def remote(self, path: str) -> Remote:
        return self._session.remote(path)

    def path_of(self, clone_url: str) -> str | None:
        path = path_on_host(clone_url, self._session.web_url)
        return path if path and path.count("/") == 1 else None

    def proper_path(self, path: str) -> str:
        return self._session.repository(path).get(Repository).full_name

    def branch(self, path: str, name: str) -> Branch | None:
        try:
            found = self._session.repository(path).at("branches", name).get(BranchDetails)
        except NotFound:
            self.default_branch(path)  # Raises if it is the repository that we cannot see.
            return None
        # A branch that was renamed redirects to its new name.
        return Branch(found.commit.sha, found.protected) if found.name == name else None

    def pull_request(self, path: str, number: int) -> PullRequest:
        return self._session.repository(path).at("pulls", number).get(self.pull_shape).translate(self._session.account)

    def pull_requests_from(self, path: str, branch: str) -> list[PullRequest]:
        pulls = {pull.number: pull.translate(self._session.account) for pull in self._pulls_near(path, branch)}
        own = [pull for pull in pulls.values() if pull.branch == branch and not pull.fork]
        return sorted(own, key=lambda pull: pull.number, reverse=True)

    @abstractmethod
    def _pulls_near(self, path: str, branch: str) -> Iterable[Pull]:
        """Those from `branch`, and maybe others."""


class ListedRun(Protocol):
    @property
    def id(self) -> int: ...

    @property
    def attempt(self) -> str: ...

    @property
    def ended_at(self) -> datetime | None: ...

    @property
    def known_since(self) -> datetime | None:
        """The earliest time that the list gives for it."""


class Artifact(Shape):
    id: Id
    name: str
    size_in_bytes: int
    expired: bool = False
    created_at: AwareDatetime | None = None

    @property
    def named_like_a_report(self) -> bool:
        return any(word in self.name.lower() for word in REPORT_WORDS)


class Actions(ABC):
    def __init__(self, session: Session) -> None:
        self._session = session

    def finished_runs(self, repo: Repo, since: datetime) -> Iterator[RunRef]:
        # The servers keep whole seconds.
        since = since.replace(microsecond=0)
        for page in self._newest_runs(repo.path):
            for run in page:
                if run.ended_at and run.ended_at >= since:
                    yield RunRef(ci=repo.host, project=repo.path, id=str(run.id), attempt=run.attempt)
            times = [run.known_since for run in page if run.known_since]
            if times and min(times) < since - LOOK_BACK:
                return

    def log(self, run: Run, job: Job) -> Iterator[bytes]:
        return self._session.repository(run.ref.project).at("actions", "jobs", job.id, "logs").download()

    def failed_tests(self, run: Run) -> list[FailedTest]:
        actions = self._session.repository(run.ref.project).at("actions")
        artifacts = self._session.counted(actions.at("runs", run.ref.id, "artifacts"), Artifact)
        tests: list[FailedTest] = []
        for artifact in likely_reports(artifacts, run.started_at):
            with suppress(NotFound):
                tests += junit.read_archive(actions.at("artifacts", artifact.id, "zip").download())
        # Every job of a matrix reports the same failure.
        return list({(test.name, test.message): test for test in tests}.values())[: junit.MAX_TESTS]

    @abstractmethod
    def _newest_runs(self, path: str) -> Iterator[Sequence[ListedRun]]:
        """In pages."""


def likely_reports(artifacts: list[Artifact], attempt_began: datetime) -> list[Artifact]:
    """The list also holds earlier attempts' artifacts, and build products that are not worth downloading."""
    likely = [
        artifact
        for artifact in artifacts
        if not artifact.expired
        and (artifact.created_at is None or artifact.created_at >= attempt_began)
        and artifact.size_in_bytes
        <= (junit.MAX_ARCHIVE_BYTES if artifact.named_like_a_report else SMALL_ARTIFACT_BYTES)
    ]
    return sorted(likely, key=lambda artifact: not artifact.named_like_a_report)[:MAX_ARTIFACTS]
