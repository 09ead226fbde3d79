from datetime import timedelta

import pytest

from regreen_config.settings import Settings
from regreen_events.steering import Action
from regreen_store import approvals, ledger
from regreen_store.approval_tables import ApprovalRow
from regreen_store.approvals import NotApprovable
from regreen_store.tables import OutboxRow, PullRow, now
from tests.store.rig import at_once, rows

MERGING = Settings(policy={"merges": True})
PULL = {"repo": "github:acme/app", "number": 7, "incident": "one", "branch": "autofix/x", "base": "main", "kinds": []}


def set_pull(store, commit="a" * 40, state="open"):
    with store.transaction() as transaction:
        transaction.session.merge(PullRow(**PULL, commit=commit, state=state))


def request(store, action=Action.MERGE, settings=MERGING):
    with store.transaction() as transaction:
        return approvals.request(transaction, settings, "one", action, "agent")


def attempt(store, change, *arguments):
    """None, or why it was refused."""
    try:
        with store.transaction() as transaction:
            change(transaction, *arguments)
    except NotApprovable as refusal:
        return str(refusal)
    return None


@pytest.fixture
def asked(store):
    set_pull(store)
    return request(store)


def test_of_people_who_decide_at_once_one_decides(store, asked):
    refusals = at_once(8, lambda n: attempt(store, approvals.decide, asked.id, asked.version, f"user-{n}", n % 2))

    [row] = rows(store, ApprovalRow)
    assert (refusals.count(None), row.decided_by) == (1, f"user-{refusals.index(None)}")
    assert len(rows(store, OutboxRow)) == 1


def test_of_plans_that_use_it_at_once_one_does_and_only_that_one_may_come_again(store, asked):
    attempt(store, approvals.decide, asked.id, asked.version, "bob", True)

    refusals = at_once(8, lambda n: attempt(store, approvals.use, asked.id, f"plan-{n}"))

    assert refusals.count(None) == 1
    assert [attempt(store, approvals.use, asked.id, f"plan-{n}") for n in range(8)] == refusals
    with store.reading() as session:
        assert [entry.data["state"] for entry in ledger.read(session, "one")] == ["pending", "approved", "used"]


def test_those_who_ask_at_once_share_one_approval(store):
    set_pull(store)

    assert len(set(at_once(6, lambda _: request(store).id))) == 1


def test_a_decision_on_another_version_is_refused(store, asked):
    assert "has changed" in attempt(store, approvals.decide, asked.id, asked.version + 1, "bob", True)


def test_one_that_is_pending_or_denied_cannot_be_used(store, asked):
    assert attempt(store, approvals.use, asked.id, "plan") == "the approval is pending"
    attempt(store, approvals.decide, asked.id, asked.version, "bob", False)
    assert attempt(store, approvals.use, asked.id, "plan") == "the approval is denied"


@pytest.mark.parametrize("approved", [False, True])
def test_it_expires_whether_or_not_it_was_approved(store, asked, approved):
    if approved:
        attempt(store, approvals.decide, asked.id, asked.version, "bob", True)
    with store.transaction() as transaction:
        transaction.session.get(ApprovalRow, asked.id).expires_at = now() - timedelta(seconds=1)

    assert attempt(store, approvals.decide, asked.id, asked.version, "bob", True) == "the approval is expired"
    assert attempt(store, approvals.use, asked.id, "plan") == "the approval is expired"
    assert request(store).id != asked.id


def test_asking_for_a_new_commit_voids_the_approval_of_the_old_one(store, asked):
    attempt(store, approvals.decide, asked.id, asked.version, "bob", True)
    set_pull(store, commit="b" * 40)

    assert request(store).commit == "b" * 40
    assert attempt(store, approvals.use, asked.id, "plan") == "the approval is void"


@pytest.mark.parametrize(
    ("action", "state", "settings", "reason"),
    [
        (Action.MERGE, "open", Settings(), "merging is off"),
        (Action.MERGE, "closed", MERGING, "is closed"),
        (Action.DELETE_BRANCH, "open", MERGING, "is open"),
        (Action.PUSH, "open", MERGING, "holds no patch"),
    ],
)
def test_what_could_not_be_done_cannot_be_asked_for(store, action, state, settings, reason):
    set_pull(store, state=state)

    with pytest.raises(NotApprovable, match=reason):
        request(store, action, settings)
