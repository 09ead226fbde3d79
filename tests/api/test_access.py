import json
import stat
from datetime import timedelta

import pytest
from itsdangerous import TimestampSigner
from starlette.requests import Request
from starlette.responses import Response

from regreen_config.console import Console, Role
from regreen_console.access.callers import Caller
from regreen_console.access.sessions import Sessions
from regreen_store.tables import now
from tests.api.rig import AGENT, CONSOLE, OPERATOR, VIEWER, client, consoles, refusal, sign_in
from tests.checkouts import run_regreen

BARE = {"type": "http", "path": "/", "headers": []}


def with_cookie_of(response):
    return Request(BARE | {"headers": [(b"cookie", response.headers["set-cookie"].encode())]})


@pytest.fixture(scope="module")
def others(tmp_path_factory):
    """One with no settings, and a replica on which the operator's token is new and the agent's is a viewer's."""
    changed = CONSOLE | {"token": OPERATOR.upper(), "tokens": {"agent": {"token": AGENT}}}
    with consoles(tmp_path_factory.mktemp("access"), {}, {"console": changed}) as processes:
        yield processes


def test_the_first_start_makes_a_private_token_that_lasts_and_is_never_logged(others):
    fresh, _ = others
    token = run_regreen("token", environment=fresh.environment, cwd=fresh.folder).stdout.strip()

    with client(fresh.url, token) as api:
        assert api.get("/api/v1/me").json()["role"] == "operator"
        assert token not in api.post("/api/v1/pauses", json={"glob": token}).text
    assert stat.S_IMODE((fresh.folder / "state/console-token").stat().st_mode) == 0o600
    assert "`regreen token`" in fresh.output()
    assert token not in fresh.output()
    assert not (others[1].folder / "state/console-token").exists()


def test_each_token_has_its_own_name_and_role(regreen):
    for token, who in {
        OPERATOR: "console token operator",
        VIEWER: "viewer token viewer",
        AGENT: "agent operator",
    }.items():
        with client(regreen.front.url, token) as api:
            assert "{name} {role}".format_map(api.get("/api/v1/me").json()) == who
    assert regreen.list("token", "viewer") == [{"name": "viewer token", "role": "viewer", "token": VIEWER}]


@pytest.mark.parametrize(("token", "status"), [(VIEWER, 200), (OPERATOR, 401), (AGENT, 401)])
def test_a_session_holds_on_any_replica_until_its_token_or_role_changes(browser, others, token, status):
    sign_in(browser, f" {token}\n")
    assert browser.get(f"{others[1].url}/api/v1/me").status_code == status


def test_a_session_expires(regreen, monkeypatch):
    sessions, response = Sessions(Console(token=OPERATOR), regreen.store), Response()
    sessions.begin(Request(BARE), response, Caller("console token", Role.OPERATOR), by_token=True)
    request = with_cookie_of(response)

    for hours, is_in in ((11.9, True), (12.1, False)):
        moment = int((now() + timedelta(hours=hours)).timestamp())
        monkeypatch.setattr(TimestampSigner, "get_timestamp", lambda _, moment=moment: moment)
        assert bool(sessions.caller_of(request)) is is_in


def test_a_viewer_who_signs_a_cookie_with_their_own_token_is_still_that_viewer(regreen):
    sessions, response = Sessions(Console(viewer_token=VIEWER), regreen.store), Response()
    claimed = Caller("viewer token", Role.OPERATOR, {"github": "alice"})
    sessions.begin(Request(BARE), response, claimed, by_token=True)

    caller = sessions.caller_of(with_cookie_of(response))

    assert (caller.role, caller.logins) == (Role.VIEWER, {})


def test_a_changed_cookie_and_a_signed_out_one_are_worth_nothing(regreen, browser):
    csrf = sign_in(browser, VIEWER)
    cookie = browser.cookies["regreen_session"]

    def status(value):
        with client(regreen.front.url) as copy:
            return copy.get("/api/v1/me", headers={"Cookie": f"regreen_session={value}"}).status_code

    assert VIEWER not in cookie
    assert [status(one) for one in (cookie, cookie.replace("J", "K", 1), cookie.rpartition(".")[0], "..")] == [
        200,
        401,
        401,
        401,
    ]
    assert browser.post("/sign-out", data={"csrf": csrf}).headers["location"] == "/sign-in"
    assert status(cookie) == 401


def test_the_cookie_is_hidden_from_scripts_and_secure_behind_https(browser):
    plain = browser.post("/sign-in", data={"token": VIEWER})
    secure = browser.post("/sign-in", data={"token": VIEWER}, headers={"X-Forwarded-Proto": "https"})

    assert all(mark in plain.headers["set-cookie"] for mark in ("HttpOnly", "SameSite=lax"))
    assert ["Secure" in one.headers["set-cookie"] for one in (plain, secure)] == [False, True]


