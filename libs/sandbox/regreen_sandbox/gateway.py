"""A proxy outside the sandbox that adds private registries' credentials, for one step at a time.

Tools go on using each registry's real address, so a lock file never learns of the gateway. For that it answers as the
registry's host, where it only reads. Connections to other hosts pass through unread.
"""

import hashlib
import secrets
import socket
import ssl
import threading
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import BaseRequestHandler, TCPServer

import httpx

from regreen_sandbox.authority import impersonating
from regreen_sandbox.interface import CommandResult, Registry
from regreen_sandbox.registries import origin, registry_for, roots, without_secret

WAIT_SECONDS = 120
MAX_PAGE_BYTES = 256 << 20
MAX_COMPLAINTS = 10

_ASKED_WITH = ("accept", "user-agent", "range", "if-none-match", "if-modified-since", "git-protocol")
_ANSWERED_WITH = ("content-type", "content-range", "accept-ranges", "etag", "last-modified", "cache-control", "vary")
_PAGES = ("text/", "json", "html", "xml")


class Forbidden(Exception):
    """The message says why a step may not reach an address."""


@cache
def _direct() -> httpx.BaseTransport:
    return httpx.HTTPTransport()


@dataclass(frozen=True)
class Routes:
    """How this machine reaches an address."""

    transport: Callable[[httpx.URL], httpx.BaseTransport] = lambda url: _direct()
    """It may be shared, so the gateway does not close it."""
    proxy: Callable[[httpx.URL], str | None] = lambda url: None
    vet: Callable[[httpx.URL], str] = lambda url: url.host
    """The host or IP address to connect to. It may raise Forbidden."""


class Gateway:
    """One step's way out."""

    def __init__(self, registries: Sequence[Registry], routes: Routes, host: str, port: int) -> None:
        self.registries, self.routes, self.port = registries, routes, port
        self.origins = {origin(root) for registry in registries for root in roots(registry)}
        self.context, self.authority = impersonating({host for _, host, _ in self.origins})
        login = f"step:{secrets.token_hex(16)}"
        self.address = f"http://{login}@{httpx.URL(host=host, port=port).netloc.decode()}"
        self.key = fingerprint(f"Basic {b64encode(login.encode()).decode()}")
        self.is_open = True
        self._complaints: dict[str, None] = {}

    def send(self, method: str, url: httpx.URL, headers: dict[str, str]) -> httpx.Response:
        request = httpx.Request(
            method,
            url.copy_with(host=self.routes.vet(url)),
            headers={"host": url.netloc.decode()} | headers,
            extensions={"timeout": httpx.Timeout(WAIT_SECONDS).as_dict(), "sni_hostname": url.raw_host.decode()},
        )
        return self.routes.transport(url).handle_request(request)

    def complain(self, what: str) -> None:
        if len(self._complaints) < MAX_COMPLAINTS:
            self._complaints[what] = None

    def explaining(self, result: CommandResult) -> CommandResult:
        """A failed step's log ends with what went wrong here."""
        said = "" if result.passed else "".join(f"\nERROR: {each}\n" for each in list(self._complaints))
        return replace(result, output=result.output + said.encode(errors="replace"))


