"""Tests that failed and then passed on the same code, within the last 30 days."""

from collections import defaultdict
from datetime import datetime
from functools import cache
from itertools import islice

from sqlalchemy import ColumnElement, and_, func, select
from sqlalchemy.orm import Session, aliased

from regreen_console.reading.paging import PAGE, Page, key_in, page_of
from regreen_console.reading.repositories import within
from regreen_events.forge import Run
from regreen_events.value import Value
from regreen_store.flakes import MEMORY, pass_of, step_of
from regreen_store.store import Store
from regreen_store.tables import FailedTestRow, RunRow, now

Test = tuple[str, str]
"""Its repository and name."""
Chance = tuple[datetime, str, str, str]
"""When a job failed, its name, its run, and a later run of the same commit."""


class FlakyTest(Value):
    repo: str
    test: str
    failures: int
    """The runs that it failed in, for whatever reason."""
    flaked_at: datetime
    """The last time that it failed and then passed."""
    job: str
    commit: str
    failed_url: str
    passed_url: str


def flaky_tests(store: Store, *, repo: str = "*", after: str | None = None, limit: int = PAGE) -> Page[FlakyTest]:
    """Those that failed most often come first."""
    with store.reading() as session:
        failed = FailedTestRow
        recent = and_(failed.at > now() - MEMORY, within(session, repo, failed.repo))
        chances = _chances(session, recent)
        counting = select(failed.repo, failed.test, func.count(failed.run.distinct())).where(recent)
        counts = session.execute(counting.group_by(failed.repo, failed.test))
        ranked = sorted((-count, key, test) for key, test, count in counts if (key, test) in chances)
        if after:
            last = key_in(after, tuple[int, str, str])
            ranked = [rank for rank in ranked if rank > last]
        likely = {key for _, *test in ranked[: limit + 1] for key in max(chances[test[0], test[1]])[2:]}
        rows = {row.key: row for row in session.scalars(select(RunRow).where(RunRow.key.in_(likely)))}

        @cache
        def run(key: str) -> Run:
            return Run.model_validate((rows.get(key) or session.get_one(RunRow, key)).record)

        def shown(failures: int, key: str, test: str) -> FlakyTest | None:
            for at, job, red, later in sorted(chances[key, test], reverse=True):
                if (url := pass_of(run(red), step_of(run(red), job), [run(later)])) is not None:
                    where = {"job": job, "commit": run(red).commit, "failed_url": run(red).url, "passed_url": url}
                    return FlakyTest(repo=key, test=test, failures=failures, flaked_at=at, **where)
            return None

        tests = list(islice(filter(None, (shown(-count, key, test) for count, key, test in ranked)), limit + 1))
    return page_of(tests, limit, lambda last: (-last.failures, last.repo, last.test))


def _chances(session: Session, recent: ColumnElement[bool]) -> dict[Test, list[Chance]]:
    """A stranger's code can fail and pass as it likes, so forks do not count."""
    failed, red, later = FailedTestRow, aliased(RunRow), aliased(RunRow)
    same_code = and_(later.repo == red.repo, later.commit == red.commit, later.series == red.series)
    query = (
        select(failed.repo, failed.test, failed.at, failed.job, red.key, later.key)
        .join(red, red.key == failed.run)
        .join(later, and_(same_code, later.key != red.key, later.started_at >= red.started_at))
        .where(recent, ~red.line.startswith("fork:"))
    )
    chances = defaultdict(list)
    for repo, test, at, job, red_key, later_key in session.execute(query):
        chances[repo, test].append((at, job, red_key, later_key))
    return chances
