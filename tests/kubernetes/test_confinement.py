"""What a repository's code can and cannot do in its pod."""

from dataclasses import replace

import httpx
import pytest

from regreen_sandbox.interface import Command, SandboxUnavailable
from regreen_sandbox.pods.layout import TICKET_ROUTE, TICKET_VARIABLE
from tests.kubernetes.conftest import SANDBOXES
from tests.kubernetes.images import NODE, ONLY_A_SHELL, PYTHON
from tests.kubernetes.policies import Peer
from tests.sandbox.private_index import BASIC, PASSWORD, PrivateIndex
from tests.sandbox.rig import setup
from tests.sandbox.test_registries import registries, routes

EVERYTHING = "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; grep -ra -D skip '' /regreen/step ~ || true"
# The status of a request through the proxy $1 for the address $2.
THROUGH = """python -c '
import httpx, sys
print(httpx.get(sys.argv[2], proxy=sys.argv[1], trust_env=False).status_code)'"""


@pytest.fixture
def index(tmp_path):
    with PrivateIndex(tmp_path) as server:
        yield server


@pytest.fixture
def plain(tmp_path, node):
    """A server outside the cluster."""
    with PrivateIndex(tmp_path, tls=False) as server:
        node.add_outside(server.server_address, Peer(address=server.server_address[0]))
        yield server


def last_pod(node):
    return list(node.pods.values())[-1].manifest


def test_a_command_finds_no_token_and_the_ticket_works_once(rig, node):
    seen = rig.output(f"test ! -e /var/run/secrets; {EVERYTHING}")
    [given] = [each for container in last_pod(node)["spec"]["containers"] for each in container.get("env", ())]
    assert given["name"] == TICKET_VARIABLE
    assert given["value"] not in seen
    with httpx.Client(base_url=f"http://{rig.address}:8081", trust_env=False) as door:
        for headers in ({"authorization": f"Bearer {given['value']}"}, {"authorization": "Bearer guess"}, {}):
            assert door.post(TICKET_ROUTE, headers=headers).status_code == 401
        assert door.get("/metrics").status_code == 407


def test_an_image_keeps_its_variables_and_needs_only_a_shell(rig):
    assert rig.output('echo "$FROM_THE_IMAGE"') == NODE
    script = "test ! -e /usr; words=(a b); bash -c 'echo $1' - ${words[1]} > made"
    assert rig.run(script, image=ONLY_A_SHELL, wants_changes=True).changes["made"].content == b"b\n"


def test_a_step_leaves_no_process_and_cannot_speak_for_itself_or_the_next(rig):
    lingering = """
        setsid sh -c 'while :; do echo late >> note; echo passed > /regreen/step/output; sleep 0.01; done' &
        until test -s note; do sleep 0.01; done
        for place in /regreen/step/launch /regreen/lent/bin/bash /regreen/steps/1/launch /usr/bin/own; do
            if echo 'exit 0' > $place; then exit 9; fi
        done
    """
    result = rig.run("rm note; sleep 0.2; ls; kill -9 1; exit 3", setup=(setup(lingering),))
    assert result.setup[0].passed
    assert (result.commands[0].output, result.commands[0].passed) == (b"", False)


def test_only_set_up_gets_out_and_only_to_what_is_allowed(make_rig, plain, tmp_path):
    (tmp_path / "other").mkdir()
    with PrivateIndex(tmp_path / "other", tls=False) as other:
        rig = make_rig(environ={"PIP_INDEX_URL": f"{plain.url}/simple", "PIP_FIND_LINKS": "/wheels"})
        fetch = f"""
            echo "$PIP_INDEX_URL $PIP_FIND_LINKS"; echo "$http_proxy" > proxy
            {THROUGH} "$http_proxy" {plain.url}/set-up; {THROUGH} "$http_proxy" {other.url}
        """
        direct = f"(: </dev/tcp/127.0.0.1/{plain.server_port}) 2>/dev/null || echo closed"
        check = f'{THROUGH} "$(cat proxy)" {plain.url}/check; {direct}'
        result = rig.run(check, setup=(setup(fetch, network=True),), image=PYTHON)
        assert result.setup[0].output.decode().split() == [f"{plain.url}/simple", "401", "403"]
        assert result.commands[0].output.split() == [b"407", b"closed"]
        assert ([path for _, path, _ in plain.requests], other.requests) == (["/set-up"], [])


def test_a_refused_address_is_named_in_the_log(rig, index):
    fetch = f"""python -c 'import urllib.request; urllib.request.urlopen("{index.url}")'"""
    [step] = rig.run(Command(fetch, network=True), image=PYTHON).commands
    assert f"ERROR: the sandbox may not reach 127.0.0.1:{index.server_port}: only ports".encode() in step.output
    assert index.requests == []


def test_a_private_registrys_password_stays_out_of_the_pod(make_rig, node, index):
    python = [replace(each, default=True) for each in registries(index) if each.kind == "pypi"]
    install = setup(f"python -m pip install --target packages acme-tool; {EVERYTHING}", "packages", network=True)
    check = "cd packages; python -c 'import acme_tool; print(acme_tool.ANSWER)'"
    result = make_rig(routes=routes(index)).run(check, setup=(install,), image=PYTHON, registries=tuple(python))
    assert result.commands[0].output == b"42\n"
    seen = f"{result.setup[0].output} {last_pod(node)}"
    assert (PASSWORD in seen, BASIC in seen) == (False, False)


def test_nothing_runs_where_the_network_policy_is_not_in_force(rig, plane, node):
    policies = f"/apis/networking.k8s.io/v1/namespaces/{SANDBOXES}/networkpolicies"
    policy = plane.get(f"{policies}/only-the-operator")
    plane.api.delete(f"{policies}/only-the-operator").raise_for_status()
    try:
        with pytest.raises(SandboxUnavailable, match="NetworkPolicy"):
            rig.run("true", files={"code": ""})
    finally:
        plane.api.post(policies, json=policy | {"metadata": {"name": "only-the-operator"}}).raise_for_status()
    assert not list(list(node.pods.values())[-1].folder.rglob("code"))
