"""Real NATS, Redis and PostgreSQL on loopback: containers where a Docker engine answers, else local programs.

A test that calls `restart()` or `away()` asks for the local program with `restartable=True`.
"""

import shutil
import uuid
from contextlib import contextmanager
from importlib.util import find_spec

import psycopg

from tests.servers import local

SERVERS = {"postgres": 5432, "nats": 4222, "redis": 6379}
"""Their names and ports in Compose and in Kubernetes."""


class Server:
    def __init__(self, url, local_program):
        self.url, self._local_program = url, local_program

    @contextmanager
    def away(self, wiped=False):
        """Stop it for the block, then start it on the same port. Redis loses its data, and NATS does if `wiped`."""
        if self._local_program is None:
            raise RuntimeError("This server runs in a container; start it with restartable=True")
        process, folder = self._local_program
        with process.away():
            if wiped:
                shutil.rmtree(folder)
                folder.mkdir()
            yield

    def restart(self):
        with self.away():
            pass


class Postgres(Server):
    def fresh_database(self):
        """The URL of a new, empty database."""
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url.rpartition('/')[0]}/{name}"


def _source(restartable):
    if restartable or not find_spec("testcontainers"):  # A demo does not install it.
        return local
    from tests.servers import containers

    return containers if containers.engine_answers() else local


@contextmanager
def nats_server(restartable=False):
    with _source(restartable).nats() as started:
        yield Server(*started)


@contextmanager
def redis_server(restartable=False):
    with _source(restartable).redis() as started:
        yield Server(*started)


@contextmanager
def postgres_server(restartable=False):
    with _source(restartable).postgres() as started:
        yield Postgres(*started)
