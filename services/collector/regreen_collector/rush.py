"""Let handlers give way to a rush of deliveries. A forge waits ten seconds for its answer, and an event can wait."""

import threading
import time
from collections import deque

RUSH_DELIVERIES = 50
RUSH_SECONDS = 0.25
SECONDS_BETWEEN_EVENTS = 0.2


class Rush:
    """They share one interpreter, of which each busy handler would take as much as all of intake."""

    def __init__(self) -> None:
        self._arrivals = deque([float("-inf")], RUSH_DELIVERIES)
        self._turn = threading.Lock()

    def note_delivery(self) -> None:
        self._arrivals.append(time.monotonic())

    @property
    def is_on(self) -> bool:
        return time.monotonic() - self._arrivals[0] < RUSH_SECONDS

    def give_way(self) -> None:
        with self._turn:
            if self.is_on:
                time.sleep(SECONDS_BETWEEN_EVENTS)
