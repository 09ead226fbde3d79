"""The schema. A change here needs a migration."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, DateTime, Dialect, Index, Integer, MetaData, Text, TypeDecorator, text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


def now() -> datetime:
    return datetime.now(UTC)


class Moment(TypeDecorator[datetime]):
    """SQLite keeps no time zone, so all times are stored as UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Table(DeclarativeBase):
    metadata = MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_N_name)s"})
    type_annotation_map: ClassVar = {
        str: Text,
        int: BigInteger().with_variant(Integer, "sqlite"),
        datetime: Moment,
        dict[str, Any]: JSON,
    }


_PENDING = text("state = 'pending'")


class OutboxRow(Table):
    __tablename__ = "outbox"
    __table_args__ = (
        Index(None, "state", "service", "lane", "not_before"),
        Index("outbox_waiting", "repo", "service", sqlite_where=_PENDING, postgresql_where=_PENDING),
    )

    position: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(unique=True)
    type: Mapped[str]
    service: Mapped[str]
    repo: Mapped[str]
    lane: Mapped[str]
    """Empty for the services' events. A command that drains its own events has a lane to itself."""
    body: Mapped[bytes]
    state: Mapped[str]
    not_before: Mapped[datetime]
    """The only timer: a delay, a retry's pause, or the end of a handler's lease."""
    sent_at: Mapped[datetime | None]
    tries: Mapped[int] = mapped_column(default=0)
    claim: Mapped[str | None]
    error: Mapped[str | None]


class BlobRow(Table):
    __tablename__ = "blobs"

    id: Mapped[str] = mapped_column(primary_key=True)
    packed: Mapped[bytes]
    used_at: Mapped[datetime] = mapped_column(default=now, index=True)


class LedgerRow(Table):
    __tablename__ = "ledger"

    chain: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    entry: Mapped[str]
    """Canonical JSON, which holds the hash of the entry before."""
    hash: Mapped[str]


class SkipRow(Table):
    """Something that was not acted on, and why."""

    __tablename__ = "skips"

    position: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)
    repo: Mapped[str] = mapped_column(index=True)
    subject: Mapped[str]
    reason: Mapped[str]


class OnceRow(Table):
    """Something that has been done or tried, and must not be again."""

    __tablename__ = "once"

    key: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)


class RepositoryRow(Table):
    __tablename__ = "repositories"

    key: Mapped[str] = mapped_column(primary_key=True)
    polled_at: Mapped[datetime]


class AllowedRow(Table):
    """Since when a glob has been on the allow-list."""

    __tablename__ = "allowed"

    glob: Mapped[str] = mapped_column(primary_key=True)
    since: Mapped[datetime]


class RunRow(Table):
    __tablename__ = "runs"
    __table_args__ = (Index(None, "repo", "line", "series", "started_at"), Index(None, "repo", "commit"))

    key: Mapped[str] = mapped_column(primary_key=True)
    repo: Mapped[str]
    line: Mapped[str]
    series: Mapped[str]
    commit: Mapped[str]
    status: Mapped[str]
    superseded: Mapped[bool]
    """Its branch had already moved on when we read it."""
    started_at: Mapped[datetime] = mapped_column(index=True)
    seen_at: Mapped[datetime] = mapped_column(default=now)
    """Orders the runs of one second, which is as fine as a CI's times are."""
    record: Mapped[dict[str, Any]]


class GreenLogRow(Table):
    """The blob of a passed job's log, so that it is downloaded once."""

    __tablename__ = "green_logs"

    key: Mapped[str] = mapped_column(primary_key=True)
    blob: Mapped[str]
    at: Mapped[datetime] = mapped_column(default=now)


class FailedTestRow(Table):
    """One test's failure in one job. The runs of the same commit tell whether it also passed."""

    __tablename__ = "failed_tests"

    repo: Mapped[str] = mapped_column(primary_key=True)
    test: Mapped[str] = mapped_column(primary_key=True)
    run: Mapped[str] = mapped_column(primary_key=True)
    job: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now, index=True)


class CheckRunRow(Table):
    """Our own runner's result, which is good for as long as one red run is being healed."""

    __tablename__ = "check_runs"

    key: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)
    result: Mapped[dict[str, Any]]


FAILURE = "failure"
"""The kind of a red run's incident. That of an errand is its flow."""


class IncidentRow(Table):
    __tablename__ = "incidents"
    __table_args__ = (
        Index(None, "repo", "line", "opened_at"),
        Index(None, "repo", "active"),
        # The console reads these alone, as the rows are wide. The migration adds each database's index for searches.
        Index("incidents_counted", "kind", "opened_at", "repo", "state", "category", "judgement", "seconds_to_green"),
        Index("incidents_queued", "state", "active", "kind", "judgement", "confidence", "id", "repo"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]
    repo: Mapped[str]
    line: Mapped[str]
    state: Mapped[str]
    active: Mapped[bool]
    summary: Mapped[str]
    reason: Mapped[str]
    opened_at: Mapped[datetime]
    """The index for searches begins with it."""
    changed_at: Mapped[datetime] = mapped_column(default=now, onupdate=now, index=True)
    red_jobs: Mapped[list[str]] = mapped_column(JSON)
    red_pull: Mapped[int | None]
    """The number of the pull request that is red, if one is."""
    audience: Mapped[int]
    """Who would hear of it: 2 for on-call, 1 for a pull request's author, 0 for nobody."""
    rerun_at: Mapped[datetime | None]
    record: Mapped[dict[str, Any]]
    category: Mapped[str | None]
    """Of a failure's first cause, as diagnosed."""
    confidence: Mapped[float | None]
    judgement: Mapped[str | None]
    seconds_to_green: Mapped[float | None]


class CauseRow(Table):
    """Which incidents a fingerprint was part of."""

    __tablename__ = "causes"

    fingerprint: Mapped[str] = mapped_column(primary_key=True)
    incident: Mapped[str] = mapped_column(primary_key=True)


class PullRow(Table):
    """A pull request of ours."""

    __tablename__ = "pull_requests"

    repo: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    incident: Mapped[str]
    branch: Mapped[str]
    base: Mapped[str]
    commit: Mapped[str]
    state: Mapped[str]
    merge_commit: Mapped[str | None]
    kinds: Mapped[list[str]] = mapped_column(JSON)
    changed_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)


class FenceRow(Table):
    """The number of a repository lock's latest holder."""

    __tablename__ = "fences"

    repo: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int]


class WriteRow(Table):
    """A forge write within the last hour."""

    __tablename__ = "writes"

    position: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now, index=True)


class PauseRow(Table):
    __tablename__ = "pauses"

    glob: Mapped[str] = mapped_column(primary_key=True)
    since: Mapped[datetime] = mapped_column(default=now)
