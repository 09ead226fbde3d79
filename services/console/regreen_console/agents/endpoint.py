"""/mcp. The SDK is slow to import and large, so it is loaded when the first agent calls."""

from functools import cached_property
from typing import TYPE_CHECKING

from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from regreen_console.acting.means import Means

if TYPE_CHECKING:
    from regreen_console.agents.server import Server


class Endpoint:
    def __init__(self, means: Means) -> None:
        self._means = means

    @cached_property
    def _server(self) -> "Server":
        from regreen_console.agents.server import Server

        return Server(self._means)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        server = await run_in_threadpool(lambda: self._server)
        await server.answer(scope, receive, send)
