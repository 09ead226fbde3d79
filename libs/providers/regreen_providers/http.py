"""The one HTTP client of all providers. It is safe to share between threads, and never sleeps or retries."""

import os
import ssl
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import TypeVar
from urllib import request as environment
from urllib.parse import quote

import httpx
from pydantic import SecretStr

from regreen_config.connections import Network
from regreen_providers.errors import NotFound, ProviderError, RateLimited, Refused, Unavailable
from regreen_providers.limits import rate_limit_delay
from regreen_providers.shapes import decode

T = TypeVar("T")
Query = Mapping[str, str | int]
Credentials = Callable[[], Mapping[str, str]]

CONNECT_SECONDS = 10
MAX_ANSWER_BYTES = 64 * 2**20
MAX_PAGES = 200
MAX_REDIRECTS = 5


@dataclass(frozen=True)
class Answer:
    source: str
    headers: httpx.Headers = field(repr=False)
    body: bytes = field(repr=False)
    next_query: Query | None
    """The query of the `Link` to the next page."""

    def read(self, shape: type[T]) -> T:
        return decode(shape, self.body, ProviderError, f"The answer to {self.source}")


@dataclass(frozen=True)
class Api:
    """An address in an API: `api.at("projects", path, "issues").get(list[Issue])`."""

    url: str
    network: Network = field(repr=False)
    credentials: Credentials = field(default=dict, repr=False)
    """Asked for at each request, and sent to no origin but that of `url`."""
    headers: Mapping[str, str] = field(default_factory=dict)

    def at(self, *segments: str | int) -> "Api":
        """Each argument stays one path segment, whatever it holds."""
        if any(segment in ("", ".", "..") for segment in segments):
            raise NotFound(f"{'/'.join(map(str, segments))!r} is not a valid name")
        quoted = (quote(str(segment), safe="") for segment in segments)
        return replace(self, url="/".join([self.url.rstrip("/"), *quoted]))

    def get(self, shape: type[T], query: Query | None = None) -> T:
        return self.send("GET", query=query).read(shape)

    def pages(self, shape: type[T], query: Query | None = None) -> Iterator[T]:
        """Only the query of a `Link` is used, since a server behind a proxy links to another origin."""
        for _ in range(MAX_PAGES):
            answer = self.send("GET", query=query)
            yield answer.read(shape)
            if answer.next_query is None:
                return
            query = answer.next_query
        raise ProviderError(f"{answer.source} has more than {MAX_PAGES} pages")

    def items(self, shape: type[T], query: Query | None = None) -> Iterator[T]:
        """The items of all pages, where each page is a plain list."""
        for page in self.pages(list[shape], query):  # type: ignore[valid-type]
            yield from page

    def send(self, method: str, json: object = None, *, query: Query | None = None, see_other: bool = False) -> Answer:
        """With `see_other`, a 302 or 303 means success, as it does after a form."""
        with self._exchange(method, json, query, see_other=see_other) as response:
            source = self._describe(method)
            body = read_at_most(response.iter_bytes(), MAX_ANSWER_BYTES)
            if body is None:
                raise ProviderError(f"The answer to {source} is over {MAX_ANSWER_BYTES // 2**20} MiB")
            link = response.links.get("next")
            return Answer(source, response.headers, body, httpx.URL(link["url"]).params if link else None)

    def download(self, query: Query | None = None) -> Iterator[bytes]:
        """The body in chunks, from wherever the server redirects to. An error status is raised by this call."""

        def chunks() -> Iterator[bytes]:
            with self._exchange("GET", None, query, roam=True) as response:
                yield b""
                yield from response.iter_bytes()

        started = chunks()
        next(started)
        return started

    @contextmanager
    def _exchange(
        self, method: str, json: object, query: Query | None, *, roam: bool = False, see_other: bool = False
    ) -> Iterator[httpx.Response]:
        credentials = self.credentials()
        source = self._describe(method)
        try:
            url = httpx.URL(self.url, params=query)
            home, headers = _origin(url), {**self.headers, **credentials}
            for _ in range(MAX_REDIRECTS + 1):
                with closing(self._open(method, url, headers, json)) as response:
                    if response.is_success or (see_other and response.status_code in (302, 303)):
                        yield response
                        return
                    if not response.has_redirect_location:
                        raise _failure(source, response, credentials)
                url = url.join(response.headers["location"])
                repeatable = method == "GET" or response.status_code in (307, 308)
                if not repeatable or not (roam or _origin(url) == home):
                    raise Refused(f"{source} redirects to {_origin(url)}: check api_url", response.status_code)
                if _origin(url) != home:
                    headers = {}
            raise Refused(f"{source} redirects more than {MAX_REDIRECTS} times")
        except (httpx.LocalProtocolError, httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeEncodeError):
            # Their messages quote the header that is at fault.
            raise Refused(f"{source} cannot be sent: check api_url and the token for stray characters") from None
        except httpx.RequestError as error:
            raise Unavailable(f"{source} failed: {type(error).__name__}: {error}") from None

    def _open(self, method: str, url: httpx.URL, headers: Mapping[str, str], json: object) -> httpx.Response:
        # An httpx.Client would keep cookies and log signed download URLs.
        headers = {"User-Agent": "regreen", "Accept-Encoding": "gzip", **headers}
        timeout = httpx.Timeout(self.network.timeout_seconds, connect=CONNECT_SECONDS).as_dict()
        request = httpx.Request(method, url, headers=headers, json=json, extensions={"timeout": timeout})
        response = transport_for(self.network, url).handle_request(request)
        response.request = request
        return response

    def _describe(self, method: str) -> str:
        return f"{method} {self.url.rpartition('@')[2]}"


