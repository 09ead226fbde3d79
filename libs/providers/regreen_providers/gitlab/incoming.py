"""GitLab's webhook deliveries. Their times, whose format varies, and their variables, which hold secrets, go unread."""

import hmac
import re
import time
from base64 import b64decode, b64encode
from collections.abc import Callable

from pydantic import SecretStr

from regreen_events.forge import Repo, RunRef
from regreen_providers.deliveries import content_key, is_same, push_notice, read_payload, unused_event
from regreen_providers.errors import Refused
from regreen_providers.gitlab.statuses import CHILD, EXTERNAL, has_stopped
from regreen_providers.gitlab.touches import thread_notice
from regreen_providers.incoming import Delivery, Notice, RunEnded, Unused
from regreen_providers.shapes import Id, Name, Sha, Shape

SIGNING_PREFIX = "whsec_"
FRESH_SECONDS = 300


class _Project(Shape):
    path_with_namespace: Name


class _Envelope(Shape):
    object_kind: Name | None = None
    event_name: Name | None = None
    """System and group events have only this."""
    project: _Project | None = None


class _InProject(Shape):
    project: _Project


class _Push(Shape):
    project: _Project
    ref: Name
    after: Sha
    before: Sha | None = None


class _PipelineState(Shape):
    id: Id
    status: Name
    source: Name | None = None


class _Upstream(Shape):
    pipeline_id: Id


class _PipelineEvent(Shape):
    project: _Project
    object_attributes: _PipelineState
    source_pipeline: _Upstream | None = None


class GitLabWebhook:
    def __init__(self, name: str, secret: SecretStr, clock: Callable[[], float] = time.time) -> None:
        self._name, self._clock = name, clock
        self._token = secret.get_secret_value()
        self._signing_key = _signing_key(self._token) if self._token.startswith(SIGNING_PREFIX) else None

    def is_genuine(self, delivery: Delivery) -> bool:
        if self._signing_key is None:
            return is_same(delivery.headers.get("x-gitlab-token", ""), self._token)
        stamp = delivery.headers.get("webhook-timestamp", "")
        if not re.fullmatch(r"[0-9]{1,12}", stamp) or abs(self._clock() - int(stamp)) > FRESH_SECONDS:
            return False
        signed = f"{delivery.headers.get('webhook-id', '')}.{stamp}.".encode(errors="replace") + delivery.body
        expected = "v1," + b64encode(hmac.digest(self._signing_key, signed, "sha256")).decode()
        return any(is_same(given, expected) for given in delivery.headers.get("webhook-signature", "").split())

    def key(self, delivery: Delivery) -> str:
        """Of GitLab's ids only these survive a resend. Servers before 17.4 send neither."""
        lasting_id = delivery.headers.get("webhook-id") or delivery.headers.get("idempotency-key")
        return content_key(lasting_id, b"") if lasting_id else content_key("", delivery.body)

    def parse(self, delivery: Delivery) -> Notice:
        envelope = read_payload(_Envelope, delivery.body)
        repo = self._repo(envelope.project) if envelope.project else None
        match envelope.object_kind:
            case "pipeline":
                return self._pipeline(read_payload(_PipelineEvent, delivery.body))
            case "merge_request" | "issue" | "work_item" | "note":
                return thread_notice(self._repo(read_payload(_InProject, delivery.body).project), delivery.body)
            case "push" | "tag_push":
                push = read_payload(_Push, delivery.body)
                return push_notice(self._repo(push.project), push.ref, push.after, push.before)
            case "build":
                return Unused("a job's event is covered by its pipeline's own event", repo)
        return unused_event(envelope.object_kind or envelope.event_name or "unnamed", repo)

    def _pipeline(self, event: _PipelineEvent) -> Notice:
        repo, pipeline = self._repo(event.project), event.object_attributes
        if pipeline.source == EXTERNAL:
            return Unused("the pipeline only shows another system's commit statuses", repo)
        if not has_stopped(pipeline.status):
            return Unused("the pipeline has not ended", repo)
        # A grandchild can name only its parent. Reading the run then finds the root.
        parent = event.source_pipeline if pipeline.source == CHILD else None
        return RunEnded(
            RunRef(ci=self._name, project=repo.path, id=str(parent.pipeline_id if parent else pipeline.id)), repo
        )

    def _repo(self, project: _Project) -> Repo:
        return Repo(host=self._name, path=project.path_with_namespace)


def _signing_key(token: str) -> bytes:
    try:
        key = b64decode(token.removeprefix(SIGNING_PREFIX), validate=True)
    except ValueError:
        key = b""
    if not key:
        raise Refused(f"GitLab's webhook_secret starts with {SIGNING_PREFIX}, but no base64 signing key follows")
    return key
