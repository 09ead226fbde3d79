"""The servers of a mesh, as the benchmarks use them."""

from collections.abc import Iterator
from contextlib import contextmanager

from tests.servers import local
from tests.servers.mesh import Postgres


@contextmanager
def mesh_servers() -> Iterator[dict[str, str]]:
    """Their settings. Unlike the tests' PostgreSQL, this one waits for the disk."""
    with local.nats() as (nats, _), local.redis() as (redis, _), local.postgres(durable=True) as postgres:
        yield {"nats_url": nats, "redis_url": redis, "database_url": Postgres(*postgres).fresh_database()}
