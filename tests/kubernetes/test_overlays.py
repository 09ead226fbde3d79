"""What the API server makes of each overlay, and who is given what."""

import codecs
import stat
from base64 import b64decode
from unittest.mock import MagicMock

import pytest
from fastapi.routing import iter_route_contexts

from regreen_config.console import Console
from regreen_console.app import console_app
from regreen_sandbox.pods.layout import TICKET_ROUTE
from tests.checkouts import run_regreen
from tests.kubernetes.conftest import OPERATOR, SANDBOXES
from tests.kubernetes.overlays import OVERLAYS, SERVICES, add_secrets, prepared, rendered
from tests.kubernetes.policies import Peer, Policies

GIVEN = {
    "reading": ("REGREEN_GITHUB__TOKEN", {"collector", "diagnoser", "planner", "console"}),
    "operator": ("REGREEN_GITHUB__TOKEN", {"operator"}),
    "webhooks": ("REGREEN_GITHUB__WEBHOOK_SECRET", {"collector"}),
    "models": ("ANTHROPIC_API_KEY", {"diagnoser", "planner"}),
    "console": ("REGREEN_CONSOLE__VIEWER_TOKEN", {"console"}),
}


@pytest.fixture(scope="module", params=OVERLAYS)
def overlay(request, tmp_path_factory):
    overlay = prepared(tmp_path_factory.mktemp(request.param), request.param)
    for file, (name, _) in GIVEN.items():
        add_secrets(overlay, f"{file}.env", **{name: f"from-{file}"})
    return overlay


@pytest.fixture(scope="module")
def resources(overlay):
    return rendered(overlay)


def templates(resources):
    return {each["metadata"]["name"]: each["spec"] for each in resources if "template" in each.get("spec", {})}


def try_pod(plane, namespace, template):
    pod = {"metadata": template.get("metadata", {}) | {"name": "trial"}, "spec": template["spec"]}
    return plane.api.post(f"/api/v1/namespaces/{namespace}/pods?dryRun=All&fieldValidation=Strict", json=pod)


def secrets_of(resources):
    found = (each for each in resources if each["kind"] == "Secret")
    return {
        each["metadata"]["name"]: {name: b64decode(text).decode() for name, text in each.get("data", {}).items()}
        for each in found
    }


def test_the_overlay_is_accepted(plane, overlay):
    # An earlier migration's Job is gone by the time that a release is applied.
    plane.kubectl("delete", "job", "migration", "--namespace=regreen", "--ignore-not-found", "--wait=false")
    assert "deployment.apps/operator" in plane.kubectl("apply", "--dry-run=server", "--kustomize", overlay)


def test_every_pod_is_admitted_as_restricted(plane, resources):
    assert {*SERVICES, "migration"} <= templates(resources).keys()
    for spec in templates(resources).values():
        claims = [{"name": each["metadata"]["name"], "emptyDir": {}} for each in spec.get("volumeClaimTemplates", ())]
        pod = spec["template"]["spec"]
        answer = try_pod(
            plane, "regreen", spec["template"] | {"spec": pod | {"volumes": pod.get("volumes", []) + claims}}
        )
        assert answer.is_success, answer.text
        for container in pod["containers"]:
            assert container["securityContext"]["readOnlyRootFilesystem"]
            assert container["resources"]["limits"]["memory"]


@pytest.mark.parametrize("namespace", ["regreen", SANDBOXES])
def test_a_pod_that_is_not_restricted_is_refused(plane, namespace):
    answer = try_pod(plane, namespace, {"spec": {"containers": [{"name": "plain", "image": "any"}]}})
    assert 'violates PodSecurity "restricted' in answer.json()["message"]


def test_no_service_is_process_1_which_would_have_to_reap_what_git_leaves(resources):
    pods = {name: spec["template"]["spec"] for name, spec in templates(resources).items()}
    assert {name for name, pod in pods.items() if pod.get("shareProcessNamespace")} == set(SERVICES)


def test_each_service_has_only_its_own_secrets(resources):
    secrets, holders = secrets_of(resources), {}
    for name, spec in templates(resources).items():
        pod = spec["template"]["spec"]
        [container] = pod["containers"]
        whole = [each["secretRef"]["name"] for each in container.get("envFrom", ())]
        whole += [each["secret"]["secretName"] for each in pod.get("volumes", ()) if "secret" in each]
        single = [each["name"] for each in container["env"] if "secretKeyRef" in each.get("valueFrom", {})]
        for held in (*single, *(part for each in whole for pair in secrets[each].items() for part in pair)):
            holders.setdefault(held, set()).add(name)
        assert pod.get("automountServiceAccountToken", True) is (name == "operator")
    assert {file: holders[f"from-{file}"] for file in GIVEN} == {file: who for file, (_, who) in GIVEN.items()}
    assert holders["proof-key.pem"] == holders["REGREEN_REDIS_URL"] == {"operator"}
    assert holders["REGREEN_CONSOLE__TOKEN"] == {"console"}
    assert holders.get("POSTGRES_PASSWORD", {"postgres"}) == {"postgres"}


