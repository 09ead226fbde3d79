"""NATS, Redis and PostgreSQL in containers."""

from contextlib import closing, contextmanager
from functools import cache

import docker
from testcontainers.core.container import DockerContainer
from testcontainers.core.wait_strategies import LogMessageWaitStrategy

from tests.servers.process import HOST, PASSWORD, free_port


@cache
def engine_answers():
    try:
        with closing(docker.from_env(timeout=3)) as client:
            # The ports of an engine on another machine would not be on our loopback.
            return client.api.base_url.startswith("http+docker://localhost") and client.ping()
    except (docker.errors.DockerException, OSError):
        return False


@contextmanager
def _container(image, inner_port, ready_message, command=None, env=None):
    port = free_port()
    container = DockerContainer(image, command=command, env=env)
    container.ports[f"{inner_port}/tcp"] = (HOST, port)  # with_bind_ports would listen on every address.
    with container.waiting_for(LogMessageWaitStrategy(ready_message)):
        yield f"{HOST}:{port}"


@contextmanager
def nats():
    with _container("nats:2.11-alpine", 4222, "Server is ready", f"-js --auth {PASSWORD}") as address:
        yield f"nats://{PASSWORD}@{address}", None


@contextmanager
def redis():
    command = f"redis-server --requirepass {PASSWORD}"
    with _container("redis:8-alpine", 6379, "Ready to accept connections", command) as address:
        yield f"redis://:{PASSWORD}@{address}/0", None


@contextmanager
def postgres():
    # The image first starts a passing server to set itself up, which says the same words.
    ready = r"init process complete[\s\S]*ready to accept connections"
    command, env = "postgres -F -N 200", {"POSTGRES_PASSWORD": PASSWORD}
    # One stream, so that the two messages are seen in order.
    command = f"sh -c 'docker-entrypoint.sh {command} 2>&1'"
    with _container("pgvector/pgvector:pg18", 5432, ready, command, env) as address:
        yield f"postgresql://postgres:{PASSWORD}@{address}/postgres", None
