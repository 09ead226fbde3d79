"""The database, as the services see it."""

import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from threading import RLock
from typing import Any

from sqlalchemy import Executable, Row, bindparam, select
from sqlalchemy.orm import Session

from regreen_events.bus import Line
from regreen_logs.redaction import redact
from regreen_store.engine import READ_ONLY, connect, migrate, statement_by_statement
from regreen_store.tables import BlobRow
from regreen_store.transaction import Transaction

# Most of what is stored is names, and the same ones again and again.
_NAME_CHARACTERS = 100
_redact_name = lru_cache(maxsize=4096)(redact)
_BLOB = select(BlobRow.packed).where(BlobRow.id == bindparam("blob"))


class Store:
    def __init__(self, url: str, secrets: Sequence[str] = (), lane: str = "") -> None:
        self.secrets = tuple(secrets)
        self.lane = lane
        self.engine = connect(url)
        self._at_once = statement_by_statement(self.engine)
        self._reader, self._transaction_reader = (
            one.execution_options(**{READ_ONLY: True}) for one in (self._at_once, self.engine)
        )
        # SQLite makes a second writer sleep and try again, for up to 100 ms at a time. A lock wakes it at once.
        self._line, self._turn = (RLock() if self.engine.dialect.name == "sqlite" else nullcontext() for _ in range(2))
        self.listeners: list[Callable[[Iterable[Line]], None]] = []
        migrate(self.engine)

    def redact(self, text: str) -> str:
        return (_redact_name if len(text) <= _NAME_CHARACTERS else redact)(text, self.secrets)

    def tell(self, news: Collection[Line]) -> None:
        for listener in self.listeners if news else ():
            listener(news)

    @contextmanager
    def transaction(self, actor: str = "store", urgent: bool = False) -> Iterator[Transaction]:
        """Commits unless the block raises. Never hold one across a subprocess or a request.

        An `urgent` one, for which a forge is waiting, does not stand in line behind the handlers'.
        """
        line = nullcontext() if urgent else self._line
        with line, self._turn, Session(self.engine, expire_on_commit=False) as session, session.begin():
            transaction = Transaction(session, actor, self.lane, self.redact)
            yield transaction
        self.tell(transaction.news)

    def run(self, statement: Executable, values: Mapping[str, object]) -> Sequence[Row[*tuple[Any, ...]]]:
        """One statement that returns rows, as a transaction of its own."""
        with self._line, self._turn, self._at_once.begin() as connection:
            return connection.execute(statement, values).all()

    def reading(self, in_transaction: bool = False) -> Session:
        """PostgreSQL needs a transaction for a cursor, or for settings that last only as long as the session."""
        return Session(self._transaction_reader if in_transaction else self._reader)

    def blob(self, blob_id: str) -> bytes:
        with self._reader.connect() as connection:
            return zlib.decompress(connection.execute(_BLOB, {"blob": blob_id}).scalar_one())

    def put_blob(self, content: bytes) -> str:
        with self.transaction() as transaction:
            return transaction.put_blob(content)

    def close(self) -> None:
        self.engine.dispose()
