"""What every request to the console passes first, so that a new route is closed without asking to be."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import quote, urlencode, urlsplit

from fastapi import Depends
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from regreen_console.access.callers import Caller
from regreen_console.access.sessions import Sessions, is_https
from regreen_console.access.tokens import holder_of, same
from regreen_console.refusals import Forbidden, Refusal, TooLarge, Unknown

API, MCP, STATIC, SIGN_IN, SIGN_OUT = "/api/v1", "/mcp", "/static/", "/sign-in", "/sign-out"
OIDC_START, OIDC_CALLBACK = f"{SIGN_IN}/oidc", f"{SIGN_IN}/callback"
CSRF_FIELD, CSRF_HEADER = "csrf", "X-CSRF-Token"

_OPEN = (SIGN_IN, OIDC_START, OIDC_CALLBACK)
# A viewer may post to these. MCP's tools each check the role.
_TAKE_LOGS = (f"{API}/diagnose", MCP)
# MCP clients probe `/.well-known/` after a 401.
_FOR_PROGRAMS = ("/api/", MCP, "/.well-known/", "/webhook", "/healthz", "/readyz", "/metrics")
_READS = ("GET", "HEAD")
_STRANGER_BYTES, _BODY_BYTES, LOG_BODY_BYTES = 16 << 10, 2 << 20, 16 << 20
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self';"
        " frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def caller_of(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _admitted(request: Request) -> Caller:
    return caller_of(request)


SignedIn = Annotated[Caller, Depends(_admitted)]


def is_for_programs(request: Request) -> bool:
    """Those get no page and no redirect, which a probe or a forge with a mistyped URL would take for success."""
    sends_json = request.headers.get("content-type", "").lower().startswith("application/json")
    return sends_json or str(request.scope["path"]).startswith(_FOR_PROGRAMS)


@dataclass(frozen=True)
class Gate:
    app: ASGIApp
    sessions: Sessions
    explain: Callable[[Request, Refusal], Response]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
            return
        request = Request(scope, receive)
        send = self._with_headers(request, send)
        try:
            body = await self._admit(request)
        except Refusal as refusal:
            await self._turn_away(request, refusal)(scope, receive, send)
        except ClientDisconnect:
            return
        else:
            await self.app(scope, _replaying(body, receive), send)

    async def _admit(self, request: Request) -> bytes:
        path, is_write = request.scope["path"], request.method not in _READS
        if is_write:
            self._refuse_other_sites(request)
        if path in _OPEN or path.startswith(STATIC):
            return await _body(request, _STRANGER_BYTES)
        request.state.caller = caller = await self._identify(request)
        if is_write and path not in (*_TAKE_LOGS, SIGN_OUT):
            caller.require_operator()
        body = await _body(request, LOG_BODY_BYTES if path in _TAKE_LOGS else _BODY_BYTES)
        if is_write and caller.csrf and not same(await _csrf_given(request, body), caller.csrf):
            raise Forbidden("the form is not from this session; load the page again")
        return body

    async def _identify(self, request: Request) -> Caller:
        # Another scheme is that of a proxy in front of us.
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            if caller := holder_of(self.sessions.settings, token):
                return caller
            raise Unknown("the bearer token is none of the console's")
        if request.scope["path"] != MCP and (caller := await run_in_threadpool(self.sessions.caller_of, request)):
            return caller
        raise Unknown("send a console token as `Authorization: Bearer TOKEN`; `regreen token` shows one")

    def _refuse_other_sites(self, request: Request) -> None:
        """This also covers signing in, where there is no session yet to hold a CSRF token."""
        site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
        if site:
            is_ours = site in ("same-origin", "none")
        else:
            hosts = request.headers.get("host"), urlsplit(self.sessions.settings.url).netloc
            is_ours = origin is None or origin.partition("://")[2] in filter(None, hosts)
        if not is_ours:
            raise Forbidden("the request comes from another site")

    def _turn_away(self, request: Request, refusal: Refusal) -> Response:
        if not isinstance(refusal, Unknown) or is_for_programs(request):
            return self.explain(request, refusal)
        query = request.scope["query_string"].decode("latin-1")
        wanted = quote(request.scope["path"]) + (f"?{query}" if query else "")
        back = f"?{urlencode({'next': wanted})}" if request.method in _READS and wanted != "/" else ""
        return RedirectResponse(SIGN_IN + back, 303)

    def _with_headers(self, request: Request, send: Send) -> Send:
        wanted = _HEADERS | {"Cache-Control": "no-cache" if request.scope["path"].startswith(STATIC) else "no-store"}
        if is_https(self.sessions.settings, request):
            wanted["Strict-Transport-Security"] = "max-age=31536000"

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in wanted.items():
                    headers.setdefault(name, value)
            await send(message)

        return sending


async def _body(request: Request, limit: int) -> bytes:
    too_large = TooLarge(f"the request is larger than {limit >> 10:,} KiB")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


async def _csrf_given(request: Request, body: bytes) -> str:
    if CSRF_HEADER in request.headers:
        return request.headers[CSRF_HEADER]
    try:
        async with Request(request.scope, _replaying(body, request.receive)).form(max_part_size=_BODY_BYTES) as form:
            return str(form.get(CSRF_FIELD, ""))
    except (HTTPException, ValueError):
        return ""
