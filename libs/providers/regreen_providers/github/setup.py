"""Setting up on GitHub, with a token or as an App."""

from collections.abc import Iterator

from pydantic import SecretStr

from regreen_config.connections import GitHub, Network
from regreen_providers.github.host import GitHubHost
from regreen_providers.github.session import HEADERS, AppSession, Installation, open_session
from regreen_providers.github_style.session import owner_and_name
from regreen_providers.github_style.setup import HostSetup
from regreen_providers.http import Api
from regreen_providers.setup import Hook, Right
from regreen_providers.shapes import Id, Shape

EVENTS = (
    *("workflow_run", "push", "issues", "issue_comment"),
    *("pull_request", "pull_request_review", "pull_request_review_comment"),
)
_WRITES = {
    "contents": "push",
    "pull_requests": "open pull requests",
    "issues": "comment and open issues",
    "actions": "re-run jobs",
}
APP_PERMISSIONS = dict.fromkeys(_WRITES, "write") | dict.fromkeys(("checks", "statuses", "metadata"), "read")


class _App(Shape):
    events: list[str]


class _AppHook(Shape):
    url: str | None = None


class NewApp(Shape):
    id: Id
    html_url: str
    pem: SecretStr
    webhook_secret: SecretStr | None = None


def _permission(subject: str) -> str:
    return f"the permission {subject.replace('_', ' ').capitalize()}: write"


class GitHubSetup(HostSetup):
    events = EVENTS
    needs = {name: _permission(name) for name in ("contents", "issues")} | {"pulls": _permission("pull_requests")}

    def _put(self, hooks: Api, fields: dict[str, object], instead_of: Hook | None) -> None:
        if instead_of:
            hooks.at(instead_of.id).send("PATCH", fields)
        else:
            hooks.send("POST", fields | {"name": "web"})


class AppSetup(GitHubSetup):
    """An App has one webhook of its own for all its repositories."""

    _session: AppSession

    def rights(self, path: str) -> Iterator[Right]:
        installation = self._session.as_app().at("repos", *owner_and_name(path), "installation").get(Installation)
        for subject, to in _WRITES.items():
            yield Right(
                to,
                installation.permissions.get(subject) == "write",
                _permission(subject),
                to_report=subject == "issues",
            )

    def hooks(self, place: str, group: bool) -> list[Hook]:
        app = self._session.as_app().at("app")
        url = app.at("hook", "config").get(_AppHook).url
        return [Hook(0, url, True, self._lacking(app.get(_App).events))] if url else []

    def put_hook(self, place: str, group: bool, url: str, secret: str, instead_of: Hook | None) -> None:
        config = {"url": url, "content_type": "json", "secret": secret}
        self._session.as_app().at("app", "hook", "config").send("PATCH", config)


def app_manifest(name: str, web_url: str, hook_url: str | None) -> dict[str, object]:
    """GitHub sends the browser on to `redirect_url` with a code, which stays on GitHub until a person copies it."""
    manifest: dict[str, object] = {"name": name, "url": web_url, "redirect_url": f"{web_url}/", "public": False}
    webhook = {"hook_attributes": {"url": hook_url}, "default_events": EVENTS} if hook_url else {}
    return manifest | {"default_permissions": APP_PERMISSIONS} | webhook


def app_from_code(api_url: str, network: Network, code: str) -> NewApp:
    return Api(api_url, network, headers=HEADERS).at("app-manifests", code, "conversions").send("POST").read(NewApp)


def connect(settings: GitHub, network: Network) -> GitHubSetup:
    session = open_session(settings, network, {})
    return (AppSetup if settings.app_id else GitHubSetup)(session, GitHubHost(session), network)
