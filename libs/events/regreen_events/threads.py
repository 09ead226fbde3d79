"""Issues and pull requests as places where people talk."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from regreen_config.policy import Policy
from regreen_events.forge import PullRequest, Revision
from regreen_events.value import Value


class ThreadKind(StrEnum):
    PULL_REQUEST = "pull request"
    ISSUE = "issue"


@dataclass(frozen=True)
class Thread:
    path: str
    kind: ThreadKind
    number: int


class Issue(Value):
    number: int
    url: str
    title: str
    body: str
    open: bool
    author: str = ""
    ours: bool = False
    """Opened by the account that we act as."""
    labels: tuple[str, ...] = ()
    assignees: tuple[str, ...] = ()
    milestone: str | None = None
    completed: bool = False
    """Closed, and the host does not mark it as a duplicate or as not planned."""
    opened_at: datetime | None = None
    changed_at: datetime | None = None


class RemarkKind(StrEnum):
    COMMENT = "comment"
    REVIEW = "review"
    """A review's own text, which may be empty."""
    INLINE = "inline"


class Remark(Value):
    id: str
    """Unique in its thread, whatever its kind."""
    kind: RemarkKind = RemarkKind.COMMENT
    author: str
    body: str
    url: str = ""
    at: datetime
    ours: bool = False
    by_bot: bool = False
    edited: bool = False
    asks_for_changes: bool = False
    path: str | None = None
    line: int | None = None
    discussion: str | None = None
    """What the remarks on one line share, and a reply to them names."""
    resolved: bool = False


class Happening(StrEnum):
    OPENED = "opened"
    REOPENED = "reopened"
    EDITED = "edited"
    CLOSED = "closed"
    """Or merged."""
    LABELLED = "labelled"
    PUSHED = "pushed"
    READY = "ready"
    """It is no longer a draft."""
    REMARKED = "remarked"


class Command(Value):
    """A `/regreen` line from a person with write access."""

    verb: str
    words: str = ""


class News(Value):
    """Something that happened on a thread, as read back from the forge and redacted. Never our own doing."""

    what: Happening
    thread: Thread
    actor: str
    can_write: bool
    """What the forge says of the actor."""
    issue: Issue | None = None
    pull_request: PullRequest | None = None
    remark: Remark | None = None
    label: str = ""
    edited_since: bool = False
    """An outsider's issue may have been edited after this label or remark, so its actor may not have read this text."""
    default: Revision
    """The head of the default branch, which `policy` comes from."""
    policy: Policy
    command: Command | None = None

    @property
    def subject(self) -> Issue | PullRequest:
        if subject := self.issue or self.pull_request:
            return subject
        raise ValueError("news is of an issue or a pull request")

    @property
    def revision(self) -> Revision:
        """The code that the thread is about."""
        if (pull := self.pull_request) is None:
            return self.default
        return Revision(
            repo=self.default.repo, branch=pull.branch, commit=pull.commit, pull_request=pull, fork=pull.fork
        )
