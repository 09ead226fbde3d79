"""Plans with a notice, handed to the operator, whose destinations are a local HTTP server."""

import base64
import hashlib
import hmac
import logging
import re
import ssl
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest
import trustme
from cloudevents.core.formats.json import JSONFormat
from standardwebhooks import Webhook, WebhookVerificationError

from regreen_config.settings import Settings
from regreen_events.catalog import PlanMade
from regreen_events.forge import LOCAL, Repo, Run, RunRef, Status
from regreen_events.plans import Notify, Plan
from regreen_operator import notifying
from regreen_operator.handlers import handlers
from regreen_providers.forges import Forges
from regreen_store.dispatch import Dispatcher
from regreen_store.locks import LocalLocks
from regreen_store.store import Store
from regreen_store.tables import SkipRow, now
from tests.operator.receiver import receiver
from tests.store.rig import emit, let_time_pass, rows

KEY = base64.b64encode(b"a key of thirty-two bytes, or so").decode()
SECRET = f"whsec_{KEY}"
HOOK = "/hooks/T0PSECRETPATH?key=the-query-secret"
LINK = "https://forge.example/acme/app/pull/7"
FIX = Notify(topic="fix-1", kind="fix", title="A fix for app", text="Größe 漢 is unused", url=LINK)
CHATS = ["slack", "feishu", "wecom", "jira"]
FORMATS = ["cloudevents", *CHATS]


class Desk:
    def __init__(self, store, folder, server):
        self.store, self.folder, self.server = store, folder, server

    def to(self, format, **changes):
        path = "/jira/" if format == "jira" else HOOK
        return {"format": format, "url": self.server.url + path, "secret": SECRET, "project": "OPS"} | changes

    def tell(self, *destinations, step=FIX, mode="observe", **network):
        """Gives the recorded reasons why notices were not delivered."""
        notify = {f"team-{number}": destination for number, destination in enumerate(destinations)}
        settings = Settings(repositories=["*"], policy={"mode": mode}, notify=notify, network=network)
        repo, ref = Repo(host=LOCAL, path="acme/app"), RunRef(ci=LOCAL, project="acme/app", id="1")
        run = Run(ref=ref, repo=repo, workflow="CI", status=Status.FAILED, branch="main", commit="0", started_at=now())
        plan = Plan(id="plan", incident="incident-1", made_at=now(), base=run, occasion="", steps=[step])
        empty = SimpleNamespace(host=SimpleNamespace(default_branch=lambda path: "main", branch=lambda *_: None))
        operator = handlers(Forges({LOCAL: empty}, settings, None), {}, None, LocalLocks(self.store, self.folder), None)
        event_id = emit(self.store, PlanMade(repo=repo, plan=plan))
        Dispatcher(self.store, operator).deliver(event_id)
        [row] = rows(self.store, id=event_id)
        assert row.state == "done", row.error
        return [skip.reason for skip in rows(self.store, SkipRow)]

    def sent(self, destination, **words):
        assert self.tell(destination, step=FIX.model_copy(update=words)) == []
        [request] = self.server.requests
        return request


