"""What was skipped, given up on or paused, and what waits for a person."""

import re
from datetime import datetime

from sqlalchemy import func, select

from regreen_console.reading.approvals import is_pending
from regreen_console.reading.incidents import IN_QUEUE
from regreen_console.reading.paging import PAGE, Number, Page, key_in, page_of
from regreen_console.reading.repositories import within
from regreen_events.value import Value
from regreen_store import ledger
from regreen_store.store import Store
from regreen_store.tables import OutboxRow, PauseRow, SkipRow

FOLDED, DEEDS = 2000, 20
_DIGITS = re.compile(r"\d+")


class Skip(Value):
    position: int
    at: datetime
    repo: str
    subject: str
    reason: str


class DeadLetter(Value):
    position: int
    id: str
    type: str
    service: str
    repo: str
    tries: int
    error: str | None


class Pause(Value):
    glob: str
    since: datetime


class Deed(Value):
    at: datetime
    kind: str
    what: str
    by: str


class Waiting(Value):
    queue: int
    approvals: int
    dead_letters: int


def skips(
    store: Store, *, repo: str = "*", fold: bool = False, after: str | None = None, limit: int = PAGE
) -> Page[Skip]:
    """Newest first. Each run sends dozens of deliveries that are not used: `fold` shows each reason of theirs once."""
    row = SkipRow
    query = select(row.position, row.at, row.repo, row.subject, row.reason).order_by(row.position.desc())
    if after:
        query = query.where(row.position < key_in(after, tuple[Number])[0])
    with store.reading() as session:
        query = query.where(within(session, repo, row.repo))
        is_delivery = row.subject.startswith("delivery ")
        rows = list(session.execute((query.where(~is_delivery) if fold else query).limit(limit + 1)))
        if fold:
            since = rows[-1].position if len(rows) > limit else 0
            deliveries = session.execute(query.where(is_delivery, row.position > since).limit(FOLDED)).all()
            rows += {(one.repo, _DIGITS.sub("", one.reason)): one for one in reversed(deliveries)}.values()
    newest = sorted(rows, key=lambda one: -one.position)[: limit + 1]
    return page_of([Skip.model_validate(one._mapping) for one in newest], limit, lambda last: (last.position,))


def dead_letters(store: Store, *, after: str | None = None, limit: int = PAGE) -> Page[DeadLetter]:
    """Oldest first, which is the order to replay them in."""
    columns = (getattr(OutboxRow, name) for name in DeadLetter.model_fields)
    query = select(*columns).filter_by(state="dead", lane=store.lane).order_by(OutboxRow.position).limit(limit + 1)
    if after:
        query = query.where(OutboxRow.position > key_in(after, tuple[Number])[0])
    with store.reading() as session:
        letters = [DeadLetter.model_validate(row) for row in session.execute(query).mappings()]
    return page_of(letters, limit, lambda last: (last.position,))


def pauses(store: Store) -> list[Pause]:
    with store.reading() as session:
        rows = session.scalars(select(PauseRow).order_by(PauseRow.glob))
        return [Pause(glob=row.glob, since=row.since) for row in rows]


def deeds(store: Store) -> list[Deed]:
    """The latest pauses, resumptions and replays, newest first."""
    with store.reading() as session:
        entries = ledger.latest(session, ledger.INSTALLATION, DEEDS)
    return [Deed(at=one["at"], kind=one["kind"], **one["data"]) for one in entries]


def waiting(store: Store) -> Waiting:
    dead = (OutboxRow.state == "dead", OutboxRow.lane == store.lane)
    counts = (select(func.count()).where(*one).scalar_subquery() for one in (IN_QUEUE, (is_pending(),), dead))
    with store.reading() as session:
        queue, approvals, dead_letters = session.execute(select(*counts)).one()
    return Waiting(queue=queue, approvals=approvals, dead_letters=dead_letters)
