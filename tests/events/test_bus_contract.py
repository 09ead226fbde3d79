"""What both buses promise: the one of a single process on SQLite, and NATS on PostgreSQL."""

import time
from datetime import timedelta

import pytest
from sqlalchemy import update

from regreen_events import nats_bus, process_bus
from regreen_events.catalog import BranchMoved, IncidentDue
from regreen_store.outbox import SqlOutbox
from regreen_store.tables import OutboxRow, now
from tests.events.rig import settle
from tests.store.rig import emit, let_time_pass, moved, rows
from tests.stories.installation import wait_for

pytestmark = pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], ids=["process", "nats"], indirect=True)


@pytest.fixture
def nats_url(request, database_url):
    return None if database_url.startswith("sqlite") else request.getfixturevalue("server").url


def test_events_wait_for_their_own_service(store, start, heard):
    emit(store, IncidentDue(repo=moved().repo, incident="one"))
    emit(store, moved())

    start()
    heard.wait_for("main")
    assert rows(store, type=IncidentDue.type)[0].tries == 0

    start({IncidentDue: lambda event, _: heard.append(event.incident)})
    settle(store)
    assert heard == ["main", "one"]


def test_several_copies_handle_each_event_once_and_a_repositorys_events_in_turn(store, start):
    steps = {f"acme/{number}": [] for number in range(4)}

    def handler(event, _turn):
        steps[event.repo.path].append(("begin", event.branch))
        time.sleep(0.03)
        steps[event.repo.path].append(("end", event.branch))

    for _ in range(3):
        start({BranchMoved: handler}, workers=2)
    for branch in "abcdefgh":
        for path in steps:
            emit(store, moved(branch, path))
    settle(store)

    assert list(steps.values()) == [[(step, branch) for branch in "abcdefgh" for step in ("begin", "end")]] * 4


def test_no_copy_begins_a_repositorys_next_event_while_another_is_at_work_on_it(store, start, heard):
    start()
    emit(store, moved("slow"))
    heard.wait_for("slow")
    emit(store, moved("next"))
    emit(store, moved("other", "acme/other"))

    start(workers=1)
    heard.wait_for("other")
    time.sleep(0.3)

    assert heard == ["slow", "other"]


def test_a_copy_takes_no_more_than_it_can_start(store, start, heard):
    start(workers=1)
    emit(store, moved("slow", "acme/one"))
    heard.wait_for("slow")
    emit(store, moved("next", "acme/two"))

    other = start(workers=1)
    heard.wait_for("next")

    assert len(other.deliveries) == 1


def test_one_repositorys_flood_holds_up_no_other(store, start, heard):
    for branch in ["slow", *["flood"] * 20]:
        emit(store, moved(branch, "acme/busy"))
    emit(store, moved("quiet", "acme/quiet"))

    start(workers=2)
    heard.wait_for("quiet")
    heard.wait_for("slow")

    assert "flood" not in heard


def test_a_newcomer_waits_only_for_one_event_of_each_flood(store, start):
    order = []

    def handler(event, turn):
        order.append(event.branch)
        if len(order) == 1:
            with turn.finish() as transaction:
                transaction.emit(moved("newcomer", "acme/quiet"))

    for _ in range(10):
        for number in range(4):
            emit(store, moved("flood", f"acme/{number}"))

    start({BranchMoved: handler}, workers=1)
    settle(store)

    assert order.index("newcomer") <= 8


def test_long_work_is_handed_to_nobody_else(store, start, heard, monkeypatch):
    monkeypatch.setattr(nats_bus, "ACK_WAIT_SECONDS", 1.5)
    event_id = emit(store, moved("slow"))
    first = start(lease_seconds=1.5)
    heard.wait_for("slow")
    second = start(lease_seconds=1.5)

    time.sleep(2.2)
    heard.let_go.set()
    settle(store)

    assert first.deliveries + second.deliveries == [event_id]