@pytest.fixture
def desk(tmp_path, monkeypatch):
    for name in ("http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with closing(Store(f"sqlite:///{tmp_path}/db", ["our-own-secret"])) as store, receiver() as server:
        yield Desk(store, tmp_path, server)


def texts(value):
    if isinstance(value, dict | list):
        return [text for part in (value.values() if isinstance(value, dict) else value) for text in texts(part)]
    return [value] if isinstance(value, str) else []


@pytest.mark.parametrize("secret", [SECRET, KEY, f" {SECRET.rstrip('=')}\r\n"])
def test_a_cloud_event_is_signed_as_a_standard_webhook(desk, secret):
    request = desk.sent(desk.to("cloudevents", secret=secret))

    Webhook(SECRET).verify(request.body, request.headers)
    with pytest.raises(WebhookVerificationError):
        Webhook(SECRET).verify(request.body.replace(b"unused", b"in use"), request.headers)
    event = JSONFormat().read(None, request.body)
    assert (request.target, request.headers["content-type"]) == (HOOK, "application/cloudevents+json")
    assert (event.get_type(), event.get_subject()) == ("dev.regreen.notice.fix", "local:acme/app")
    assert event.get_id() == request.headers["webhook-id"]
    assert event.get_data() == {"incident": "incident-1", "title": FIX.title, "text": FIX.text, "url": LINK}


def test_slack(desk):
    message = desk.sent(desk.to("slack")).json

    assert message["text"] == FIX.title
    assert [(block["type"], block["text"]["type"], block["text"]["text"]) for block in message["blocks"]] == [
        ("header", "plain_text", FIX.title),
        ("section", "plain_text", FIX.text),
        ("section", "mrkdwn", f"<{LINK}|Open the pull request>"),
    ]


def test_feishu(desk):
    message = desk.sent(desk.to("feishu")).json

    signature = hmac.new(f"{message['timestamp']}\n{SECRET}".encode(), digestmod=hashlib.sha256).digest()
    assert (message["msg_type"], base64.b64decode(message["sign"])) == ("post", signature)
    assert message["content"]["post"]["zh_cn"] == {
        "title": FIX.title,
        "content": [[{"tag": "text", "text": FIX.text}], [{"tag": "a", "text": "Open the pull request", "href": LINK}]],
    }


def test_wecom(desk):
    message = desk.sent(desk.to("wecom")).json

    assert message == {"msgtype": "text", "text": {"content": f"{FIX.title}\n{FIX.text}\n{LINK}"}}


@pytest.mark.parametrize(
    ("user", "authorization"), [("", "Bearer token"), ("me@acme.example", "Basic bWVAYWNtZS5leGFtcGxlOnRva2Vu")]
)
def test_jira(desk, user, authorization):
    request = desk.sent(desk.to("jira", user=user, secret="token\n"), kind="report")

    assert (request.target, request.headers["authorization"]) == ("/jira/rest/api/2/issue", authorization)
    assert request.json["fields"] == {
        "project": {"key": "OPS"},
        "issuetype": {"name": "Task"},
        "summary": FIX.title,
        "description": f"{{noformat}}\n{FIX.text}\n{{noformat}}\n[Open the details|{LINK}]",
    }


@pytest.mark.parametrize("format", CHATS)
def test_outside_text_stays_text_and_mentions_nobody(desk, format):
    words = (
        '<!channel> <@U1> <at user_id="all">x</at> @all @\0here [~admin] {noformat} {no\x1bformat} \u202e'
        "<https://bait.example|click> www.bait.example 192.0.2.1 the end"
    )

    shown = "\n".join(texts(desk.sent(desk.to(format), title=words[:60], text=words, url="javascript:alert(1)").json))

    assert "the end" in shown
    assert not re.search(r"@\w|://|bait\.example|192\.0\.2\.1|javascript|[\0\x1b\u202e]", shown)
    if format == "jira":
        assert (shown.count("{noformat}"), shown.count("[~")) == (2, 0)
    else:
        assert "<" not in shown


@pytest.mark.parametrize("format", FORMATS)
def test_a_link_cannot_end_itself(desk, format):
    shown = "\n".join(texts(desk.sent(desk.to(format), url=f"{LINK}|a> <!here>]\n[~b]").json))

    assert f"{LINK}%7Ca%3E%20%3C%21here%3E%5D%0A%5B" in shown


@pytest.mark.parametrize("format", FORMATS)
def test_no_secret_goes_out(desk, format):
    words = "it printed our-own-secret and our-own\0-secret"

    request = desk.sent(desk.to(format), title=words, text=words, url=f"{LINK}?token=our-own-secret")

    assert b"it printed" in request.body
    assert b"our-own" not in request.body


def test_long_text_is_cut_to_what_each_system_takes(desk):
    step = FIX.model_copy(update={"title": "漢&<" * 2000, "text": "🙂&<" * 9000})

    assert desk.tell(*map(desk.to, CHATS), step=step) == []

    slack, feishu, wecom, jira = desk.server.requests
    header, section, _ = (block["text"]["text"] for block in slack.json["blocks"])
    assert (len(header) <= 150, len(section) <= 3000) == (True, True)
    assert re.fullmatch(r"(🙂|&amp;|&lt;)+\.\.\.", section)
    assert len(feishu.body) < 20_000
    assert len(wecom.json["text"]["content"].encode()) <= 2048
    assert wecom.json["text"]["content"].endswith(f"...\n{LINK}")
    assert len(jira.json["fields"]["summary"]) < 255


def test_each_destination_hears_of_a_topic_once_and_only_of_its_repositories(desk):
    destinations = [desk.to("slack"), desk.to("jira", repositories=["other/*"]), desk.to("wecom")]

    for topic in ("one", "one", "two"):
        assert desk.tell(*destinations, step=FIX.model_copy(update={"topic": topic})) == []

    assert ["blocks" in request.json for request in desk.server.requests] == [True, False, True, False]


def test_shadow_mode_sends_nothing(desk):
    desk.tell(desk.to("slack"), mode="shadow")

    assert desk.server.requests == []


@pytest.mark.parametrize(
    ("format", "answer", "reason"),
    [
        ("cloudevents", None, "RemoteProtocolError"),
        ("cloudevents", (500, b"x " * 2**20), "it answered 500: x x"),
        ("cloudevents", (307, b""), "redirects are not followed"),
        ("slack", (429, b"rate_limited\0\xff"), "it answered 429: rate_limited"),
        ("slack", (200, b"<html>Sign in"), "it answered 200: <html>Sign in"),
        ("feishu", (200, b'{"code": 19021, "msg": "sign match fail"}'), "sign match fail"),
        ("wecom", (200, b'{"errcode": 93000}'), "93000"),
        ("jira", (200, b"[" * 60_000), "it answered 200"),
    ],
    ids=["hung up", "500", "redirect", "429", "login page", "feishu", "wecom", "deep"],
)
def test_a_notice_that_fails_is_recorded_and_not_tried_again(desk, format, answer, reason):
    desk.server.answer = lambda: answer

    desk.tell(desk.to(format))
    [recorded] = desk.tell(desk.to(format))

    assert reason in recorded
    assert len(recorded) < 400
    assert len(desk.server.requests) == 1


def test_a_destination_that_never_answers_holds_up_no_other(desk, monkeypatch):
    monkeypatch.setattr(notifying, "TIMEOUT_SECONDS", 1)
    over = threading.Event()
    with receiver() as silent:
        silent.answer = lambda: over.wait(30) and None
        reasons = desk.tell(desk.to("slack", url=silent.url), desk.to("wecom"))
        over.set()

    assert reasons[0].startswith("ReadTimeout")
    assert len(desk.server.requests) == 1


def test_a_notice_is_not_repeated_by_the_operator_that_takes_over_from_a_killed_one(desk, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(notifying, "accepted", die)
        with pytest.raises(KeyboardInterrupt):
            desk.tell(desk.to("slack"))
    let_time_pass(desk.store)
    desk.tell(desk.to("slack"))

    assert len(desk.server.requests) == 1


@pytest.mark.parametrize("format", ["slack", "jira"])
def test_an_error_page_that_quotes_the_request_leaks_nothing(desk, format, caplog):
    caplog.set_level(logging.INFO)
    request = desk.server.requests
    desk.server.answer = lambda: (404, f"No {request[0].target} for {request[0].headers.get('authorization')}".encode())

    [reason] = desk.tell(desk.to(format))

    assert reason.startswith("it answered 404: No")
    assert not re.search(f"T0PSECRETPATH|the-query-secret|{KEY[:20]}", reason + caplog.text)


@pytest.mark.parametrize(
    ("format", "changes", "reason"),
    [
        ("slack", {"url": "hooks/T0PSECRETPATH"}, "must begin with http"),
        ("slack", {"url": "http://127.0.0.1:T0PSECRETPATH/"}, "stray characters"),
        ("cloudevents", {"secret": None}, "needs a secret in base64"),
        ("cloudevents", {"secret": "T0PSECRETPATH!"}, "needs a secret in base64"),
        ("jira", {"project": ""}, "needs a project"),
        ("jira", {"secret": "T0PSECRETPATH\nmore"}, "stray characters"),
        ("jira", {"secret": "T0PSECRETPATH\0"}, "stray characters"),
    ],
)
def test_a_destination_that_is_set_up_wrongly_is_named_and_gets_nothing(desk, format, changes, reason):
    [recorded] = desk.tell(desk.to(format, **changes))

    assert reason in recorded
    assert "T0PSECRETPATH" not in recorded
    assert rows(desk.store, SkipRow)[0].subject == "notification fix-1 to team-0"
    assert desk.server.requests == []


def test_a_private_authority_is_trusted_only_through_the_ca_bundle(desk, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    with receiver(tls) as server:
        destination = desk.to("slack", url=server.url + HOOK)
        desk.tell(destination)
        [reason] = desk.tell(destination, destination, ca_bundle=tmp_path / "ca.pem")

    assert "CERTIFICATE_VERIFY_FAILED" in reason
    assert len(server.requests) == 1


def test_a_notice_goes_through_the_proxy_unless_its_host_is_exempt(desk):
    plain, secure = desk.to("slack"), desk.to("slack", url=desk.server.url.replace("http", "https") + HOOK)

    with receiver() as proxy:
        desk.tell(plain, secure, proxy=proxy.url)
        assert desk.server.requests == []
        desk.tell(plain, step=FIX.model_copy(update={"topic": "two"}), proxy=proxy.url, no_proxy="127.0.0.1")

    tunnel = desk.server.url.removeprefix("http://")
    assert [request.target for request in proxy.requests] == [plain["url"], tunnel]
    assert len(desk.server.requests) == 1
