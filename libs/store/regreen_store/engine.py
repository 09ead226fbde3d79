"""Connect to SQLite or PostgreSQL, and bring the schema up to date."""

from contextlib import closing
from pathlib import Path
from select import POLLIN, poll
from typing import Any

from filelock import FileLock
from sqlalchemy import Connection, Engine, bindparam, create_engine, event, func, inspect, make_url, select, text
from sqlalchemy.exc import DisconnectionError

SCHEMA_REVISION = "0009"
READ_ONLY = "regreen_read_only"
_LOCK = select(func.pg_advisory_xact_lock(func.hashtextextended(bindparam("name"), 0)))


class NewerSchema(RuntimeError):
    pass


def connect(url: str) -> Engine:
    parsed = make_url(url)
    if parsed.get_backend_name() != "sqlite":
        engine = create_engine(parsed.set(drivername="postgresql+psycopg"), max_overflow=20, hide_parameters=True)
        event.listen(engine, "checkout", _refuse_if_closed)
        return engine
    engine = create_engine(parsed, connect_args={"timeout": 30}, pool_size=0, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def take_over_transactions(connection: Any, _record: object) -> None:
        connection.isolation_level = None

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A transaction that reads and then writes would fail at once beside another writer, instead of waiting.
        reading = connection.get_execution_options().get(READ_ONLY)
        connection.exec_driver_sql("BEGIN" if reading else "BEGIN IMMEDIATE")

    # The switch lasts. On a new file it does not wait for others as a write does, but fails.
    with FileLock(f"{parsed.database}.lock"), closing(engine.raw_connection()) as connection:
        connection.cursor().execute("PRAGMA journal_mode=WAL")
    return engine


def _refuse_if_closed(connection: Any, *_: object) -> None:
    """All that a server sends to an idle connection is its farewell. Unlike a ping, looking costs no round trip."""
    waiting = poll()
    waiting.register(connection, POLLIN)
    if waiting.poll(0):
        raise DisconnectionError


def end_idle_transactions(engine: Engine, seconds: float) -> None:
    """A process that froze or was cut off would hold its rows' locks, and so its repository, for as long."""
    if engine.dialect.name == "postgresql":
        engine.dispose()

        @event.listens_for(engine, "connect")
        def set_limit(connection: Any, _record: object) -> None:
            connection.execute(f"SET idle_in_transaction_session_timeout = {int(seconds * 1000)}")
            connection.commit()


def statement_by_statement(engine: Engine) -> Engine:
    """On PostgreSQL each statement sees its own snapshot anyway, so a transaction would only add two round trips."""
    return engine if engine.dialect.name == "sqlite" else engine.execution_options(isolation_level="AUTOCOMMIT")


def lock(connection: Connection, name: str) -> None:
    """Wait for others that locked this name, until the transaction ends. On SQLite, writers already take turns."""
    if connection.dialect.name == "postgresql":
        connection.execute(_LOCK, {"name": name})


def migrate(engine: Engine) -> None:
    with engine.begin() as connection:
        lock(connection, "migrate")
        revision = _revision(connection)
        if revision > SCHEMA_REVISION:
            raise NewerSchema("the database was written by a newer Regreen; upgrade this one")
        if revision < SCHEMA_REVISION:
            # Alembic is slow to import, and most starts need no migration.
            from alembic import command, config

            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
            command.upgrade(settings, "head")


def _revision(connection: Connection) -> str:
    if not inspect(connection).has_table("alembic_version"):
        return ""
    return str(connection.scalar(text("SELECT version_num FROM alembic_version")))
