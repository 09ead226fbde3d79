"""Lists of incidents: by search, and the on-call queue."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import chain, islice
from typing import Any

from sqlalchemy import ColumnElement, LargeBinary, Select, Text, and_, cast, func, literal_column, or_, select, tuple_
from sqlalchemy.orm import Session

from regreen_config.flows import Flow
from regreen_console.reading.blobs import Line, quoted
from regreen_console.reading.paging import PAGE, Name, Page, key_in, page_of, typed
from regreen_console.reading.repositories import within
from regreen_console.refusals import Invalid
from regreen_events.incidents import State
from regreen_events.steering import Judgement
from regreen_events.value import Value
from regreen_logs.diagnosis import Category, Evidence
from regreen_store.store import Store
from regreen_store.tables import FAILURE, IncidentRow

KINDS = (FAILURE, *Flow)
MAX_WORDS = 12
FEW_LINES = 6
IN_QUEUE = (
    IncidentRow.state == State.REPORTED,
    IncidentRow.active == True,  # noqa: E712 - SQLite uses an index only for the comparison
    IncidentRow.judgement.is_(None),
    IncidentRow.kind == FAILURE,
)


class Listed(Value):
    id: str
    kind: str
    """`failure` for a red run, or else the flow."""
    repo: str
    branch: str
    state: State
    reason: str
    summary: str
    active: bool
    category: Category | None
    confidence: float | None
    judgement: Judgement | None
    opened_at: datetime
    changed_at: datetime
    seconds_to_green: float | None


LISTED: Select[*tuple[Any, ...]] = select(
    *(getattr(IncidentRow, "line" if name == "branch" else name).label(name) for name in Listed.model_fields)
)


def incidents(
    store: Store,
    *,
    words: str = "",
    repo: str = "*",
    state: State | None = None,
    kind: str | None = None,
    category: Category | None = None,
    after: str | None = None,
    limit: int = PAGE,
) -> Page[Listed]:
    """Newest first. Each of `words` is somewhere in the id, repository, branch or summary, in any letter case."""
    if kind and kind not in KINDS:
        raise Invalid(f"the kind must be one of {', '.join(KINDS)}")
    row, wanted = IncidentRow, {"state": state, "kind": kind, "category": category}
    order = (row.opened_at.desc(), row.id.desc())
    with store.reading() as session:
        # Joining nothing to a column keeps SQLite on the one index that has all that is asked, in the right order.
        found = select(row.id).where(*(getattr(row, name) + "" == value for name, value in wanted.items() if value))
        found = found.where(*(_holds(session, word) for word in _split(words)), within(session, repo, row.repo))
        if after:
            found = found.where(tuple_(row.opened_at, row.id) < key_in(after, tuple[datetime, Name]))
        items = _listed(session, found, order, limit)
    return page_of(items, limit, lambda last: (last.opened_at, last.id))


def queue(store: Store, *, repo: str = "*", after: str | None = None, limit: int = PAGE) -> Page[Listed]:
    """Reports of builds that are still red and that nobody has judged, the least confident first."""
    row = IncidentRow
    with store.reading() as session:
        found = select(row.id).where(*IN_QUEUE, within(session, repo, row.repo))
        if after:
            found = found.where(tuple_(row.confidence, row.id) > key_in(after, tuple[float, Name]))
        items = _listed(session, found, (row.confidence, row.id), limit)
    return page_of(items, limit, lambda last: (last.confidence, last.id))


def cited_lines(store: Store, ids: Sequence[str]) -> dict[str, tuple[Line, ...]]:
    """The most telling few of each failure's first cause, which takes no reading of logs."""
    query = select(IncidentRow.id, IncidentRow.record["faults_by_series"]).where(IncidentRow.id.in_(ids))
    with store.reading() as session:
        rows = session.execute(query).all()
    firsts = ((name, fault) for name, by_series in rows for fault in islice(chain(*(by_series or {}).values()), 1))
    return {name: _few_lines(fault["cause"]) for name, fault in firsts}


def _few_lines(cause: dict[str, Any]) -> tuple[Line, ...]:
    """The first few, or as many that end with the line that the summary quotes."""
    lines = [line for one in cause["evidence"] for line in quoted(Evidence(**one))]
    end = next((place for place, line in enumerate(lines, 1) if cause["summary"] in line.text), 0)
    return tuple(sorted(lines[: max(end, FEW_LINES)][-FEW_LINES:], key=lambda line: line.number))


def _listed(session: Session, found: Select[str], order: tuple[Any, ...], limit: int) -> list[Listed]:
    """An index alone gives the ids, so only the rows of the page are read."""
    ids = session.scalars(found.order_by(*order).limit(limit + 1)).all()
    rows = session.execute(LISTED.where(IncidentRow.id.in_(ids)).order_by(*order))
    return [Listed.model_validate(row) for row in rows.mappings()]


def _split(words: str) -> list[str]:
    """The longest first, as it rules out the most."""
    return sorted(set(typed(words).split()), key=lambda word: (-len(word), word))[:MAX_WORDS]


def _holds(session: Session, word: str) -> ColumnElement[bool]:
    if session.get_bind().dialect.name != "sqlite":
        return func.strpos(literal_column("words", Text), select(func.lower(word)).scalar_subquery()) > 0
    columns = (IncidentRow.summary, IncidentRow.repo, IncidentRow.line, IncidentRow.id)
    if word.isascii():
        pattern = "%" + re.sub(r"[%_\\]", r"\\\g<0>", word) + "%"
        return or_(*(column.like(pattern, escape="\\") for column in columns))
    # SQLite's LIKE knows the letter case of ASCII alone. GLOB is slow, so it is spared the texts that are all ASCII.
    pattern = "*" + "".join(one if one in "]^" else f"[{one}{one.swapcase()[:1]}]" for one in word) + "*"
    return or_(
        *(
            and_(func.length(one) < func.length(cast(one, LargeBinary)), one.op("GLOB", is_comparison=True)(pattern))
            for one in columns[:-1]
        )
    )
