"""Hand an event to its handler, so that the handler's result is committed exactly once."""

import logging
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from opentelemetry.trace import SpanKind
from sqlalchemy import Row, bindparam, update

from regreen_events import metrics, tracing
from regreen_events.bus import Line
from regreen_events.catalog import Event, PollDue, Service, UpkeepDue
from regreen_events.envelope import TYPE_PREFIX, Envelope
from regreen_events.later import Later
from regreen_store.outbox import IS_DUE, at_present
from regreen_store.renewal import Renewals
from regreen_store.store import Store
from regreen_store.tables import OutboxRow, now
from regreen_store.transaction import Transaction

log = logging.getLogger(__name__)


_THE_EVENT = update(OutboxRow).where(OutboxRow.id == bindparam("event"))
_TAKE = _THE_EVENT.where(IS_DUE).values(tries=OutboxRow.tries + 1)
_TAKING = _TAKE.returning(OutboxRow.id, OutboxRow.type, OutboxRow.service, OutboxRow.body, OutboxRow.tries)
_OURS = _THE_EVENT.where(OutboxRow.claim == bindparam("token"), OutboxRow.state == "pending")
_CHANGE_OURS = _OURS.returning(OutboxRow.service, OutboxRow.repo)


class ClaimLost(Exception):
    """Our lease ran out and another process has the event."""


@dataclass(frozen=True)
class Retries:
    tries: int = 8
    first_pause_seconds: float = 2
    lease_seconds: float = 30
    is_outage: Callable[[], bool] = lambda: False
    """While it holds, no event is given up on."""


@dataclass(frozen=True)
class _Claim:
    event_id: str
    token: str

    def update(self, transaction: Transaction, **values: object) -> bool:
        ours = {"event": self.event_id, "token": self.token}
        changed = transaction.session.connection().execute(_CHANGE_OURS, ours | values).all()
        # The repository's next event may have been waiting for this one.
        transaction.news.update(Line(Service(service), repo) for service, repo in changed)
        return bool(changed)


@dataclass
class Turn:
    """One handler's go at one event."""

    store: Store
    envelope: Envelope
    last_try: bool
    _claim: _Claim
    finished: bool = False

    @property
    def age_seconds(self) -> float:
        return (now() - self.envelope.time).total_seconds()

    def transaction(self) -> AbstractContextManager[Transaction]:
        """For what must be on record before the handler goes on. It may be committed again after a crash."""
        return self.store.transaction(self.envelope.event.to)

    @contextmanager
    def finish(self) -> Iterator[Transaction]:
        """The transaction that holds the handler's result and marks the event as handled."""
        with self.transaction() as transaction:
            if not self._claim.update(transaction, state="done", error=None):
                raise ClaimLost
            yield transaction
        self.finished = True

    def skip(self, subject: str, reason: str) -> None:
        with self.finish() as transaction:
            transaction.skip(self.envelope.event.repo.key, subject, reason)


Handlers = Mapping[type[Event], Callable[[Any, Turn], None]]


def _traced(envelope: Envelope) -> AbstractContextManager[object]:
    event = envelope.event
    if isinstance(event, PollDue | UpkeepDue):
        # Each sets the next one going, which would make one endless trace of all that polls find.
        return nullcontext()
    attributes = {
        "messaging.operation.type": "process",
        "messaging.destination.name": event.to,
        "messaging.message.id": envelope.id,
        "cloudevents.event_id": envelope.id,
        "cloudevents.event_source": envelope.source,
        "cloudevents.event_type": TYPE_PREFIX + event.type,
        "vcs.provider.name": event.repo.system,
        "vcs.repository.name": event.repo.path,
    }
    return tracing.span(
        f"process {event.type}", SpanKind.CONSUMER, attributes, tracing.context_of(envelope.traceparent)
    )


class Dispatcher:
    def __init__(self, store: Store, handlers: Handlers, retries: Retries | None = None) -> None:
        self._store = store
        self._handlers = handlers
        self._retries = retries or Retries()
        self._renewals = Renewals(self._retries.lease_seconds)

    def deliver(self, event_id: str) -> None:
        claim = _Claim(event_id, uuid.uuid4().hex)
        values = {"event": event_id, "claim": claim.token, **at_present(self._store), **self._lease()}
        for taken in self._store.run(_TAKING, values):
            with metrics.HANDLER_SECONDS.labels(taken.service, taken.type).time():
                outcome = self._try(taken, claim)
            metrics.EVENTS.labels(taken.service, taken.type, outcome).inc()

    def _try(self, taken: Row[*tuple[Any, ...]], claim: _Claim) -> str:
        with ExitStack() as trace:
            try:
                envelope = Envelope.decode(taken.body)
                trace.enter_context(_traced(envelope))
                with self._renewals.keeping(f"the lease on event {taken.id}", lambda: self._renew(claim)):
                    self._handle(envelope, taken.tries, claim)
            except ClaimLost:
                log.warning("another process took over event %s", taken.id)
                return "later"
            except Later as later:
                self._release(claim, later.seconds, str(later), tries=taken.tries - 1)
                return "later"
            except Exception as error:
                log.warning("try %d at event %s failed", taken.tries, taken.id, exc_info=True)
                tracing.fail(type(error).__name__)
                return self._fail(claim, taken.tries, f"{type(error).__name__}: {error}")
        return "done"

    def _fail(self, claim: _Claim, tries: int, reason: str) -> str:
        pause = self._retries.first_pause_seconds * 2 ** (tries - 1)
        if tries >= self._retries.tries and not self._retries.is_outage():
            self._release(claim, pause, reason, state="dead")
            return "dead"
        self._release(claim, pause, reason, tries=min(tries, self._retries.tries - 1))
        return "failed"

    def _handle(self, envelope: Envelope, tries: int, claim: _Claim) -> None:
        if tries > self._retries.tries:
            raise RuntimeError("the process died on its last try at this event")
        turn = Turn(self._store, envelope, tries == self._retries.tries, claim)
        self._handlers[type(envelope.event)](envelope.event, turn)
        if not turn.finished:
            with turn.finish():
                pass

    def _lease(self) -> dict[str, object]:
        return {"not_before": now() + timedelta(seconds=self._retries.lease_seconds), "sent_at": None}

    def _renew(self, claim: _Claim) -> None:
        with self._store.transaction() as transaction:
            claim.update(transaction, **self._lease())

    def _release(self, claim: _Claim, pause: float, reason: str, **values: object) -> None:
        # PostgreSQL stores no NUL, and neither database a lone surrogate.
        error = self._store.redact(reason.replace("\0", "").encode(errors="replace").decode())[:2000]
        not_before = now() + timedelta(seconds=pause)
        with self._store.transaction() as transaction:
            claim.update(transaction, claim=None, not_before=not_before, sent_at=None, error=error, **values)
