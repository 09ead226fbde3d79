"""A bus only carries. What is still to be handled, and when, is in the outbox."""

import threading
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from regreen_events.catalog import Service

TIMER_SECONDS = 0.25
"""How often a bus looks for events that fell due with no news of it."""
_QUICK_LOOK_SECONDS = 0.005

Deliver = Callable[[str], None]
"""Handles the event with this id if it is still due, and records how that went. Safe to call twice."""


class Line(NamedTuple):
    """A repository's events for one service, which handles them one at a time."""

    service: Service
    repo: str


@dataclass(frozen=True)
class Due:
    id: str
    line: Line


@dataclass(frozen=True)
class Outgoing:
    id: str
    service: Service
    body: bytes


class Outbox(Protocol):
    def due(self, service: Service, except_repos: Collection[str] = ()) -> list[Due]:
        """The oldest due event of each repository that has none being handled, oldest first."""

    def take_unsent(self, limit: int, services: Collection[Service], repos: Collection[str] = ()) -> list[Outgoing]:
        """Due events that no broker has been given since they fell due, of these repositories or of all.

        They now count as sent. None is given while another of its line is sent or being handled.
        """

    def forget_sent(self, service: Service, older_than_seconds: float) -> None:
        """Count events that were sent and never taken up as unsent, for when the broker has lost them."""

    def on_news(self, tell: Callable[[Iterable[Line]], None]) -> None:
        """Call `tell` whenever this process has queued an event, or ended its work on one."""


class Bus(Protocol):
    def run(self, services: Collection[Service], deliver: Deliver, stop: threading.Event) -> None:
        """Deliver the services' events until `stop` is set, then wait for the deliveries under way."""

    def ready(self) -> bool: ...


class News:
    """Where a bus should look next. Looking everywhere takes longer as the backlog grows."""

    def __init__(self, wake: Callable[[], object]) -> None:
        self._wake = wake
        self._lines: set[Line] = set()
        self._changing = threading.Lock()
        self._rang = float("-inf")

    def add(self, lines: Iterable[Line]) -> None:
        with self._changing:
            self._lines.update(lines)
        self._wake()

    def take(self) -> set[Line]:
        with self._changing:
            lines, self._lines = self._lines, set()
        return lines

    def timer_rang(self, seconds: float) -> bool:
        if rang := time.monotonic() - self._rang >= seconds:
            self._rang = time.monotonic()
        return rang


def rest_after(looking_seconds: float) -> float:
    """So that looking at a long backlog takes no more than a third of the time."""
    return min(2 * looking_seconds, TIMER_SECONDS) if looking_seconds > _QUICK_LOOK_SECONDS else 0
