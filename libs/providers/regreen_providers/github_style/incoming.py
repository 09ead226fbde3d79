"""Turn a delivery's payload into a notice."""

from typing import Generic, TypeVar
from urllib.parse import unquote_to_bytes

from regreen_events.forge import Repo, RunRef
from regreen_providers.deliveries import push_notice, read_payload, unused_event
from regreen_providers.errors import MalformedDelivery
from regreen_providers.github_style.payloads import Repository, RunSummary
from regreen_providers.github_style.touches import THREAD_EVENTS, thread_notice
from regreen_providers.incoming import Notice, RunEnded, Unused
from regreen_providers.shapes import Name, Sha, Shape

PARTS_OF_A_RUN = ("workflow_job", "check_run", "check_suite", "status")

Summary = TypeVar("Summary", bound=RunSummary)


class Envelope(Shape):
    action: Name | None = None
    repository: Repository | None = None


class RunEvent(Shape, Generic[Summary]):
    workflow_run: Summary


class PushEvent(Shape):
    ref: Name
    after: Sha
    before: Sha | None = None


def payload_of(body: bytes) -> bytes:
    """A hook of content type `form` sends its JSON as the only field."""
    field = b"payload="
    return unquote_to_bytes(body.removeprefix(field).replace(b"+", b" ")) if body.startswith(field) else body


def read_notice(instance: str, event: str, body: bytes, summary: type[RunSummary]) -> Notice:
    if not event:
        raise MalformedDelivery("The delivery has no header that names its event")
    payload = payload_of(body)
    envelope = read_payload(Envelope, payload)
    repo = Repo(host=instance, path=envelope.repository.full_name) if envelope.repository else None
    if event in PARTS_OF_A_RUN:
        return Unused(f"{event} events are covered by the run's own workflow_run event", repo)
    if event not in ("workflow_run", "push", *THREAD_EVENTS):
        return unused_event(event, repo)
    if repo is None:
        raise MalformedDelivery(f"The {event} event names no repository")
    if event == "push":
        push = read_payload(PushEvent, payload)
        return push_notice(repo, push.ref, push.after, push.before)
    if event in THREAD_EVENTS:
        return thread_notice(repo, event, payload)
    run: RunSummary = read_payload(RunEvent[summary], payload).workflow_run  # type: ignore[valid-type]
    if envelope.action != "completed":
        return Unused(f"run {run.id} has not ended", repo)
    return RunEnded(RunRef(ci=instance, project=repo.path, id=str(run.id), attempt=run.attempt), repo)
