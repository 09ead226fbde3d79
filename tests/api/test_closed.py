"""Every route of a full `regreen serve`, found from the application itself."""

import re

import pytest
from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from starlette.routing import Mount

from regreen.serving.mesh import build_node
from regreen.serving.web import build_app
from regreen.wiring import Installation
from regreen_config.settings import load_settings
from regreen_events.catalog import Service
from tests.api.rig import OPERATOR, VIEWER, client, contents, sign_in

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
OPEN = {
    *((method, path) for method in ("GET", "HEAD") for path in ("/healthz", "/readyz", "/metrics")),
    ("GET", "/sign-in"),
    ("POST", "/sign-in"),
    ("GET", "/static/console.css"),
}


def routes_of(app, prefix=""):
    for route in iter_route_contexts(app.routes):
        inner = getattr(route.original_route, "app", None)
        if isinstance(inner, FastAPI):
            yield from routes_of(inner, prefix + route.path.partition("/{")[0])
        else:
            path = prefix + route.path + ("/{file}" if isinstance(route.original_route, Mount) else "")
            yield from ((method, path) for method in route.methods or METHODS)


@pytest.fixture(scope="module")
def routes(regreen, tmp_path_factory):
    """Built as the server builds them, from its settings."""
    file = regreen.front.folder / "regreen.yaml"
    settings = load_settings(file).model_copy(update={"home": tmp_path_factory.mktemp("routes")})
    node, _, _ = build_node(Installation(settings, file), list(Service))
    found = set(routes_of(build_app(node, lambda: True)))
    node.store.close()
    return found


def filled(path, value="x"):
    return re.sub(r"{.*?}", value, path.replace("{instance:path}", "github"))


def is_turned_away(response):
    return response.status_code == 401 or response.headers.get("location", "").partition("?")[0] == "/sign-in"


def test_the_walk_reaches_every_kind_of_route(routes):
    paths = {filled(path) for _, path in routes}
    assert {"/", "/healthz", "/webhooks/github", "/mcp", "/api/v1/openapi.json", "/static/console.css"} <= paths


@pytest.mark.parametrize("token", [None, "not-one-of-the-console's"])
def test_a_stranger_gets_only_health_metrics_and_the_way_to_sign_in(regreen, routes, red, token):
    with client(regreen.front.url, token) as stranger:
        for method, path in sorted(routes):
            if (method, filled(path)) not in OPEN:
                response = stranger.request(method, filled(path, red.incidents[0].id))
                assert is_turned_away(response), (method, path, response.status_code)
                assert red.path not in response.text
        assert red.path not in stranger.get("/sign-in").text + stranger.get("/metrics").text


@pytest.mark.parametrize(
    "path", ["/static/../api/v1/me", "/static/%2e%2e/api/v1/me", "/sign-in/../api/v1/me", "//api/v1/me", "/docs"]
)
def test_no_spelling_of_a_path_gets_around_the_gate(browser, path):
    request = browser.build_request("GET", "/", extensions={"target": path.encode()})
    response = browser.send(request)
    assert is_turned_away(response) or response.status_code == 404


def test_a_forge_or_a_probe_with_a_mistyped_url_is_not_sent_to_a_page_that_says_200(browser):
    answers = [browser.post(path, json={}) for path in ("/", "/hooks/github")]
    answers += [browser.post("/webhook/github", data={"payload": "{}"}), browser.get("/readyz/")]

    assert [answer.status_code for answer in answers] == [401] * 4
    assert browser.post("/sign-out", data={"csrf": "expired"}).headers["location"] == "/sign-in"


def writes(routes):
    others = ("/sign-in", "/sign-out", "/webhooks/", "/mcp")
    return sorted(one for one in routes if one[0] not in ("GET", "HEAD") and not one[1].startswith(others))


def test_a_viewer_reads_and_changes_nothing(regreen, routes, red, browser):
    incident, csrf = red.incidents[0].id, sign_in(browser, VIEWER)
    before = contents(regreen)

    with client(regreen.front.url, VIEWER) as program:
        for viewer in (browser, program):
            for method, path in writes(routes):
                response = viewer.request(method, filled(path, incident), headers={"X-CSRF-Token": csrf}, json={})
                assert response.status_code == (422 if path == "/api/v1/diagnose" else 403), (method, path)
        for method, path in routes:
            if method == "GET" and path.startswith("/api/"):
                status = program.get(filled(path, incident)).status_code
                assert status not in (401, 403, 500), path

    assert contents(regreen) == before


def test_no_write_takes_a_cookie_without_its_own_csrf_token(regreen, routes, red, browser):
    with client(regreen.front.url) as other:
        another_sessions = sign_in(other, OPERATOR)
    sign_in(browser, OPERATOR)
    before = contents(regreen)

    for method, path in [*writes(routes), ("POST", "/sign-out")]:
        for proof in ({}, {"data": {"csrf": another_sessions}}, {"headers": {"X-CSRF-Token": ""}}):
            assert browser.request(method, filled(path, red.incidents[0].id), **proof).status_code == 403, path

    assert contents(regreen) == before
