"""Webhook deliveries. One is only a hint of what to read from the API, so little of it is kept."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from regreen_events.forge import Repo, RunRef
from regreen_events.threads import Happening, Thread


@dataclass(frozen=True)
class Delivery:
    headers: Mapping[str, str]
    """Names are in lower case."""
    body: bytes
    query: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class RunEnded:
    run: RunRef
    repo: Repo | None
    """None where only reading the run tells."""


@dataclass(frozen=True)
class PullEnded:
    repo: Repo
    number: int
    by: str | None = field(default=None, compare=False)
    """Who ended it, if this is the delivery that tells of the end."""


@dataclass(frozen=True)
class Touch:
    what: Happening
    remark: str | None = None
    """None where the delivery does not name it."""
    label: str = ""


@dataclass(frozen=True)
class Touched:
    repo: Repo
    thread: Thread
    actor: str
    touches: tuple[Touch, ...]


@dataclass(frozen=True)
class Pushed:
    repo: Repo
    branch: str
    commit: str
    before: str | None = field(default=None, compare=False)
    """All zeros for a new branch."""


@dataclass(frozen=True)
class Unused:
    reason: str
    repo: Repo | None = None


Notice = RunEnded | PullEnded | Touched | Pushed | Unused


class Webhook(Protocol):
    """Pure functions of the delivery and the configured secret."""

    def is_genuine(self, delivery: Delivery) -> bool: ...

    def key(self, delivery: Delivery) -> str:
        """The same for every repeat of one delivery."""

    def parse(self, delivery: Delivery) -> Notice:
        """Raises MalformedDelivery, and nothing else, whatever the body."""
