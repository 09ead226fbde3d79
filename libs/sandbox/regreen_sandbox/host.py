"""The sandbox that runs jobs on this machine."""

import os
import shutil
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from regreen_sandbox.bubblewrap import Bubblewrap, Confined
from regreen_sandbox.cache import JobCache, Product
from regreen_sandbox.changes import Changes, Snapshot
from regreen_sandbox.gateway import Routes, gateway
from regreen_sandbox.interface import Command, CommandResult, Job, JobResult, SandboxStopped, SandboxUnavailable
from regreen_sandbox.network import network_settings
from regreen_sandbox.overlay import SYSTEM_PATH
from regreen_sandbox.steps import Steps, check_folders
from regreen_sandbox.tools import Tools
from regreen_sandbox.unconfined import Unconfined
from regreen_sandbox.watch import watch
from regreen_sandbox.workplace import Machine, Workplace

TOOLS_LIFE_SECONDS = 300


class HostSandbox:
    def __init__(
        self, cache: Path, hidden: Sequence[Path], network_environment: Mapping[str, str], routes: Routes
    ) -> None:
        self._routes = routes
        self._cache = cache.resolve()
        self._hidden = [self._cache, *(path.absolute() for path in hidden)]
        self._network_environment = dict(network_environment)
        self._environ, self._working_folder = dict(os.environ), Path.cwd()
        self._bwrap = Bubblewrap(self._environ)
        self._stopped = threading.Event()
        self._known_tools: tuple[object, Tools] | None = None

    def why_unconfined(self) -> str | None:
        """Why jobs cannot be confined on this machine and how to mend that, or None if they can."""
        return self._bwrap.problem

    def stop(self) -> None:
        self._stopped.set()

    def run(self, job: Job) -> JobResult:
        problem = self.why_unconfined()
        if problem and not job.users_own:
            raise SandboxUnavailable(f"This code may run only in a sandbox, and {problem}.")
        check_folders(job)
        with ExitStack() as holds:
            machine, cache = self._machine(), JobCache(self._cache, job.scope, holds)
            workplace = (
                Unconfined(job, machine, cache) if problem else Confined(job, machine, cache, self._bwrap, self._hidden)
            )
            steps = Steps.of(job, cache, workplace.cache_label)
            holds.callback(workplace.clear)
            result = steps.run(_Stage(workplace, self._routes, self._stopped))
        return replace(result, confined=not problem)

    def _machine(self) -> Machine:
        bash = shutil.which("bash", path=os.pathsep.join([SYSTEM_PATH, self._environ.get("PATH", "")]))
        if bash is None:
            raise SandboxUnavailable("Commands are bash scripts, and bash is not on PATH; install it.")
        tools = self._tools()
        return Machine(
            self._environ, tools, network_settings(self._environ, tools.home, self._network_environment), bash
        )

    def _tools(self) -> Tools:
        """Looked for again when a folder on PATH has changed, and every few minutes for what that does not show."""
        entries = [self._working_folder / entry for entry in os.get_exec_path(self._environ)]
        changed = [entry.stat().st_mtime_ns for entry in entries if os.access(entry, os.F_OK)]
        stamp, known = (changed, time.monotonic() // TOOLS_LIFE_SECONDS), self._known_tools
        if known is None or known[0] != stamp:
            known = self._known_tools = stamp, Tools(self._environ, self._working_folder)
        return known[1]


@dataclass(frozen=True)
class _Stage:
    workplace: Workplace
    routes: Routes
    stopped: threading.Event

    def execute(self, command: Command, is_setup: bool) -> CommandResult:
        if self.stopped.is_set():
            raise SandboxStopped("The sandbox was stopped")
        workplace, job = self.workplace, self.workplace.job
        with gateway(job.registries, self.routes) if job.registries and command.network else nullcontext() as opened:
            workplace.gateway = opened
            disks = (workplace.tree.parent, workplace.cache.scratch)
            result = watch(workplace.start(command, is_setup), command, job.limits, self.stopped, disks)
        return opened.explaining(result) if opened else result

    def serve(self, product: Product, entry: Path) -> None:
        self.workplace.serve(product, entry)

    def keep(self, product: Product) -> None:
        if self.workplace.can_reuse(product) and (entry := self.workplace.cache.store(product, self.workplace.tree)):
            self.serve(product, entry)

    def snapshot(self) -> Callable[[int], Changes]:
        return Snapshot(self.workplace.tree, self.workplace.added_folders()).changes


def host_sandbox(
    cache: Path, hidden: Sequence[Path] = (), network_environment: Mapping[str, str] = {}, routes: Routes | None = None
) -> HostSandbox:
    """A sandbox with the tools on our PATH as it is now.

    `cache` is our folder for set-up products and downloads, and `hidden` is our state, which no job may read.
    `network_environment` holds more variables for commands that have the network.
    """
    return HostSandbox(cache, hidden, network_environment, routes or Routes())
