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


def _ends(session: Session) -> dict[str, tuple[int, str]]:
    """The last position and hash of each chain that this transaction has added to, and so holds the lock of."""
    ends: dict[str, tuple[int, str]] = session.info.setdefault("chains", {})
    return ends


def _end(session: Session, chain: str) -> tuple[int, str | None]:
    if known := _ends(session).get(chain):
        return known
    last = session.connection().execute(_LAST, {"chain": chain}).first()
    return (last.position, last.hash) if last else (-1, None)


def head(session: Session, chain: str) -> str | None:
    return _end(session, chain)[1]


def append(session: Session, chain: str, actor: str, kind: str, data: dict[str, Any]) -> None:
    connection = session.connection()
    if chain not in _ends(session):
        lock(connection, f"chain:{chain}")
    last, previous = _end(session, chain)
    position = last + 1
    entry = rfc8785.dumps(
        {
            "chain": chain,
            "position": position,
            "previous": previous,
            "at": now().isoformat(),
            "actor": actor,
            "kind": kind,
            "data": data,
        }
    ).decode()
    digest = hash_of(entry)
    connection.execute(_ADD, {"chain": chain, "position": position, "entry": entry, "hash": digest})
    _ends(session)[chain] = position, digest


def links(session: Session, chain: str) -> Links:
    return tuple((row.entry, row.hash) for row in session.connection().execute(_LINKS, {"chain": chain}))


def latest(session: Session, chain: str, count: int) -> list[dict[str, Any]]:
    """Newest first, and unchecked."""
    newest = select(_ROWS.c.entry).where(_OF_CHAIN).order_by(_ROWS.c.position.desc()).limit(count)
    return [json.loads(entry) for entry in session.connection().scalars(newest, {"chain": chain})]


def read(session: Session, chain: str) -> list[Entry]:
    return checked(chain, links(session, chain))
