"""The one port of the operator that a sandbox's pod can reach: for its ticket, and as its set-up's proxy.

A Job is told the address of the replica that made it, so tickets live in that replica's memory and die with it.
"""

import secrets
import socket
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from queue import SimpleQueue
from socketserver import BaseRequestHandler
from typing import Any

from regreen_sandbox.gateway import Proxy, ProxyHandler, fingerprint, serving
from regreen_sandbox.pods.layout import TICKET_ROUTE

CONNECTIONS_PER_POD = 256

Arrivals = SimpleQueue[socket.socket]


class Door(Proxy):
    def __init__(self, host: str, port: int) -> None:
        super().__init__(host, port, _Handler)
        self.host, self.port, self.forbidden_port = host, port, port + 1
        self.tickets: dict[bytes, Arrivals] = {}
        self._connections, self._lock = Counter[str](), threading.Lock()

    @contextmanager
    def open(self) -> Iterator[None]:
        """The next port answers too. A pod that gets through to it shows that nothing limits its traffic."""
        with serving(self), serving(Proxy(self.host, self.forbidden_port, BaseRequestHandler)):
            yield

    @contextmanager
    def ticket(self) -> Iterator[tuple[str, Arrivals]]:
        """The first connection that shows it arrives in the queue, and uses it up."""
        ticket, arrivals = secrets.token_urlsafe(32), Arrivals()
        key = fingerprint(f"Bearer {ticket}")
        self.tickets[key] = arrivals
        try:
            yield ticket, arrivals
        finally:
            self.tickets.pop(key, None)

    def verify_request(self, request: Any, client_address: Any) -> bool:
        with self._lock:
            if has_room := self._connections[client_address[0]] < CONNECTIONS_PER_POD:
                self._connections[client_address[0]] += 1
        return has_room

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            super().finish_request(request, client_address)
        finally:
            with self._lock:
                self._connections -= Counter([client_address[0]])


class _Handler(ProxyHandler):
    server: Door

    def do_POST(self) -> None:
        if self.path != TICKET_ROUTE:
            super().do_POST()
        elif arrivals := self.server.tickets.pop(fingerprint(self.headers.get("authorization", "")), None):
            self._send_head(HTTPStatus.SWITCHING_PROTOCOLS, {"upgrade": "regreen-agent", "connection": "close"})
            arrivals.put(socket.socket(fileno=self.connection.detach()))
        else:
            self._send_head(HTTPStatus.UNAUTHORIZED, {"content-length": "0", "connection": "close"})
