"""Pods that never start, are taken away or lose their operator."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from regreen_sandbox.interface import Ending, Limits, SandboxLost, SandboxStopped, SandboxUnavailable
from regreen_sandbox.pods.cluster import Cluster
from tests.kubernetes.conftest import SANDBOXES
from tests.kubernetes.images import NO_SHELL
from tests.stories.installation import wait_for

JOBS, PODS = f"/apis/batch/v1/namespaces/{SANDBOXES}/jobs", f"/api/v1/namespaces/{SANDBOXES}/pods"


@pytest.fixture(autouse=True)
def nothing_is_left(plane):
    yield
    wait_for("the clean-up", lambda: not (plane.items(JOBS) or plane.items(PODS)))


@contextmanager
def under_way(rig, node):
    """A job's pod and its future, once its command runs."""
    known = len(node.pods)
    with ThreadPoolExecutor() as pool:
        future = pool.submit(rig.run, "touch begun; trap '' TERM; sleep 600")
        [pod] = wait_for("the pod", lambda: list(node.pods.values())[known:])
        wait_for("the command", (pod.folder / "volumes/work/tree/begun").exists)
        try:
            yield pod, future
        finally:
            rig.sandbox.stop()


@pytest.mark.parametrize(
    ("image", "reason"),
    [
        ("node:999", "the image node:999 cannot be used: Back-off pulling"),
        (NO_SHELL, f"the image {NO_SHELL} did not start, and needs /bin/sh"),
        ("images.example/stranger/ci", "is not among sandbox.kubernetes.images"),
    ],
)
def test_an_unusable_image_is_named(rig, image, reason):
    with pytest.raises(SandboxUnavailable, match=reason):
        rig.run("true", image=image)


def test_a_full_quota_is_named(make_rig, plane):
    quotas, quota = f"/api/v1/namespaces/{SANDBOXES}/resourcequotas", {"hard": {"pods": "0"}}
    plane.api.post(quotas, json={"metadata": {"name": "full"}, "spec": quota}).raise_for_status()
    try:
        wait_for("the quota", lambda: plane.get(f"{quotas}/full")["status"])
        with pytest.raises(SandboxUnavailable, match=r"did not start within 3 seconds.*exceeded quota: full"):
            make_rig(start_seconds=3).run("true")
    finally:
        plane.api.delete(f"{quotas}/full")


def test_a_missing_permission_is_named(make_rig):
    assert make_rig(node_selector={"pool": "ci"}, tolerates=["ci"]).sandbox.why_unconfined() is None
    rig = make_rig(account="default")
    assert 'cannot create resource "jobs"' in rig.sandbox.why_unconfined()
    with pytest.raises(SandboxUnavailable, match="403"):
        rig.run("true")


def test_a_command_past_its_limit_gives_no_changes(rig):
    result = rig.run("echo half > file; sleep 600", limits=Limits(seconds=0.5), wants_changes=True)
    assert (result.commands[0].ending, result.changes, result.changes_left_out) == (Ending.OUT_OF_TIME, {}, (".",))


def test_a_deleted_pod_is_no_failed_check(rig, node, plane):
    with under_way(rig, node) as (pod, future):
        plane.api.delete(pod.path).raise_for_status()
        assert isinstance(future.exception(), SandboxLost)


def test_a_pod_that_filled_its_disk_is_not_tried_again(rig, node, plane):
    with under_way(rig, node) as (pod, future):
        evicted = {"reason": "Evicted", "message": 'Usage of EmptyDir volume "work" exceeds the limit "10Gi".'}
        plane.patch(f"{pod.path}/status", {"status": evicted}).raise_for_status()
        pod.kill()
        with pytest.raises(SandboxUnavailable, match="disk_mb"):
            future.result()


def test_a_job_whose_operator_is_gone_ends_by_itself_and_is_removed(rig, node, plane, monkeypatch):
    monkeypatch.setattr(Cluster, "delete_job", lambda *_: None)
    monkeypatch.setattr("regreen_sandbox.pods.manifest.LINGER_SECONDS", 0)
    with under_way(rig, node) as (pod, future):
        rig.sandbox.stop()
        assert isinstance(future.exception(), SandboxStopped)
    wait_for("its containers to end", lambda: all("terminated" in state for state in pod.states.values()))
