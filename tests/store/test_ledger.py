import hashlib
from datetime import timedelta

import pytest
from sqlalchemy import delete, text, update
from sqlalchemy.exc import IntegrityError

from regreen_events.chains import BrokenChain, checked
from regreen_store import ledger
from regreen_store.model_tables import VerdictRow
from regreen_store.proof_tables import ExpiryRow
from regreen_store.retention import expire
from regreen_store.tables import BlobRow, IncidentRow, LedgerRow, SkipRow, now
from tests.store.rig import at_once, rows


def record(store, chain, **data):
    with store.transaction("planner") as transaction:
        transaction.record(chain, "step", **data)


def read(store, chain="incident"):
    with store.reading() as session:
        return ledger.read(session, chain)


def test_appends_at_the_same_time_make_one_chain_each(store):
    at_once(8, lambda writer: [record(store, f"chain-{writer % 2}", writer=writer, step=step) for step in range(5)])

    for chain in range(2):
        written = sorted((entry.data["writer"], entry.data["step"]) for entry in read(store, f"chain-{chain}"))
        assert written == [(writer, step) for writer in range(chain, 8, 2) for step in range(5)]


def test_an_entry_keeps_any_text_and_no_secret(store):
    record(store, "incident", text="é 漢 \0 \n 🙂", nested=[{"token": "is our-own-secret"}], share=0.1)

    [entry] = read(store)

    assert (entry.actor, entry.data["text"], entry.data["share"]) == ("planner", "é 漢 \0 \n 🙂", 0.1)
    assert "our-own-secret" not in rows(store, LedgerRow)[0].entry


def test_the_database_refuses_to_change_or_delete_an_entry(store):
    record(store, "incident", verdict="refused")
    sweeping = {
        "sqlite": "INSERT OR REPLACE INTO ledger VALUES ('incident', 0, '{}', '')",
        "postgresql": "TRUNCATE ledger",
    }

    for statement in (update(LedgerRow).values(hash=""), delete(LedgerRow), text(sweeping[store.engine.name])):
        with pytest.raises(IntegrityError, match="append-only"), store.transaction() as transaction:
            transaction.session.execute(statement)

    assert len(read(store)) == 1


def test_tampering_that_gets_past_the_database_breaks_the_chain(store):
    for _ in range(3):
        record(store, "incident", verdict="refused")
    with store.reading() as session:
        first, second, third = ledger.links(session, "incident")
    forged = second[0].replace("refused", "allowed")

    for name, links in [
        ("incident", (first, (forged, second[1]), third)),
        ("incident", (first, (forged, hashlib.sha256(forged.encode()).hexdigest()), third)),
        ("incident", (second, third)),
        ("incident", (first, third)),
        ("incident", (first, third, second)),
        ("another", (first, second, third)),
    ]:
        with pytest.raises(BrokenChain):
            checked(name, links)


def test_retention_removes_only_whole_incidents_that_are_long_over_and_says_so(store):
    long_ago = now() - timedelta(days=100)
    with store.transaction() as transaction:
        for name, active, changed_at in [("old", False, long_ago), ("open", True, long_ago), ("new", False, now())]:
            transaction.record(f"run:{name}", "run collected")
            transaction.record(name, "run failed", evidence={"chain": f"run:{name}"})
            words = dict.fromkeys(("kind", "repo", "line", "state", "summary", "reason"), "")
            facts = {"opened_at": changed_at, "changed_at": changed_at, "red_jobs": [], "audience": 0, "record": {}}
            transaction.session.add(IncidentRow(id=name, active=active, **words, **facts))
        for name, age in [("unused", 200), ("of the open one", 100)]:
            transaction.session.add(BlobRow(id=name, packed=b"", used_at=now() - timedelta(days=age)))
            vote = {"question": "", "reusable": True, "record": {}}
            transaction.session.add(VerdictRow(id=name, at=now() - timedelta(days=age), **vote))

    with store.transaction() as transaction:
        expire(transaction, days=60)

    assert {row.chain for row in rows(store, LedgerRow)} == {"open", "run:open", "new", "run:new"}
    assert {row.chain for row in rows(store, ExpiryRow)} == {"old", "run:old"}
    assert [row.id for row in rows(store, BlobRow)] == ["of the open one"]
    assert [row.id for row in rows(store, VerdictRow)] == ["of the open one"]
    assert ["removed whole" in row.reason for row in rows(store, SkipRow)] == [True]
