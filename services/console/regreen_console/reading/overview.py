"""How an installation has done lately."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum

from sqlalchemy import ColumnElement, Integer, Text, cast, func, select
from sqlalchemy.orm import Session

from regreen_console.reading.repositories import within
from regreen_console.refusals import Invalid
from regreen_events.incidents import State
from regreen_events.steering import Judgement
from regreen_events.value import Value
from regreen_logs.diagnosis import Category
from regreen_store.model_tables import ModelCallRow
from regreen_store.store import Store
from regreen_store.tables import FAILURE, IncidentRow, now

MAX_DAYS = 90
Conditions = tuple[ColumnElement[bool], ...]


class Fate(StrEnum):
    FIXED = "fixed"
    """A fix of ours was merged, and stayed."""
    PROPOSED = "fix proposed"
    RECOVERED = "recovered"
    REPORTED = "reported"
    OTHER = "other"


_FATES = {
    State.MERGED: Fate.FIXED,
    State.PROPOSED: Fate.PROPOSED,
    State.RECOVERED: Fate.RECOVERED,
    State.REPORTED: Fate.REPORTED,
}


class Day(Value):
    day: date
    failures: int
    fixed: int
    dollars: float


class Share(Value):
    part: int
    whole: int
    share: float | None
    """From 0 to 1, and none of nothing."""


class ByCategory(Value):
    category: Category
    failures: int
    fixed: int


class TimeToGreen(Value):
    incidents: int
    median_seconds: float | None
    p90_seconds: float | None


class Accuracy(Value):
    """What people made of a repository's diagnoses."""

    repo: str
    accepted: int
    rejected: int
    corrected: int
    accuracy: float


class Overview(Value):
    """Of the red builds that began on these days, which end at midnight UTC."""

    days: tuple[Day, ...]
    categories: tuple[ByCategory, ...]
    """The most frequent first."""
    fates: dict[Fate, int]
    fixed: Share
    """Fixed, of all failures."""
    acceptance: Share
    """Merged and not reverted, of the fixes that people have decided on."""
    time_to_green: TimeToGreen
    dollars: float
    model_calls: int
    accuracy: tuple[Accuracy, ...]
    """The most often judged first."""


def overview(store: Store, *, repo: str = "*", days: int = 30) -> Overview:
    if not 1 <= days <= MAX_DAYS:
        raise Invalid(f"the number of days must be from 1 to {MAX_DAYS}")
    row, dates = IncidentRow, [now().date() - timedelta(days=back) for back in reversed(range(days))]
    since = datetime.combine(dates[0], time(), UTC)
    with store.reading() as session:
        ours = (row.kind == FAILURE, row.opened_at >= since, within(session, repo, row.repo))
        # SQLite has no median, and a row for each time would take longer than all the rest.
        times = func.aggregate_strings(cast(cast(func.round(row.seconds_to_green), Integer), Text), " ")
        by_kind = select(row.category, row.state, func.count(), times).where(*ours).group_by(row.category, row.state)
        counts = session.execute(by_kind).all()
        day = func.date(row.opened_at)
        by_day = select(day, func.count(), func.count().filter(row.state == State.MERGED)).where(*ours).group_by(day)
        daily = {str(when): (failures, fixed) for when, failures, fixed in session.execute(by_day)}
        spend = _spend(session, repo, since)
        accuracy = _accuracy(session, ours)
    states: Counter[str] = Counter()
    categories: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for category, state, count, _ in counts:
        states[state] += count
        categories[category or Category.UNKNOWN][state] += count
    fates = {fate: states[state] for state, fate in _FATES.items()}
    merged = states[State.MERGED]
    return Overview(
        days=tuple(_day(one, *daily.get(str(one), (0, 0)), spend.get(str(one), (0, 0))[1]) for one in dates),
        categories=tuple(
            ByCategory(category=Category(name), failures=counted.total(), fixed=counted[State.MERGED])
            for name, counted in sorted(categories.items(), key=lambda pair: (-pair[1].total(), pair[0]))
        ),
        fates=fates | {Fate.OTHER: states.total() - sum(fates.values())},
        fixed=_share(merged, states.total()),
        acceptance=_share(merged, merged + states[State.REJECTED] + states[State.REVERTED]),
        time_to_green=_time_to_green(group[-1] for group in counts),
        dollars=sum(cost for _, cost in spend.values()) / 1e6,
        model_calls=sum(calls for calls, _ in spend.values()),
        accuracy=accuracy,
    )


def _day(day: date, failures: int, fixed: int, microdollars: int) -> Day:
    return Day(day=day, failures=failures, fixed=fixed, dollars=microdollars / 1e6)


def _share(part: int, whole: int) -> Share:
    return Share(part=part, whole=whole, share=part / whole if whole else None)


def _spend(session: Session, glob: str, since: datetime) -> dict[str, tuple[int, int]]:
    """The calls and microdollars of each day."""
    call, day = ModelCallRow, func.date(ModelCallRow.at)
    query = select(day, func.count(), func.sum(call.microdollars)).group_by(day)
    query = query.where(call.at >= since, within(session, glob, call.repo, among=IncidentRow.repo))
    return {str(when): (calls, int(cost)) for when, calls, cost in session.execute(query)}


def _time_to_green(listed: Iterable[str | None]) -> TimeToGreen:
    seconds = sorted(int(one) for group in listed if group for one in group.split())
    count = len(seconds)
    return TimeToGreen(
        incidents=count,
        median_seconds=(seconds[(count - 1) // 2] + seconds[count // 2]) / 2 if count else None,
        p90_seconds=seconds[(9 * count - 1) // 10] if count else None,
    )


def _accuracy(session: Session, ours: Conditions) -> tuple[Accuracy, ...]:
    row = IncidentRow
    query = select(row.repo, row.judgement, func.count()).where(row.judgement.is_not(None), *ours)
    judged: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    for repo, judgement, count in session.execute(query.group_by(row.repo, row.judgement)):
        judged[repo][judgement] = count
    return tuple(
        Accuracy(
            repo=repo,
            accepted=counts[Judgement.ACCEPTED],
            rejected=counts[Judgement.REJECTED],
            corrected=counts[Judgement.CORRECTED],
            accuracy=counts[Judgement.ACCEPTED] / counts.total(),
        )
        for repo, counts in sorted(judged.items(), key=lambda pair: (-pair[1].total(), pair[0]))
    )
