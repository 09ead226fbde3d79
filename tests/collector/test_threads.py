"""The collector, with a token of another account than the writer's, turns what people do into news, once."""

import uuid
from dataclasses import replace

import pytest
from sqlalchemy import select

from regreen_collector.enrolment import enrol
from regreen_collector.handlers import handlers
from regreen_collector.intake import Intake
from regreen_config.flows import Flow
from regreen_config.settings import Settings
from regreen_events.catalog import IssueAsked, PollDue, Service, ThreadStirred
from regreen_events.envelope import Envelope
from regreen_events.threads import Happening, Thread, ThreadKind
from regreen_providers.forges import Forges
from regreen_repo.mirrors import Mirrors
from regreen_store.accounts import note_account, note_deed
from regreen_store.dispatch import Dispatcher
from regreen_store.store import Store
from regreen_store.tables import OutboxRow, SkipRow, now
from tests.forges.connected import Connected, delivery
from tests.forges.records import BOT, PERSON, REVIEWER, STRANGER
from tests.forges.systems import SYSTEMS
from tests.stories.installation import wait_for

TOKEN = "ghp_" + "Zq8Lm3Xv" * 5
ON_ONE = pytest.mark.parametrize("forge", ["github"], indirect=True)


@pytest.fixture(scope="module", params=["github", "gitlab", "gitea"])
def forge(request):
    with SYSTEMS[request.param]() as forge:
        yield forge


class Collector:
    def __init__(self, forge, folder, flows=("issues",), files=None):
        self.forge, self.connected = forge, Connected(forge)
        self.path = forge.create_repository(f"talk-{uuid.uuid4().hex[:8]}", {"app.py": "one\n", **(files or {})}, {})
        self.repo, self.store = self.connected.repo(self.path), Store(f"sqlite:///{folder}/regreen.db")
        settings = Settings(**forge.settings(write=False), repositories=[self.path], policy={"flows": flows})
        self._intake = Intake(self.store, settings)
        forges = Forges(self.connected.providers, settings, Mirrors(folder / "mirrors", {}))
        self._dispatcher = Dispatcher(self.store, handlers(forges, self.store))
        self._delivered, self._told = len(forge.hooks.emitted), 0
        self.enrol()
        with self.store.transaction() as transaction:
            note_account(transaction, forge.host, BOT)

    def enrol(self):
        with self.store.transaction() as transaction:
            enrol(transaction, [])
            enrol(transaction, [self.path])

    def hear(self):
        """The news that the deliveries since the last call bring, when each comes twice under different ids."""
        hooks = self.forge.hooks.emitted[self._delivered :]
        self._delivered += len(hooks)
        webhook = self.connected.providers[self.forge.host].webhook
        for hook in hooks * 2:
            ids = dict.fromkeys(("x-github-delivery", "webhook-id"), str(uuid.uuid4()))
            self._intake.receive(self.forge.host, webhook, delivery(replace(hook, headers=hook.headers | ids)))
        return self.handle()

    def poll(self):
        return self.handle(PollDue(repo=self.repo))

    def handle(self, *events):
        with self.store.transaction() as transaction:
            for event in events:
                transaction.emit(event)
        while due := self.rows(OutboxRow, service=Service.COLLECTOR, state="pending"):
            assert due[0].error is None, due[0].error
            self._dispatcher.deliver(due[0].id)
        rows = sorted(self.rows(OutboxRow, type=ThreadStirred.type), key=lambda row: row.position)[self._told :]
        self._told += len(rows)
        self.stirred = [Envelope.decode(row.body).event for row in rows]
        self.news = [event.news for event in self.stirred]
        return [
            (news.what, news.actor, news.can_write, news.remark.body if news.remark else news.label)
            for news in self.news
        ]

    def rows(self, table, **where):
        with self.store.reading() as session:
            return list(session.scalars(select(table).filter_by(**where)))


@pytest.fixture
def collector(forge, tmp_path):
    return Collector(forge, tmp_path)


def test_an_issues_life_is_told_once_whether_a_webhook_or_a_poll_tells(forge, collector):
    path, on = collector.path, {"issue": True}
    number = forge.open_issue(path, "Crash", f"With {TOKEN}\n" + "long " * 10_000, by=STRANGER)
    assert collector.hear() == [("opened", STRANGER, False, "")]
    [news] = collector.news
    assert news.issue.body.startswith("With [redacted]\n")
    assert (len(news.issue.body), news.default.commit) == (20_000, forge.head(path))

    forge.label(path, number, "bug", by=REVIEWER, **on)
    said = forge.comment(path, number, f"Use {TOKEN}", **on)
    forge.edit(path, number, "A crash", **on)
    assert collector.hear() == [
        ("labelled", REVIEWER, True, "bug"),
        ("remarked", PERSON, True, "Use [redacted]"),
        ("edited", PERSON, True, ""),
    ]
    forge.edit_comment(path, number, said, "/regreen fix", **on)
    assert collector.hear() + collector.poll() == []

    for _ in range(2):
        forge.close(path, number, **on)
        assert collector.poll() == [("closed", "", False, "")]
        assert collector.hear() == []
        forge.reopen(path, number, **on)
        assert [what for what, *_ in collector.hear() + collector.poll()] == ["reopened"]


