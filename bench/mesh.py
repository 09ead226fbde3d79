"""From a red run's last webhook to the open pull request, with a warm clone: `python -m bench.mesh`."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from bench.servers import mesh_servers
from regreen_events.catalog import PlanMade
from regreen_store.tables import OutboxRow
from scripts.programs import tool_path
from tests.forges.github.double import GitHubDouble
from tests.forges.records import OWNER, Job
from tests.samples import CLEAN, FORMAT, UNFORMATTED
from tests.stories.installation import MESH, ONE_PROCESS, Installation, wait_for
from tests.stories.project import Project

RUNS = 9


def own_commands(folder: Path) -> float:
    """The tool runs three times: before, to fix, and after."""
    (folder / "maths.py").write_text(UNFORMATTED)
    began = time.perf_counter()
    for _ in range(3):
        subprocess.run(FORMAT.split(), cwd=folder, capture_output=True)
    return time.perf_counter() - began


def red_to_pull_request(shop: Project, number: int) -> float:
    forge, known = shop.forge, len(shop.fixes)
    with forge.hold_webhooks() as held:
        forge.push(shop.path, "main", {f"file_{chr(97 + number)}.py": UNFORMATTED})
        forge.run_ci(shop.path)
    for delivery in held:
        began = time.perf_counter()
        forge.deliver(delivery)
    wait_for("the pull request", lambda: len(shop.fixes) > known)
    return time.perf_counter() - began


def one_round(shop: Project, number: int) -> float:
    seconds = red_to_pull_request(shop, number)
    shop.regreen.settle()
    shop.push({f"file_{chr(97 + number)}.py": CLEAN})
    return seconds


def beside_a_slow_build(shop: Project) -> float:
    """Another repository's check takes ten minutes, and is still running at the end."""
    forge = shop.forge
    slow = forge.create_repository("slow", {"maths.py": UNFORMATTED}, {"style": f"sleep 600 && {FORMAT}"})
    forge.script_run(slow, [Job("style", "failed", "Would reformat: maths.py\n1 file would be reformatted\n")])
    wait_for("the slow check", lambda: is_building(shop.regreen))
    seconds = red_to_pull_request(shop, RUNS + 1)
    if not is_building(shop.regreen):
        raise RuntimeError("the slow check ended early")
    return seconds


def is_building(regreen: Installation) -> bool:
    events = regreen.rows(OutboxRow, f"{OWNER}/slow")
    return any(row.type == PlanMade.type and row.claim and row.state == "pending" for row in events)


def measure(name: str, layout: list[list[str]], servers: Mapping[str, str]) -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        GitHubDouble() as forge,
        Installation(forge, Path(scratch, "regreen"), layout, **servers) as regreen,
    ):
        forge.server.keep_connections()
        shop, own = Project(regreen), own_commands(Path(scratch))
        cold, *warm = (one_round(shop, number) - own for number in range(RUNS + 1))
        beside = beside_a_slow_build(shop) - own
    figures = (statistics.median(warm), max(warm), cold, beside)
    print(f"| {name} | {' | '.join(f'{seconds:.2f} s' for seconds in figures)} |", flush=True)


def main() -> None:
    os.environ["PATH"] = tool_path("bubblewrap")
    print(f"| Set-up | Median of {RUNS} | Slowest | The first, cold | Beside a slow build |\n|---|---|---|---|---|")
    measure("One process on SQLite", ONE_PROCESS, {})
    with mesh_servers() as servers:
        measure("Five processes on NATS, Redis and PostgreSQL", MESH, servers)


if __name__ == "__main__":
    main()