@pytest.mark.parametrize("token", ["", "wrong", OPERATOR[:-1], "ü" * 30])
def test_a_wrong_token_begins_no_session(browser, token):
    response = browser.post("/sign-in", data={"token": token})
    assert "problem=token" in response.headers["location"]
    assert not browser.cookies


@pytest.mark.parametrize(
    "wanted", ["//example.com", "/\\example.com", "/\t/example.com", "https://example.com", "javascript:1", "/\r\nX: y"]
)
def test_signing_in_leads_to_no_other_site(browser, wanted):
    assert browser.post("/sign-in", data={"token": VIEWER, "next": wanted}).headers["location"] == "/"


def test_signing_in_leads_back_to_the_page_that_was_wanted(browser):
    form = browser.get("/incidents?words=a%20b").next_request.url
    back = browser.post("/sign-in", data={"token": VIEWER, "next": form.params["next"]})
    assert back.headers["location"] == "/incidents?words=a%20b"


@pytest.mark.parametrize(
    "headers", [{"Origin": "https://example.com"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}]
)
def test_another_site_can_neither_sign_somebody_in_nor_write(browser, headers):
    assert browser.post("/sign-in", data={"token": OPERATOR}, headers=headers).status_code == 403
    own = {"X-CSRF-Token": sign_in(browser, OPERATOR), "Origin": str(browser.base_url)}
    assert browser.delete("/api/v1/pauses", headers=own).status_code == 200
    assert "another site" in refusal(browser.delete("/api/v1/pauses", headers=own | headers))


def test_a_proxys_own_authorization_does_not_hide_the_session_and_mcp_takes_no_cookie(browser):
    csrf = sign_in(browser, OPERATOR)
    assert browser.get("/api/v1/me", auth=("proxy", "user")).status_code == 200
    assert browser.post("/mcp", json={}, headers={"X-CSRF-Token": csrf}).status_code == 401


@pytest.mark.parametrize("path", ["/", "/sign-in", "/api/v1/me", "/api/v1/nothing"])
def test_every_answer_has_the_security_headers(browser, path):
    headers = browser.get(path).headers
    assert "frame-ancestors 'none'" in headers["content-security-policy"]
    assert (headers["x-content-type-options"], headers["cache-control"]) == ("nosniff", "no-store")


def test_a_body_past_the_limit_is_refused_with_or_without_a_length(api, browser):
    body = json.dumps({"glob": "x" * (2 << 20)}).encode()
    for content in (body, iter([body])):
        assert refusal(api.post("/pauses", content=content)) == "413 the request is larger than 2,048 KiB"
    assert browser.post("/sign-in", data={"token": "x" * 20_000}).status_code == 413


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"TOKEN": "hunter2"}, "16 or more"),
        ({"TOKEN": OPERATOR, "TOKENS__BOT__TOKEN": OPERATOR}, "are the same"),
        ({"URL": "https://example.com/regreen"}, "no path"),
        ({"OIDC__ISSUER": "http://example.com", "OIDC__CLIENT_ID": "1", "OIDC__CLIENT_SECRET": OPERATOR}, "https://"),
        (
            {"OIDC__ISSUER": "https://example.com", "OIDC__CLIENT_ID": "1", "OIDC__CLIENT_SECRET": OPERATOR},
            "console.url",
        ),
        ({}, "`regreen serve` makes it"),
    ],
)
def test_unsafe_settings_are_refused_without_repeating_the_secret(tmp_path, variables, words):
    environment = {f"REGREEN_CONSOLE__{name}": value for name, value in variables.items()}
    done = run_regreen("token", environment=environment | {"REGREEN_HOME": str(tmp_path)}, cwd=tmp_path)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert not any(secret in done.stderr for secret in ("hunter2", OPERATOR))


def test_only_the_console_needs_the_oidc_secret(tmp_path):
    oidc = "{issuer: 'https://login.example.com', client_id: regreen}"
    (tmp_path / "regreen.yaml").write_text(f"console: {{url: 'https://example.com', oidc: {oidc}}}")
    here = {"environment": {"REGREEN_HOME": str(tmp_path)}, "cwd": tmp_path}

    serving = run_regreen("serve", "console", "--port", "0", **here)

    assert (serving.returncode, "REGREEN_CONSOLE__OIDC__CLIENT_SECRET" in serving.stderr) == (2, True)
    assert run_regreen("incidents", **here).stdout == "No incidents.\n"
