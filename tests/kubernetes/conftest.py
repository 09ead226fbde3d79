"""One cluster for all of these tests, with the bundled overlay applied."""

import itertools
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from regreen_config.sandbox import SandboxSettings
from regreen_sandbox.gateway import Routes
from regreen_sandbox.network import network_settings
from regreen_sandbox.pods.cluster import Cluster
from regreen_sandbox.pods.manifest import PodSettings
from regreen_sandbox.pods.sandbox import KubernetesSandbox, PodNetwork
from tests.kubernetes.control_plane import control_plane
from tests.kubernetes.images import NODE, REGREEN
from tests.kubernetes.node import Node
from tests.kubernetes.overlays import prepared
from tests.kubernetes.policies import Peer
from tests.sandbox.rig import Rig
from tests.stories.installation import wait_for

SANDBOXES = "regreen-sandbox"
OPERATOR = Peer(
    "regreen",
    {"app.kubernetes.io/name": "regreen", "app.kubernetes.io/component": "operator", "regreen.dev/role": "service"},
)
_numbers = itertools.count(1)


def is_sandbox(pod):
    return pod["metadata"]["namespace"] == SANDBOXES


@pytest.fixture(scope="session")
def plane(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("control-plane")) as started:
        started.kubectl("apply", "--kustomize", prepared(tmp_path_factory.mktemp("bundled"), "bundled"))
        quota = f"/api/v1/namespaces/{SANDBOXES}/resourcequotas/checks"
        wait_for("the quota", lambda: started.get(quota)["status"])
        yield started


@pytest.fixture(scope="session")
def node(plane):
    # A short path, for its Unix sockets.
    with (
        tempfile.TemporaryDirectory(prefix="node-", ignore_cleanup_errors=True) as folder,
        Node(plane, Path(folder), is_sandbox) as started,
    ):
        yield started


@pytest.fixture
def make_rig(plane, node, tmp_path):
    """A sandbox in this process, with the operator's account and its place in the network."""

    def connect(account):
        from kubernetes import client

        configuration = client.Configuration(host=plane.url, ssl_ca_cert=str(plane.ca_file), proxy="")
        return client.ApiClient(configuration, "authorization", f"Bearer {plane.token_of('regreen', account)}")

    def make(account="operator", routes=None, environ=None, internal_urls=(), **settings):
        address = f"127.{10 + os.getpid() % 200}.{os.getpid() // 200 % 250}.{next(_numbers)}"
        sandbox = KubernetesSandbox(
            Cluster(SANDBOXES, lambda: connect(account)),
            PodSettings(**{"agent_image": REGREEN, "default_image": NODE} | settings),
            SandboxSettings(kind="kubernetes").runs_image,
            PodNetwork(network_settings(environ or {}, tmp_path, {}), routes or Routes(), (), internal_urls),
            tmp_path / "cache",
        )
        sandbox.listen(address, 8081)
        cleanup.callback(sandbox.stop)
        for port in (8081, 8082):
            node.add_outside((address, port), OPERATOR)
        rig = Rig(tmp_path / "work", sandbox)
        rig.address = address
        return rig

    with ExitStack() as cleanup:
        yield make


@pytest.fixture
def rig(make_rig):
    return make_rig()
