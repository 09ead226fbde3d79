"""A held patch, a merge and a deletion each happen for one exact commit that a person with write access approved."""

import pytest

from regreen_config.settings import Settings
from regreen_events.steering import Action, Cancel, Reject
from regreen_store import approvals, brakes
from regreen_store.approval_tables import ApprovalRow
from tests.forges.records import BOT, REVIEWER, STRANGER
from tests.forges.systems import SYSTEMS
from tests.forges.where import on_doubles, on_github
from tests.samples import CLEAN, UNFORMATTED
from tests.stories.installation import Installation, wait_for

POLICY = {"mode": "fix", "merges": True}
CONSOLE = "https://regreen.example.com/"
PROTECTED = {".regreen.yml": "protected: ['maths.*']\n"}


@pytest.fixture(scope="module")
def regreen(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("approvals")
    with (
        SYSTEMS[request.param]() as forge,
        Installation(forge, folder, policy=POLICY, console={"url": CONSOLE}) as running,
    ):
        yield running


def latest(shop):
    return max(shop.regreen.rows(ApprovalRow, shop.path), key=lambda row: row.requested_at)


def ask(shop, action):
    with shop.regreen.store.transaction() as transaction:
        return approvals.request(transaction, Settings(policy=POLICY), shop.incidents[-1].id, action, "agent")


def decide(shop, row, login=REVIEWER, approve=True):
    with shop.regreen.store.transaction() as transaction:
        approvals.decide(transaction, row.id, row.version, login, approve)
    shop.regreen.settle()
    return latest(shop)


def broken(project, files=None):
    shop = project(files)
    shop.push({"maths.py": UNFORMATTED})
    return shop


@on_doubles
def test_a_fix_is_merged_and_its_branch_deleted_only_once_each_is_approved(project):
    shop = broken(project)
    shop.run_ci()
    merging = ask(shop, Action.MERGE)
    shop.regreen.settle()
    assert shop.fixes[0].state == "open"

    assert decide(shop, merging).state == "used"
    assert (shop.fixes[0].state, shop.read("main"), shop.incidents[0].state) == ("merged", CLEAN, "merged")
    assert len(shop.branches) == 2

    assert decide(shop, ask(shop, Action.DELETE_BRANCH)).outcome == ""
    assert shop.branches == ["main"]


@on_github
def test_a_held_patch_is_pushed_once_it_is_approved_and_the_proof_says_by_whom(project):
    shop = broken(project, PROTECTED)
    assert shop.branches == ["main"]
    assert "a person with write access can approve it" in shop.issues[0].body

    assert decide(shop, latest(shop)).state == "used"

    [fix] = shop.fixes
    assert (fix.draft, shop.read(fix.branch)) == (True, CLEAN)
    assert all(f"]({CONSOLE}incidents/{shop.incidents[0].id})" in one.body for one in (fix, shop.issues[0]))
    steps = shop.regreen.list("ledger", shop.incidents[0].id)
    assert [(one["data"]["state"], one["data"]["decided_by"]) for one in steps if one["kind"] == "approval"] == [
        ("pending", None),
        ("approved", REVIEWER),
        ("used", REVIEWER),
    ]


@on_github
def test_a_new_commit_voids_the_approval_of_a_held_patch_and_a_denied_one_is_not_asked_for_again(project):
    shop = broken(project, PROTECTED)
    first = latest(shop)

    head = shop.push({"README": "later"})

    with pytest.raises(approvals.NotApprovable, match="void"):
        decide(shop, first)
    assert latest(shop).commit == head
    denied = decide(shop, latest(shop), approve=False)
    shop.push({"README": "later still"})
    assert (latest(shop).id, shop.branches) == (denied.id, ["main"])


@on_github
def test_the_operator_asks_the_forge_itself_whether_the_approver_may_write(project):
    shop = broken(project, PROTECTED)

    assert "no person who may write" in decide(shop, latest(shop), STRANGER).outcome
    assert "no person who may write" in decide(shop, ask(shop, Action.PUSH), BOT).outcome
    assert shop.branches == ["main"]

    assert decide(shop, ask(shop, Action.PUSH)).state == "used"
    assert len(shop.fixes) == 1


@on_github
def test_a_commit_that_nobody_approved_is_neither_merged_nor_deleted(project):
    shop = broken(project)
    [fix], merging = shop.fixes, ask(shop, Action.MERGE)
    shop.forge.push(shop.path, fix.branch, {"theirs.txt": "a person's work"})

    assert "no longer the pull request's head" in decide(shop, merging).outcome
    assert shop.fixes[0].state == "open"

    shop.close(fix.number)
    assert "no longer the head" in decide(shop, ask(shop, Action.DELETE_BRANCH)).outcome
    assert shop.read(fix.branch, "theirs.txt") == "a person's work"


@on_github
def test_a_repository_can_turn_merging_off(project):
    shop = broken(project, {".regreen.yml": "merges: false\n"})

    assert "merging is off" in decide(shop, ask(shop, Action.MERGE)).outcome
    assert shop.fixes[0].state == "open"


@on_github
def test_an_approval_outlasts_a_pause(project, regreen):
    shop = broken(project, PROTECTED)
    regreen.command("pause", shop.path)

    assert decide(shop, latest(shop)).state == "approved"
    regreen.command("resume")

    wait_for("the fix", lambda: shop.fixes)
    assert latest(shop).state == "used"


@on_github
def test_what_is_rejected_cancelled_or_mended_during_a_pause_is_not_merged_or_pushed_after_it(project, regreen):
    rejected, cancelled, mended = merging = [broken(project) for _ in range(3)]
    held, unpushed = broken(project, PROTECTED), project()
    with regreen.store.transaction() as transaction:
        brakes.pause(transaction, "*")
    unpushed.push({"maths.py": UNFORMATTED})
    assert [decide(shop, ask(shop, Action.MERGE)).state for shop in merging] == ["approved"] * 3

    for shop in (rejected, held, unpushed):
        shop.steer(Reject(reason="it is meant to look like that"))
    cancelled.steer(Cancel())
    mended.push({"maths.py": CLEAN})
    with regreen.store.transaction() as transaction:
        brakes.resume(transaction, None)

    wait_for("the writes", lambda: all(shop.fixes[0].state != "open" for shop in merging) and unpushed.issues)
    regreen.settle()
    assert [shop.fixes[0].state for shop in merging] == ["closed"] * 3
    assert [latest(shop).state for shop in (*merging, held)] == ["void"] * 4
    assert held.branches == unpushed.branches == ["main"]
    assert "Pat turned the patch down" in unpushed.issues[0].body
