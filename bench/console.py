"""Every page, REST call, MCP tool and command, on a usual database and on ten times that: `python -m bench.console`."""

import argparse
import os
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from sqlalchemy import text

from bench.console_calls import Calls, Site
from bench.console_data import fill, lengthen
from scripts.programs import tool_path
from tests.console import scenes
from tests.servers.mesh import postgres_server

RUNS = 3
REPOSITORIES, DAYS = 300, 365
USUAL_INCIDENTS, USUAL_RED_RUNS = 10_000, 50
LIST_MILLISECONDS = 100
WAYS = ("page", "REST", "MCP", "command")


def processor_seconds(server):
    """Of the server, and of the commands that have ended. The database server's are not among them."""
    return time.clock_gettime(~server.child.pid << 3 | 2) + os.times().children_user + os.times().children_system


def milliseconds(clock, call, runs):
    def timed():
        began = clock()
        call()
        return clock() - began

    return 1000 * statistics.median(timed() for _ in range(runs))


def measure(features, settle, clock, with_commands):
    """For each feature and way, the slowest of its calls."""
    slowest = {}
    for feature, calls in features.items():
        for way, label, call in calls:
            if way != "command" or with_commands:
                took = milliseconds(clock, call, 1 if way == "command" else RUNS)
                slowest[feature, way] = max(slowest.get((feature, way), (0, "")), (took, label))
        settle()
    for (_, way), (took, label) in slowest.items():
        print(f"{took:7.1f} ms  {way:8} {label[:90]}", file=sys.stderr)
    return {place: took for place, (took, _) in slowest.items()}


def grow(site, scale):
    store = site.regreen.store
    fill(store, (scale - site.scale) * USUAL_INCIDENTS, DAYS, REPOSITORIES, seed=scale)
    lengthen(store, site.long, (scale - site.scale) * USUAL_RED_RUNS)
    site.scale = scale
    if store.engine.dialect.name == "postgresql":
        # What autovacuum would have done in the time that such a history takes.
        with store.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(text("VACUUM ANALYZE"))


def on_database(name, by_processor, **settings):
    with tempfile.TemporaryDirectory() as scratch, scenes.installation(Path(scratch), **settings) as regreen:
        site, sizes = Site(regreen), []
        clock = partial(processor_seconds, regreen.front) if by_processor else time.perf_counter
        for scale in (1, 10):
            grow(site, scale)
            calls = Calls(site)
            lists = calls.lists()
            sizes.append(measure(lists | calls.others(), regreen.settle, clock, with_commands=not settings))
    print(f"\n| {name}: slowest in ms, usual / ten times | {' | '.join(WAYS)} |\n|---|{'---|' * len(WAYS)}")
    for feature in dict.fromkeys(feature for feature, _ in sizes[0]):
        cells = (" / ".join(f"{size[feature, way]:,.0f}" for size in sizes if (feature, way) in size) for way in WAYS)
        print(f"| {feature} | {' | '.join(cells)} |", flush=True)
    slow = {one for (one, way), took in sizes[-1].items() if way != "command" and took >= LIST_MILLISECONDS}
    if slow_lists := sorted(slow & lists.keys()):
        sys.exit(f"These take {LIST_MILLISECONDS} ms or more: {', '.join(slow_lists)}.")


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.console", description=__doc__)
    parser.add_argument("--postgres", action="store_true", help="on PostgreSQL, and without the commands")
    parser.add_argument("--processor", action="store_true", help="by processor time, for a busy machine")
    arguments = parser.parse_args()
    os.environ["PATH"] = tool_path("bubblewrap")
    if arguments.postgres:
        with postgres_server() as server:
            on_database("PostgreSQL", arguments.processor, database_url=server.fresh_database())
    else:
        on_database("SQLite", arguments.processor)


if __name__ == "__main__":
    main()
