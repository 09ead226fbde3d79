import asyncio
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import nats
import psycopg
import pytest
import redis

from scripts import programs
from tests.servers.mesh import nats_server, postgres_server, redis_server
from tests.servers.process import HOST, PASSWORD, accepts_connections, run_unprivileged, server_process


async def publish(url):
    async with await nats.connect(url) as client:
        await client.jetstream().add_stream(name="events", subjects=["events"])
        return (await client.jetstream().publish("events", b"red")).seq


def test_nats_keeps_its_streams_over_a_restart():
    with nats_server(restartable=True) as server:
        assert asyncio.run(publish(server.url)) == 1
        server.restart()
        assert asyncio.run(publish(server.url)) == 2
        with socket.create_connection((HOST, urlsplit(server.url).port)) as stranger:
            assert b'"auth_required":true' in stranger.recv(4096)


def test_redis_answers_and_is_gone_afterwards():
    with redis_server() as server, redis.from_url(server.url) as client:
        assert client.incr("fence") == 1
        with pytest.raises(redis.AuthenticationError):
            redis.from_url(server.url.replace(f":{PASSWORD}@", "")).incr("fence")
    assert not accepts_connections(urlsplit(server.url).port)


def test_postgres_gives_empty_databases_that_outlast_a_restart():
    tables = "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"
    with postgres_server(restartable=True) as server:
        used = server.fresh_database()
        with psycopg.connect(used) as connection:
            connection.execute("CREATE EXTENSION vector; CREATE TABLE cases (meaning vector(3))")
        server.restart()
        for url, count in ((used, 1), (server.fresh_database(), 0)):
            with psycopg.connect(url) as connection:
                assert connection.execute(tables).fetchone() == (count,)
        with pytest.raises(psycopg.OperationalError, match="no password"):
            psycopg.connect(used.replace(f":{PASSWORD}", ""))


def test_a_program_is_not_root_and_still_enters_a_private_folder(tmp_path):
    tmp_path.chmod(0o700)
    assert run_unprivileged(["sh", "-c", "id -u | tee id"], cwd=tmp_path) != "0\n"
    assert (tmp_path / "id").exists()


def test_a_server_that_dies_is_reported_with_its_output():
    arguments = [sys.executable, "-c", "exit('no such setting')"]
    with pytest.raises(RuntimeError, match="no such setting"), server_process(arguments, ready=lambda: False):
        pass


def test_a_program_is_installed_once_and_only_its_commands_are_linked(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(programs, "TOOLS", tmp_path)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(programs.ensure, ["bubblewrap"] * 3))
    assert capsys.readouterr().err.count("Installing") == 1
    assert [link.name for link in programs.bin_folder().iterdir()] == ["bwrap"]
