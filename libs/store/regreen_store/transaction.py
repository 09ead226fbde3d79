"""What can be written together, or not at all."""

import hashlib
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import Executable, bindparam, delete, literal, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import InstrumentedAttribute, Session

from regreen_events.bus import Line
from regreen_events.catalog import Event, Service
from regreen_events.envelope import Envelope, event_id
from regreen_events.tracing import traceparent
from regreen_store import engine, ledger
from regreen_store.tables import BlobRow, OnceRow, OutboxRow, SkipRow, Table, now

_KEEP_BLOB = update(BlobRow).where(BlobRow.id == bindparam("blob")).returning(BlobRow.id)


@cache
def _insert_new(table: type[Table], dialect: str, returning: InstrumentedAttribute[Any] | None = None) -> Executable:
    insert = sqlite.insert if dialect == "sqlite" else postgresql.insert
    return insert(table).on_conflict_do_nothing().returning(returning or literal(1))


@dataclass(frozen=True)
class Queued:
    """An event's row in the outbox."""

    id: str
    type: str
    service: Service
    repo: str
    body: bytes
    not_before: datetime


def outgoing(event: Event, actor: str, key: str | None = None, delay: float = 0) -> Queued:
    envelope = Envelope(event_id(type(event), key), f"/regreen/{actor}", now(), traceparent(event.type), event)
    due = envelope.time + timedelta(seconds=delay)
    return Queued(envelope.id, event.type, event.to, event.repo.key, envelope.encode(), due)


@dataclass
class Transaction:
    session: Session
    actor: str
    lane: str
    redact: Callable[[str], str]
    news: set[Line] = field(default_factory=set)

    def lock(self, name: str) -> None:
        engine.lock(self.session.connection(), name)

    def insert_new(self, table: type[Table], **values: object) -> bool:
        """Insert unless the key is taken, and tell whether it was free."""
        self.session.flush()
        connection = self.session.connection()
        return connection.execute(_insert_new(table, connection.dialect.name), values).first() is not None

    def first_time(self, key: str) -> bool:
        return self.insert_new(OnceRow, key=key)

    def never_happened(self, key: str) -> None:
        self.session.execute(delete(OnceRow).filter_by(key=key))

    def emit(self, event: Event, *, key: str | None = None, delay: float = 0) -> bool:
        """Queue an event, unless one of this type and key was queued before. Tells whether it is new."""
        return bool(self.queue([outgoing(event, self.actor, key, delay)]))

    def queue(self, events: Sequence[Queued]) -> set[str]:
        """Gives the ids of those that are new."""
        self.news.update(Line(event.service, event.repo) for event in events)
        connection = self.session.connection()
        rows = [{**vars(event), "lane": self.lane, "state": "pending"} for event in events]
        return set(connection.scalars(_insert_new(OutboxRow, connection.dialect.name, OutboxRow.id), rows))

    def emit_periodic(self, event: Event, seconds: float, periods_ahead: int) -> None:
        """Every process names a period the same way, so there is one event for it however many of them ask."""
        moment = now().timestamp()
        begins = (moment // seconds + periods_ahead) * seconds
        self.emit(event, key=f"{event.repo.key}:{begins}", delay=max(0, begins - moment))

    def record(self, chain: str, kind: str, **data: object) -> None:
        ledger.append(self.session, chain, self.actor, kind, self._redacted(to_jsonable_python(data)))

    def skip(self, repo: str, subject: str, reason: str) -> None:
        repo, subject, reason = (self.redact(text)[:2000].replace("\0", "") for text in (repo, subject, reason))
        self.session.add(SkipRow(repo=repo, subject=subject, reason=reason))

    def put_blob(self, content: bytes) -> str:
        """Store what is already redacted, under its SHA-256."""
        blob_id = hashlib.sha256(content).hexdigest()
        if not self.keep_blob(blob_id):
            self.insert_new(BlobRow, id=blob_id, packed=zlib.compress(content, 1))
        return blob_id

    def keep_blob(self, blob_id: str) -> bool:
        """Tell retention that the blob is in use again. False if there is none."""
        return self.session.connection().scalar(_KEEP_BLOB, {"blob": blob_id, "used_at": now()}) is not None

    def _redacted(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._redacted(part) for name, part in value.items()}
        if isinstance(value, list):
            return [self._redacted(part) for part in value]
        return self.redact(value) if isinstance(value, str) else value
