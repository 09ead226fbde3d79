"""The outbox as the buses and an administrator see it."""

from collections.abc import Callable, Collection, Iterable
from datetime import timedelta

from sqlalchemy import ColumnElement, Executable, Select, and_, bindparam, func, literal_column, or_, select, update

from regreen_events.bus import Due, Line, Outgoing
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


def _next_in_line(under_way: ColumnElement[bool], *where: ColumnElement[bool]) -> Select[int]:
    """The oldest due event of each line that has none under way."""
    heads = select(func.min(OutboxRow.position).label("position")).where(or_(IS_DUE, under_way), *where)
    heads = heads.group_by(OutboxRow.service, OutboxRow.repo).having(func.count().filter(under_way) == 0)
    # Otherwise PostgreSQL may work it out again for every row that waits.
    return select(heads.cte().prefix_with("MATERIALIZED"))


def _taking(*where: ColumnElement[bool]) -> Executable:
    """A flood waits here and not in the broker, where it would stand in front of other repositories' events."""
    heads = _next_in_line(or_(_IS_LEASED, _IS_SENT), OutboxRow.service.in_(bindparam("services")), *where)
    unsent = select(OutboxRow.position).where(OutboxRow.position.in_(heads), IS_DUE, OutboxRow.sent_at.is_(None))
    unsent = unsent.order_by(OutboxRow.position).limit(bindparam("limit")).with_for_update(skip_locked=True)
    taking = update(OutboxRow).where(OutboxRow.position.in_(select(unsent.cte().prefix_with("MATERIALIZED"))))
    return taking.values(sent_at=_NOW).returning(OutboxRow.position, OutboxRow.id, OutboxRow.service, OutboxRow.body)


_HEADS = _next_in_line(
    _IS_LEASED, OutboxRow.service == bindparam("of_service"), OutboxRow.repo.not_in(bindparam("busy"))
)
_DUE = select(OutboxRow.id, OutboxRow.repo).where(OutboxRow.position.in_(_HEADS)).order_by(OutboxRow.position)
_TAKING_ANY = _taking()
_TAKING_OF_REPOS = _taking(OutboxRow.repo.in_(bindparam("repos")))


def at_present(store: Store) -> dict[str, object]:
    """The values that `IS_DUE` needs."""
    return {"now": now(), "of_lane": store.lane}


class SqlOutbox:
    def __init__(self, store: Store) -> None:
        self._store = store

    def on_news(self, tell: Callable[[Iterable[Line]], None]) -> None:
        self._store.listeners.append(tell)

    def due(self, service: Service, except_repos: Collection[str] = ()) -> list[Due]:
        values = at_present(self._store) | {"of_service": service, "busy": list(except_repos)}
        with self._store.reading() as session:
            return [Due(row.id, Line(service, row.repo)) for row in session.connection().execute(_DUE, values)]

    def take_unsent(self, limit: int, services: Collection[Service], repos: Collection[str] = ()) -> list[Outgoing]:
        values = at_present(self._store) | {"limit": limit, "services": list(services)}
        if repos:
            rows = self._store.run(_TAKING_OF_REPOS, values | {"repos": list(repos)})
        else:
            rows = self._store.run(_TAKING_ANY, values)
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
        revival = revival.values(state="pending", tries=0, not_before=now(), sent_at=None)
        revived = self._store.run(revival.returning(OutboxRow.service, OutboxRow.repo), {})
        self._store.tell([Line(Service(row.service), row.repo) for row in revived])
        return bool(revived)
