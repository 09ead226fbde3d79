"""The bundled overlay's pods run as they are rendered, and fix a build."""

import socket
from types import SimpleNamespace

import httpx
import psycopg
import pytest
import redis
import yaml

from tests.forges.records import BOT, OWNER
from tests.forges.systems import SYSTEMS
from tests.kubernetes.conftest import is_sandbox
from tests.kubernetes.images import PYTHON, REGREEN
from tests.kubernetes.overlays import SERVICES, add_secrets, prepared
from tests.kubernetes.policies import Peer
from tests.samples import CLEAN, FORMAT, UNFORMATTED
from tests.servers.mesh import SERVERS
from tests.servers.process import HOST, answers
from tests.stories.installation import wait_for

WORKFLOW = ".github/workflows/ci.yml"


def configure(overlay, forge):
    """What a user does: settings, tokens, and a policy for a forge on unusual ports."""
    reading, writing = (forge.settings(write)["github"] for write in (False, True))
    settings = {"repositories": [f"{OWNER}/*"], "policy": {"mode": "fix"}, "github": {"api_url": reading["api_url"]}}
    (overlay / "regreen.yaml").write_text(yaml.safe_dump(settings | {"knowledge": {"embeddings": False}}))
    add_secrets(overlay, "reading.env", REGREEN_GITHUB__TOKEN=reading["token"])
    add_secrets(overlay, "operator.env", REGREEN_GITHUB__TOKEN=writing["token"])
    add_secrets(overlay, "webhooks.env", REGREEN_GITHUB__WEBHOOK_SECRET=reading["webhook_secret"])
    ports = [httpx.URL(server.url).port for server in (forge.server, forge.store_server)]
    rule = {"to": [{"ipBlock": {"cidr": f"{HOST}/32"}}], "ports": [{"port": port} for port in ports]}
    policy = {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "NetworkPolicy",
        "metadata": {"name": "to-the-forge", "namespace": "regreen"},
        "spec": {
            "podSelector": {"matchLabels": {"regreen.dev/role": "service"}},
            "policyTypes": ["Egress"],
            "egress": [rule],
        },
    }
    (overlay / "forge.yaml").write_text(yaml.safe_dump(policy))
    kustomization = overlay / "kustomization.yaml"
    kustomization.write_text(kustomization.read_text().replace("resources:\n", "resources:\n  - forge.yaml\n"))
    return ports


def name_of(pod):
    labels = pod["metadata"]["labels"]
    return labels.get("app.kubernetes.io/component", labels["app.kubernetes.io/name"])


@pytest.fixture(scope="module")
def deployed(plane, node, tmp_path_factory):
    def pods(*names):
        return [pod for pod in list(node.pods.values()) if name_of(pod.manifest) in names]

    def admit(names, count, is_ready):
        """In turn, only to spare this machine their restarts."""
        node.want(lambda pod: is_sandbox(pod) or name_of(pod) in names)
        try:
            wait_for(names, lambda: len(pods(*names)) == count and all(map(is_ready, pods(*names))), 180)
        except AssertionError:
            print(*(pod.output() for pod in pods(*names)))
            raise

    def is_serving(pod):
        [container] = pod.manifest["spec"]["containers"]
        ports = {each["name"]: each["containerPort"] for each in container["ports"]}
        probes = (container[f"{kind}Probe"]["httpGet"] for kind in ("startup", "liveness", "readiness"))
        return "serving" in pod.output() and all(
            answers(url(pod, ports[each["port"]]) + each["path"]) for each in probes
        )

    def url(pod, port=8080):
        return f"http://{HOST}:{node.forward(pod.address, port)}"

    with SYSTEMS["github"]() as forge:
        overlay = prepared(tmp_path_factory.mktemp("services"), "bundled")
        for port in configure(overlay, forge):
            node.add_outside((HOST, port), Peer(address=HOST))
        plane.kubectl("delete", "deployments,statefulsets,jobs", "--all", "--namespace=regreen")
        wait_for("the old pods to go", lambda: not plane.items("/api/v1/namespaces/regreen/pods"))
        plane.kubectl("apply", "--kustomize", overlay)
        plane.kubectl("scale", "deployment/operator", "--replicas=2", "--namespace=regreen")
        admit(SERVERS, 3, lambda pod: "ready" in pod.output().lower().rpartition("server stopped")[2])
        admit(["migration"], 1, lambda pod: "terminated" in pod.states["regreen"])
        admit(SERVICES, 6, is_serving)
        forge.send_webhooks_to(url(*pods("collector")))
        yield SimpleNamespace(forge=forge, pods=pods)
        print(*(pod.output() for pod in pods(*SERVICES)))
        node.want(is_sandbox)
        for pod in pods(*SERVICES, *SERVERS):
            pod.kill()


def test_the_migration_ran_and_no_service_warns(deployed):
    assert "The database is at revision" in deployed.pods("migration")[0].output()
    assert [pod.output() for pod in deployed.pods(*SERVICES) if '"warning"' in pod.output()] == []


def test_each_server_demands_a_credential(deployed, node):
    ports = {name: node.forward(deployed.pods(name)[0].address, port) for name, port in SERVERS.items()}
    for user in ("regreen", "postgres"):
        with pytest.raises(psycopg.OperationalError, match="password"):
            psycopg.connect(host=HOST, port=ports["postgres"], user=user, password="guess")
    with pytest.raises(redis.AuthenticationError):
        redis.Redis(HOST, ports["redis"], retry=None).ping()
    with socket.create_connection((HOST, ports["nats"])) as nats:
        nats.sendall(b"CONNECT {}\r\nPING\r\n")
        assert b"Authorization Violation" in nats.makefile("rb").read()


@pytest.mark.parametrize("container", [None, PYTHON])
def test_a_fix_is_proven_through_jobs(deployed, container):
    forge, earlier = deployed.forge, len(deployed.pods("sandbox"))
    job = {"runs-on": "ubuntu-latest", "steps": [{"run": FORMAT}]} | ({"container": container} if container else {})
    workflow = yaml.safe_dump({"name": "CI", "on": ["push", "pull_request"], "jobs": {"style": job}})
    path = forge.create_repository(f"shop-{earlier}", {"maths.py": CLEAN, WORKFLOW: workflow}, {})
    forge.run_ci(path)

    forge.push(path, "main", {"maths.py": UNFORMATTED})
    forge.run_ci(path)

    wait_for("an answer", lambda: forge.pull_requests(path) or forge.issues(path), 120)
    assert [issue.body for issue in forge.issues(path)] == []
    [fix] = forge.pull_requests(path)
    assert (fix.author, fix.draft, "**Proven:**" in fix.body) == (BOT, False, True)
    assert forge.read_file(path, fix.branch, "maths.py") == CLEAN
    images = [pod.manifest["spec"]["containers"][-1]["image"] for pod in deployed.pods("sandbox")[earlier:]]
    assert images == [container or REGREEN] * 3
