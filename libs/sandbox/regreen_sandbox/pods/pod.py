"""One Job, from its creation to its deletion, as the operator sees it."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from regreen_sandbox.interface import SandboxLost, SandboxStopped, SandboxUnavailable
from regreen_sandbox.pods import status
from regreen_sandbox.pods.cluster import Cluster
from regreen_sandbox.pods.door import Arrivals
from regreen_sandbox.pods.manifest import Manifest

log = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 1.0


class Pod:
    def __init__(self, cluster: Cluster, job: str, stopped: threading.Event) -> None:
        self._cluster, self._job, self._stopped = cluster, job, stopped

    @classmethod
    @contextmanager
    def made(cls, cluster: Cluster, manifest: Manifest, stopped: threading.Event) -> Iterator["Pod"]:
        job = cluster.create_job(manifest)
        try:
            yield cls(cluster, job, stopped)
        finally:
            try:
                cluster.delete_job(job)
            except (SandboxLost, SandboxUnavailable) as error:
                log.warning("the Job %s is left to its deadline: %s", job, error)

    def check_stopped(self) -> None:
        if self._stopped.is_set():
            raise SandboxStopped("The sandbox was stopped")

    def await_start(self, arrivals: Arrivals, seconds: float) -> None:
        pod = None
        for pod in self._looks(seconds):
            if pod:
                status.check_starting(pod)
                if status.is_running(pod) and not arrivals.empty():
                    return
        subject = pod["metadata"]["name"] if pod else self._job
        why = (status.why_waiting(pod) if pod else None) or self._cluster.warning_about(subject)
        usual = "its agent did not call" if pod and status.is_running(pod) else "Kubernetes gives no reason"
        raise SandboxUnavailable(f"the sandbox's pod did not start within {seconds:g} seconds: {(why or usual)[:500]}")

    def await_end(self, container: str, seconds: float) -> dict[str, Any] | None:
        """The kubelet's account of how it ended, or None if it goes on."""
        for pod in self._looks(seconds):
            if ended := status.end_of(self._present(pod), container):
                return ended
        return None

    def check_present(self) -> None:
        self._present(self._cluster.pod_of(self._job))

    def _present(self, pod: Manifest | None) -> Manifest:
        if pod is None:
            raise SandboxLost("the sandbox's pod was deleted")
        status.check_present(pod)
        return pod

    def _looks(self, seconds: float) -> Iterator[Manifest | None]:
        deadline, pause = time.monotonic() + seconds, 0.03
        while time.monotonic() < deadline:
            self._stopped.wait(pause := min(pause * 1.25, LONGEST_PAUSE_SECONDS))
            self.check_stopped()
            yield self._cluster.pod_of(self._job)
