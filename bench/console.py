"""Every page and list call of a real `regreen serve`, with 100,000 incidents: `python -m bench.console`."""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx
from sqlalchemy import text

from bench.console_data import fill
from scripts.programs import tool_path
from tests.console import scenes
from tests.servers.mesh import postgres_server

RUNS = 7
LIMIT_MILLISECONDS = 100
REPOSITORIES = 300
API = "/api/v1"
GLOBS = ("", "repo=acme/cart-api", "repo=acme/*-sdk*", "repo=acme/*", "repo=nobody/*")
SEARCHES = (
    "words=imported+unused",
    "words=test_cart_api_17",
    "words=zeppelin",
    "words=pytest+failed+zeppelin",
    "words=größe",
    "words=e&repo=acme/*&state=cancelled",
    "state=reverted&category=compile",
    "kind=review",
    "words=zeppelin&repo=acme/*&kind=failure",
)


def asked(*queries):
    return [f"?{query}" if query else "" for query in queries]


def groups(client):
    """Each row of the table: its page, its REST call, and the queries that both are asked."""

    def get(path):
        return client.get(API + path).raise_for_status().json()

    def deep(path):
        """The cursor of the last page, or else of the 90,000th row."""
        after, following = "", ""
        for _ in range(450):
            following = get(f"{path}?limit=200&after={after}" if after else f"{path}?limit=200")["next"]
            if following is None:
                break
            after = following
        return [f"after={after}"] if after else []

    real = [one["id"] for one in get("/incidents?repo=acme/basket-*")["items"]]
    log = get(f"/incidents/{real[0]}")["causes"][0]["jobs"][0]["log"]
    approval = get("/approvals?repo=acme/billing-*")["items"][0]["id"]
    periods = [f"{glob}&days={days}" for glob in GLOBS for days in (30, 90)]
    return {
        "Overview": ("/", "/overview", asked(*periods)),
        "Incidents, by repository or far back": ("/incidents", "/incidents", asked(*GLOBS, *deep("/incidents"))),
        "Incidents, by search and filters": ("/incidents", "/incidents", asked(*SEARCHES)),
        "One incident, and its log": ("/incidents/", "/incidents/", [*real, f"{real[0]}/logs/{log}"]),
        "On-call queue": ("/queue", "/queue", asked(*GLOBS, *deep("/queue"))),
        "Approvals": (
            "/approvals",
            "/approvals",
            [*asked(*GLOBS, "pending=1", *(f"past=1&{one}" for one in deep("/approvals"))), f"/{approval}"],
        ),
        "Flaky tests": ("/flaky", "/flaky-tests", asked(*GLOBS, *deep("/flaky-tests"))),
        "Knowledge": ("/knowledge", "/cases", asked(*GLOBS, *SEARCHES[:5])),
        "Skips": ("/skips", "/skips", asked(*GLOBS, "fold=1", "repeats=1", *deep("/skips"))),
        "Dead letters": ("/dead-letters", "/dead-letters", [""]),
        "Pauses": ("/pauses", "/pauses", [""]),
    }


def milliseconds(client, address):
    client.get(address).raise_for_status()
    return 1000 * statistics.median(timed(client, address) for _ in range(RUNS))


def timed(client, address):
    began = time.perf_counter()
    client.get(address).raise_for_status()
    return time.perf_counter() - began


def measure(url):
    """For each group, its slowest page and its slowest REST call."""
    slowest = {}
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        client.post("/sign-in", data={"token": scenes.OPERATOR})
        for name, (page, call, queries) in groups(client).items():
            slowest[name] = [
                max((milliseconds(client, path + query), path + query) for query in queries)
                for path in (page, API + call)
            ]
            print(*(f"{took:6.1f} ms  {address[:90]}" for took, address in slowest[name]), sep="\n", file=sys.stderr)
    return slowest


def prepare(regreen, incidents, days):
    for scene in (scenes.seen_before, scenes.held, scenes.reported, scenes.flaky):
        scene(regreen)
    fill(regreen.store, incidents, days, REPOSITORIES)
    if regreen.store.engine.dialect.name == "postgresql":
        # What autovacuum would have done in the time that such a history takes.
        with regreen.store.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(text("VACUUM ANALYZE"))


def on_database(arguments, **settings):
    with tempfile.TemporaryDirectory() as scratch, scenes.installation(Path(scratch), **settings) as regreen:
        prepare(regreen, arguments.incidents, arguments.days)
        return measure(regreen.front.url)


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.console", description=__doc__)
    parser.add_argument("--incidents", type=int, default=100_000)
    parser.add_argument("--days", type=int, default=365, help="over how many days they are spread")
    arguments = parser.parse_args()
    os.environ["PATH"] = tool_path("bubblewrap")
    sqlite = on_database(arguments)
    with postgres_server() as server:
        postgres = on_database(arguments, database_url=server.fresh_database())
    print("| Slowest of | SQLite, page | REST | PostgreSQL, page | REST |\n|---|---|---|---|---|")
    rows = {name: [took for took, _ in sqlite[name] + postgres[name]] for name in sqlite}
    for name, times in rows.items():
        print(f"| {name} |", *(f"{took:.0f} ms |" for took in times))
    if max(map(max, rows.values())) >= LIMIT_MILLISECONDS:
        sys.exit(f"Some take {LIMIT_MILLISECONDS} ms or more.")


if __name__ == "__main__":
    main()
