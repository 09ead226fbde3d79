"""Keep leases alive for as long as their blocks run."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


class Renewals:
    """One thread serves all, since most blocks end long before their first renewal. It ends when none is left."""

    def __init__(self, lease_seconds: float) -> None:
        self._pause = lease_seconds / 3
        self._held: dict[Callable[[], object], str] = {}
        self._changing = threading.Lock()
        self._is_running = False

    @contextmanager
    def keeping(self, what: str, renew: Callable[[], object]) -> Iterator[None]:
        """`renew` may be called once more after the block, and must then change nothing."""
        with self._changing:
            if not self._is_running:
                threading.Thread(target=self._run, name="leases", daemon=True).start()
            self._is_running, self._held[renew] = True, what
        try:
            yield
        finally:
            with self._changing:
                del self._held[renew]

    def _run(self) -> None:
        while held := self._next_round():
            for renew, what in held.items():
                try:
                    renew()
                except Exception as error:
                    log.warning("could not renew %s: %s", what, error)

    def _next_round(self) -> dict[Callable[[], object], str]:
        time.sleep(self._pause)
        with self._changing:
            self._is_running = bool(self._held)
            return dict(self._held)
