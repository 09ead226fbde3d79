"""Direct one job's steps in its pod. The operator keeps the limits, and the kubelet says how each step ended."""

import itertools
import socket
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from regreen_sandbox import folders, registries
from regreen_sandbox.cache import JobCache, Product
from regreen_sandbox.changes import Changes
from regreen_sandbox.gateway import Gateway
from regreen_sandbox.interface import Command, CommandResult, Ending, Job, SandboxUnavailable
from regreen_sandbox.launch import STARTED
from regreen_sandbox.network import NetworkSettings
from regreen_sandbox.pods import layout
from regreen_sandbox.pods.archives import packed
from regreen_sandbox.pods.launching import launcher
from regreen_sandbox.pods.manifest import TRANSFER_SECONDS, step_name
from regreen_sandbox.pods.pod import Pod
from regreen_sandbox.pods.returns import receive_changes
from regreen_sandbox.pods.wire import Broken, Wire, chunks_of
from regreen_sandbox.watch import STOP_CHECK_SECONDS, result_of

KUBELET_SECONDS = 30
"""How long after a container's end its status may come."""
KILLED = 137
_ARCHIVE = Path("packed/folders.tar")


class _Late(Broken):
    pass


@dataclass(frozen=True)
class WayOut:
    """What a step with the network is given."""

    open: Callable[[], AbstractContextManager[Gateway]]
    indexes: NetworkSettings
    authorities: bytes


class PodStage:
    def __init__(
        self, job: Job, pod: Pod, connection: socket.socket, cache: JobCache, entry_bytes: int, way_out: WayOut
    ) -> None:
        self._job, self._pod, self._cache, self._entry_bytes, self._way_out = job, pod, cache, entry_bytes, way_out
        connection.settimeout(STOP_CHECK_SECONDS)
        self._wire, self._deadline = Wire(connection, self._meanwhile), 0.0
        self._numbers = itertools.count()
        self._is_abandoned = False
        """A command has passed a limit and still runs. Only the pod's deletion is sure to end it."""

    def _meanwhile(self) -> None:
        self._pod.check_stopped()
        if time.monotonic() > self._deadline:
            raise _Late("it did not answer in time")

    def _ask(self, do: str, **arguments: object) -> None:
        self._deadline = time.monotonic() + TRANSFER_SECONDS
        self._wire.tell(do=do, **arguments)

    def begin(self, forbidden_port: int) -> None:
        self._ask("probe", port=forbidden_port)
        if self._wire.hear().get("reached") is not False:
            raise SandboxUnavailable(
                "nothing limits the traffic of the sandbox's pods, so no code is run there: their namespace needs "
                "its NetworkPolicy, and the cluster a network plugin that enforces it"
            )
        home = {".npmrc": self._way_out.indexes.npmrc}
        for name, line in registries.home_files(self._job.registries):
            home[name] = home.get(name, "") + line
        self._ask("fill", home=home)
        self._wire.send(packed(self._job.tree, ["."]))
        self._wire.hear()

    def finish(self) -> None:
        if not self._is_abandoned:
            self._ask("finish")

    def execute(self, command: Command, is_setup: bool) -> CommandResult:
        number, way_out, limits, output = next(self._numbers), self._way_out, self._job.limits, bytearray()
        with way_out.open() if command.network else nullcontext() as opened:
            files = {layout.LAUNCHER: launcher(self._job, command, way_out.indexes.variables, opened)}
            if opened:
                files[layout.AUTHORITIES] = (way_out.authorities + opened.authority).decode(errors="replace")
            self._ask("run", step=number, files=files)
            began = time.monotonic()
            self._deadline = began + limits.seconds
            ending = self._collect(output)
            seconds = time.monotonic() - began
        # The end of its output may be a command's own doing. Nothing goes on before its container is gone.
        ended = self._pod.await_end(step_name(number), KUBELET_SECONDS) if ending is Ending.EXITED else None
        if ended is None:
            self._pod.check_present()
            self._is_abandoned, ending = True, Ending.OUT_OF_TIME if ending is Ending.EXITED else ending
        elif ended["exitCode"] and ended.get("reason") == "OOMKilled":
            ending = Ending.OUT_OF_MEMORY
        result = result_of(command, ended["exitCode"] if ended else KILLED, ending, seconds, output, limits)
        return opened.explaining(result) if opened else result

    def _collect(self, output: bytearray) -> Ending:
        try:
            for chunk in self._wire.chunks():
                output += chunk
                if len(output) > self._job.limits.output_bytes + len(STARTED):
                    return Ending.TOO_MUCH_OUTPUT
        except _Late:
            return Ending.OUT_OF_TIME
        return Ending.EXITED

    def serve(self, product: Product, entry: Path) -> None:
        self._ask("restore", keeps=product.keeps)
        with (entry / _ARCHIVE).open("rb") as archive:
            self._wire.send(chunks_of(archive))
        self._wire.hear()

    def keep(self, product: Product) -> None:
        self._ask("pack", keeps=product.keeps, most=self._entry_bytes)
        folder = self._cache.scratch_in(self._cache.scratch)
        (folder / _ARCHIVE).parent.mkdir()
        with (folder / _ARCHIVE).open("wb") as archive:
            for chunk in self._wire.chunks():
                if archive.tell() + len(chunk) > self._entry_bytes:
                    raise Broken("it sent more than is allowed")
                archive.write(chunk)
        if self._wire.hear().get("whole") is True:
            self._cache.store(replace(product, keeps=(_ARCHIVE.parent.name,)), folder)

    def snapshot(self) -> Callable[[int], Changes]:
        self._ask("snapshot", ignored=[folders.within_tree(keep) for step in self._job.setup for keep in step.keeps])
        self._wire.hear()
        return self._changes

    def _changes(self, most: int) -> Changes:
        if self._is_abandoned:
            return Changes(left_out=["."])
        self._ask("changes", most=most)
        return receive_changes(self._wire, most)