def fingerprint(secret: str) -> bytes:
    """Looking this up takes a time that tells nothing of the secret."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


class Proxy(ThreadingHTTPServer):
    """Serves the gateways that are open, each to whoever has its token."""

    request_queue_size = 128

    def __init__(self, host: str, port: int, handler: type[BaseRequestHandler]) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), handler)
        self.gateways: dict[bytes, Gateway] = {}

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer would also ask DNS for our name.

    @contextmanager
    def gateway(self, registries: Sequence[Registry], routes: Routes) -> Iterator[Gateway]:
        opened = Gateway(registries, routes, *self.socket.getsockname()[:2])
        self.gateways[opened.key] = opened
        try:
            yield opened
        finally:
            opened.is_open = False
            del self.gateways[opened.key]

    def handle_error(self, request: object, client_address: object) -> None:
        """A tool may hang up at any time."""


@contextmanager
def serving(server: TCPServer) -> Iterator[None]:
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


@contextmanager
def gateway(registries: Sequence[Registry], routes: Routes) -> Iterator[Gateway]:
    """On loopback."""
    with serving(proxy := Proxy("127.0.0.1", 0, ProxyHandler)), proxy.gateway(registries, routes) as opened:
        yield opened


class ProxyHandler(BaseHTTPRequestHandler):
    server: Proxy
    _gateway: Gateway
    protocol_version = "HTTP/1.1"
    timeout = WAIT_SECONDS
    disable_nagle_algorithm = True
    _as_host = ""
    """The scheme and host that a tunnel was asked for, once we answer in its place."""

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_CONNECT(self) -> None:
        if not self._is_admitted():
            return
        url = httpx.URL(f"https://{self.path}")
        scheme = next((each[0] for each in self._gateway.origins if each[1:] == origin(url)[1:]), None)
        if scheme is None:
            self._tunnel(url)
            return
        self._send_head(HTTPStatus.OK, {})
        if scheme == "https":
            self.request = self._gateway.context.wrap_socket(self.connection, server_side=True)
            self.setup()
        self._as_host, self.close_connection = f"{scheme}://{self.path}", False

    def do_GET(self) -> None:
        if not self._is_admitted():
            return
        url = httpx.URL(self._as_host + self.path if self.path.startswith("/") else self.path)
        registry = registry_for(url, self._gateway.registries)
        headers = {name: self.headers[name] for name in (*_ASKED_WITH, "authorization") if name in self.headers}
        if registry and registry.authorization:
            headers["authorization"] = registry.authorization
        try:
            answer = self._gateway.send(self.command, url, headers)
        except Forbidden as error:
            self._forbid(url, error)
            return
        except (httpx.TransportError, OSError) as error:
            self._fail(HTTPStatus.BAD_GATEWAY, registry, f"cannot be reached ({type(error).__name__})")
            return
        try:
            self._relay(answer, registry)
        finally:
            answer.close()

    do_HEAD = do_GET

    def do_POST(self) -> None:
        if self._is_admitted():
            self._fail(HTTPStatus.METHOD_NOT_ALLOWED, None, "only GET and HEAD are passed on")

    do_PUT = do_PATCH = do_DELETE = do_POST

    def finish(self) -> None:
        super().finish()
        self.connection.close()

    def _is_admitted(self) -> bool:
        given = fingerprint(self.headers.get("proxy-authorization", ""))
        found = self._gateway if self._as_host else self.server.gateways.get(given)
        if found and found.is_open:
            self._gateway = found
            return True
        challenge = {"proxy-authenticate": 'Basic realm="regreen"', "content-length": "0", "connection": "close"}
        self._send_head(HTTPStatus.PROXY_AUTHENTICATION_REQUIRED, challenge)
        return False

    def _relay(self, answer: httpx.Response, registry: Registry | None) -> None:
        status = answer.status_code
        if registry and status >= HTTPStatus.BAD_REQUEST:  # An error page may repeat the request's headers.
            refused = status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
            self._fail(status, registry if refused else None, f"{'refused our credentials' * refused} ({status})")
            return
        headers = {name: answer.headers[name] for name in (*_ANSWERED_WITH, "location") if name in answer.headers}
        is_page = registry and any(kind in headers.get("content-type", "text/") for kind in _PAGES)
        empty = self.command == "HEAD" or status in (HTTPStatus.NO_CONTENT, HTTPStatus.NOT_MODIFIED)
        body: Iterable[bytes] = () if empty else answer.iter_raw()
        sizes = {
            name: answer.headers[name] for name in ("content-length", "content-encoding") if name in answer.headers
        }
        if registry:
            page = _whole(answer) if is_page and not empty else b""
            clean = [without_secret(each, registry) for each in (page, *map(str.encode, headers.values()))]
            if len(page) > MAX_PAGE_BYTES or None in clean:
                self._fail(HTTPStatus.BAD_GATEWAY, registry, "sent a page that is too large or shows its credentials")
                return
            page, *values = (each or b"" for each in clean)
            headers = dict(zip(headers, map(bytes.decode, values), strict=True))
            if is_page and not empty:
                body, sizes = [page], {"content-length": str(len(page))}
        self._send_head(
            status, headers | sizes | ({} if empty or "content-length" in sizes else {"connection": "close"})
        )
        for chunk in body:
            self.wfile.write(chunk)

    def _fail(self, status: int, registry: Registry | None, why: str) -> None:
        if registry:
            self._gateway.complain(why := f"the private registry {registry.name} {why}")
        body = f"Regreen's gateway: {why}\n".encode()
        self._send_head(status, {"content-type": "text/plain", "content-length": str(len(body)), "connection": "close"})
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def _forbid(self, url: httpx.URL, error: Forbidden) -> None:
        self._gateway.complain(why := f"the sandbox may not reach {url.netloc.decode()[:100]}: {error}")
        self._fail(HTTPStatus.FORBIDDEN, None, why)

    def _send_head(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _tunnel(self, url: httpx.URL) -> None:
        try:
            routes = self._gateway.routes
            far = _connect(url.copy_with(host=routes.vet(url)), routes.proxy(url))
        except Forbidden as error:
            self._forbid(url, error)
            return
        except (OSError, HTTPException):
            self._fail(HTTPStatus.BAD_GATEWAY, None, f"{url.host} cannot be reached")
            return
        self.close_connection = True
        with far:
            self._send_head(HTTPStatus.OK, {})
            # The step's own time limit ends it, and a download may send nothing back for long.
            for side in (far, self.connection):
                side.settimeout(None)
            back = threading.Thread(target=_pour, args=(far, self.connection), daemon=True)
            back.start()
            _pour(self.connection, far)
            back.join()


def _whole(answer: httpx.Response) -> bytes:
    page = bytearray()
    for chunk in answer.iter_bytes():
        page += chunk
        if len(page) > MAX_PAGE_BYTES:
            break
    return bytes(page)


def _connect(url: httpx.URL, through: str | None) -> socket.socket:
    if through is None:
        return socket.create_connection(origin(url)[1:], WAIT_SECONDS)
    proxy = httpx.URL(through)
    connection = HTTPConnection(*origin(proxy)[1:], timeout=WAIT_SECONDS)
    connection.connect()
    if proxy.scheme == "https":
        connection.sock = ssl.create_default_context().wrap_socket(connection.sock, server_hostname=proxy.host)
    far: socket.socket = connection.sock
    login = b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()
    target = f"{url.netloc.decode()}{'' if url.port else ':443'}"
    headers = {"Host": target} | ({"Proxy-Authorization": f"Basic {login}"} if proxy.username else {})
    connection.request("CONNECT", target, headers=headers)
    answer = connection.response_class(far, method="CONNECT")
    with answer:
        answer.begin()
    if answer.status != HTTPStatus.OK:
        far.close()
        raise OSError(f"the proxy answered {answer.status}")
    return far


def _pour(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(1 << 16):
            target.sendall(chunk)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)
