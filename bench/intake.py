"""Webhook intake beside a bare FastAPI endpoint, while the service works on what came: `python -m bench.intake`."""

import asyncio
import hmac
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import uvloop
from fastapi import FastAPI, Request
from sqlalchemy import func, select

from bench.burst import LAYOUT, diagnosed, red_runs
from bench.servers import mesh_servers
from regreen_events.catalog import RunEnded
from regreen_store.tables import OutboxRow
from scripts.programs import tool_path
from tests.forges.github.double import GitHubDouble
from tests.forges.records import now
from tests.servers.process import accepts_connections, free_port
from tests.stories.installation import ONE_PROCESS, Installation, wait_for

BODY_BYTES = 22_000
CONNECTIONS = 32
SECONDS = 10

bare = FastAPI()


@bare.post("/webhooks/github", status_code=202)
async def swallow(request: Request) -> None:
    await request.body()


def signed(body: bytes) -> bytes:
    """A request's end. The double's body is filled up as GitHub's own is, with links."""
    payload = json.loads(body)
    for number in range((BODY_BYTES - len(body)) // 80):
        payload["repository"][f"link_{number:03}_url"] = (
            f"https://forge.example/api/v3/repos/acme/app/things/{number:08}"
        )
    body = json.dumps(payload).encode()
    signature = hmac.new(GitHubDouble.webhook_secret.encode(), body, "sha256").hexdigest()
    return f"\r\nx-hub-signature-256: sha256={signature}\r\ncontent-length: {len(body)}\r\n\r\n".encode() + body


async def post(port: int, ends: Sequence[bytes], rate: float | None = None) -> tuple[float, list[float]]:
    """The rate, and each delay. At a set rate, a delay counts from when the request was due."""
    start = b"POST /webhooks/github HTTP/1.1\r\nhost: x\r\nx-github-event: workflow_run\r\nx-github-delivery: "
    numbers, delays, began = itertools.count(), [], time.perf_counter()

    async def keep_posting() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while time.perf_counter() - began < SECONDS:
            number = next(numbers)
            due = began + number / rate if rate else time.perf_counter()
            await asyncio.sleep(due - time.perf_counter())
            writer.write(start + uuid.uuid4().hex.encode() + ends[number % len(ends)])
            head = await reader.readuntil(b"\r\n\r\n")
            if not head.startswith(b"HTTP/1.1 202"):
                raise RuntimeError(f"a delivery was answered with {head!r}")
            await reader.readexactly(int(head.partition(b"content-length: ")[2].partition(b"\r")[0]))
            delays.append(time.perf_counter() - due)
        writer.close()

    await asyncio.gather(*(keep_posting() for _ in range(CONNECTIONS)))
    return len(delays) / (time.perf_counter() - began), delays


@contextmanager
def bare_server() -> Iterator[int]:
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "bench.intake:bare", "--port", str(port), "--log-level", "error"]
    with subprocess.Popen([*command, "--no-access-log"]) as server:
        try:
            wait_for("the bare endpoint", lambda: accepts_connections(port))
            yield port
        finally:
            server.terminate()


def measure(name: str, layout: list[list[str]], servers: Mapping[str, str]) -> None:
    with tempfile.TemporaryDirectory() as scratch, GitHubDouble() as forge:
        forge.server.keep_connections()
        lots = [red_runs(forge, f"busy-{number}", 25) for number in range(20)]
        ends = [signed(hook.body) for turn in zip(*lots, strict=True) for hook in turn]
        with bare_server() as port:
            ceiling, _ = uvloop.run(post(port, ends))
        with Installation(forge, Path(scratch), layout, **servers) as regreen:
            with forge.server.lock:
                # Runs from before the enrolment would be passed over, and the service would have no work.
                for run in (run for project in forge.projects.values() for run in project.runs):
                    run.started_at = run.ended_at = now()
            forge.deliver(lots[0][0])
            regreen.settle()
            _, paced = uvloop.run(post(regreen.front.port, ends, rate=0.075 * ceiling))
            rate, answered = uvloop.run(post(regreen.front.port, ends))
            with regreen.store.reading() as session:
                stored = session.scalar(select(func.count()).select_from(OutboxRow).filter_by(type=RunEnded.type))
            if stored != len(paced) + len(answered) + 1:
                raise RuntimeError("a delivery was answered and not stored")
            figures = f"{ceiling:,.0f} | {rate:,.0f} | {rate / ceiling:.0%}"
            p99 = 1000 * statistics.quantiles(paced, n=100)[-1]
            print(
                f"| {name} | {figures} | {p99:.0f} ms | {1000 * max(paced):.0f} ms | {diagnosed(regreen)} |", flush=True
            )


def main() -> None:
    os.environ["PATH"] = tool_path("bubblewrap")
    print("| Set-up | Bare, a second | Regreen | Share | p99 at 7.5% of bare | Slowest | Runs diagnosed meanwhile |")
    print("|---|---|---|---|---|---|---|")
    measure("One process on SQLite", ONE_PROCESS, {})
    with mesh_servers() as servers:
        measure("Mesh", LAYOUT, servers)


if __name__ == "__main__":
    main()
