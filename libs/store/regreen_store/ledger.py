"""The evidence ledger. The database's triggers let entries be added and never changed."""

import json
from typing import Any

import rfc8785
from sqlalchemy import bindparam, insert, select
from sqlalchemy.orm import Session

from regreen_events.chains import Entry, Links, checked, hash_of
from regreen_store.engine import lock
from regreen_store.tables import LedgerRow, now

INSTALLATION = "installation"
"""The chain of what people do to no one incident: pausing, resuming and replaying."""

_ROWS = LedgerRow.__table__
_OF_CHAIN = _ROWS.c.chain == bindparam("chain")
_LAST = select(_ROWS.c.position, _ROWS.c.hash).where(_OF_CHAIN).order_by(_ROWS.c.position.desc()).limit(1)
_LINKS = select(_ROWS.c.entry, _ROWS.c.hash).where(_OF_CHAIN).order_by(_ROWS.c.position)
_ADD = insert(LedgerRow)


def head(session: Session, chain: str) -> str | None:
    last = session.connection().execute(_LAST, {"chain": chain}).first()
    return last.hash if last else None


def append(session: Session, chain: str, actor: str, kind: str, data: dict[str, Any]) -> None:
    connection = session.connection()
    lock(connection, f"chain:{chain}")
    last = connection.execute(_LAST, {"chain": chain}).first()
    position = last.position + 1 if last else 0
    entry = rfc8785.dumps(
        {
            "chain": chain,
            "position": position,
            "previous": last.hash if last else None,
            "at": now().isoformat(),
            "actor": actor,
            "kind": kind,
            "data": data,
        }
    ).decode()
    connection.execute(_ADD, {"chain": chain, "position": position, "entry": entry, "hash": hash_of(entry)})


def links(session: Session, chain: str) -> Links:
    return tuple((row.entry, row.hash) for row in session.connection().execute(_LINKS, {"chain": chain}))


def latest(session: Session, chain: str, count: int) -> list[dict[str, Any]]:
    """Newest first, and unchecked."""
    newest = select(_ROWS.c.entry).where(_OF_CHAIN).order_by(_ROWS.c.position.desc()).limit(count)
    return [json.loads(entry) for entry in session.connection().scalars(newest, {"chain": chain})]


def read(session: Session, chain: str) -> list[Entry]:
    return checked(chain, links(session, chain))