def test_a_poll_finds_what_no_webhook_told(forge, collector):
    path = collector.path
    forge.open_issue(path, "Crash", labels=["bug"])
    forge.push(path, "topic", {"app.py": "one\ntwo\n"})
    number = forge.open_pull_request(path, "topic", draft=True)
    forge.review(path, number, "Nearly", [("app.py", 2, "Why two?")])

    assert sorted(collector.poll()) == [
        ("labelled", PERSON, True, "bug"),
        ("opened", PERSON, True, ""),
        ("opened", PERSON, True, ""),
        ("remarked", REVIEWER, True, "Nearly"),
        ("remarked", REVIEWER, True, "Why two?"),
    ]
    assert collector.hear() + collector.poll() == []

    head = forge.push(path, "topic", {"b": "2"})
    forge.mark_ready(path, number)
    assert [what for what, *_ in collector.poll()] == ["pushed", "ready"]
    assert collector.news[0].pull_request.commit == head
    assert collector.hear() + collector.poll() == []


def test_a_review_is_told_remark_by_remark_and_our_own_doing_is_not_told(forge, collector):
    path, writer = collector.path, collector.connected.writer
    forge.push(path, "topic", {"app.py": "one\ntwo\n"})
    thread = Thread(path, ThreadKind.PULL_REQUEST, forge.open_pull_request(path, "topic"))
    forge.review(path, thread.number, "Nearly", [("app.py", 2, "Why two?")])
    assert [said for *_, said in collector.hear()] == ["", "Nearly", "Why two?"]

    writer.reply(path, thread.number, collector.news[-1].remark, "<!-- regreen:reply -->\nFor luck")
    writer.add_comment(thread, "<!-- regreen:status -->\n/regreen fix")
    with collector.store.transaction() as transaction:
        note_deed(transaction, collector.repo, thread, Happening.LABELLED, "Auto-Fix")
    writer.add_labels(thread, ["auto-fix"])
    ours = Thread(path, ThreadKind.ISSUE, writer.open_issue(path, "Red", "<!-- regreen:red -->\nmain").number)
    writer.close(ours)
    forge.close(path, thread.number, by=REVIEWER)

    assert collector.hear() + collector.poll() == [("closed", REVIEWER, True, "")]


@ON_ONE
def test_nothing_from_before_the_enrolment_is_news(forge, collector):
    number = forge.open_issue(collector.path, "Old", labels=["bug"])
    forge.comment(collector.path, number, "/regreen fix", issue=True)
    second = now().replace(microsecond=0)
    wait_for("the next second", lambda: now().replace(microsecond=0) > second)
    collector.enrol()

    forge.comment(collector.path, number, "Still there", issue=True)

    assert collector.poll() == [("remarked", PERSON, True, "Still there")]


@ON_ONE
def test_with_no_flow_on_only_a_skip_is_stored_and_no_thread_is_polled(forge, tmp_path):
    collector = Collector(forge, tmp_path, flows=())
    forge.open_issue(collector.path, "Crash")
    asked = len(forge.server.requests)

    assert collector.hear() == []
    assert collector.rows(OutboxRow) == []
    assert {row.reason for row in collector.rows(SkipRow)} == {"no flow is on for the repository"}
    assert collector.poll() == []
    assert not [request for request in forge.server.requests[asked:] if "/issues" in request.path]


@ON_ONE
def test_each_flow_that_the_repository_leaves_on_is_told_and_the_console_can_ask(forge, tmp_path):
    collector = Collector(forge, tmp_path, ("triage", "issues", "review"), {".regreen.yml": "flows: [triage, issues]"})
    number = forge.open_issue(collector.path, "Crash", by=STRANGER)
    collector.hear()
    assert [event.flow for event in collector.stirred] == [Flow.TRIAGE, Flow.ISSUES]

    asked = [IssueAsked(repo=collector.repo, number=each, by="dana") for each in (number, 99)]

    assert collector.handle(*asked) == [("remarked", "dana", True, "")]
    assert (collector.stirred[0].flow, collector.news[0].command.verb) == (Flow.ISSUES, "fix")
    assert any("issue 99" in row.subject and "404" in row.reason for row in collector.rows(SkipRow))


@ON_ONE
def test_a_token_that_may_not_ask_for_access_grants_none_and_says_so(forge, collector):
    forge.open_issue(collector.path, "Crash")
    forge.server.fail_next("GET", "/permission$", 403)

    assert collector.hear() == [("opened", PERSON, False, "")]
    assert any("an account that can push" in row.reason for row in collector.rows(SkipRow))
