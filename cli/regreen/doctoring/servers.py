"""The database, NATS and Redis."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from sqlalchemy import text

from regreen.doctoring.findings import Check, Finding
from regreen.errors import UsageError
from regreen.wiring import Installation
from regreen.wiring.credentials import why_exposed

SECONDS = 5
DATABASE, NATS, REDIS = (Check("servers", name) for name in ("database", "NATS", "Redis"))
_URL_ADVICE = "Check that it runs, and its address and credentials in {}. Percent-encode a password."


def check_servers(installation: Installation) -> Iterator[Finding]:
    settings = installation.settings
    yield from _database(installation)
    if settings.nats_url:
        yield asyncio.run(_nats(settings.nats_url.get_secret_value()))
    if settings.redis_url:
        yield _redis(settings.redis_url.get_secret_value())
    if exposed := why_exposed(settings):
        yield Check("servers").failed(exposed, "Until then the operator does not start.")
    if settings.nats_url and not settings.database_url:
        yield DATABASE.warning("NATS is set, but each machine has its own SQLite", "Set REGREEN_DATABASE_URL.")


def _database(installation: Installation) -> Iterator[Finding]:
    os.environ.setdefault("PGCONNECT_TIMEOUT", str(SECONDS))
    try:
        store = installation.open_store()
    except UsageError as error:
        advice = _URL_ADVICE.format("REGREEN_DATABASE_URL")
        yield DATABASE.failed(str(error), advice if installation.settings.database_url else "Check REGREEN_HOME.")
        return
    with closing(store), store.reading() as session:
        if store.engine.dialect.name == "sqlite":
            yield DATABASE.ok(f"SQLite, in {store.engine.url.database}")
        elif session.scalar(text("SELECT count(*) FROM pg_available_extensions WHERE name = 'vector'")):
            yield DATABASE.ok("PostgreSQL answers, and has pgvector")
        else:
            yield DATABASE.warning("PostgreSQL has no pgvector, so search by meaning is slower", "Install pgvector.")


async def _nats(url: str) -> Finding:
    from nats.aio.client import Client
    from nats.errors import Error

    from regreen_events.nats_bus import credentials

    client, servers, seen = Client(), [server.strip() for server in url.split(",")], []

    async def note(error: Exception) -> None:
        seen.append(error)

    try:
        options: dict[str, Any] = {"allow_reconnect": False, "max_reconnect_attempts": 1, "reconnect_time_wait": 0}
        await asyncio.wait_for(client.connect(servers, error_cb=note, **options | credentials(servers[0])), SECONDS)
    except (Error, OSError, ValueError) as error:
        cause = str(seen[0] if seen else error) or "no answer"
        return NATS.failed(cause, _URL_ADVICE.format("REGREEN_NATS_URL"))
    try:
        await client.jetstream(timeout=SECONDS).account_info()
    except (Error, TimeoutError):
        return NATS.failed("it has no JetStream", "Start it with -js, and a folder for its data.")
    finally:
        await client.close()
    return NATS.ok("it answers, and has JetStream")


def _redis(url: str) -> Finding:
    from redis import Redis, RedisError
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    advice = _URL_ADVICE.format("REGREEN_REDIS_URL")
    try:
        Redis.from_url(url, socket_timeout=SECONDS, socket_connect_timeout=SECONDS, retry=Retry(NoBackoff(), 0)).ping()
    except RedisError as error:
        return REDIS.failed(str(error), advice)
    except ValueError:
        return REDIS.failed("that is no redis:// URL", advice)
    return REDIS.ok("it answers")
