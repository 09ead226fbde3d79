"""Verify a delivery, and store what it asks of us before it is answered."""

import hashlib
from collections.abc import Iterator, Sequence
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
from regreen_store.transaction import Queued, outgoing

NOT_ALLOWED = "the repository is not on the allow-list"
SECRET_BRANCH = "the branch's name seems to hold a secret, so it is not kept; rename the branch"


@dataclass(frozen=True)
class Receipt:
    status: HTTPStatus
    detail: str


@dataclass(frozen=True)
class Slip:
    """All that is to be stored of a genuine delivery: its events, or why it has none."""

    events: tuple[Queued, ...] = ()
    repo: str = ""
    key: str = ""
    reason: str = ""


@dataclass(frozen=True)
class Intake:
    store: Store
    settings: Settings

    def receive(self, name: str, webhook: incoming.Webhook, delivery: incoming.Delivery) -> Receipt:
        slip = self.read(name, webhook, delivery)
        return slip if isinstance(slip, Receipt) else self.keep([slip])[0]

    def read(self, name: str, webhook: incoming.Webhook, delivery: incoming.Delivery) -> Slip | Receipt:
        if not webhook.is_genuine(delivery):
            return Receipt(HTTPStatus.UNAUTHORIZED, "the signature or token is wrong")
        try:
            notice, key = webhook.parse(delivery), f"{name}:{webhook.key(delivery)}"
        except MalformedDelivery as error:
            return Receipt(HTTPStatus.BAD_REQUEST, self.store.redact(str(error)))
        if notice.repo and not self.settings.allows(notice.repo.key):
            notice = incoming.Unused(NOT_ALLOWED, notice.repo)
        if isinstance(notice, incoming.Pushed) and self.store.redact(notice.branch) != notice.branch:
            notice = incoming.Unused(SECRET_BRANCH, notice.repo)
        flows_on = notice.repo is not None and bool(self.settings.policy_for(notice.repo.key).flows)
        if isinstance(notice, incoming.Touched) and not flows_on:
            notice = incoming.Unused(NO_FLOW, notice.repo)
        if isinstance(notice, incoming.Unused):
            return Slip(repo=notice.repo.key if notice.repo else f"{name}:", key=key, reason=notice.reason)
        events = [] if isinstance(notice, incoming.Touched) else [outgoing(_event(notice), Service.COLLECTOR, key)]
        for hint in _hints(notice) if flows_on else []:
            hint = hint.model_copy(update={"label": self.store.redact(hint.label)})
            events.append(outgoing(hint, Service.COLLECTOR, hint_key(hint, hashlib.sha256(delivery.body).hexdigest())))
        return Slip(tuple(events))

    def keep(self, slips: Sequence[Slip], wake: bool = True) -> list[Receipt]:
        """In one transaction, since waiting for the disk takes as long for a hundred as for one.

        Without `wake`, the bus finds the events on its timer.
        """
        events = [event for slip in slips for event in slip.events]
        with self.store.transaction(Service.COLLECTOR, urgent=True) as transaction:
            new = transaction.queue(events) if events else set()
            if not wake:
                transaction.news.clear()
            for slip in slips:
                if slip.reason:
                    transaction.skip(slip.repo, f"delivery {slip.key}", slip.reason)
        receipts = []
        for slip in slips:
            ids = {event.id for event in slip.events}
            old = Receipt(HTTPStatus.OK, self.store.redact(slip.reason) or "already stored")
            receipts.append(Receipt(HTTPStatus.ACCEPTED, "stored") if ids & new else old)
            new -= ids
        return receipts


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
