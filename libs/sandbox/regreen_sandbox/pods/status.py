"""What a pod's status says. The kubelet writes it, so no command can."""

from typing import Any

from regreen_sandbox.interface import SandboxLost, SandboxUnavailable
from regreen_sandbox.pods.manifest import OUR_CONTAINERS, Manifest

_HOPELESS = ("ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "CreateContainerConfigError")


def _containers(pod: Manifest) -> list[dict[str, Any]]:
    return [*pod["status"].get("initContainerStatuses", ()), *pod["status"].get("containerStatuses", ())]


def end_of(pod: Manifest, name: str) -> dict[str, Any] | None:
    return next((each["state"].get("terminated") for each in _containers(pod) if each["name"] == name), None)


def is_running(pod: Manifest) -> bool:
    statuses = pod["status"].get("containerStatuses", ())
    return sum("running" in each["state"] for each in statuses) == len(pod["spec"]["containers"])


def why_waiting(pod: Manifest) -> str | None:
    unplaced = [each for each in pod["status"].get("conditions", ()) if each.get("reason") == "Unschedulable"]
    states = (each["state"].get("waiting", {}) for each in _containers(pod))
    return next((str(each["message"]) for each in (*unplaced, *states) if each.get("message")), None)


def check_starting(pod: Manifest) -> None:
    """Raises if it will never run. Ours are looked at first, since a waiting step ends with the agent."""
    check_present(pod)
    for each in sorted(_containers(pod), key=lambda each: each["name"] not in OUR_CONTAINERS):
        waiting, ended = each["state"].get("waiting", {}), each["state"].get("terminated")
        if waiting.get("reason") in _HOPELESS:
            raise SandboxUnavailable(f"the image {each['image']} cannot be used: {_said(waiting)}")
        if ended and ended["exitCode"] and each["name"] in OUR_CONTAINERS:
            raise SandboxUnavailable(f"the sandbox's agent failed: {_said(ended)}")
        if ended and each["name"] not in OUR_CONTAINERS:
            raise SandboxUnavailable(f"the image {each['image']} did not start, and needs /bin/sh: {_said(ended)}")


def check_present(pod: Manifest) -> None:
    """Raises if the cluster has taken the pod away. Its containers' exit codes then say nothing of their commands."""
    status = pod["status"]
    message = str(status.get("message", ""))[:300]
    if status.get("reason") == "Evicted" and "exceeds" in message:
        raise SandboxUnavailable(f"the check wrote more than sandbox.kubernetes.disk_mb allows: {message}")
    is_disrupted = any(
        (each["type"], each["status"]) == ("DisruptionTarget", "True") for each in status.get("conditions", ())
    )
    if is_disrupted or status.get("reason") or pod["metadata"].get("deletionTimestamp"):
        raise SandboxLost(f"the sandbox's pod was taken away. {message}".strip())


def _said(state: dict[str, Any]) -> str:
    last_line = str(state.get("message") or "").strip().rpartition("\n")[2]
    return last_line[:400] or f"{state.get('reason')} {state.get('exitCode', '')}".strip()