def test_a_delayed_event_comes_no_sooner_and_holds_up_nothing(store, start):
    ages = {}
    emit(store, moved("tomorrow"), delay=86400)
    emit(store, moved("soon"), delay=0.5)
    emit(store, moved("now"))

    start({BranchMoved: lambda event, turn: ages.update({event.branch: turn.age_seconds})})
    wait_for("two events", lambda: len(ages) == 2, seconds=20)

    assert ages.keys() == {"now", "soon"}
    assert ages["soon"] >= 0.5


def test_an_event_that_keeps_failing_is_listed_as_dead_and_can_be_replayed(store, start):
    outbox, tries = SqlOutbox(store), []

    def handler(event, _turn):
        tries.append(event.branch)
        if len(tries) <= 3:
            raise ValueError("no such run")

    event_id = emit(store, moved())
    start({BranchMoved: handler}, tries=3, first_pause_seconds=0.01)
    settle(store)
    assert [(row.id, row.error) for row in outbox.dead_letters()] == [(event_id, "ValueError: no such run")]
    assert len(tries) == 3

    assert outbox.replay(event_id)
    settle(store)
    assert (len(tries), outbox.dead_letters(), outbox.replay(event_id)) == (4, [], False)


def test_poison_blocks_nothing_and_ends_as_dead_letters(store, start, heard):
    good = rows(store, id=emit(store, moved("before")))[0].body
    bodies = [b"", b"\xff\0", b"[]", b"x" * 2**21, good.replace(b"branch.moved", b"from.the.future")]
    for body in bodies:
        event_id = emit(store, moved("poison"))
        with store.transaction() as transaction:
            transaction.session.execute(update(OutboxRow).filter_by(id=event_id).values(body=body))
    emit(store, moved("after"))

    start(tries=2, first_pause_seconds=0.01)
    settle(store)

    assert heard == ["before", "after"]
    assert [row.body for row in SqlOutbox(store).dead_letters()] == bodies


def test_events_around_the_brokers_largest_size_arrive_whole(store, start, heard):
    overhead = len(rows(store, id=emit(store, moved("")))[0].body)
    sizes = [2**20 - overhead + more for more in (-400, -250, -40, 0, 2**21)]
    for size in sizes:
        emit(store, moved("x" * size))

    start()
    settle(store)

    assert list(map(len, heard)) == [0, *sizes]


def test_the_event_of_a_killed_copy_goes_to_another_when_its_lease_ends(store, start, heard):
    emit(store, moved("orphan"))
    with store.transaction() as transaction:
        lease = {"claim": "killed", "tries": 1, "not_before": now() + timedelta(hours=1)}
        transaction.session.execute(update(OutboxRow).values(lease))
    emit(store, moved("other", "acme/other"))

    start()
    heard.wait_for("other")
    assert heard == ["other"]

    let_time_pass(store)
    heard.wait_for("orphan")


def test_a_stop_waits_for_the_work_under_way_and_begins_no_more(store, start, heard):
    copy = start()
    emit(store, moved("slow"))
    emit(store, moved("next"))
    heard.wait_for("slow")

    copy.stopping.set()
    with pytest.raises(TimeoutError):
        copy.running.result(0.4)
    heard.let_go.set()
    copy.running.result(20)
    assert [(row.state, row.tries) for row in rows(store)] == [("done", 1), ("pending", 0)]

    start()
    heard.wait_for("next")


def test_a_chain_of_events_never_waits_for_a_timer(start, heard, nats_url, monkeypatch):
    for bus in (nats_bus, process_bus):
        monkeypatch.setattr(bus, "TIMER_SECONDS", 3600)

    def pass_on(event, turn):
        with turn.finish() as transaction:
            transaction.emit(IncidentDue(repo=event.repo, incident=event.branch))

    def pass_back(event, turn):
        heard.append(event.incident)
        with turn.finish() as transaction:
            if len(event.incident) < 10:
                transaction.emit(moved(event.incident + "x"))

    handlers = {BranchMoved: pass_on, IncidentDue: pass_back}
    copies = [start({kind: handlers[kind]}) for kind in [*handlers] * 2] if nats_url else [start(handlers)]
    emit(copies[0].store, moved("x"))
    heard.wait_for("x" * 10)

    assert len(heard) == 10
