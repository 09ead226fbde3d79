"""An operator whose sandbox shares this machine's network does not start beside a server that asks for nothing."""

import os

import pytest

from regreen.wiring.credentials import why_exposed
from regreen_config.settings import Settings
from tests.checkouts import json_lines, run_regreen
from tests.servers import local


@pytest.fixture(autouse=True)
def _no_variables_of_libpq(monkeypatch):
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("setting", "url"),
    [
        ("database_url", "postgresql://regreen@db/regreen"),
        ("database_url", "postgresql://regreen:@db:5432/regreen?sslmode=require"),
        ("database_url", "postgresql://db:5432/regreen?user=me@corp"),
        ("database_url", "postgresql:///regreen?host=db"),
        ("nats_url", "nats://bus:4222"),
        ("nats_url", "bus:4222"),
        ("nats_url", "nats://@bus"),
        ("nats_url", "nats://one,nats://token@two"),
        ("redis_url", "redis://locks:6379/0"),
        ("redis_url", "redis://default@locks"),
        ("redis_url", "redis://"),
    ],
)
def test_a_url_with_no_credential_is_named(setting, url):
    assert f"no credential in REGREEN_{setting.upper()}, and" in why_exposed(Settings(**{setting: url}))
    assert why_exposed(Settings(**{setting: url}, sandbox={"kind": "kubernetes"})) is None


@pytest.mark.parametrize(
    ("setting", "url"),
    [
        ("database_url", "postgresql://regreen:s%40cret@db/regreen"),
        ("database_url", "postgresql://regreen@db/regreen?sslmode=require&passfile=/etc/pgpass"),
        ("database_url", "postgresql://regreen@db/regreen?sslcert=client.crt"),
        ("database_url", "postgresql:///regreen"),
        ("database_url", "postgresql://regreen@/regreen?host=/run/postgresql"),
        ("database_url", "sqlite:////var/lib/regreen.db"),
        ("nats_url", "nats://token@one:4222, nats://two:4222"),
        ("nats_url", "tls://regreen:secret@bus"),
        ("redis_url", "redis://:secret@locks/0"),
        ("redis_url", "rediss://locks?password=secret"),
        ("redis_url", "unix:///run/redis.sock"),
    ],
)
def test_a_credential_or_a_file_will_do(setting, url):
    assert why_exposed(Settings(**{setting: url})) is None


def test_postgres_may_have_its_password_in_its_own_variable(monkeypatch):
    monkeypatch.setenv("PGPASSWORD", "secret")

    why = why_exposed(Settings(database_url="postgresql://regreen@db/regreen", redis_url="redis://locks"))

    assert "no credential in REGREEN_REDIS_URL, and" in why


def test_serve_refuses_in_one_line_and_doctor_says_the_same(tmp_path):
    with local.nats("--name", "open") as (url, _):
        place = {"environment": {"REGREEN_HOME": str(tmp_path), "REGREEN_NATS_URL": url}, "cwd": tmp_path}
        served = run_regreen("serve", "--port", 0, timeout=30, **place)
        findings = json_lines(run_regreen("doctor", "--only", "servers", "--json", **place))

    [message] = served.stderr.splitlines()
    assert served.returncode == 2
    assert message.startswith("regreen: there is no credential in REGREEN_NATS_URL")
    assert [f"regreen: {one['detail']}" for one in findings if one["status"] == "failed"] == [message]
