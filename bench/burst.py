"""A burst of red runs through the mesh, from webhook to published diagnosis: `python -m bench.burst [RUNS]`."""

import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import func, select

from bench.servers import mesh_servers
from regreen_events.catalog import DiagnosisMade
from regreen_store.tables import OutboxRow
from scripts.programs import tool_path
from tests.forges.github.double import GitHubDouble
from tests.forges.hooks import Hook
from tests.forges.records import PERSON, Job
from tests.samples import CLEAN, TEST
from tests.stories.installation import Installation, Process, wait_for

LAYOUT = [["collector"], ["diagnoser"], ["planner"], ["operator"]]
RUNS_OF_A_REPOSITORY = 25
NOISE = "".join(f"tests/test_part_{number}.py ........ [{number // 4}%]\n" for number in range(400))


def log_of(name: str) -> str:
    return f"{NOISE}FAILED tests/test_{name}.py::test_{name} - AssertionError: assert 1 == 2\n1 failed, 3200 passed\n"


def red_runs(forge: GitHubDouble, name: str, count: int) -> list[Hook]:
    """A repository with a red branch for each run, and each run's last webhook."""
    with forge.hold_webhooks() as held:
        path = forge.create_repository(name, {"maths.py": CLEAN}, {"test": TEST})
        with forge.acting(path) as project:
            for number in range(count):
                word = "".join(chr(97 + int(digit)) for digit in str(number))
                commit = project.git.commit("main", {f"{word}.py": CLEAN}, f"Add {word}", PERSON)
                project.git.set_ref(f"refs/heads/{word}", commit)
                run = forge.queue_run(project, word, commit, trigger="push")
                run.jobs = [Job("test", "failed", log_of(word), TEST, id=next(forge.ids))]
                forge.end_run(project, run)
    return [hook for hook in held if b'"completed", "workflow"' in hook.body[:60]]


def diagnosed(regreen: Installation, **where: str) -> int:
    with regreen.store.reading() as session:
        return session.scalar(select(func.count()).select_from(OutboxRow).filter_by(type=DiagnosisMade.type, **where))


def megabytes(process: Process) -> float:
    return int(Path(f"/proc/{process.child.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def cpu_seconds(process: Process) -> float:
    ticks = Path(f"/proc/{process.child.pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def mesh() -> Iterator[Installation]:
    with tempfile.TemporaryDirectory() as scratch, mesh_servers() as servers, GitHubDouble() as forge:
        forge.server.keep_connections()
        with Installation(forge, Path(scratch), LAYOUT, **servers) as regreen:
            yield regreen


def send(regreen: Installation, hooks: Sequence[Hook]) -> threading.Thread:
    sender = threading.Thread(target=lambda: [regreen.forge.deliver(hook) for hook in hooks])
    sender.start()
    return sender


def burst(regreen: Installation, runs: int) -> None:
    forge, before = regreen.forge, diagnosed(regreen)
    lots = [red_runs(forge, f"burst-{n}", RUNS_OF_A_REPOSITORY) for n in range(runs // RUNS_OF_A_REPOSITORY)]
    hooks = [hook for turn in zip(*lots, strict=True) for hook in turn]
    cpu, own, began = list(map(cpu_seconds, regreen.processes)), time.process_time(), time.perf_counter()
    sender, memory = send(regreen, hooks), []
    for quarter in range(1, 5):
        while diagnosed(regreen) - before < len(hooks) * quarter / 4:
            forge.server.requests.clear()
            time.sleep(0.25)
        memory.append(list(map(megabytes, regreen.processes)))
    seconds, own = time.perf_counter() - began, time.process_time() - own
    sender.join()
    print(
        f"{len(hooks):,} red runs of {len(lots)} repositories in {seconds:.1f} s: {len(hooks) / seconds:.1f} a second"
    )
    print("| Process | CPU a run | MB after each quarter |\n|---|---|---|")
    for number, process in enumerate(regreen.processes):
        spent = 1000 * (cpu_seconds(process) - cpu[number]) / len(hooks)
        print(f"| {process.services[0]} | {spent:.1f} ms | {', '.join(f'{one[number]:.0f}' for one in memory)} |")
    print(f"| the forge's double, and the sender | {1000 * own / len(hooks):.1f} ms | |", flush=True)
    regreen.settle(seconds=600)


def beside_a_flood(regreen: Installation) -> None:
    def wait_of(name: str) -> float:
        [hook] = red_runs(regreen.forge, name, 1)
        began = time.perf_counter()
        regreen.forge.deliver(hook)
        wait_for("the diagnosis", lambda: diagnosed(regreen, repo=f"github:acme/{name}"))
        return time.perf_counter() - began

    alone = wait_of("alone")
    send(regreen, flood := red_runs(regreen.forge, "flood", 500)).join()
    beside = wait_of("beside")
    waiting = len(flood) - diagnosed(regreen, repo="github:acme/flood")
    print(f"One run takes {alone:.2f} s alone, and {beside:.2f} s while {waiting} of another repository still wait")


def main() -> None:
    os.environ["PATH"] = tool_path("bubblewrap")
    with mesh() as regreen:
        send(regreen, red_runs(regreen.forge, "warm-up", 5)).join()
        regreen.settle()
        burst(regreen, int(sys.argv[1]) if sys.argv[1:] else 1000)
        beside_a_flood(regreen)


if __name__ == "__main__":
    main()
