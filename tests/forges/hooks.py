"""Carries a system's webhook deliveries to Regreen, in order and once each, unless a test holds them."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx

from tests.servers.process import LOOPBACK


@dataclass(frozen=True)
class Hook:
    provider: str
    """The last part of the route: `github`."""
    headers: dict
    body: bytes = field(repr=False)
    query: dict = field(default_factory=dict)


class Hooks:
    def __init__(self):
        self.base_url = None
        self.emitted = []
        self.answers = []
        """The status of each delivery that was tried; None where nothing listened."""
        self._held = None
        self._courier = ThreadPoolExecutor(1)
        self._client = httpx.Client(timeout=30, **LOOPBACK)

    def emit(self, hook):
        if self._held is not None:
            self._held.append(hook)
        elif self.base_url:
            self._courier.submit(self.deliver, hook)
        self.emitted.append(hook)

    def deliver(self, hook):
        url = f"{self.base_url}/webhooks/{hook.provider}"
        try:
            status = self._client.post(url, params=hook.query, headers=hook.headers, content=hook.body).status_code
        except httpx.TransportError:
            status = None
        self.answers.append(status)
        return status

    def wait(self):
        """Until every delivery so far has been answered."""
        self._courier.submit(int).result()

    @contextmanager
    def hold(self):
        self._held = held = []
        try:
            yield held
        finally:
            self._held = None

    def close(self):
        self._courier.shutdown(cancel_futures=True)
        self._client.close()