def test_the_operator_may_only_run_and_watch_jobs_in_the_sandboxes_namespace(plane):
    def rights(account, namespace):
        with plane.client(plane.token_of("regreen", account)) as own:
            path = "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews"
            rules = own.post(path, json={"spec": {"namespace": namespace}}).json()["status"]["resourceRules"]
        pairs = {f"{verb} {kind}" for rule in rules for verb in rule["verbs"] for kind in rule["resources"]}
        return {pair for pair in pairs if "selfsubject" not in pair}

    assert rights("operator", SANDBOXES) == {"create jobs", "delete jobs", "list pods", "list events"}
    assert rights("operator", "regreen") == rights("default", SANDBOXES) == set()


def test_who_reaches_whom(plane):
    services = {name: Peer("regreen", OPERATOR.labels | {"app.kubernetes.io/component": name}) for name in SERVICES}
    servers = {name: Peer("regreen", {"app.kubernetes.io/name": name}) for name in ("postgres", "nats", "redis")}
    others = {"sandbox": Peer(SANDBOXES), "stranger": Peer("default"), "outside": Peer(address="192.0.2.1")}
    peers, allow = services | servers | others | {"link-local": Peer(address="169.254.0.1")}, Policies(plane).allow

    def reached_by(name):
        ports = (53, 80, 443, 4222, 5432, 6379, 8080, 8081, 8082)
        return {(other, port) for other, peer in peers.items() for port in ports if allow(peers[name], peer, port)}

    assert reached_by("sandbox") == {("operator", 8081)}
    assert {name for name, _ in reached_by("stranger")} == {"stranger", "outside", "link-local"}
    assert {each for each in reached_by("planner") if each[1] != 53} == {
        ("postgres", 5432),
        ("nats", 4222),
        ("outside", 80),
        ("outside", 443),
    }


def test_the_ingress_leads_to_every_page_and_not_to_the_metrics(resources):
    [ingress] = [each for each in resources if each["kind"] == "Ingress"]

    def backend(path):
        for each in ingress["spec"]["rules"][0]["http"]["paths"]:
            if path == each["path"] or (each["pathType"] != "Exact" and path.startswith(each["path"])):
                return each["backend"]["service"]["name"]
        return None

    pages = [route.path for route in iter_route_contexts(console_app(MagicMock(), Console()).routes)]
    assert "/" in pages
    assert [path for path in pages if backend(path) != "console"] == []
    assert backend("/webhooks/github") == "collector"
    assert [backend(path) for path in ("/metrics", "/healthz", "/readyz", TICKET_ROUTE)] == [None] * 4


def test_no_two_installations_share_a_password_and_none_is_made_twice(tmp_path):
    one, other = (prepared(tmp_path / name, "bundled") for name in "ab")
    first, second = (
        {text for each in secrets_of(rendered(o)).values() for text in each.values()} for o in (one, other)
    )
    assert len(first) == 9
    assert first.isdisjoint(second)
    files = {file: file.read_bytes() for file in (one / "regreen-secrets").glob("[a-z]*")}
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
    assert run_regreen("kubernetes-secrets", str(one), environment={}).stdout.count("kept") == len(files)
    assert files == {file: file.read_bytes() for file in files}


def test_a_file_as_people_save_it_gives_the_same_secret(tmp_path):
    overlay = prepared(tmp_path, "external")
    text = '# Ours\r\n\r\nexport REGREEN_GITHUB__TOKEN = "a#b c"  # Read-only\r\nREGREEN_GITEA__TOKEN=\r\n# End'
    (overlay / "regreen-secrets/reading.env").write_bytes(codecs.BOM_UTF8 + text.encode())
    assert "mended" in run_regreen("kubernetes-secrets", str(overlay), environment={}).stdout
    assert {"REGREEN_GITHUB__TOKEN": "a#b c"} in secrets_of(rendered(overlay)).values()


def test_a_folder_that_is_no_overlay_is_refused(tmp_path):
    done = run_regreen("kubernetes-secrets", str(tmp_path), environment={})
    assert (done.returncode, "name an overlay" in done.stderr, list(tmp_path.iterdir())) == (2, True, [])
