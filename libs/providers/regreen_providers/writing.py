"""What only the operator may do. Text arrives here already redacted and defused."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from regreen_events.forge import PullRequest, Run
from regreen_events.threads import Issue, Remark, Thread
from regreen_repo.remote import Remote


@dataclass(frozen=True)
class Comment:
    id: int
    body: str


@dataclass(frozen=True)
class Proposal:
    title: str
    body: str
    draft: bool


class Proposer(Protocol):
    def remote(self, path: str) -> Remote:
        """With credentials that can push."""

    def open_pull_request(self, path: str, branch: str, base: str, proposal: Proposal) -> PullRequest:
        """If one is already open from `branch` to `base`, returns that one."""


@runtime_checkable
class HostWriter(Proposer, Protocol):
    """A code host where people talk, which a folder on disk is not."""

    def update_pull_request(self, path: str, number: int, proposal: Proposal) -> PullRequest: ...

    def request_review(self, path: str, number: int, owners: Sequence[str]) -> None:
        """`owners` are as CODEOWNERS gives them: `@user`, `@group/team` or an e-mail address."""

    def add_labels(self, thread: Thread, labels: Sequence[str]) -> None:
        """Keeps the labels that are there, and creates those that the repository lacks."""

    def close(self, thread: Thread) -> None: ...

    def own_comments(self, thread: Thread) -> Iterator[Comment]:
        """Only those by the account that we act as, since anyone can paste a marker."""

    def add_comment(self, thread: Thread, body: str) -> None: ...

    def edit_comment(self, thread: Thread, comment_id: int, body: str) -> None: ...

    def own_issues(self, path: str) -> Iterator[Issue]:
        """Those in any state by the account that we act as, newest first."""

    def open_issue(self, path: str, title: str, body: str) -> Issue: ...

    def edit_issue(self, path: str, number: int, title: str, body: str) -> None: ...

    def account(self) -> str:
        """The login that we write as."""

    def remove_labels(self, thread: Thread, labels: Sequence[str]) -> None:
        """One that is not there is no error."""

    def assign(self, path: str, number: int, logins: Sequence[str]) -> None:
        """Keeps who is assigned, and leaves out whoever cannot be."""

    def set_milestone(self, path: str, number: int, title: str) -> None:
        """Raises Refused if the repository has no open milestone of this title."""

    def close_as_duplicate(self, path: str, number: int, original: int) -> None: ...

    def reply(self, path: str, number: int, to: Remark, body: str) -> None:
        """In the discussion of a remark on a line."""

    def merge(self, path: str, number: int, commit: str) -> None:
        """Raises Refused unless `commit` is the head and the host's own rules allow it. It may be merged already."""

    def start_workflow(self, path: str, workflow: str, branch: str, inputs: Mapping[str, str]) -> None:
        """`workflow` is its file's name. GitLab has one pipeline, which gets `inputs` as variables."""


class Rerunner(Protocol):
    def rerun(self, run: Run) -> None:
        """Run the failed jobs again. Raises Refused where the system or its settings do not allow it."""


@dataclass(frozen=True)
class Writers:
    reruns: Rerunner
    host: Proposer | None = None
