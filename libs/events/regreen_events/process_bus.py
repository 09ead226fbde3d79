"""The bus of a single process: it consumes the outbox directly."""

import logging
import threading
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from regreen_events.bus import TIMER_SECONDS, Deliver, Due, News, Outbox, rest_after
from regreen_events.catalog import Service

log = logging.getLogger(__name__)


class ProcessBus:
    def __init__(self, outbox: Outbox, workers: int = 4) -> None:
        self._outbox = outbox
        self._workers = workers
        self._woken = threading.Event()
        self._news = News(self._woken.set)
        outbox.on_news(self._news.add)

    def ready(self) -> bool:
        return True

    def drain(self, deliver: Deliver) -> None:
        """Deliver on this thread until nothing is due."""
        while due := next((event for service in Service for event in self._outbox.due(service)), None):
            deliver(due.id)

    def run(self, services: Collection[Service], deliver: Deliver, stop: threading.Event) -> None:
        # Repositories take turns, one event each, so that one's flood holds up no other.
        busy: dict[Service, set[str]] = {service: set() for service in services}

        def deliver_and_free(event: Due) -> None:
            try:
                if not stop.is_set():
                    deliver(event.id)
            except Exception:
                log.exception("could not record a delivery")
                stop.wait(TIMER_SECONDS)
            finally:
                busy[event.line.service].discard(event.line.repo)
                self._news.add([event.line])

        with ExitStack() as stack:
            pools = {one: stack.enter_context(ThreadPoolExecutor(self._workers, str(one))) for one in services}
            while not stop.is_set():
                self._woken.clear()
                began, stirred = time.monotonic(), {line.service for line in self._news.take()}
                if self._news.timer_rang(TIMER_SECONDS):
                    stirred.update(services)
                for event in self._startable({service: busy[service] for service in stirred & busy.keys()}):
                    busy[event.line.service].add(event.line.repo)
                    pools[event.line.service].submit(deliver_and_free, event)
                stop.wait(rest_after(time.monotonic() - began))
                self._woken.wait(TIMER_SECONDS)

    def _startable(self, busy: dict[Service, set[str]]) -> list[Due]:
        try:
            return [
                event
                for service, repos in busy.items()
                if len(repos) < self._workers
                for event in self._outbox.due(service, repos.copy())
            ]
        except Exception:
            log.exception("could not read the outbox")
            return []
