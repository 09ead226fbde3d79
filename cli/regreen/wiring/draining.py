"""All four services in one command, which hands them its events until none is left."""

import time
from collections.abc import Mapping
from datetime import timedelta

from sqlalchemy import func, select

from regreen.wiring import Installation
from regreen.wiring.keys import signing_key
from regreen_checks.witness import Witness
from regreen_collector import handlers as collector
from regreen_diagnoser import handlers as diagnoser
from regreen_events.catalog import TIMERS, Event, Service
from regreen_events.process_bus import ProcessBus
from regreen_operator import handlers as operator
from regreen_planner import handlers as planner
from regreen_providers.forges import Forges
from regreen_providers.writing import Writers
from regreen_store.dispatch import Dispatcher, Handlers, Retries
from regreen_store.locks import LocalLocks
from regreen_store.outbox import SqlOutbox
from regreen_store.store import Store
from regreen_store.tables import OutboxRow, now

_PAUSE_SECONDS = 0.25


def all_handlers(
    installation: Installation, forges: Forges, writers: Mapping[str, Writers], witness: Witness
) -> Handlers:
    store = witness.store
    locks = LocalLocks(store, installation.folder("locks"))
    return {
        **collector.handlers(forges, store),
        **diagnoser.handlers(forges, store),
        **planner.handlers(forges, store),
        **operator.handlers(forges, writers, witness, locks, signing_key(installation)),
    }


class Drain:
    """For the events of the store's lane."""

    def __init__(self, store: Store, handlers: Handlers, retries: Retries) -> None:
        self._store, self._dispatcher, self._outbox = store, Dispatcher(store, handlers, retries), SqlOutbox(store)
        self._bus = ProcessBus(self._outbox)

    def __call__(self, *events: Event, patience: float = 0, timers: bool = False) -> list[OutboxRow]:
        """Gives those that were given up on. It waits `patience` seconds in all for retries, or timers too."""
        known = {letter.id for letter in self._outbox.dead_letters()}
        with self._store.transaction(Service.COLLECTOR) as transaction:
            for event in events:
                transaction.emit(event)
        self._bus.drain(self._dispatcher.deliver)
        while patience > 0 and self.pending(patience, timers):
            time.sleep(_PAUSE_SECONDS)
            patience -= _PAUSE_SECONDS
            self._bus.drain(self._dispatcher.deliver)
        return [letter for letter in self._outbox.dead_letters() if letter.id not in known]

    def pending(self, within: float, timers: bool) -> int:
        """How many events fall due in this many seconds."""
        waiting = select(func.count()).where(
            OutboxRow.lane == self._store.lane,
            OutboxRow.state == "pending",
            OutboxRow.not_before <= now() + timedelta(seconds=within),
            OutboxRow.type.not_in(() if timers else TIMERS),
        )
        with self._store.reading() as session:
            return session.execute(waiting).scalar_one()
