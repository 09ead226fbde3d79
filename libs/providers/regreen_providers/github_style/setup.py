"""The setting up that is the same on both systems."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from regreen_config.connections import Network
from regreen_providers.errors import Refused
from regreen_providers.github_style.session import Session
from regreen_providers.http import Api
from regreen_providers.reading import RemoteHost
from regreen_providers.setup import Hook, Right, may_push
from regreen_providers.shapes import Id, Shape


class _Address(Shape):
    url: str = ""


class _Hook(Shape):
    id: Id
    active: bool
    events: list[str] | None = None
    config: _Address


class HostSetup(ABC):
    events: tuple[str, ...]
    needs: dict[str, str]
    """What a token must have for each of `contents`, `pulls` and `issues`."""

    def __init__(self, session: Session, host: RemoteHost, network: Network) -> None:
        self._session, self.host, self._network = session, host, network

    def account(self) -> str:
        return self._session.find_account()

    def rights(self, path: str) -> Iterator[Right]:
        yield Right("push", may_push(self._session.remote(path), self._network), self.needs["contents"])
        yield Right("open pull requests", self._may_add(path, "pulls"), self.needs["pulls"])
        yield Right("comment and open issues", self._may_add(path, "issues"), self.needs["issues"], to_report=True)

    def _may_add(self, path: str, what: str) -> bool:
        """Neither system lists what a token may do. Both look at that before they refuse an empty form."""
        try:
            self._session.repository(path).at(what).send("POST", {})
        except Refused as refusal:
            return refusal.status == 422
        return True

    def hooks(self, place: str, group: bool) -> list[Hook]:
        return [
            Hook(hook.id, hook.config.url, hook.active, self._lacking(hook.events or []))
            for hook in self._session.items(self._hooks_of(place, group), _Hook)
        ]

    def put_hook(self, place: str, group: bool, url: str, secret: str, instead_of: Hook | None) -> None:
        config = {"url": url, "content_type": "json", "secret": secret}
        self._put(self._hooks_of(place, group), {"active": True, "events": self.events, "config": config}, instead_of)

    @abstractmethod
    def _put(self, hooks: Api, fields: dict[str, object], instead_of: Hook | None) -> None: ...

    def _lacking(self, sent: list[str]) -> tuple[str, ...]:
        return () if "*" in sent else tuple(event for event in self.events if event not in sent)

    def _hooks_of(self, place: str, group: bool) -> Api:
        return (self._session.api_for(place).at("orgs", place) if group else self._session.repository(place)).at(
            "hooks"
        )
