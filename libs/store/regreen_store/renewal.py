"""Keep leases alive for as long as their blocks run."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


class Renewals:
    """One thread keeps time for all, since most blocks end before their first renewal. It ends when none is left."""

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
        under_way: dict[Callable[[], object], threading.Thread] = {}
        while held := self._next_round():
            under_way = {renew: thread for renew, thread in under_way.items() if thread.is_alive()}
            # A renewal waits for its row while the handler's last transaction is open, and the others must not.
            for renew in held.keys() - under_way.keys():
                under_way[renew] = threading.Thread(target=_try, args=(renew, held[renew]), name="lease", daemon=True)
                _try(under_way[renew].start, held[renew])

    def _next_round(self) -> dict[Callable[[], object], str]:
        time.sleep(self._pause)
        with self._changing:
            self._is_running = bool(self._held)
            return dict(self._held)


def _try(renew: Callable[[], object], what: str) -> None:
    try:
        renew()
    except Exception as error:
        log.warning("could not renew %s: %s", what, error)
