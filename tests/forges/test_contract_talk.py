"""What every code host must tell of issues, reviews and people, and do about them."""

import uuid
from datetime import timedelta

import pytest

from regreen_events.forge import PullState, Status
from regreen_events.threads import Happening, RemarkKind, Thread, ThreadKind
from regreen_providers.errors import NotFound, Refused, Unavailable
from regreen_providers.incoming import PullEnded, Touched
from regreen_providers.talk import Talk
from regreen_providers.writing import HostWriter
from tests.forges.connected import Connected
from tests.forges.gitea.people import wait_until
from tests.forges.records import BOT, PERSON, REVIEWER, STRANGER, now
from tests.forges.workflows import dispatchable

pytestmark = pytest.mark.parametrize("forge", ["github", "gitlab", "gitea"], indirect=True)
CODE = {"app.py": "one\ntwo\nthree\n"}


@pytest.fixture
def path(create):
    return create({"state": "good\n"}, {})


def propose(forge, path, **fields):
    forge.push(path, "topic", CODE)
    return Thread(path, ThreadKind.PULL_REQUEST, forge.open_pull_request(path, "topic", **fields))


def test_it_knows_who_can_write_and_whose_a_token_is(forge, regreen, path):
    assert isinstance(regreen.host, Talk)
    assert isinstance(regreen.writer, HostWriter)
    people = (PERSON, REVIEWER, STRANGER, "nobody", "", "../..")

    assert [who for who in people if regreen.host.can_write(path, who)] == [PERSON, REVIEWER]
    assert regreen.writer.account() == BOT
    assert regreen.host.owner_of(forge.token_of(STRANGER)) == STRANGER
    for token in ("", "unknown", "größe", "a\nb"):
        with pytest.raises(Refused):
            regreen.host.owner_of(token)


def test_it_reads_and_tends_issues(forge, regreen, path):
    began = now()
    first = forge.open_issue(path, "崩溃", "It crashes", labels=["bug", "needs triage/1"])
    second = forge.open_issue(path, "Again", by=STRANGER)
    pull = propose(forge, path)
    ours = regreen.writer.open_issue(path, "Red", "<!-- regreen:red -->\nmain").number
    forge.add_milestone(path, "v1")
    forge.add_milestone(path, "v1.1")

    regreen.writer.remove_labels(Thread(path, ThreadKind.ISSUE, first), ["needs triage/1", "absent"])
    regreen.writer.assign(path, first, [REVIEWER, "nobody"])
    regreen.writer.assign(path, first, [PERSON])
    regreen.writer.set_milestone(path, first, "v1.1")
    with pytest.raises(Refused, match="no open milestone"):
        regreen.writer.set_milestone(path, first, "v2")
    for _ in range(2):
        regreen.writer.close_as_duplicate(path, second, first)
    forge.close(path, first, issue=True)

    issue = regreen.host.issue(path, first)
    assert (issue.title, issue.body, issue.author, issue.labels) == ("崩溃", "It crashes", PERSON, ("bug",))
    assert (set(issue.assignees), issue.milestone) == ({PERSON, REVIEWER}, "v1.1")
    assert began <= issue.opened_at <= issue.changed_at
    listed = [(each.number, each.open, each.completed, each.ours) for each in regreen.host.issues(path, began)]
    assert listed == [(ours, True, False, True), (second, False, False, False), (first, False, True, False)]
    assert {"bug", "needs triage/1"} <= set(regreen.host.labels(path))
    assert [each.pull.number for each in regreen.host.open_pull_requests(path, began)] == [pull.number]
    later = now() + timedelta(minutes=1)
    assert [*regreen.host.issues(path, later), *regreen.host.open_pull_requests(path, later)] == []
    with pytest.raises(NotFound):
        regreen.host.issue(path, 99 if forge.host == "gitlab" else pull.number)


def test_it_reads_a_conversation_and_replies_on_a_line(forge, regreen, path):
    thread = propose(forge, path)
    forge.label(path, thread.number, "api")
    forge.comment(path, thread.number, "Why?", by=STRANGER)
    forge.review(path, thread.number, "Not yet", [("app.py", 2, "Off by one"), ("app.py", 3, "Typo")], "changes")
    wrong = next(each for each in regreen.host.conversation(thread) if each.body == "Off by one")

    regreen.writer.reply(path, thread.number, wrong, "<!-- regreen:reply -->\nFixed")

    remarks = regreen.host.conversation(thread)
    said = {each.body.rpartition("\n")[2]: each for each in remarks if each.body}
    assert list(said) == ["Why?", "Not yet", "Off by one", "Typo", "Fixed"]
    assert [each.author for each in said.values()] == [STRANGER, REVIEWER, REVIEWER, REVIEWER, BOT]
    assert [each for each in remarks if each.ours] == [said["Fixed"]]
    assert len({each.id for each in remarks}) == len(remarks)
    assert [each.author for each in remarks if each.asks_for_changes] == [REVIEWER]
    assert (wrong.kind, wrong.path, wrong.line, wrong.resolved) == (RemarkKind.INLINE, "app.py", 2, False)
    assert said["Fixed"].discussion == wrong.discussion != said["Typo"].discussion
    assert all(each.url.startswith("http") for each in said.values())
    assert [(each.author, each.line) for each in forge.line_remarks(path, thread.number)][-1] == (BOT, 2)
    pull = regreen.host.pull_request(path, thread.number)
    assert (pull.author, pull.labels) == (PERSON, ("api",))


