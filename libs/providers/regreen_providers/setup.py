"""What `regreen init` and `regreen doctor` need of a system. Each provider's folder has a `setup.py` that fills it."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol, runtime_checkable

from regreen_config.connections import Connection, Network
from regreen_providers.errors import Refused
from regreen_providers.http import Api
from regreen_providers.reading import RemoteHost
from regreen_repo.remote import Remote


@dataclass(frozen=True)
class Right:
    """Something that the operator does in a repository."""

    to: str
    granted: bool
    needs: str
    to_report: bool = False
    """Even `observe` mode needs it."""


@dataclass(frozen=True)
class Hook:
    id: int
    url: str
    active: bool
    lacks: tuple[str, ...]
    """The events that we need and it does not send."""


class Setup(Protocol):
    def account(self) -> str:
        """Raises Refused with the status 401 if the credentials are not accepted."""


@runtime_checkable
class HostSetup(Setup, Protocol):
    """A `place` is a repository's path, or with `group` that of an organisation or group."""

    @property
    def host(self) -> RemoteHost: ...

    def rights(self, path: str) -> Iterator[Right]:
        """Found out without changing anything."""

    def hooks(self, place: str, group: bool) -> list[Hook]: ...

    def put_hook(self, place: str, group: bool, url: str, secret: str, instead_of: Hook | None) -> None: ...


def connect_setup(system: str, connection: Connection, network: Network) -> Setup:
    setup: Setup = import_module(f"{__package__}.{system}.setup").connect(connection, network)
    return setup


def route_of(instance: str) -> str:
    return f"/webhooks/{instance.replace('.', '/')}"


def may_push(remote: Remote, network: Network) -> bool:
    """Asks what git asks first in a push, and sends nothing."""
    login = b64encode(f"{remote.username}:{remote.password}".encode()).decode()
    server = Api(remote.url, network, lambda: {"Authorization": f"Basic {login}"})
    try:
        server.at("info", "refs").send("GET", query={"service": "git-receive-pack"})
    except Refused:
        return False
    return True
