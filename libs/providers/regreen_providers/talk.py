"""What a read-only token can learn of issues, reviews and people. Text is not yet redacted."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol, runtime_checkable

from regreen_events.forge import Job, PullRequest
from regreen_events.threads import Issue, Remark, Thread

MARK = "<!-- regreen:"
"""How every comment and issue of ours begins. A reader knows them by it, since the writer may be another account."""
OUR_OWN = "Regreen did this itself"

DUPLICATE = "duplicate"
"""The label that stands for the reason of a closing, on a host that keeps none."""


@dataclass(frozen=True)
class OpenPull:
    pull: PullRequest
    opened_at: datetime


@dataclass(frozen=True)
class Labelling:
    id: str
    label: str
    actor: str
    at: datetime


@runtime_checkable
class Talk(Protocol):
    """A code host where people talk, which a folder on disk is not."""

    def issue(self, path: str, number: int) -> Issue: ...

    def issues(self, path: str, changed_since: datetime | None = None) -> Iterator[Issue]:
        """In any state, newest first, and no pull requests."""

    def open_pull_requests(self, path: str, changed_since: datetime) -> Iterator[OpenPull]: ...

    def conversation(self, thread: Thread, wanted: str | None = None) -> list[Remark]:
        """Every comment, review and remark on a line, oldest first, less the host's own notes.

        With the id of the one that is `wanted`, others may be left out.
        """

    def labellings(self, thread: Thread) -> list[Labelling]:
        """Each time that a label was put on, oldest first."""

    def labels(self, path: str) -> list[str]: ...

    def checks(self, path: str, commit: str) -> list[Job]:
        """The latest state of each check that any CI has reported for the commit."""

    def can_write(self, path: str, login: str) -> bool:
        """Raises Refused if our token may not ask."""

    def owner_of(self, token: str) -> str:
        """The login of the person whose token this is. Raises Refused if it is nobody's."""
