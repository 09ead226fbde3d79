"""The provider has a private CA, and the console reaches it through a proxy."""

import ssl
from types import SimpleNamespace

import httpx
import pytest
import trustme

from tests.api.identity_provider import CLIENT, SECRET, IdentityProvider, new_key
from tests.api.rig import client, consoles, refusal
from tests.forges.proxy import Proxy
from tests.forges.records import BOT, READER, REVIEWER, STRANGER
from tests.samples import UNFORMATTED

PUBLIC = "http://regreen.test"
ON_CALL = {"email": "pat@acme.test", "email_verified": True, "groups": ["staff", "on-call"]}


@pytest.fixture(scope="module")
def sso(regreen, tmp_path_factory):
    """Two replicas of the installation's console that share no state folder, and one that names nobody."""
    folder, authority = tmp_path_factory.mktemp("oidc"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with IdentityProvider(tls) as provider, Proxy([provider]) as proxy:
        oidc = {"issuer": provider.issuer, "client_id": CLIENT, "client_secret": SECRET}
        people = {
            "operators": {"groups": ["on-call"]},
            "viewers": {"emails": ["*@acme.test"]},
            "login_claims": {"github": "forge_login"},
        }
        forge = regreen.forge.settings(write=False)
        direct = httpx.URL(forge["github"]["api_url"]).netloc.decode()
        shared = forge | {
            "database_url": str(regreen.store.engine.url),
            "network": {"ca_bundle": str(folder / "ca.pem"), "proxy": proxy.url, "no_proxy": direct},
        }
        settings = [shared | {"console": {"url": PUBLIC, "oidc": oidc | more}} for more in (people, people, {})]
        with consoles(folder, *settings) as (first, second, closed):
            trust = ssl.create_default_context(cafile=folder / "ca.pem")
            yield SimpleNamespace(
                provider=provider, proxy=proxy, first=first, second=second, closed=closed, trust=trust
            )


@pytest.fixture
def browser(sso):
    with client(sso.second.url, verify=sso.trust) as session:
        yield session


def at_the_provider(browser, console):
    """Gives the path and query that the provider sends the browser back to."""
    away = browser.get(f"{console.url}/sign-in/oidc", params={"next": "/queue"})
    back = browser.get(away.headers["location"]).headers["location"]
    assert back.startswith(f"{PUBLIC}/sign-in/callback?")
    return back.removeprefix(PUBLIC)


def sign_in(sso, browser, claims, **how):
    """It begins on one replica and ends on the other. Gives where it leads."""
    sso.provider.vouch_for(claims, **how)
    return browser.get(at_the_provider(browser, sso.first)).headers["location"]


@pytest.mark.parametrize(
    ("claims", "userinfo", "who"),
    [
        (ON_CALL, {}, "pat@acme.test operator"),
        ({}, ON_CALL, "pat@acme.test operator"),
        (ON_CALL | {"groups": ["on-call-alumni"]}, {}, "pat@acme.test viewer"),
        ({"groups": "on-call", "email": "boss@acme.test", "preferred_username": "boss"}, {}, "oidc:7 operator"),
    ],
)
def test_groups_and_addresses_give_the_role(sso, browser, claims, userinfo, who):
    assert sign_in(sso, browser, claims, userinfo=userinfo) == "/queue"

    for replica in (sso.first, sso.second):
        assert "{name} {role}".format_map(browser.get(f"{replica.url}/api/v1/me").json()) == who
    assert browser.get(f"{sso.closed.url}/api/v1/me").status_code == 401
    assert sso.proxy.seen


@pytest.mark.parametrize(
    ("claims", "userinfo"),
    [
        ({"email": "pat@acme.test"}, {}),
        ({"email": "pat@acme.test", "email_verified": False}, {}),
        ({"email": "pat@acme.test"}, {"email": "mallory@example.com", "email_verified": True}),
        ({"email": "pat@acme.test.example.com", "email_verified": True, "groups": "not-on-call"}, {}),
    ],
)
def test_anybody_else_is_turned_away(sso, browser, claims, userinfo):
    assert "problem=no-role" in sign_in(sso, browser, claims, userinfo=userinfo)
    assert browser.get("/api/v1/me").status_code == 401


def test_by_default_nobody_is_let_in_and_no_token_is_made(sso, browser):
    sso.provider.vouch_for(ON_CALL)
    assert "problem=no-role" in browser.get(sso.closed.url + at_the_provider(browser, sso.closed)).headers["location"]
    assert "lets nobody in" in sso.closed.output()
    assert not (sso.closed.folder / "state/console-token").exists()


@pytest.mark.parametrize(
    ("claims", "how"),
    [
        ({"nonce": "of another sign-in"}, {}),
        ({"nonce": None, "nonce_supported": False}, {}),
        ({"aud": "another client"}, {}),
        ({"iss": "https://example.com/"}, {}),
        ({"exp": 1_000_000_000}, {}),
        ({}, {"key": new_key()}),
        ({}, {"algorithm": "none"}),
        ({}, {"algorithm": "HS256", "key": "a key that anybody could have chosen"}),
        ({}, {"userinfo": {"sub": "8"}}),
    ],
)
def test_an_id_token_that_is_not_for_this_sign_in_is_refused(sso, browser, claims, how):
    assert "problem=provider" in sign_in(sso, browser, ON_CALL | claims, **how)
    assert browser.get("/api/v1/me").status_code == 401


def test_a_code_works_only_in_the_browser_that_asked_for_it(sso, browser):
    sso.provider.vouch_for(ON_CALL)
    with client(sso.second.url, verify=sso.trust) as other:
        theirs = httpx.URL(at_the_provider(other, sso.first))

    assert "problem=stale" in browser.get(theirs).headers["location"]
    ours = httpx.URL(at_the_provider(browser, sso.first))
    assert "problem=stale" in browser.get(theirs).headers["location"]
    assert "problem=provider" in browser.get(ours.copy_set_param("code", theirs.params["code"])).headers["location"]
    assert browser.get("/api/v1/me").status_code == 401


def test_a_provider_that_fails_is_told_of_in_the_log(sso, browser):
    sso.provider.fail_next("POST", "/token", 503)
    assert "problem=provider" in sign_in(sso, browser, ON_CALL)
    assert "503" in sso.second.output()
    assert SECRET not in sso.second.output()


def test_only_the_claim_that_the_settings_name_says_who_approves(sso, browser, project):
    shop = project({".regreen.yml": "protected: ['maths.*']\n"})
    shop.push({"maths.py": UNFORMATTED})

    def approve(claims):
        sign_in(sso, browser, ON_CALL | claims)
        [seen] = browser.get("/api/v1/approvals", params={"repo": shop.path}).json()["items"]
        return browser.post(
            f"/api/v1/approvals/{seen['id']}/approve",
            json={"version": seen["version"], "commit": seen["commit"]},
            headers={"X-CSRF-Token": browser.get("/api/v1/me").json()["csrf"]},
        )

    assert "403 only a person" in refusal(approve({"preferred_username": REVIEWER, "nickname": REVIEWER}))
    assert "no write access" in refusal(approve({"forge_login": STRANGER}))
    for ours in (BOT.upper(), READER, "dependabot[bot]"):
        assert "a bot's account" in refusal(approve({"forge_login": ours}))
    assert approve({"forge_login": REVIEWER}).json()["decided_by"] == REVIEWER
    shop.regreen.settle()
    assert len(shop.fixes) == 1
