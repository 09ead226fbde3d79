"""Send red runs through an installation while faults strike it, and check that each had exactly one outcome.

    python -m tests.faults.storm {one,mesh} [--runs 1000] [--seed 1]

It runs itself again inside bubblewrap, to have small disks that it can fill.
"""

import argparse
import itertools
import os
import random
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from unittest.mock import patch

from sqlalchemy import func, select, update
from sqlalchemy.exc import DBAPIError

from regreen_events.catalog import TIMERS
from regreen_store.tables import IncidentRow, OutboxRow, now
from scripts.programs import tool_path
from tests.faults import workload
from tests.faults.disks import small_disks
from tests.faults.mischief import LEASE_SECONDS, TIMEOUT_SECONDS, Mischief
from tests.forges.github.double import GitHubDouble
from tests.scripted_model import ScriptedModel, cause, causes
from tests.servers.mesh import nats_server, postgres_server, redis_server
from tests.stories.installation import MESH, ONE_PROCESS, Installation

DISK_MEGABYTES = 64
DATABASE_MEGABYTES = 128
MEGABYTES_A_RUN = 0.5
RUNS_BETWEEN_FAULTS = 8
STALL_SECONDS = 120
# They show that the faults were felt.
SYMPTOMS = ("psycopg.errors.DiskFull", "No space left", "disk is full", "ReadTimeout")


def deliver_until_acknowledged(forge, hooks):
    for hook in hooks:
        while forge.deliver(hook) not in (200, 202):
            time.sleep(0.1)


def add_poison(regreen, path):
    row = {"type": "run.ended", "service": "collector", "repo": f"github:{path}", "lane": "", "state": "pending"}
    with regreen.store.transaction() as transaction:
        transaction.session.add(OutboxRow(id=workload.POISON, body=b"\0 no event", not_before=now(), **row))


def progress(regreen):
    """How many incidents there are, how many events have been handled, and how many are left."""
    events = select(func.count(OutboxRow.id)).where(OutboxRow.type.not_in(TIMERS), OutboxRow.id != workload.POISON)
    queries = (select(func.count(IncidentRow.id)), *(events.filter_by(state=state) for state in ("done", "pending")))
    with regreen.store.reading() as session:
        return [session.scalar(query) for query in queries]


def shorten_pauses(regreen):
    """An event that failed a few times would wait for minutes."""
    waiting = update(OutboxRow).filter_by(state="pending", claim=None).where(OutboxRow.type.not_in(TIMERS))
    with regreen.store.transaction() as transaction:
        transaction.session.execute(waiting.where(OutboxRow.not_before > now()).values(not_before=now()))


def revive(regreen):
    for process in regreen.processes:
        if process.child.poll() is not None:
            process.start()


def wait_until(regreen, is_done):
    last, since = None, time.monotonic()
    while True:
        revive(regreen)
        with suppress(DBAPIError):
            if is_done(*(state := progress(regreen))):
                return
            if state != last:
                last, since = state, time.monotonic()
            elif time.monotonic() - since > 1:
                shorten_pauses(regreen)
        assert time.monotonic() - since < STALL_SECONDS, f"nothing has moved for {STALL_SECONDS} s: {last}"
        time.sleep(0.1)


def weather(regreen, mischief, chance, runs):
    """Each lot of runs is sent as a fault strikes, and the next once it has mostly been taken in."""
    lots = [workload.red_repository(regreen.forge, f"storm-{number}") for number in range(runs // len(workload.RED))]
    add_poison(regreen, lots[0][0])
    hooks = [hook for _, some in lots for hook in some]
    chance.shuffle(hooks)
    kinds = mischief.kinds()
    step = max(1, min(RUNS_BETWEEN_FAULTS, len(hooks) // len(kinds)))
    faults = itertools.chain.from_iterable(chance.sample(kinds, len(kinds)) for _ in itertools.count())
    for start in range(0, len(hooks), step):
        lot = hooks[start : start + step]
        sender = threading.Thread(target=deliver_until_acknowledged, args=(regreen.forge, [*lot, chance.choice(lot)]))
        sender.start()
        time.sleep(chance.random() / 4)
        next(faults)()
        wait_until(regreen, lambda opened, *_: opened >= start - step and not sender.is_alive())  # noqa: B023
        regreen.forge.server.requests.clear()
    wait_until(regreen, lambda _opened, _done, left: not left)
    mischief.stop()
    return [path for path, _ in lots]


def storm(layout, runs, seed, disks):
    with ExitStack() as held:
        forge, model = held.enter_context(GitHubDouble()), held.enter_context(ScriptedModel())
        voters = {"voters": {"main": model.model(timeout_seconds=TIMEOUT_SECONDS)}, "retry_seconds": 0.05}
        settings = {"lease_seconds": LEASE_SECONDS, "models": voters, "network": {"timeout_seconds": TIMEOUT_SECONDS}}
        servers = {}
        if layout == "mesh":
            starts = {"NATS": nats_server, "Redis": redis_server}
            servers = {name: held.enter_context(start(restartable=True)) for name, start in starts.items()}
            with patch.object(tempfile, "tempdir", str(disks["database"])):
                servers["PostgreSQL"] = held.enter_context(postgres_server(restartable=True))
            database = servers["PostgreSQL"].fresh_database()
            settings |= {"nats_url": servers["NATS"].url, "redis_url": servers["Redis"].url, "database_url": database}
        regreen = held.enter_context(Installation(forge, disks["state"], MESH if servers else ONE_PROCESS, **settings))
        chance, began = random.Random(seed), time.monotonic()
        mischief = Mischief(regreen, chance, disks, servers)
        model.says(mischief.model_reply(causes(cause("config", line=workload.RIDDLE))))
        paths = weather(regreen, mischief, chance, runs)
        wrongs = workload.wrongs(regreen, paths)
        print(f"{len(paths) * len(workload.RED)} red runs in {time.monotonic() - began:.0f} s, {len(wrongs)} wrong")
        print("\n".join([*(f"{count:5}  {name}" for name, count in sorted(mischief.struck.items()))]))
        logged = "".join(process.output() for process in regreen.processes)
        print("Mentions in the services' logs:", ", ".join(f"{logged.count(words)} of {words!r}" for words in SYMPTOMS))
        for path, differences in wrongs.items():
            print("", path, *differences, *workload.history(regreen, path), sep="\n")
        return len(wrongs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layout", choices=["one", "mesh"])
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    os.environ["PATH"] = tool_path("bubblewrap", "nats", "redis", "postgresql")
    more = MEGABYTES_A_RUN * options.runs
    disks = small_disks(__spec__.name, state=DISK_MEGABYTES + more, database=DATABASE_MEGABYTES + more)
    return min(1, storm(options.layout, options.runs, options.seed, disks))


if __name__ == "__main__":
    sys.exit(main())
