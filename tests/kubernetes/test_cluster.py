import pytest
from kubernetes import client

from regreen_sandbox.interface import SandboxLost
from regreen_sandbox.pods.cluster import Cluster
from tests.servers.process import free_port


def test_an_api_that_is_away_is_told_by_its_cause():
    nowhere = client.Configuration(host=f"http://127.0.0.1:{free_port()}", proxy="")

    with pytest.raises(SandboxLost, match=r"cannot be reached \(NewConnectionError\)"):
        Cluster("sandboxes", lambda: client.ApiClient(nowhere)).pod_of("check")
