"""What every code host's writer must do."""

import pytest

from regreen_events.forge import PullState
from regreen_events.threads import Thread, ThreadKind
from regreen_providers.errors import Refused
from regreen_providers.writing import Proposal
from tests.forges.connected import Connected
from tests.forges.records import BOT, OWNER, PERSON, REVIEWER

BRANCH = "autofix/lint/one"
READY = Proposal("[Auto-Fix] Sort imports", "Why:\n\n```\ngröße <&>\n```", draft=False)
DRAFT = Proposal("[Auto-Fix] Try this", "Not proven", draft=True)


@pytest.fixture
def pull(forge, regreen, path):
    forge.push(path, BRANCH, {"a": "1"})
    return regreen.writer.open_pull_request(path, BRANCH, "main", DRAFT)


@pytest.fixture(params=ThreadKind)
def thread(request, regreen, path):
    if request.param is ThreadKind.ISSUE:
        return Thread(path, request.param, regreen.writer.open_issue(path, "Red", "main is red").number)
    return Thread(path, request.param, request.getfixturevalue("pull").number)


def seen(forge, thread):
    [record] = forge.issues(thread.path) if thread.kind is ThreadKind.ISSUE else forge.pull_requests(thread.path)
    return record


def test_a_pull_request_is_opened_once(forge, regreen, path, pull):
    again = regreen.writer.open_pull_request(path, BRANCH, "main", DRAFT)

    [record] = forge.pull_requests(path)
    assert (record.title, record.body, record.draft, record.author) == (DRAFT.title, DRAFT.body, True, BOT)
    assert again == pull
    assert (pull.title, pull.draft, pull.ours, pull.state) == (DRAFT.title, True, True, PullState.OPEN)
    assert (pull.branch, pull.base, pull.commit) == (BRANCH, "main", forge.head(path, BRANCH))
    assert Connected(forge, forge.settings(write=True)).host.pull_request(path, pull.number).ours


def test_a_pull_request_from_a_missing_branch_is_refused(regreen, path):
    with pytest.raises(Refused):
        regreen.writer.open_pull_request(path, "autofix/missing", "main", READY)


def test_a_draft_becomes_ready_and_a_draft_again(forge, regreen, path, pull):
    for proposal in (READY, DRAFT):
        updated = regreen.writer.update_pull_request(path, pull.number, proposal)

        [record] = forge.pull_requests(path)
        assert Proposal(record.title, record.body, record.draft) == proposal
        assert (updated.title, updated.draft) == (proposal.title, proposal.draft)


def test_owners_who_cannot_review_do_not_keep_the_others_from_being_asked(forge, regreen, path, pull):
    owners = ["@nobody-at-all", f"@{REVIEWER}", "someone@example.org", f"@{OWNER}/no-such-team", "@other/team"]

    regreen.writer.request_review(path, pull.number, owners)

    assert forge.pull_requests(path)[0].reviewers == [REVIEWER]


def test_labels_are_created_and_kept(forge, regreen, thread):
    for labels in (["auto-fix"], [], ["needs review", "auto-fix"]):
        regreen.writer.add_labels(thread, labels)

    assert sorted(seen(forge, thread).labels) == ["auto-fix", "needs review"]


def test_our_comment_is_told_from_a_copy_and_edited_in_place(forge, regreen, thread):
    forge.comment(thread.path, thread.number, "<!-- marker -->", issue=thread.kind is ThreadKind.ISSUE)
    regreen.writer.add_comment(thread, "<!-- marker -->")

    [ours] = regreen.writer.own_comments(thread)
    regreen.writer.edit_comment(thread, ours.id, f"{ours.body} again")

    comments = [(comment.author, comment.body) for comment in seen(forge, thread).comments]
    assert comments == [(PERSON, "<!-- marker -->"), (BOT, "<!-- marker --> again")]


def test_closing_twice_is_closing_once(forge, regreen, thread):
    regreen.writer.close(thread)
    regreen.writer.close(thread)

    assert seen(forge, thread).state == "closed"


def test_closing_a_merged_pull_request_leaves_it_merged(forge, regreen, path, pull):
    regreen.writer.update_pull_request(path, pull.number, READY)
    forge.merge(path, pull.number)

    regreen.writer.close(Thread(path, ThreadKind.PULL_REQUEST, pull.number))

    assert regreen.host.pull_request(path, pull.number).state is PullState.MERGED


def test_own_issues_are_neither_a_persons_nor_pull_requests(forge, regreen, path, pull):
    older = regreen.writer.open_issue(path, "Older", "one")
    forge.open_issue(path, "Older", "one")
    newer = regreen.writer.open_issue(path, "Newer", "two")
    regreen.writer.close(Thread(path, ThreadKind.ISSUE, older.number))
    regreen.writer.edit_issue(path, newer.number, "Newest", "three")

    own = [(issue.number, issue.body, issue.open) for issue in regreen.writer.own_issues(path)]

    assert own == [(newer.number, "three", True), (older.number, "one", False)]
    assert forge.issues(path)[-1].title == "Newest"


def test_the_read_only_token_cannot_write(forge, path):
    with pytest.raises(Refused):
        Connected(forge, forge.settings(write=False)).writer.open_issue(path, "Red", "main is red")

    assert forge.issues(path) == []
