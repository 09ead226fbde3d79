"""How long a chain of ten events takes on each bus: `python -m bench.bus_latency`.

The handlers only emit the next event, so all of the time is the bus's and the database's. On NATS, each event is
handled in another process than the one that committed it, by one of two copies of its service.
"""

import multiprocessing
import os
import random
import statistics
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from multiprocessing.queues import Queue
from multiprocessing.synchronize import Event

from sqlalchemy import insert

from bench.servers import mesh_servers
from regreen_events.catalog import BranchMoved, IncidentDue, Service
from regreen_events.forge import Repo
from regreen_events.nats_bus import NatsBus
from regreen_events.process_bus import ProcessBus
from regreen_store.dispatch import Dispatcher, Turn
from regreen_store.outbox import SqlOutbox
from regreen_store.store import Store
from regreen_store.tables import OutboxRow, now

EVENTS_IN_CHAIN = 10
CHAINS = 40
WARM_UP_CHAINS = 5
HANDLED_BEFORE = 50_000
REPO = Repo(host="github", path="acme/app")


def serve(database_url: str, nats_url: str | None, services: Sequence[Service], times: Queue, stop: Event) -> None:
    def pass_on(event: BranchMoved | IncidentDue, turn: Turn) -> None:
        past = event.branch if isinstance(event, BranchMoved) else event.incident
        stamps = [*past.split(), str(time.monotonic())]
        with turn.finish() as transaction:
            if len(stamps) > EVENTS_IN_CHAIN:
                times.put(float(stamps[-1]) - float(stamps[0]))
            elif isinstance(event, BranchMoved):
                transaction.emit(IncidentDue(repo=REPO, incident=" ".join(stamps)))
            else:
                transaction.emit(BranchMoved(repo=REPO, branch=" ".join(stamps)))

    store = Store(database_url)
    bus = NatsBus(nats_url, SqlOutbox(store)) if nats_url else ProcessBus(SqlOutbox(store))
    bus.run(services, Dispatcher(store, {BranchMoved: pass_on, IncidentDue: pass_on}).deliver, stop)


def add_history(store: Store) -> None:
    row = {"type": BranchMoved.type, "service": BranchMoved.to, "repo": REPO.key, "lane": "", "body": b"{}"}
    rows = [row | {"id": str(number), "state": "done", "not_before": now()} for number in range(HANDLED_BEFORE)]
    with store.transaction() as transaction:
        transaction.session.execute(insert(OutboxRow), rows)


def measure(name: str, database_url: str, nats_url: str | None, layout: Sequence[Sequence[Service]]) -> None:
    context = multiprocessing.get_context("spawn")
    times, stop, chains = context.Queue(), context.Event(), []
    with closing(Store(database_url)) as store, ExitStack() as processes:
        add_history(store)
        for services in layout:
            process = context.Process(target=serve, args=(database_url, nats_url, services, times, stop))
            process.start()
            processes.callback(process.join)
            processes.callback(stop.set)
        for _ in range(WARM_UP_CHAINS + CHAINS):
            time.sleep(random.uniform(0, 0.3))
            # The first event only starts the clock: this process runs no bus, so that one waits for a timer.
            with store.transaction() as transaction:
                transaction.emit(BranchMoved(repo=REPO, branch=""))
            chains.append(times.get(timeout=60))
    chains = chains[WARM_UP_CHAINS:]
    print(f"{name}: median {statistics.median(chains):.3f} s, slowest {max(chains):.3f} s of {CHAINS} chains")


def main() -> None:
    services = [Service.COLLECTOR, Service.PLANNER]
    with tempfile.TemporaryDirectory() as folder:
        measure("one process, SQLite", f"sqlite:///{folder}/regreen.db", None, [services])
    with mesh_servers() as servers:
        layout = [[one] for one in services * 2]
        measure("four processes, NATS, PostgreSQL", servers["database_url"], servers["nats_url"], layout)
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
