"""Setting up on GitLab."""

from collections.abc import Iterator
from dataclasses import dataclass

from regreen_config.connections import GitLab, Network
from regreen_providers.gitlab.host import GitLabHost
from regreen_providers.gitlab.incoming import SIGNING_PREFIX
from regreen_providers.gitlab.shapes import User
from regreen_providers.gitlab.transport import FULL_PAGES
from regreen_providers.http import Api
from regreen_providers.setup import Hook, Right, may_push
from regreen_providers.shapes import Id, Shape


class _Token(Shape):
    scopes: list[str]


class _Events(Shape):
    pipeline_events: bool = False
    push_events: bool = False
    merge_requests_events: bool = False
    issues_events: bool = False
    note_events: bool = False


class _Hook(_Events):
    id: Id
    url: str
    alert_status: str = "executable"


@dataclass(frozen=True)
class GitLabSetup:
    host: GitLabHost

    def account(self) -> str:
        return self.host.api.at("user").get(User).username

    def rights(self, path: str) -> Iterator[Right]:
        api = self.host.api
        pushes = may_push(self.host.remote(path), api.network)
        yield Right("push", pushes, "the scope api or write_repository, and the role Developer")
        scopes = api.at("personal_access_tokens", "self").get(_Token).scopes
        yield Right("comment, open merge requests and retry jobs", "api" in scopes, "the scope api", to_report=True)

    def hooks(self, place: str, group: bool) -> list[Hook]:
        return [
            Hook(hook.id, hook.url, hook.alert_status == "executable", _lacking(hook))
            for hook in self._hooks_of(place, group).items(_Hook, FULL_PAGES)
        ]

    def put_hook(self, place: str, group: bool, url: str, secret: str, instead_of: Hook | None) -> None:
        hooks, token = self._hooks_of(place, group), "signing_token" if secret.startswith(SIGNING_PREFIX) else "token"
        fields = {"url": url, token: secret, **dict.fromkeys(_Events.model_fields, True)}
        if instead_of:
            hooks.at(instead_of.id).send("PUT", fields)
        else:
            hooks.send("POST", fields)

    def _hooks_of(self, place: str, group: bool) -> Api:
        return self.host.api.at("groups" if group else "projects", place, "hooks")


def _lacking(hook: _Hook) -> tuple[str, ...]:
    return tuple(event for event in _Events.model_fields if not getattr(hook, event))


def connect(settings: GitLab, network: Network) -> GitLabSetup:
    return GitLabSetup(GitLabHost.of(settings, network))
