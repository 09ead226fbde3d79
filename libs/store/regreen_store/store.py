"""The database, as the services see it."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy.orm import Session

from regreen_logs.redaction import redact
from regreen_store.engine import READ_ONLY, connect, migrate
from regreen_store.tables import BlobRow
from regreen_store.transaction import Transaction


class Store:
    def __init__(self, url: str, secrets: Sequence[str] = (), lane: str = "") -> None:
        self.secrets = tuple(secrets)
        self.lane = lane
        self.engine = connect(url)
        self._reader = self.engine.execution_options(**{READ_ONLY: True})
        self._listeners: list[Callable[[], None]] = []
        migrate(self.engine)

    def redact(self, text: str) -> str:
        return redact(text, self.secrets)

    def on_news(self, wake: Callable[[], None]) -> None:
        self._listeners.append(wake)

    @contextmanager
    def transaction(self, actor: str = "store") -> Iterator[Transaction]:
        """Commits unless the block raises. Never hold one across a subprocess or a request."""
        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            transaction = Transaction(session, actor, self.lane, self.redact)
            yield transaction
        if transaction.emitted:
            for wake in self._listeners:
                wake()

    def reading(self) -> Session:
        return Session(self._reader)

    def blob(self, blob_id: str) -> bytes:
        with self.reading() as session:
            return zlib.decompress(session.get_one(BlobRow, blob_id).packed)

    def put_blob(self, content: bytes) -> str:
        with self.transaction() as transaction:
            return transaction.put_blob(content)

    def close(self) -> None:
        self.engine.dispose()
