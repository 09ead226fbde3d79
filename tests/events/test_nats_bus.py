"""What only a broker can do wrong."""

import asyncio
from contextlib import ExitStack

import nats
import pytest
from sqlalchemy import text

from regreen_events import nats_bus
from regreen_events.catalog import BranchMoved, IncidentDue, Service
from regreen_events.envelope import CONTENT_TYPE, Envelope
from tests.events.rig import Copy, settle
from tests.servers import local
from tests.servers.process import PASSWORD
from tests.store.rig import emit, moved, rows
from tests.stories.installation import wait_for

pytestmark = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)

SUBJECT = nats_bus.subject(Service.COLLECTOR)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(nats_bus, "LOST_SECONDS", 0.5)
    monkeypatch.setattr(nats_bus, "RETRY_SECONDS", 0.1)


def ask(server, question):
    async def connected():
        async with await nats.connect(server.url) as client:
            return await question(client.jetstream())

    return asyncio.run(connected())


def stored(server):
    return ask(server, lambda jetstream: jetstream.stream_info(nats_bus.STREAM)).state.messages


def queue_in_the_broker(server, store, start, heard):
    """Leaves a collector's event in the stream, where only a planner is running."""
    emit(store, IncidentDue(repo=moved().repo, incident="up"))
    planner = start({IncidentDue: lambda event, _: heard.append(event.incident)})
    heard.wait_for("up")
    wait_for("an empty stream", lambda: stored(server) == 0)
    emit(planner.store, moved("queued"))
    wait_for("the relay", lambda: stored(server) == 1)
    return planner


def test_a_message_is_a_cloud_event_that_a_durable_pull_consumer_takes_away(server, store, start, heard):
    queue_in_the_broker(server, store, start, heard)
    message = ask(server, lambda jetstream: jetstream.get_last_msg(nats_bus.STREAM, SUBJECT))
    assert (message.headers["Content-Type"], Envelope.decode(message.data).event) == (CONTENT_TYPE, moved("queued"))

    start()
    wait_for("the acknowledgement", lambda: stored(server) == 0)

    config = ask(server, lambda jetstream: jetstream.consumer_info(nats_bus.STREAM, "collector")).config
    assert (config.durable_name, config.deliver_subject, heard) == ("collector", None, ["up", "queued"])


@pytest.mark.parametrize("wiped", [False, True], ids=["restarted", "wiped"])
def test_work_goes_on_after_the_server_was_away(server, store, start, heard, wiped):
    copy = start(workers=1)
    emit(store, moved("slow", "acme/one"))
    heard.wait_for("slow")
    emit(store, moved("in the broker", "acme/two"))
    wait_for("the relay", lambda: stored(server) == 2)

    with server.away(wiped):
        wait_for("the bus to notice", lambda: not copy.bus.ready())
        emit(copy.store, moved("meanwhile", "acme/three"))
        heard.let_go.set()
        wait_for("the work under way", lambda: rows(store, state="done"))
    settle(store)

    assert sorted(heard) == ["in the broker", "meanwhile", "slow"]
    assert copy.bus.ready()


def test_a_deleted_stream_is_made_again_and_refilled(server, store, start, heard):
    queue_in_the_broker(server, store, start, heard)
    ask(server, lambda jetstream: jetstream.delete_stream(nats_bus.STREAM))

    start()
    emit(store, IncidentDue(repo=moved().repo, incident="again"))
    settle(store)

    assert sorted(heard) == ["again", "queued", "up"]


def test_a_bus_that_starts_before_the_server_waits_for_it(server, store, start, heard):
    emit(store, moved())
    with server.away():
        copy = start()
        assert not copy.bus.ready()

    heard.wait_for("main")


def test_a_bus_stops_while_the_server_is_away(server, store, start, heard, caplog, database_url):
    was_connected = start()
    emit(store, moved())
    heard.wait_for("main")

    with server.away():
        wait_for("the bus to notice", lambda: not was_connected.bus.ready())
        caplog.clear()
        never_connected = Copy(
            database_url, server.url.replace(PASSWORD, "user:hunter2-password"), {IncidentDue: print}
        )
        wait_for("a complaint", lambda: "could not reach NATS" in caplog.text)
        never_connected.stop()
        was_connected.stop()

    assert "hunter2" not in caplog.text


@pytest.mark.parametrize(
    ("options", "userinfo"),
    [(["--user", "regreen", "--pass", "a/b+c@d,e="], "regreen:a%2Fb+c%40d%2Ce="), (["--auth", "a/b"], "a%2Fb")],
    ids=["password", "token"],
)
def test_credentials_in_the_url_may_hold_any_character(store, database_url, heard, options, userinfo):
    with local.nats(*options) as (url, _), ExitStack() as copies:
        copies.callback(Copy(database_url, url.replace("//", f"//{userinfo}@"), {BranchMoved: heard}).stop)
        emit(store, moved())
        settle(store)

    assert heard == ["main"]


def test_strangers_and_repeats_in_the_stream_do_nothing(server, store, start, heard):
    queue_in_the_broker(server, store, start, heard)
    ours = ask(server, lambda jetstream: jetstream.get_last_msg(nats_bus.STREAM, SUBJECT))
    odd_headers = dict.fromkeys(ours.headers, "no\0id")
    for body, headers in [(b"", None), (b"\xff", odd_headers), (b'{"id": 1}', None), (ours.data, ours.headers)]:
        ask(server, lambda jetstream, body=body, headers=headers: jetstream.publish(SUBJECT, body, headers=headers))

    start()
    wait_for("an empty stream", lambda: stored(server) == 0, seconds=20)

    assert heard == ["up", "queued"]


def test_work_goes_on_after_the_database_has_dropped_its_connections(store, start, heard):
    start()
    emit(store, moved("slow"))
    heard.wait_for("slow")

    with store.engine.begin() as connection:
        others = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
        connection.execute(text(f"SELECT pg_terminate_backend(pid) FROM {others}"))
    emit(store, moved("next"))
    heard.let_go.set()
    settle(store)

    assert heard == ["slow", "next"]
