"""The sandbox and the runner, as the settings describe them."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from regreen.errors import UsageError
from regreen.wiring import Installation
from regreen.wiring.disk import disk_quota
from regreen_checks.runner import Runner
from regreen_config.network import network_variables
from regreen_config.settings import Settings
from regreen_providers.http import proxy_for, transport_for
from regreen_sandbox.gateway import Routes
from regreen_sandbox.host import HostSandbox, host_sandbox
from regreen_sandbox.interface import Limits, Sandbox
from regreen_sandbox.network import network_settings

if TYPE_CHECKING:
    from regreen_sandbox.pods.sandbox import KubernetesSandbox


def build_runner(installation: Installation) -> tuple[Runner, HostSandbox]:
    """On this machine, whatever `sandbox.kind` says."""
    settings = installation.settings
    sandbox = host_sandbox(
        installation.folder("cache"),
        installation.private_files(),
        network_variables(settings.network),
        _routes(settings),
    )
    return _runner(installation, sandbox), sandbox


def operators_runner(installation: Installation) -> tuple[Runner, str | None]:
    """In the sandbox that `sandbox.kind` names, and why that cannot run a forge's code, if it is known not to."""
    settings = installation.settings.sandbox
    if settings.kind == "bubblewrap":
        runner, here = build_runner(installation)
        return runner, here.why_unconfined()
    sandbox, address, port = kubernetes_sandbox(installation), settings.kubernetes.address, settings.kubernetes.port
    try:
        sandbox.listen(address, port)
    except OSError as error:
        raise UsageError(f"cannot listen for the sandbox on {address} ports {port} and {port + 1}: {error}") from None
    return _runner(installation, sandbox), None


def kubernetes_sandbox(installation: Installation) -> "KubernetesSandbox":
    from regreen_sandbox.pods.cluster import Cluster
    from regreen_sandbox.pods.manifest import PodSettings
    from regreen_sandbox.pods.sandbox import KubernetesSandbox, PodNetwork

    settings = installation.settings
    given = settings.sandbox.kubernetes
    if not (given.agent_image and given.address):
        raise UsageError(
            "the Kubernetes sandbox needs sandbox.kubernetes.agent_image and .address, "
            "which deploy/k8s gives to the operator's pod"
        )
    pods = PodSettings(
        agent_image=given.agent_image,
        default_image=given.default_image or given.agent_image,
        start_seconds=given.start_seconds,
        cpus=given.cpus,
        disk_bytes=given.disk_mb << 20,
        runtime_class=given.runtime_class,
        node_selector=given.node_selector,
        tolerates=given.tolerates,
    )
    own = network_settings(os.environ, Path.home(), network_variables(settings.network))
    network = PodNetwork(own, _routes(settings), given.hosts, given.internal_urls)
    cache = installation.folder("cache")
    return KubernetesSandbox(Cluster(given.namespace), pods, settings.sandbox.runs_image, network, cache)


def _routes(settings: Settings) -> Routes:
    return Routes(partial(transport_for, settings.network), partial(proxy_for, settings.network))


def _runner(installation: Installation, sandbox: Sandbox) -> Runner:
    settings = installation.settings
    return Runner(
        sandbox,
        Limits(settings.sandbox.seconds, settings.sandbox.memory_mb << 20, settings.sandbox.output_mb << 20),
        settings.secrets(),
        registries=settings.registries,
        make_room=disk_quota(installation).tend,
    )
