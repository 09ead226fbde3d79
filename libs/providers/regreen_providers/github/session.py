"""Getting into GitHub with a token or as an App."""

import threading
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from pydantic import AwareDatetime, SecretStr

from regreen_config.connections import GitHub, Network
from regreen_providers.errors import NotFound, Refused
from regreen_providers.github_style.payloads import Repository, User
from regreen_providers.github_style.session import Session, owner_and_name
from regreen_providers.http import Api
from regreen_providers.shapes import Id, Shape
from regreen_repo.remote import Remote

HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
RENEWAL_MARGIN = timedelta(minutes=15)
"""A token that we hand to git must outlast a slow clone."""

Permissions = Mapping[str, str]


class Cloneable(Shape):
    clone_url: str


class App(Shape):
    slug: str


class Installation(Shape):
    id: Id
    permissions: dict[str, str]
    suspended_at: AwareDatetime | None = None


class InstallationToken(Shape):
    token: SecretStr
    expires_at: AwareDatetime


class InstalledOn(Shape):
    repositories: list[Repository]


class GitHubSession(Session):
    def __init__(self, settings: GitHub, network: Network) -> None:
        self._root = Api(settings.api_url, network, headers=HEADERS)
        self.full_page, self.stated_account = {"per_page": 100}, settings.account
        server = self._root.url.removesuffix("/api/v3")
        self._enterprise_server = server != self._root.url
        self.web_url = server if self._enterprise_server else server.replace("://api.", "://", 1)

    @abstractmethod
    def token_for(self, path: str) -> str: ...

    def api_for(self, path: str) -> Api:
        return replace(self._root, credentials=lambda: bearer(self.token_for(path)))

    def graphql(self, path: str) -> Api:
        root = self._root.url.removesuffix("/v3") if self._enterprise_server else self._root.url
        return replace(self.api_for(path), url=root).at("graphql")

    def remote(self, path: str) -> Remote:
        return Remote(self.repository(path).get(Cloneable).clone_url, "x-access-token", self.token_for(path))

    def as_bearer_of(self, token: SecretStr) -> Api:
        return self._with(token.get_secret_value())

    def _with(self, token: str) -> Api:
        return replace(self._root, credentials=lambda: bearer(token))


class TokenSession(GitHubSession):
    def __init__(self, settings: GitHub, network: Network) -> None:
        super().__init__(settings, network)
        self._token = settings.token.get_secret_value() if settings.token else ""

    def token_for(self, path: str) -> str:
        return self._token

    def find_account(self) -> str:
        if not self._token:
            raise Refused("No token is set", 403)
        return self._with(self._token).at("user").get(User).login

    def repositories(self) -> Iterator[str]:
        listed = self.items(self._with(self._token).at("user", "repos"), Repository)
        return (repository.full_name for repository in listed if not repository.archived)


class AppSession(GitHubSession):
    """Each token is for one repository, and has no more than `permissions`."""

    def __init__(self, settings: GitHub, network: Network, permissions: Permissions) -> None:
        super().__init__(settings, network)
        self._app_id, self._key_file, self._permissions = settings.app_id, settings.private_key_file, permissions
        self._key = settings.private_key
        self._tokens: dict[str, InstallationToken] = {}
        self._locks: dict[str, threading.Lock] = {}

    def token_for(self, path: str) -> str:
        with self._locks.setdefault(path, threading.Lock()):
            known = self._tokens.get(path)
            if known is None or known.expires_at - datetime.now(UTC) < RENEWAL_MARGIN:
                known = self._tokens[path] = self._new_token(path)
            return known.token.get_secret_value()

    def find_account(self) -> str:
        return f"{self.as_app().at('app').get(App).slug}[bot]"

    def repositories(self) -> Iterator[str]:
        app = self.as_app()
        for installation in list(self.items(app.at("app", "installations"), Installation)):
            if installation.suspended_at:
                continue
            token = _mint(self.as_app(), installation, {"permissions": {"metadata": "read"}}).token
            listing = self._with(token.get_secret_value()).at("installation", "repositories")
            for page in listing.pages(InstalledOn, self.full_page):
                yield from (repository.full_name for repository in page.repositories if not repository.archived)

    def _new_token(self, path: str) -> InstallationToken:
        app, (owner, name) = self.as_app(), owner_and_name(path)
        try:
            installation = app.at("repos", owner, name, "installation").get(Installation)
        except NotFound:
            # Not NotFound, which callers take to mean that the branch or log that they asked for is missing.
            raise Refused(f"The GitHub App is not installed on {path}", 404) from None
        # Asking for a permission that was not granted fails the whole request.
        permissions = {
            subject: "read" if installation.permissions[subject] == "read" else level
            for subject, level in self._permissions.items()
            if subject in installation.permissions
        }
        return _mint(app, installation, {"repositories": [name], "permissions": {"metadata": "read", **permissions}})

    def as_app(self) -> Api:
        import jwt  # With its cryptography it takes 8 MB, and only an App needs it.

        if self._key is None and self._key_file is None:
            raise Refused("A GitHub app_id needs a private_key_file or a private_key")
        now = datetime.now(UTC)
        # A minute's room on both sides, since GitHub's clock may differ from ours.
        claims = {"iss": self._app_id, "iat": now - timedelta(minutes=1), "exp": now + timedelta(minutes=9)}
        try:
            return self._with(jwt.encode(claims, self._pem(), "RS256"))
        except (OSError, ValueError, TypeError, AttributeError, jwt.PyJWTError) as error:
            source = "private_key" if self._key else self._key_file
            raise Refused(f"{source} is not a readable RSA private key: {type(error).__name__}") from None

    def _pem(self) -> str:
        if self._key:
            # A variable is often written on one line.
            return self._key.get_secret_value().replace("\\n", "\n")
        return self._key_file.read_text("utf-8-sig") if self._key_file else ""


def open_session(settings: GitHub, network: Network, permissions: Permissions) -> GitHubSession:
    return AppSession(settings, network, permissions) if settings.app_id else TokenSession(settings, network)


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"} if token else {}


def _mint(app: Api, installation: Installation, narrowing: Mapping[str, object]) -> InstallationToken:
    tokens = app.at("app", "installations", installation.id, "access_tokens")
    return tokens.send("POST", narrowing).read(InstallationToken)
