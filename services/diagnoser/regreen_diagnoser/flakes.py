"""Each test's history. A test is flaky only if a run shows it: the same code failed it and then passed it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from regreen_events.failures import Fault
from regreen_events.forge import Run, Status
from regreen_logs.diagnosis import Category, Finding
from regreen_store.flakes import MEMORY, pass_of, step_of
from regreen_store.runs import runs_of_commits
from regreen_store.tables import FailedTestRow, RunRow, now
from regreen_store.transaction import Transaction

MAX_TESTS = 20
MAX_JOBS = 10
MAX_FAILURES = 50
_ERROR = re.compile(r"(?:\w+\.)*(\w*(?:Error|Exception))\b")
_FAILURES = (
    select(FailedTestRow.job, RunRow.record)
    .join(RunRow, RunRow.key == FailedTestRow.run)
    .where(FailedTestRow.repo == bindparam("repo"), FailedTestRow.test == bindparam("test"))
    .where(FailedTestRow.at > bindparam("since"))
    .order_by(FailedTestRow.at.desc())
    .limit(MAX_FAILURES)
)


@dataclass(frozen=True)
class Past:
    """What earlier runs show of a fault."""

    passed_here: str | None
    """The address of a run in which its jobs passed on this very commit."""
    failed_since: int
    """How many runs of this commit they have failed since they last passed."""
    shown_flaky: str | None = None
    """If each of its tests is flaky, the address of a run that shows it for the first."""
    in_a_row: int = 0
    """And how often they have failed on this branch since they last did not. Each leg of a matrix counts."""


def tests_of(fault: Fault) -> list[str]:
    """Each with its kind of error: a test that sometimes times out is no excuse for a `KeyError`."""
    findings = fault.cause.findings if fault.cause.category is Category.TEST else ()
    names = (" ".join(filter(None, (_place(one.path, one.test), one.test, _kind(one)))) for one in findings if one.test)
    return list(dict.fromkeys(name[:500] for name in names))


def _kind(finding: Finding) -> str | None:
    found = _ERROR.match(finding.message)
    return found[1] if found and not found[1].startswith("Assertion") else None


def _place(path: str | None, test: str) -> str | None:
    """Tests of different files can share a name. The checkout's own folder differs between runners."""
    name = path and path.replace("\\", "/").rpartition("/")[2]
    return None if not name or name in test else name


def note_failures(transaction: Transaction, run: Run, faults: Iterable[Fault]) -> None:
    for fault in faults:
        for test in tests_of(fault)[:MAX_TESTS]:
            for failed in fault.jobs[:MAX_JOBS]:
                transaction.insert_new(
                    FailedTestRow, repo=run.repo.key, test=test, run=run.ref.key, job=failed.job.name
                )


def past_of(session: Session, run: Run, fault: Fault) -> Past:
    steps = {failed.job.name: failed.job.failed_step for failed in fault.jobs}
    runs = runs_of_commits(session, run.repo, [run.commit])
    passed_here, failed_since = pass_of(run, steps, runs), 0
    if passed_here is not None:
        later = takewhile(lambda other: pass_of(run, steps, [other]) is None, reversed(runs))
        failed = ({job.name for job in other.failed_jobs} for other in later if other.series == run.series)
        failed_since = sum(not names.isdisjoint(steps) for names in failed)
    tests = tests_of(fault)
    each = (_passed_after_failing(session, run, test) for test in tests if len(tests) <= MAX_TESTS)
    shown = list(takewhile(lambda url: url is not None, each))
    if not shown or len(shown) < len(tests):
        return Past(passed_here, failed_since)
    return Past(passed_here, failed_since, shown[0], _failures_in_a_row(session, run, fault))


def _failures_in_a_row(session: Session, run: Run, fault: Fault) -> int:
    before = select(RunRow.key).filter_by(repo=run.repo.key, line=run.line, series=run.series)
    before = before.where(RunRow.status.in_((Status.PASSED, Status.FAILED)), RunRow.key != run.ref.key)
    before = before.where(RunRow.started_at <= run.started_at).order_by(RunRow.started_at.desc())
    keys = session.scalars(before.limit(MAX_FAILURES)).all()
    failures = select(FailedTestRow.run).filter_by(repo=run.repo.key).where(FailedTestRow.run.in_(keys))
    red = set(session.scalars(failures.where(FailedTestRow.test.in_(tests_of(fault)[:MAX_TESTS]))))
    return len(fault.jobs) + len(list(takewhile(red.__contains__, keys)))


def _passed_after_failing(session: Session, run: Run, test: str) -> str | None:
    failures = session.connection().execute(_FAILURES, {"repo": run.repo.key, "test": test, "since": now() - MEMORY})
    red = [(job, Run.model_validate(record)) for job, record in failures]
    # A stranger's code can fail and pass as it likes.
    red = [(job, failed) for job, failed in red if not failed.fork or failed.line == run.line]
    runs = runs_of_commits(session, run.repo, {failed.commit for _, failed in red}) if red else []
    passes = (
        pass_of(failed, step_of(failed, job), [one for one in runs if one.started_at >= failed.started_at])
        for job, failed in red
    )
    return next((url for url in passes if url is not None), None)
