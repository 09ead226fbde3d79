"""Narrow a query to the repositories of a glob, which SQL cannot match as the allow-list does."""

from sqlalchemy import ColumnElement, false, func, select, true
from sqlalchemy.orm import InstrumentedAttribute, Session

from regreen_config.globs import matches_repository
from regreen_console.reading.paging import typed
from regreen_store.store import Store
from regreen_store.tables import IncidentRow


def repositories(store: Store) -> list[str]:
    """The keys of those that have incidents."""
    with store.reading() as session:
        return _distinct(session, IncidentRow.repo)


def within(
    session: Session, glob: str, column: InstrumentedAttribute[str], among: InstrumentedAttribute[str] | None = None
) -> ColumnElement[bool]:
    """An index begins with `among`, or else with `column`, and it has every repository that `column` can have."""
    glob = typed(glob)
    if glob in ("", "*"):
        return true()
    known = _distinct(session, among or column)
    keys = [key for key in known if key == glob or matches_repository(key, [glob])]
    if not keys:
        return false()
    if keys == known and among is None:
        return true()
    # SQLite would take the repository's index for the bare column, and then read every one of its wide rows.
    return (column + "" if session.get_bind().dialect.name == "sqlite" else column).in_(keys)


def _distinct(session: Session, column: InstrumentedAttribute[str]) -> list[str]:
    """Hops from value to value in the index, where DISTINCT would read all of it."""
    hops = select(func.min(column).label("key")).cte(recursive=True)
    following = select(func.min(column)).where(column > hops.c.key).scalar_subquery()
    hops = hops.union_all(select(following).where(hops.c.key.is_not(None)))
    return [key for key in session.scalars(select(hops.c.key)) if key]
