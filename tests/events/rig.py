"""Copies of the services, each with its own connections and bus, as separate processes have."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from regreen_events.bus import Line
from regreen_events.catalog import Service
from regreen_events.nats_bus import NatsBus
from regreen_events.process_bus import ProcessBus
from regreen_store.dispatch import Dispatcher, Retries
from regreen_store.outbox import SqlOutbox
from regreen_store.store import Store
from tests.store.rig import rows
from tests.stories.installation import wait_for


class Copy:
    def __init__(self, database_url, nats_url, handlers, workers=4, **retries):
        self.store, self.stopping, self.deliveries = Store(database_url), threading.Event(), []
        outbox, dispatcher = SqlOutbox(self.store), Dispatcher(self.store, handlers, Retries(**retries))
        self.bus = NatsBus(nats_url, outbox, workers) if nats_url else ProcessBus(outbox, workers)

        def deliver(event_id):
            self.deliveries.append(event_id)
            dispatcher.deliver(event_id)

        self.running = ThreadPoolExecutor(1).submit(
            self.bus.run, {kind.to for kind in handlers}, deliver, self.stopping
        )

    def stop(self):
        self.stopping.set()
        with closing(self.store):
            self.store.tell([Line(Service.COLLECTOR, "")])  # For a bus whose timer a test has turned off.
            self.running.result(30)


class Heard(list):
    """A handler that notes each branch, and does not end on one named `slow` until it is let go."""

    def __init__(self):
        self.let_go = threading.Event()

    def __call__(self, event, _turn):
        self.append(event.branch)
        if event.branch == "slow":
            assert self.let_go.wait(30)

    def wait_for(self, branch):
        wait_for(f"the event for {branch}", lambda: branch in self, seconds=20)


def settle(store):
    wait_for("all events to be handled", lambda: not rows(store, state="pending"), seconds=20)
