"""The sandbox that runs each job as a Kubernetes Job.

A pod's containers are fixed when it is made, and only a container's end is sure to take all of its processes along.
So no pod serves two jobs, and no container two commands.
"""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from regreen_sandbox.cache import JobCache
from regreen_sandbox.gateway import Routes
from regreen_sandbox.interface import Job, JobResult, Limits, SandboxLost, SandboxStopped, SandboxUnavailable
from regreen_sandbox.network import NetworkSettings
from regreen_sandbox.pods.cluster import Cluster
from regreen_sandbox.pods.door import Door
from regreen_sandbox.pods.egress import Egress
from regreen_sandbox.pods.manifest import Order, PodSettings, job_manifest
from regreen_sandbox.pods.pod import Pod
from regreen_sandbox.pods.stage import PodStage, WayOut
from regreen_sandbox.pods.wire import Broken
from regreen_sandbox.registries import roots, trusted_certificates
from regreen_sandbox.steps import Steps, check_folders


@dataclass(frozen=True)
class PodNetwork:
    settings: NetworkSettings
    """The operator's own."""
    routes: Routes
    hosts: Sequence[str] = ("*",)
    internal_urls: Sequence[str] = ()

    def way_out(self, door: Door, job: Job) -> WayOut:
        indexes = self.settings.portable()
        named = [*self.internal_urls, *indexes.urls(), *(str(root) for each in job.registries for root in roots(each))]
        opening = partial(door.gateway, job.registries, Egress.of(self.routes, self.hosts, named))
        return WayOut(opening, indexes, trusted_certificates(self.settings.variables))


class KubernetesSandbox:
    def __init__(
        self, cluster: Cluster, settings: PodSettings, allows: Callable[[str], bool], network: PodNetwork, cache: Path
    ) -> None:
        """`allows` judges the images other than the default."""
        self._cluster, self._settings, self._allows = cluster, settings, allows
        self._network, self._cache = network, cache
        self._stopped, self._listening = threading.Event(), ExitStack()

    def listen(self, host: str, port: int) -> None:
        """Needed before the first job. Pods connect to this very address."""
        self._door = Door(host, port)
        self._listening.enter_context(self._door.open())

    def why_unconfined(self) -> str | None:
        """Why the API server would not take a Job of ours, if it would not."""
        order = Order(self._settings.default_image, 1, Limits(), "", "", 0, "")
        try:
            self._cluster.create_job(job_manifest(self._settings, order), dry_run=True)
        except (SandboxUnavailable, SandboxLost) as error:
            return str(error)
        return None

    def stop(self) -> None:
        self._stopped.set()
        self._listening.close()

    def run(self, job: Job) -> JobResult:
        if self._stopped.is_set():
            raise SandboxStopped("The sandbox was stopped")
        check_folders(job)
        settings, door, image = self._settings, self._door, job.image or self._settings.default_image
        if image != settings.default_image and not self._allows(image):
            raise SandboxUnavailable(f"the image {image[:200]} is not among sandbox.kubernetes.images")
        with ExitStack() as holds:
            cache = JobCache(self._cache, job.scope, holds)
            steps = Steps.of(job, cache, f"pod {image}")
            ticket, arrivals = holds.enter_context(door.ticket())
            order = Order(image, steps.count, job.limits, job.scope, door.host, door.port, ticket)
            pod = holds.enter_context(Pod.made(self._cluster, job_manifest(settings, order), self._stopped))
            pod.await_start(arrivals, settings.start_seconds)
            connection = holds.enter_context(arrivals.get())
            stage = PodStage(job, pod, connection, cache, settings.disk_bytes // 4, self._network.way_out(door, job))
            try:
                stage.begin(door.forbidden_port)
                result = steps.run(stage)
                stage.finish()
            except Broken as error:
                pod.await_end("agent", 5)  # If the cluster took the pod away, its status will say why.
                raise SandboxLost(f"the sandbox's pod gave no result: {error}") from None
            return result
