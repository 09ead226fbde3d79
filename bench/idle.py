"""How soon each service is ready, and its memory when idle, beside a bare FastAPI process: `python -m bench.idle`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import httpx

from bench.servers import mesh_servers
from regreen_events.catalog import Service
from scripts.programs import tool_path
from tests.forges.github.double import GitHubDouble
from tests.servers.process import accepts_connections, free_port
from tests.stories.installation import Installation, Process, wait_for

RUNS = 3
IDLE_SECONDS = 1
TOKEN = "the-benchmark's-own-console-token-0123456789"
BARE = "import fastapi, sys, uvicorn; uvicorn.run(fastapi.FastAPI(), port=int(sys.argv[1]), log_level='error')"

Figures = tuple[float, float, float]


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def figures(pid: int, began: float, first_use: Callable[[], object] = lambda: None) -> Figures:
    seconds, used = time.perf_counter() - began, processor_seconds(pid)
    first_use()
    time.sleep(IDLE_SECONDS)
    return seconds, used, megabytes(pid)


def bare() -> Figures:
    port, began = free_port(), time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", BARE, str(port)]) as server:
        try:
            wait_for("the bare process", lambda: accepts_connections(port))
            return figures(server.pid, began)
        finally:
            server.terminate()


def use_console(client: httpx.Client) -> None:
    client.post("/sign-in", data={"token": TOKEN}, follow_redirects=True).raise_for_status()
    client.get("/api/v1/incidents").raise_for_status()
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    client.post("/mcp", json=call, headers={"Accept": "application/json, text/event-stream"}).raise_for_status()


def started(process: Process, used: bool = False) -> Figures:
    with httpx.Client(base_url=process.url, headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False) as client:
        began = time.perf_counter()
        process.start()
        try:
            wait_for("the service", lambda: accepts_connections(process.port) and client.get("/readyz").is_success)
            return figures(process.child.pid, began, lambda: used and use_console(client))
        finally:
            process.stop()


def show(name: str, measure: Callable[[], Figures]) -> None:
    seconds, used, memory = map(statistics.median, zip(*(measure() for _ in range(RUNS)), strict=True))
    print(f"| {name} | {seconds:.2f} s | {used:.2f} s | {memory:.0f} MB |", flush=True)


def measure(layout: Mapping[str, list[str]], **servers: str) -> None:
    with tempfile.TemporaryDirectory() as scratch, GitHubDouble() as forge:
        regreen = Installation(forge, Path(scratch), list(layout.values()), console={"token": TOKEN}, **servers)
        started(regreen.front)  # The very first start also makes the tables.
        for name, process in zip(layout, regreen.processes, strict=True):
            show(name, partial(started, process))
            if process.services in ([], [Service.CONSOLE]):
                show(f"{name}, after a page, a REST call and an MCP call", partial(started, process, used=True))


def main() -> None:
    os.environ["PATH"] = tool_path("bubblewrap")
    print(f"| Process, median of {RUNS} | Ready after | Processor time until then | Resident when idle |")
    print("|---|---|---|---|")
    show("Bare FastAPI", bare)
    with mesh_servers() as servers:
        measure({service: [service.value] for service in Service}, **servers)
    measure({"One process on SQLite": []})


if __name__ == "__main__":
    main()
