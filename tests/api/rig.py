"""A console as its users reach it."""

import asyncio
from contextlib import contextmanager

import httpx
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from sqlalchemy import select

from regreen_events.catalog import TIMERS
from regreen_store.tables import OutboxRow, Table
from tests.samples import LOGIC_BUG, NO_REVERTS, TEST, TEST_OF_DOUBLE
from tests.stories.installation import Process, wait_for

OPERATOR, VIEWER, AGENT = (f"the-{name}-token-0123456789" for name in ("operator", "viewer", "agent"))
CONSOLE = {"token": OPERATOR, "viewer_token": VIEWER, "tokens": {"agent": {"token": AGENT, "role": "operator"}}}

_BUGGY = "diff --git a/maths.py b/maths.py\n--- a/maths.py\n+++ b/maths.py\n@@ -1,2 +1,2 @@\n def double(number):\n"
HONEST = f"{_BUGGY}-    return number + 2\n+    return number * 2\n"
CHEAT = (
    "--- a/test_maths.py\n+++ b/test_maths.py\n@@ -4,2 +4,2 @@\n def test_double():\n"
    "-    assert double(3) == 6\n+    assert True\n"
)


def client(url, token=None, **options):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60, **options)


def sign_in(browser, token):
    """Gives the session's CSRF token."""
    browser.post("/sign-in", data={"token": token})
    return browser.get("/api/v1/me").json()["csrf"]


def refusal(response):
    assert response.headers["content-type"] == "application/problem+json", response.text
    assert response.json()["status"] == response.status_code
    return f"{response.status_code} {response.json()['detail']}"


def contents(regreen):
    """Every row, less those that the passing of time changes."""
    regreen.settle()
    queries = {name: select(table) for name, table in Table.metadata.tables.items() if name != "repositories"}
    queries["outbox"] = queries["outbox"].where(OutboxRow.type.not_in(TIMERS))
    with regreen.store.reading() as session:
        return {name: session.execute(query).all() for name, query in queries.items()}


@contextmanager
def consoles(folder, *settings):
    """A lone console for each of the settings, each with a state folder of its own."""
    processes = [Process(["console"], folder / str(number), one) for number, one in enumerate(settings)]
    for process in processes:
        process.start()
    try:
        wait_for("the consoles to start", lambda: all(process.is_ready() for process in processes))
        yield processes
    finally:
        for process in processes:
            process.stop()


def with_a_logic_bug(project, **options):
    """Red, and with nothing that Regreen can do about it alone."""
    shop = project({"test_maths.py": TEST_OF_DOUBLE, **NO_REVERTS}, jobs={"test": TEST}, **options)
    shop.push({"maths.py": LOGIC_BUG})
    return shop


class Agent:
    """The official MCP client, with a new connection for each call."""

    def __init__(self, url, token, mode="auto", headers=None):
        self.url, self.mode = f"{url}/mcp", mode
        self.headers = {"Authorization": f"Bearer {token}", **(headers or {})}

    def run(self, use):
        async def connected():
            async with (
                httpx2.AsyncClient(headers=self.headers, trust_env=False, timeout=60) as http,
                Client(streamable_http_client(self.url, http_client=http), mode=self.mode) as session,
            ):
                return await use(session)

        return asyncio.run(connected())

    def tools(self):
        return self.run(lambda session: session.list_tools()).tools

    def call(self, tool, /, **arguments):
        result = self.run(lambda session: session.call_tool(tool, arguments))
        assert not result.is_error, result.content
        return result.structured_content

    def refusal(self, tool, /, **arguments):
        result = self.run(lambda session: session.call_tool(tool, arguments))
        assert result.is_error, result.content
        return result.content[0].text