def token_header(name: str, token: SecretStr | None, prefix: str = "") -> Credentials:
    return lambda: {name: prefix + token.get_secret_value()} if token else {}


def personal(token: str) -> SecretStr:
    """A token that somebody has handed us, to find out whose it is."""
    if not token or not token.isascii() or not token.isprintable() or " " in token:
        raise Refused("That is not a token", 401)
    return SecretStr(token)


def read_at_most(chunks: Iterable[bytes], limit: int) -> bytes | None:
    """None as soon as there is more than `limit`."""
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)


def transport_for(network: Network, url: httpx.URL) -> httpx.HTTPTransport:
    """With the CA bundle, and the proxy unless `url` is exempt from it."""
    return _transport(network.ca_bundle, proxy_for(network, url))


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def proxy_for(network: Network, url: httpx.URL) -> str | None:
    proxy = network.proxy or _variable(f"{url.scheme}_proxy")
    direct = network.no_proxy or ("" if network.proxy else _variable("no_proxy"))
    if not proxy:
        return None
    by_name = environment.proxy_bypass_environment(url.netloc.decode(), {"no": direct})  # type: ignore[attr-defined]
    if by_name or any(_is_in_range(url.host, entry.strip()) for entry in direct.split(",")):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _variable(name: str) -> str:
    return os.environ.get(name, os.environ.get(name.upper(), ""))


def _is_in_range(host: str, entry: str) -> bool:
    """Git takes `10.0.0.0/8` in `no_proxy`, and urllib does not."""
    try:
        return ip_address(host) in ip_network(entry, strict=False)
    except ValueError:
        return False


@cache
def _transport(ca_bundle: Path | None, proxy: str | None) -> httpx.HTTPTransport:
    try:
        trust = ssl.create_default_context(cafile=ca_bundle) if ca_bundle else httpx.create_ssl_context()
    except OSError as error:
        raise Refused(f"The CA bundle cannot be read as PEM certificates: {error}") from None
    if proxy is None:
        return httpx.HTTPTransport(verify=trust)
    if not proxy.startswith(("http://", "https://")):
        raise Refused("The proxy must be an http:// or https:// URL")
    tunnel = httpx.Proxy(proxy, ssl_context=trust if proxy.startswith("https:") else None)
    return httpx.HTTPTransport(verify=trust, proxy=tunnel)


def _failure(source: str, response: httpx.Response, credentials: Mapping[str, str]) -> Exception:
    status = response.status_code
    detail = (read_at_most(response.iter_bytes(), 2**20) or b"").decode(errors="replace")
    delay = rate_limit_delay(status, response.headers, detail)
    if delay is not None:
        return RateLimited(f"{source} hit a rate limit", delay)
    # Some servers quote the token that they refuse, and a store may quote the URL's signature.
    if "html" in response.headers.get("content-type", "") or detail.lstrip("\ufeff").startswith("<"):
        detail = response.reason_phrase
    for value in credentials.values():
        detail = detail.replace(value.rpartition(" ")[2], "***")
    message = f"{source} gave {status}: {' '.join(detail.replace(chr(0), '').split())[:500]}"
    if status >= 500 or status == 408:
        return Unavailable(message)
    return (NotFound if status in (404, 410) else Refused)(message, status)
