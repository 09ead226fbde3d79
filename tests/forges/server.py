"""A threaded HTTP server on loopback for stateful doubles. It records every request, and can be told to fail."""

import inspect
import json
import re
import ssl
import threading
import time
import traceback
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode

from starlette.routing import compile_path


@dataclass
class Request:
    method: str
    path: str
    """Still percent-encoded."""
    query: dict
    headers: dict
    """Names are in lower case."""
    body: bytes
    status: int | None = None

    @property
    def json(self):
        return json.loads(self.body or "{}")

    @property
    def basic_auth(self):
        """The user and the password, empty if there are none."""
        scheme, _, value = self.headers.get("authorization", "").partition(" ")
        user, _, password = (b64decode(value).decode() if scheme.lower() == "basic" else "").partition(":")
        return user, password


@dataclass
class Reply(Exception):
    """Returned or raised by a handler. A body other than bytes or None is sent as JSON."""

    status: int
    body: object = None
    headers: dict = field(default_factory=dict)
    delay: float = 0
    """Seconds until it is sent, in which other requests are served."""


@dataclass
class Fault:
    method: str
    pattern: str
    reply: Reply
    after: bool
    times: int


def route(method, template):
    """Marks a method as the handler of `/things/{id:int}/{rest:path}`. It gets the request and the decoded parts."""

    def mark(handler):
        handler.routes = [*getattr(handler, "routes", []), (method, template)]
        return handler

    return mark


class Server:
    """Handlers run one at a time, under `lock`. Leaving the `with` block fails if one of them crashed."""

    def __init__(self, lock=None, tls=None):
        self.lock = lock or threading.RLock()
        self.requests = []
        self.checks = []
        """Functions of a request and its reply that raise if either is wrong."""
        self.crashes = []
        self._routes, self._faults = [], []
        self._http = _Listener(("127.0.0.1", 0), _Connection)
        self._http.respond = self._respond
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
        self.raise_crashes()

    def keep_connections(self):
        """As a real forge does. They then outlive the server."""
        self._http.connections = "keep-alive"

    def raise_crashes(self):
        crashes, self.crashes = self.crashes, []
        assert not crashes, "\n".join(crashes)

    def mount(self, handlers, prefix=""):
        for name, function in inspect.getmembers(type(handlers), inspect.isfunction):
            for method, template in getattr(function, "routes", []):
                self.add(method, prefix + template, getattr(handlers, name))

    def add(self, method, template, handler):
        pattern, _, convertors = compile_path(template)
        self._routes.append((method, pattern, convertors, handler))

    def fail_next(self, method, pattern, status=500, *, after=False, headers=None, body=None, times=1):
        """Fail requests whose path has a match for `pattern`; with `after`, once they have taken effect."""
        reply = Reply(status, body or {"message": "Injected failure"}, headers or {})
        self._faults.append(Fault(method, pattern, reply, after, times))

    def page(self, request, items, default_size=30, largest_size=100):
        """The items that `page` and `per_page` select, and the `Link` header for them."""
        size = min(int(request.query.get("per_page", default_size)), largest_size)
        number = int(request.query.get("page", 1))
        following = f"{self.url}{request.path}?{urlencode(request.query | {'page': number + 1})}"
        headers = {"Link": f'<{following}>; rel="next"'} if number * size < len(items) else {}
        return items[(number - 1) * size : number * size], headers

    def _respond(self, request):
        with self.lock:
            self.requests.append(request)
            fault = self._take_fault(request)
            try:
                if not fault or fault.after:
                    reply = self._handle(request)
                    for check in self.checks:
                        check(request, reply)
            except Exception:
                self.crashes.append(f"{request.method} {request.path}\n{traceback.format_exc()}")
                reply = Reply(500, {"message": "The double crashed"})
            reply = fault.reply if fault else reply
            request.status = reply.status
            return reply

    def _take_fault(self, request):
        for fault in self._faults:
            if fault.times and fault.method == request.method and re.search(fault.pattern, request.path):
                fault.times -= 1
                return fault
        return None

    def _handle(self, request):
        for method, pattern, convertors, handler in self._routes:
            if method == request.method and (match := pattern.match(request.path)):
                parts = {name: convertors[name].convert(unquote(part)) for name, part in match.groupdict().items()}
                try:
                    result = handler(request, **parts)
                except Reply as reply:
                    return reply
                return result if isinstance(result, Reply) else Reply(200, result)
        return Reply(404, {"message": "Not Found"})


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128
    connections = "close"


class _Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError, ssl.SSLError):
            super().handle()

    def answer(self):
        path, _, query = self.path.partition("?")
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.respond(Request(self.command, path, dict(parse_qsl(query)), headers, self._read_body()))
        if reply.delay:
            time.sleep(reply.delay)
        body, headers = reply.body, reply.headers
        if body is not None and not isinstance(body, bytes):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json"} | headers
        self.send_response(reply.status)
        connection = {"Connection": self.server.connections}
        for name, value in ({"Content-Length": len(body or b"")} | connection | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body or b"")

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def _read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            body = self.rfile.read(length := int(self.headers.get("Content-Length", 0)))
            if len(body) < length:
                raise ConnectionError("the client was killed before it had sent its request")
            return body
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def log_message(self, *_):
        pass
