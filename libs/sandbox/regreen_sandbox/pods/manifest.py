"""The Job that runs one sandbox job."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from regreen_sandbox.interface import Limits
from regreen_sandbox.pods import layout

Manifest = dict[str, Any]

USER = 10001
SERVICE_ACCOUNT = "sandbox"
TRANSFER_SECONDS = 300
"""For moving a tree, a cache entry or the changes, and for the kubelet's word that a container has ended."""
LINGER_SECONDS = 60
OUR_CONTAINERS = ("prepare", "agent")


@dataclass(frozen=True)
class PodSettings:
    agent_image: str
    default_image: str
    start_seconds: float = 300
    cpus: float = 2
    disk_bytes: int = 10 << 30
    runtime_class: str | None = None
    node_selector: Mapping[str, str] = field(default_factory=dict)
    tolerates: Sequence[str] = ()


@dataclass(frozen=True)
class Order:
    """What sets one Job apart from the next."""

    image: str
    steps: int
    limits: Limits
    scope: str
    host: str
    port: int
    ticket: str = field(repr=False)


def step_name(number: int) -> str:
    return f"step-{number}"


def job_manifest(settings: PodSettings, order: Order) -> Manifest:
    deadline = int(settings.start_seconds + order.steps * order.limits.seconds + 2 * TRANSFER_SECONDS)
    labels = {"app.kubernetes.io/name": "regreen", "app.kubernetes.io/component": "sandbox"}
    about = {"labels": labels, "annotations": {"regreen.dev/repository": order.scope}}
    prepare = _ours("prepare", settings, ["sandbox-prepare", str(order.steps)])
    agent = _ours("agent", settings, ["sandbox-agent", order.host, str(order.port)])
    agent["env"] = [{"name": layout.TICKET_VARIABLE, "value": order.ticket}]
    pod = {
        "restartPolicy": "Never",
        "activeDeadlineSeconds": deadline,
        "terminationGracePeriodSeconds": 1,
        "serviceAccountName": SERVICE_ACCOUNT,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        # The operator resolves names for set-up. A pod that could ask the cluster's DNS could talk through it.
        "dnsPolicy": "None",
        "dnsConfig": {"nameservers": ["127.0.0.1"]},
        "runtimeClassName": settings.runtime_class,
        "nodeSelector": {"kubernetes.io/os": "linux", **settings.node_selector},
        "tolerations": [{"key": key, "operator": "Exists"} for key in settings.tolerates],
        "securityContext": {
            "runAsNonRoot": True,
            "runAsUser": USER,
            "runAsGroup": USER,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "volumes": [{"name": "work", "emptyDir": {"sizeLimit": str(settings.disk_bytes)}}],
        "initContainers": [prepare],
        "containers": [agent, *(_step(number, settings, order) for number in range(order.steps))],
    }
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"generateName": "check-", **about},
        "spec": {
            "backoffLimit": 0,
            "activeDeadlineSeconds": deadline,
            "ttlSecondsAfterFinished": LINGER_SECONDS,
            "template": {"metadata": about, "spec": {name: value for name, value in pod.items() if value is not None}},
        },
    }


def _ours(name: str, settings: PodSettings, arguments: list[str]) -> Manifest:
    return _container(name, settings.agent_image) | {
        "args": arguments,
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "resources": {"requests": {"cpu": "50m", "memory": "64Mi"}, "limits": {"cpu": "1", "memory": "1Gi"}},
        "volumeMounts": [{"name": "work", "mountPath": str(layout.ROOT)}],
    }


def _step(number: int, settings: PodSettings, order: Order) -> Manifest:
    # Steps take turns, so the pod asks for room only once.
    cpus, memory = (0.5, 1 << 30) if number == order.steps - 1 else (0.01, 16 << 20)
    own = {folder: folder for folder in (layout.TREE, layout.HOME, layout.DOWNLOADS)} | {"/tmp": layout.TEMPORARY}
    given = {layout.LENT: layout.LENT, layout.STEP: layout.STEPS / str(number)}
    return _container(step_name(number), order.image) | {
        "command": ["/bin/sh", str(layout.STEP / layout.WAIT)],
        "workingDir": "/",
        "resources": {
            "requests": _amounts(min(cpus, settings.cpus), min(memory, order.limits.memory_bytes)),
            "limits": _amounts(settings.cpus, order.limits.memory_bytes),
        },
        "volumeMounts": [
            {
                "name": "work",
                "mountPath": str(place),
                "subPath": str(folder.relative_to(layout.ROOT)),
                "readOnly": place in given,
            }
            for place, folder in (*own.items(), *given.items())
        ],
    }


def _amounts(cpus: float, memory: int) -> dict[str, str]:
    return {"cpu": f"{round(cpus * 1000)}m", "memory": str(memory)}


def _container(name: str, image: str) -> Manifest:
    confined = {"allowPrivilegeEscalation": False, "readOnlyRootFilesystem": True, "capabilities": {"drop": ["ALL"]}}
    return {"name": name, "image": image, "securityContext": confined}