def test_it_merges_only_the_commit_that_is_named(forge, regreen, path):
    number, old = propose(forge, path).number, forge.head(path, "topic")
    new = forge.push(path, "topic", {"b": "2"})

    def merged():
        try:
            regreen.writer.merge(path, number, new)
        except Unavailable:
            return False
        return True

    with pytest.raises(Refused, match="no longer"):
        regreen.writer.merge(path, number, old)
    with pytest.raises(Refused):
        Connected(forge, forge.settings(write=False)).writer.merge(path, number, new)
    wait_until(merged, "the check for conflicts")
    regreen.writer.merge(path, number, new)

    assert regreen.host.pull_request(path, number).state is PullState.MERGED
    assert (forge.read_file(path, "main", "b"), forge.head(path, "topic")) == ("2", new)


def test_it_reads_checks_and_starts_workflows(forge, regreen):
    files = {f".{forge.host}/workflows/bench.yml": dispatchable("size")}
    path = forge.create_repository(f"checks-{uuid.uuid4().hex[:8]}", files, {"build": "true", "test": "false"})
    commit = forge.push(path, "topic", CODE)
    forge.open_pull_request(path, "topic")
    assert {job.status for job in regreen.host.checks(path, commit)} == {Status.RUNNING}
    forge.run_ci(path)

    checks = regreen.host.checks(path, commit)
    regreen.writer.start_workflow(path, "bench.yml", "topic", {"size": "$SECRET 1"})

    assert {("test" in job.name, job.status) for job in checks} == {(False, Status.PASSED), (True, Status.FAILED)}
    assert all(job.url.startswith("http") for job in checks)
    assert [(each.branch, each.inputs) for each in forge.dispatches(path)] == [("topic", {"size": "$SECRET 1"})]


def test_each_thing_that_people_do_becomes_a_notice(forge, regreen, path):
    def told(act, *arguments, **options):
        with forge.hold_webhooks() as held:
            act(path, *arguments, **options)
        notices = [each for each in regreen.notices(held, Touched) if each.repo.path == path]
        remarks = {remark.id for each in notices for remark in regreen.host.conversation(each.thread)}
        named = {touch.remark for each in notices for touch in each.touches} - {None}
        assert not named or named & remarks
        return {(each.thread.kind, each.actor, touch.what, touch.label) for each in notices for touch in each.touches}

    issue, pull = ThreadKind.ISSUE, ThreadKind.PULL_REQUEST
    assert told(forge.open_issue, "Crash", by=STRANGER) == {(issue, STRANGER, Happening.OPENED, "")}
    forge.push(path, "topic", CODE)
    assert told(forge.open_pull_request, "topic", draft=True) == {(pull, PERSON, Happening.OPENED, "")}
    number = forge.pull_requests(path)[0].number
    assert told(forge.push, "topic", {"b": "2"}) == {(pull, PERSON, Happening.PUSHED, "")}
    assert told(forge.mark_ready, number) == {(pull, PERSON, Happening.READY, "")}
    assert told(forge.review, number, "", [("app.py", 1, "Hm")]) == {(pull, REVIEWER, Happening.REMARKED, "")}
    assert told(forge.review, number, verdict="approve") == {(pull, REVIEWER, Happening.REMARKED, "")}
    for kind, which in [(issue, 1), (pull, number)]:
        on = {"issue": kind is issue}
        assert told(forge.edit, which, "New", **on) == {(kind, PERSON, Happening.EDITED, "")}
        assert told(forge.edit, which, body="More", **on) == {(kind, PERSON, Happening.EDITED, "")}
        for label in ("bug", "api"):
            named = "" if forge.host == "gitea" else label
            assert told(forge.label, which, label, by=REVIEWER, **on) == {(kind, REVIEWER, Happening.LABELLED, named)}
        put = regreen.host.labellings(Thread(path, kind, which))
        assert [(each.actor, each.label) for each in put] == [(REVIEWER, "bug"), (REVIEWER, "api")]
        assert told(forge.comment, which, "Hi", by=STRANGER, **on) == {(kind, STRANGER, Happening.REMARKED, "")}
        assert told(forge.edit_comment, which, forge.comments(path, which, **on)[-1].id, "/regreen fix", **on) == set()
    assert told(forge.close, 1, issue=True) == {(issue, PERSON, Happening.CLOSED, "")}
    assert told(forge.reopen, 1, issue=True) == {(issue, PERSON, Happening.REOPENED, "")}
    with forge.hold_webhooks() as held:
        forge.close(path, number, by=REVIEWER)
    assert [each.by for each in regreen.notices(held, PullEnded) if each.repo.path == path] == [REVIEWER]
    assert told(forge.reopen, number) >= {(pull, PERSON, Happening.REOPENED, "")}
    forge.open_fork_pull_request(path, "idea", {"c": "3"})
    assert told(forge.push_to_fork, "idea", {"c": "4"}) == {(pull, STRANGER, Happening.PUSHED, "")}


def test_it_reads_every_page(forge, regreen, path):
    thread = propose(forge, path)
    names = [f"label {number}" for number in range(101 if forge.host != "gitea" else 51)]
    with forge.hold_webhooks():
        forge.label(path, thread.number, *names)
        forge.review(path, thread.number, "Many", [("app.py", 1, name) for name in names])

    assert sorted(regreen.host.labels(path)) == sorted(names)
    assert sorted(each.label for each in regreen.host.labellings(thread)) == sorted(names)
    assert [each.body for each in regreen.host.conversation(thread)] == ["Many", *names]
