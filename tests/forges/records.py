"""What a test sees on a forge. The doubles keep their state in the same records."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

OWNER = "acme"
TEAM = "core"
PERSON = "alice"
REVIEWER = "bob"
STRANGER = "mallory"
"""Cannot write, and works in a fork."""
BOT = "regreen-bot"
READER = "regreen-reader"
"""The read-only token's account."""
WRITERS = (PERSON, REVIEWER, BOT)


def now():
    return datetime.now(UTC).replace(microsecond=0)


@dataclass
class Comment:
    id: int
    author: str
    body: str
    path: str | None = None
    line: int | None = None
    """With `path`, where a remark on a line is."""
    reply_to: int | None = None
    review: int | None = None
    resolved: bool = False
    internal: bool = False
    at: datetime = field(default_factory=now, compare=False)
    edited_at: datetime | None = field(default=None, compare=False)


@dataclass
class Review:
    id: int
    author: str
    body: str
    verdict: str
    """`comment`, `approve` or `changes`."""
    at: datetime = field(default_factory=now)


@dataclass
class Dispatch:
    """A workflow that was started through the API. GitLab has only one, which has no name."""

    workflow: str | None
    branch: str
    inputs: dict


@dataclass(kw_only=True)
class Issue:
    number: int
    title: str
    body: str = ""
    author: str = PERSON
    state: str = "open"
    """`open` or `closed`, and for a pull request `merged`."""
    labels: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    labellings: list = field(default_factory=list, compare=False)
    """On the doubles: a Comment for each, with the label as its body."""
    assignees: list = field(default_factory=list)
    milestone: str | None = None
    duplicate_of: int | None = None
    """Only the doubles keep it. Gitea has the label `duplicate`."""
    confidential: bool = False
    opened_at: datetime = field(default_factory=now, compare=False)
    changed_at: datetime = field(default_factory=now, compare=False)


@dataclass(kw_only=True)
class Pull(Issue):
    branch: str
    base: str
    commit: str = ""
    draft: bool = False
    reviewers: list = field(default_factory=list)
    """Users by name, teams as `acme/core`."""
    fork: str | None = None
    """The path of the fork that `branch` is in."""
    merge_commit: str | None = None
    reviews: list = field(default_factory=list)
    line_remarks: list = field(default_factory=list)


@dataclass
class Job:
    name: str
    status: str = "pending"
    """`pending`, `waiting`, `passed`, `failed`, `cancelled` or `skipped`."""
    output: str = ""
    """What the command printed. The system's log has its own lines and marks around that."""
    command: str = "make"
    exit_code: int = 1
    """If it failed."""
    junit: str | None = None
    """The `junit.xml` that it left."""
    log: bytes | None = None
    """The log as served. Made from `output` when the job ends, unless it is given."""
    native: dict = field(default_factory=dict)
    """Fields that replace those of the system's own JSON."""
    id: int = 0


@dataclass(kw_only=True)
class Run:
    """One attempt."""

    id: int
    project: str
    """As in a RunRef."""
    branch: str
    commit: str
    trigger: str = "push"
    """In Regreen's words: `push`, `pull_request`, `tag`, `merge_queue`, `schedule`, `manual` or `bot`."""
    status: str = "pending"
    attempt: int = 1
    jobs: list = field(default_factory=list)
    pull: Pull | None = None
    merged_with: str | None = None
    tested: str | None = None
    """The merge commit that was checked out in place of `commit`."""
    created_at: datetime = field(default_factory=now)
    started_at: datetime = field(default_factory=now)
    ended_at: datetime | None = None
    native: dict = field(default_factory=dict)
