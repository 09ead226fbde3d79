"""The operator takes nothing from a pod on trust. None of this needs a cluster, and no address here is dialled."""

import socket

import httpx
import pytest

from regreen_sandbox.gateway import Forbidden, Routes, gateway
from regreen_sandbox.interface import ChangedFile
from regreen_sandbox.pods.egress import Egress, is_public
from regreen_sandbox.pods.returns import receive_changes
from regreen_sandbox.pods.wire import Broken, Wire
from tests.sandbox.private_index import PrivateIndex


@pytest.fixture
def wires():
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()) as pod,
        listener.accept()[0] as operator,
    ):
        yield Wire(pod), Wire(operator)


def report(pod, files, **more):
    written = [{"path": path, "executable": False, "symlink": False} for path in files]
    pod.tell(**{"written": written, "deleted": [], "left_out": []} | more)
    for content in files.values():
        pod.send([content])


def test_honest_changes_are_taken(wires):
    report(wires[0], {".github/a b": b"text", "..é": b""}, deleted=[".gitignore"])
    assert receive_changes(wires[1], 2000).files == {
        ".github/a b": ChangedFile(b"text"),
        "..é": ChangedFile(b""),
        ".gitignore": None,
    }


@pytest.mark.parametrize(
    "path", ["", ".", "/a", "../a", "a/../../b", "a//b", "a/", ".git/config", "a/.GIT", "a\0", "\udcff"]
)
@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_path_outside_the_tree_is_refused(wires, path, is_deleted):
    report(wires[0], {} if is_deleted else {path: b""}, deleted=[path] * is_deleted)
    with pytest.raises(Broken):
        receive_changes(wires[1], 2000)


@pytest.mark.parametrize("files", [{"large": b"x" * 2001}, dict.fromkeys("abcd", b"")])
def test_more_than_the_limit_is_refused(wires, files):
    report(wires[0], files)
    with pytest.raises(Broken, match="more than is allowed"):
        receive_changes(wires[1], 2000)


@pytest.mark.parametrize("message", [b"", b"[]", b"\xff", b"[" * 5000, b'{"written": 3}'], ids=range(5))
def test_a_malformed_message_is_refused(wires, message):
    wires[0].send([message])
    with pytest.raises(Broken, match="malformed"):
        receive_changes(wires[1], 2000)


def test_a_frame_is_refused_by_its_stated_size(wires):
    wires[0].connection.sendall(b"\xff" * 4)
    with pytest.raises(Broken, match="too large"):
        wires[1].hear()


def test_which_addresses_are_public():
    inside = """
        10.96.0.1 172.16.0.1 192.168.0.1 127.0.0.1 0.0.0.0 169.254.0.1 100.64.0.1 224.0.0.1
        ::1 :: fd00::1 fe80::1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::
    """
    assert not any(map(is_public, inside.split()))
    assert all(map(is_public, ("11.0.0.1", "2600::1", "64:ff9b::11.0.0.1")))


@pytest.mark.parametrize(
    ("url", "hosts", "why"),
    [
        ("http://localhost", ["*"], "not public"),
        ("https://2130706433", ["*"], "not public"),
        ("https://localhost:6443", ["*"], "only ports"),
        ("https://localhost", ["*.example"], "not among"),
    ],
)
@pytest.mark.parametrize("proxy", [None, "http://proxy.example"])
def test_what_set_up_may_not_reach(url, hosts, why, proxy):
    with pytest.raises(Forbidden, match=why):
        Egress.of(Routes(proxy=lambda url: proxy), hosts, ["http://localhost:81"]).vet(httpx.URL(url))


def test_the_gateway_dials_the_address_that_was_judged(tmp_path):
    with (
        PrivateIndex(tmp_path, tls=False) as index,
        gateway((), Routes(vet=lambda url: "127.0.0.1")) as opened,
        httpx.Client(proxy=opened.address, trust_env=False) as client,
    ):
        assert client.get(f"http://packages.invalid:{index.server_port}/page").status_code == 401
    assert index.requests == [("GET", "/page", False)]
