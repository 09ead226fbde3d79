"""The outbox as the buses and an administrator see it."""

from collections.abc import Callable, Collection
from datetime import timedelta

from sqlalchemy import ColumnElement, Select, and_, bindparam, func, literal_column, or_, select, update

from regreen_events.bus import Due, Outgoing
from regreen_events.catalog import Service
from regreen_store.store import Store
from regreen_store.tables import Moment, OutboxRow, now

# Building a statement costs more than running it, and these run for every event. So each is built once.
_NOW = bindparam("now", type_=Moment)
_IS_PENDING = and_(OutboxRow.state == literal_column("'pending'"), OutboxRow.lane == bindparam("of_lane"))
# An event that was sent fell due by the relay's clock, which may be ahead of ours.
IS_DUE = and_(_IS_PENDING, or_(OutboxRow.not_before <= _NOW, OutboxRow.sent_at.is_not(None)))
_IS_LEASED = and_(_IS_PENDING, OutboxRow.claim.is_not(None), OutboxRow.not_before > _NOW)
_IS_SENT = and_(_IS_PENDING, OutboxRow.sent_at.is_not(None))


def _next_in_line(under_way: ColumnElement[bool]) -> Select[int]:
    """For each service, the oldest due event of each repository that has none under way."""
    return (
        select(func.min(OutboxRow.position))
        .where(or_(IS_DUE, under_way))
        .group_by(OutboxRow.service, OutboxRow.repo)
        .having(func.count().filter(under_way) == 0)
    )


_OLDEST = _next_in_line(_IS_LEASED).where(
    OutboxRow.service == bindparam("of_service"), OutboxRow.repo.not_in(bindparam("busy", expanding=True))
)
_ONCE = _OLDEST.cte().prefix_with("MATERIALIZED")
_DUE = select(OutboxRow.id, OutboxRow.repo).where(OutboxRow.position.in_(select(_ONCE)))
_DUE = _DUE.order_by(OutboxRow.position).limit(bindparam("limit"))
# A flood waits here and not in the broker, where it would stand in front of other repositories' events.
_NEXT_TO_SEND = (
    _next_in_line(or_(_IS_LEASED, _IS_SENT)).order_by(func.min(OutboxRow.position)).limit(bindparam("limit"))
)
# As a subquery of this one, PostgreSQL would work that out again for every row that waits.
_UNSENT = (
    select(OutboxRow.position)
    .where(OutboxRow.position.in_(bindparam("positions", expanding=True)), IS_DUE, OutboxRow.sent_at.is_(None))
    .with_for_update(skip_locked=True)
)
_TAKE_UNSENT = update(OutboxRow).where(OutboxRow.position.in_(_UNSENT)).values(sent_at=_NOW)
_TAKING = _TAKE_UNSENT.returning(OutboxRow.position, OutboxRow.id, OutboxRow.service, OutboxRow.body)


def at_present(store: Store) -> dict[str, object]:
    """The values that `IS_DUE` needs."""
    return {"now": now(), "of_lane": store.lane}


class SqlOutbox:
    def __init__(self, store: Store) -> None:
        self._store = store

    def on_news(self, wake: Callable[[], None]) -> None:
        self._store.on_news(wake)

    def due(self, service: Service, limit: int, except_repos: Collection[str] = ()) -> list[Due]:
        values = at_present(self._store) | {"of_service": service, "busy": list(except_repos), "limit": limit}
        with self._store.reading() as session:
            return [Due(row.id, service, row.repo) for row in session.connection().execute(_DUE, values)]

    def take_unsent(self, limit: int) -> list[Outgoing]:
        present = at_present(self._store)
        positions = [row[0] for row in self._store.run(_NEXT_TO_SEND, present | {"limit": limit})]
        rows = self._store.run(_TAKING, present | {"positions": positions}) if positions else []
        return [Outgoing(row.id, Service(row.service), row.body) for row in sorted(rows)]

    def forget_sent(self, service: Service, older_than_seconds: float) -> None:
        lost = and_(OutboxRow.service == service, OutboxRow.sent_at < now() - timedelta(seconds=older_than_seconds))
        forgetting = update(OutboxRow).where(IS_DUE, lost).values(sent_at=None).returning(OutboxRow.id)
        self._store.run(forgetting, at_present(self._store))

    def dead_letters(self) -> list[OutboxRow]:
        query = select(OutboxRow).filter_by(state="dead", lane=self._store.lane).order_by(OutboxRow.position)
        with self._store.reading() as session:
            return list(session.scalars(query))

    def replay(self, event_id: str) -> bool:
        revival = update(OutboxRow).filter_by(id=event_id, state="dead", lane=self._store.lane)
        with self._store.transaction() as transaction:
            revived = transaction.session.scalar(
                revival.values(state="pending", tries=0, not_before=now(), sent_at=None).returning(OutboxRow.id)
            )
            transaction.emitted = revived is not None
            return transaction.emitted
