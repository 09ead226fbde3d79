"""Verify a delivery, and store what it asks of us before it is answered."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from http import HTTPStatus

from regreen_collector.sightings import hint_key
from regreen_collector.threads import NO_FLOW
from regreen_config.settings import Settings
from regreen_events.catalog import BranchMoved, Event, PullEnded, RunEnded, Service, ThreadTouched
from regreen_events.forge import Repo
from regreen_events.threads import Happening, Thread, ThreadKind
from regreen_providers import incoming
from regreen_providers.errors import MalformedDelivery
from regreen_store.store import Store

NOT_ALLOWED = "the repository is not on the allow-list"


@dataclass(frozen=True)
class Receipt:
    status: HTTPStatus
    detail: str


@dataclass(frozen=True)
class Intake:
    store: Store
    settings: Settings

    def receive(self, name: str, webhook: incoming.Webhook, delivery: incoming.Delivery) -> Receipt:
        if not webhook.is_genuine(delivery):
            return Receipt(HTTPStatus.UNAUTHORIZED, "the signature or token is wrong")
        try:
            notice, key = webhook.parse(delivery), f"{name}:{webhook.key(delivery)}"
        except MalformedDelivery as error:
            return Receipt(HTTPStatus.BAD_REQUEST, self.store.redact(str(error)))
        if notice.repo and not self.settings.allows(notice.repo.key):
            notice = incoming.Unused(NOT_ALLOWED, notice.repo)
        flows_on = notice.repo is not None and bool(self.settings.policy_for(notice.repo.key).flows)
        if isinstance(notice, incoming.Touched) and not flows_on:
            notice = incoming.Unused(NO_FLOW, notice.repo)
        with self.store.transaction(Service.COLLECTOR) as transaction:
            if isinstance(notice, incoming.Unused):
                transaction.skip(notice.repo.key if notice.repo else f"{name}:", f"delivery {key}", notice.reason)
                return Receipt(HTTPStatus.OK, self.store.redact(notice.reason))
            new = [] if isinstance(notice, incoming.Touched) else [transaction.emit(_event(notice), key=key)]
            for hint in _hints(notice) if flows_on else []:
                hint = hint.model_copy(update={"label": self.store.redact(hint.label)})
                new.append(transaction.emit(hint, key=hint_key(hint, hashlib.sha256(delivery.body).hexdigest())))
            return Receipt(HTTPStatus.ACCEPTED, "stored") if any(new) else Receipt(HTTPStatus.OK, "already stored")


def _hints(notice: incoming.Notice) -> Iterator[ThreadTouched]:
    match notice:
        case incoming.Touched(repo, thread, actor, touches):
            yield from (ThreadTouched(repo=repo, thread=thread, actor=actor, **asdict(touch)) for touch in touches)
        case incoming.PullEnded(repo, number, str(actor)):
            thread = Thread(repo.path, ThreadKind.PULL_REQUEST, number)
            yield ThreadTouched(repo=repo, thread=thread, actor=actor, what=Happening.CLOSED)


def _event(notice: incoming.RunEnded | incoming.PullEnded | incoming.Pushed) -> Event:
    match notice:
        case incoming.RunEnded(run, repo):
            return RunEnded(repo=repo or Repo(host=run.ci, path=run.project), run=run)
        case incoming.PullEnded(repo, number):
            return PullEnded(repo=repo, number=number)
        case incoming.Pushed(repo, branch, before=before):
            return BranchMoved(repo=repo, branch=branch, before=before)
