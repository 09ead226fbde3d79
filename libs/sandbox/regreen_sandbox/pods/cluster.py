"""The four calls that the sandbox makes to the Kubernetes API."""

import json
from collections.abc import Callable
from functools import cached_property
from http import HTTPStatus
from typing import Any

from regreen_sandbox.interface import SandboxLost, SandboxUnavailable
from regreen_sandbox.pods.manifest import Manifest

WAIT_SECONDS = 10


def own_cluster() -> Any:
    """The client of the pod that we run in."""
    from kubernetes import client, config

    configuration = client.Configuration(proxy="")
    try:
        config.load_incluster_config(configuration)
    except config.ConfigException as error:
        raise SandboxUnavailable(f"the Kubernetes sandbox works only from the operator's pod: {error}") from None
    return client.ApiClient(configuration)


class Cluster:
    def __init__(self, namespace: str, connect: Callable[[], Any] = own_cluster) -> None:
        self._namespace, self._connect = namespace, connect

    @cached_property
    def _apis(self) -> tuple[Any, Any]:
        from kubernetes import client  # It takes 50 MB, which an idle operator can do without.

        connection = self._connect()
        return client.BatchV1Api(connection), client.CoreV1Api(connection)

    def create_job(self, manifest: Manifest, dry_run: bool = False) -> str:
        job = self._call(self._apis[0].create_namespaced_job, body=manifest, dry_run="All" if dry_run else None)
        return str(job["metadata"]["name"])

    def delete_job(self, name: str) -> None:
        self._call(self._apis[0].delete_namespaced_job, name=name, propagation_policy="Background")

    def pod_of(self, job: str) -> Manifest | None:
        pods = self._call(self._apis[1].list_namespaced_pod, label_selector=f"batch.kubernetes.io/job-name={job}")
        return next(iter(pods["items"]), None)

    def warning_about(self, name: str) -> str | None:
        wanted = f"involvedObject.name={name},type=Warning"
        events = self._call(self._apis[1].list_namespaced_event, field_selector=wanted)["items"]
        return str(events[-1].get("message")) if events else None

    def _call(self, method: Callable[..., Any], **arguments: object) -> Any:
        from kubernetes.client.exceptions import ApiException
        from urllib3.exceptions import HTTPError

        try:
            answer = method(
                namespace=self._namespace, _preload_content=False, _request_timeout=WAIT_SECONDS, **arguments
            )
            return json.loads(answer.data)
        except ApiException as error:
            said = f"Kubernetes answered {error.status}: {_message(error.body) or error.reason}"
            is_passing = error.status in (0, HTTPStatus.TOO_MANY_REQUESTS) or error.status >= 500
            raise (SandboxLost if is_passing else SandboxUnavailable)(said) from None
        except HTTPError as error:
            cause = getattr(error, "reason", None) or error  # It tells a network policy from a certificate.
            raise SandboxLost(f"the Kubernetes API cannot be reached ({type(cause).__name__})") from None


def _message(body: str | bytes | None) -> str:
    try:
        return str(json.loads(body or "")["message"])[:500]
    except (ValueError, KeyError, TypeError):
        return ""
