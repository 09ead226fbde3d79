import threading
from contextlib import closing

import pytest

from regreen_events.catalog import BranchMoved, IncidentDue, Service
from regreen_events.envelope import Envelope
from regreen_events.later import Later
from regreen_store.dispatch import Dispatcher, Retries
from regreen_store.outbox import SqlOutbox
from regreen_store.store import Store
from regreen_store.tables import SkipRow, now
from tests.store.rig import at_once, emit, let_time_pass, moved, rows
from tests.stories.installation import wait_for


class Killed(BaseException):
    """The process is gone, and records nothing more."""


def answer(event, turn, name="answer"):
    with turn.finish() as transaction:
        transaction.emit(IncidentDue(repo=event.repo, incident=name))


def answers(store):
    return [Envelope.decode(row.body).event.incident for row in rows(store, type=IncidentDue.type)]


def deliver(store, event_id, handler, **retries):
    Dispatcher(store, {BranchMoved: handler}, Retries(**retries)).deliver(event_id)
    return rows(store, id=event_id)[0]


def test_an_event_is_queued_with_its_transaction_or_not_at_all(store):
    news = []
    SqlOutbox(store).on_news(lambda lines: news.append((len(rows(store)), *lines)))

    with pytest.raises(ZeroDivisionError), store.transaction() as transaction:
        transaction.emit(moved()) / 0
    emit(store, moved())

    assert news == [(1, (Service.COLLECTOR, moved().repo.key))]


def test_a_key_is_queued_once_however_many_race_for_it(store):
    def queue(_):
        with store.transaction() as transaction:
            return transaction.emit(moved(), key="delivery-1")

    assert at_once(8, queue).count(True) == len(rows(store)) == 1


def test_an_event_delivered_by_many_at_once_and_again_later_has_one_result(store):
    event_id = emit(store, moved())

    at_once(8, lambda _: deliver(store, event_id, answer))
    let_time_pass(store)
    row = deliver(store, event_id, answer)

    assert (row.state, row.tries, answers(store)) == ("done", 1, ["answer"])
    assert len({Envelope.decode(row.body).traceparent.split("-")[1] for row in rows(store)}) == 1


def test_a_handler_that_fails_while_finishing_leaves_no_result(store):
    def handler(event, turn):
        with turn.finish() as transaction:
            transaction.emit(IncidentDue(repo=event.repo, incident="half"))
            transaction.skip(event.repo.key, "half", "done")
            raise OSError("disk full")

    row = deliver(store, emit(store, moved()), handler)

    assert (row.state, row.error, answers(store), rows(store, SkipRow)) == ("pending", "OSError: disk full", [], [])


def test_a_handler_that_fails_after_finishing_is_not_run_again(store):
    row = deliver(store, emit(store, moved()), lambda event, turn: answer(event, turn) + 1)

    assert (row.state, answers(store)) == ("done", ["answer"])


def test_a_stalled_handler_loses_to_the_one_that_took_over(store):
    event_id = emit(store, moved())

    def stalled(event, turn):
        let_time_pass(store)
        deliver(store, event_id, lambda event, turn: answer(event, turn, "successor"))
        answer(event, turn, "stalled")

    assert deliver(store, event_id, stalled).state == "done"
    assert answers(store) == ["successor"]


def test_a_lease_is_renewed_while_the_handler_works(store):
    event_id, working, may_end = emit(store, moved()), threading.Event(), threading.Event()
    handler = threading.Thread(
        target=deliver,
        args=(store, event_id, lambda *_: working.set() or may_end.wait(60)),
        kwargs={"lease_seconds": 0.3},
    )
    handler.start()
    working.wait(60)
    first_end = rows(store)[0].not_before

    wait_for("a renewal", lambda: rows(store)[0].not_before > now() > first_end)
    may_end.set()
    handler.join()

    assert rows(store)[0].state == "done"


def test_an_event_that_kills_its_process_waits_for_the_lease_and_is_given_up_in_the_end(store):
    def kill(*_):
        raise Killed

    event_id = emit(store, moved())
    for _ in range(2):
        with pytest.raises(Killed):
            deliver(store, event_id, kill, tries=2)
        assert deliver(store, event_id, answer).state == "pending"
        let_time_pass(store)
    row = deliver(store, event_id, kill, tries=2)

    assert row.state == "dead"
    assert "the process died" in row.error


def test_pauses_double_and_the_last_try_is_announced(store):
    event_id, last_tries, pauses = emit(store, moved()), [], []

    for _ in range(3):
        row = deliver(
            store, event_id, lambda _, turn: last_tries.append(turn.last_try) + 1, tries=3, first_pause_seconds=3600
        )
        pauses.append(round((row.not_before - now()).total_seconds() / 3600))
        let_time_pass(store)

    assert (last_tries, pauses[:2], row.state) == ([False, False, True], [1, 2], "dead")


def test_not_now_uses_up_no_try(store):
    def not_now(*_):
        raise Later("rate limit", 3600)

    event_id = emit(store, moved())
    for _ in range(2):
        let_time_pass(store)
        row = deliver(store, event_id, not_now, tries=1)

    assert (row.state, row.tries, row.error) == ("pending", 0, "rate limit")
    assert SqlOutbox(store).due(Service.COLLECTOR) == []


def test_no_event_is_given_up_on_during_an_outage(store):
    def no_room(*_):
        raise OSError("No space left on device")

    event_id = emit(store, moved())
    for _ in range(4):
        assert deliver(store, event_id, no_room, tries=2, is_outage=lambda: True).state == "pending"
        let_time_pass(store)

    assert deliver(store, event_id, no_room, tries=2).state == "dead"


def test_any_error_can_be_stored_and_holds_no_secret(store, caplog):
    # The test runner's workers cannot pass a log with a lone surrogate on.
    caplog.set_level("ERROR", "regreen_store")

    def handler(*_):
        raise ValueError("bad \0 \udcff our-own-secret " + "x " * 5000)

    row = deliver(store, emit(store, moved()), handler)

    assert row.error.startswith("ValueError: bad")
    assert "our-own-secret" not in row.error
    assert len(row.error) == 2000


def test_a_command_with_its_own_lane_and_the_services_leave_each_others_events_alone(store, database_url):
    with closing(Store(database_url, lane="heal-1")) as command:
        theirs, ours = emit(command, moved()), emit(store, moved())

        assert [event.id for event in SqlOutbox(command).due(Service.COLLECTOR)] == [theirs]
    assert [event.id for event in SqlOutbox(store).take_unsent(9, Service)] == [ours]
    assert deliver(store, theirs, answer).tries == 0


def test_racing_relays_take_each_repositorys_first_event_once(store):
    firsts = [emit(store, moved("first", f"acme/{number}")) for number in range(12)]
    for number in range(12):
        emit(store, moved("second", f"acme/{number}"))

    taken = at_once(6, lambda _: SqlOutbox(store).take_unsent(3, Service))
    taken.append(SqlOutbox(store).take_unsent(99, Service))

    assert sorted(event.id for batch in taken for event in batch) == sorted(firsts)
