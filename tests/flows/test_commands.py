"""People with write access steer Regreen from a comment, and nobody else does."""

import time

import pytest

from tests.flows.automated import Shop
from tests.forges.records import REVIEWER, STRANGER
from tests.forges.systems import SYSTEMS
from tests.forges.where import everywhere, on_doubles, on_github
from tests.samples import CLEAN, UNFORMATTED
from tests.stories.installation import Installation

POLICY = {"mode": "fix", "merges": True, "flows": "commands"}
TRIAGED = {"match": "*/triaged-*", "flows": "commands, triage"}
SETTINGS = {"policy": POLICY, "policies": [TRIAGED], "knowledge": {"embeddings": False}}


@pytest.fixture(scope="module")
def regreen(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    with SYSTEMS[request.param]() as forge, Installation(forge, folder, **SETTINGS) as running:
        yield running


def next_second():
    """Forges give a comment's time in whole seconds."""
    time.sleep(1.05 - time.time() % 1)


def broken(regreen, **policy):
    shop = Shop(regreen, **policy)
    shop.push({"maths.py": UNFORMATTED})
    next_second()
    return shop


@everywhere
def test_only_a_person_with_write_access_gets_a_fix_explained_merged_and_its_branch_deleted(regreen):
    shop = broken(regreen)
    [fix] = shop.fixes

    assert shop.command(fix.number, "/regreen approve", by=STRANGER) == ""
    assert f"{STRANGER} has no write access" in shop.skips
    assert shop.fixes[0].state == "open"

    explained = shop.command(fix.number, "What is this?\r\n\r\n/Regreen Explain\r\n")
    assert "(failure) is proposed" in explained
    assert "before the change it failed" in explained
    assert "writing: push" in explained

    assert "Approved (merge)" in shop.command(fix.number, "/regreen approve", by=REVIEWER)
    assert (shop.fixes[0].state, shop.read("main")) == ("merged", CLEAN)

    next_second()
    assert "add the words" in shop.command(fix.number, "/regreen approve but do not delete the branch")
    assert len(shop.branches) == 2
    shop.command(fix.number, "/regreen approve delete branch")
    assert shop.branches == ["main"]


@on_doubles
def test_the_on_call_issue_takes_the_approval_of_a_held_patch(regreen):
    shop = broken(regreen, protected=["maths.*"])
    [issue] = shop.issues

    assert "Waiting for" in shop.command(issue.number, "/regreen explain", issue=True)
    assert "for something else" in shop.command(issue.number, "/regreen approve the merge", issue=True)
    assert not shop.fixes
    assert "Approved (push)" in shop.command(issue.number, "/regreen approve", issue=True)
    assert shop.read(shop.fixes[0].branch) == CLEAN


@on_github
def test_a_comment_approves_nothing_that_came_after_it(regreen):
    shop = broken(regreen, protected=["maths.*"])
    [issue] = shop.issues
    with shop.forge.hold_webhooks() as late:
        shop.forge.comment(shop.path, issue.number, "/regreen approve", issue=True)
    shop.push({"README": "later"})

    shop.forge.deliver(late[0])

    assert "older than the request" in shop.said(issue.number, issue=True)
    next_second()
    with shop.forge.hold_webhooks():
        shop.forge.push(shop.path, "main", {"README": "later still"})
    assert "has moved on" in shop.command(issue.number, "/regreen approve", issue=True)
    assert shop.branches == ["main"]


@on_github
def test_a_merge_is_refused_for_another_head_and_where_merging_is_off(regreen):
    shop = broken(regreen)
    [fix] = shop.fixes

    assert "not about the present head" in shop.command(fix.number, "/regreen approve 0123abc")
    shop.forge.push(shop.path, fix.branch, {"theirs.txt": "a person's work"})
    assert "commits that are not Regreen" in shop.command(fix.number, "/regreen approve")
    shop.forge.push(shop.path, "main", {".regreen.yml": "merges: false\n"})
    assert "Merging is off" in shop.command(fix.number, "/regreen approve")
    assert "merges only its own" in shop.command(shop.open({"a.txt": "a"}), "/regreen approve")
    assert {pull.state for pull in shop.forge.pull_requests(shop.path)} == {"open"}


@on_github
def test_a_red_pull_request_is_stopped_and_then_fixed_on_request(regreen):
    shop = Shop(regreen, protected=["maths.*"])
    number = shop.propose({"maths.py": UNFORMATTED})

    said = shop.command(number, "/regreen accept\n/regreen stop")
    assert "is cancelled: alice stopped the work" in said
    assert "Root cause" in said
    assert shop.incidents[0].judgement == "accepted"

    shop.forge.push(shop.path, "main", {".regreen.yml": ""})
    assert "has taken it" in shop.command(number, "/regreen fix")
    assert shop.incidents[0].record["retries"] == 1
    assert shop.incidents[0].state != "cancelled"


@on_github
def test_a_rejection_needs_a_reason_and_is_learnt_from(regreen):
    shop = broken(regreen)
    [fix] = shop.fixes

    assert "retry was refused: its pull request is open" in shop.command(fix.number, "/regreen retry")
    assert "Give the reason" in shop.command(fix.number, "/regreen reject")
    assert "is rejected" in shop.command(fix.number, "/regreen reject We are dropping ruff")
    assert shop.outcomes == ["rejected"]


@on_github
def test_what_cannot_be_done_is_said_and_what_is_no_command_is_left_alone(regreen):
    shop = Shop(regreen)
    issue, pull = shop.forge.open_issue(shop.path, "Slow"), shop.open({"a.txt": "a"})

    assert shop.command(issue, "> /regreen help\n\n```\n/regreen help\n```", issue=True) == ""
    with shop.forge.hold_webhooks() as late:
        comment = shop.forge.comment(shop.path, issue, "Hello", issue=True)
        shop.forge.edit_comment(shop.path, issue, comment, "/regreen help", issue=True)
    for delivery in late:
        shop.forge.deliver(delivery)
    assert shop.said(issue, issue=True) == ""
    assert "has been edited" in shop.skips

    assert "`/regreen reject REASON`" in shop.command(issue, "/regreen help", issue=True)
    assert "The issues flow is off" in shop.command(issue, "/regreen fix", issue=True)
    assert "Only a pull request" in shop.command(issue, "/regreen review", issue=True)
    assert "The review flow is off" in shop.command(pull, "/regreen review")
    assert "The feedback flow is off" in shop.command(pull, "/regreen fix")
    assert "the nearest is 'approve'" in shop.command(pull, "/regreen aprove")
    assert "nothing here to stop" in shop.command(pull, "/regreen stop")
    assert "nothing to tell" in shop.command(pull, "/regreen explain")
    assert "Only the first 3" in shop.command(pull, "/regreen stop\n" * 50)


@on_github
def test_no_answer_gives_a_security_report_away(regreen):
    shop = Shop(regreen, name="triaged")
    issue = shop.forge.open_issue(shop.path, "Security vulnerability: remote code execution in the upload form")
    regreen.settle()

    said = shop.command(issue, "/regreen explain\n/regreen accept", issue=True)

    assert "security" in shop.incidents[0].reason
    assert "nothing to tell" in said
    assert "security" not in said
