"""Getting into Gitea."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import SecretStr

from regreen_config.connections import Gitea, Network
from regreen_providers.github_style.payloads import Repository, User
from regreen_providers.github_style.session import Session, owner_and_name
from regreen_providers.http import Api, token_header
from regreen_repo.remote import Remote


class GiteaSession(Session):
    def __init__(self, settings: Gitea, network: Network) -> None:
        self.web_url = settings.api_url.removesuffix("/api/v1")
        self.full_page = {"limit": 50, "page": 1}
        self._token = settings.token
        self._api = Api(f"{self.web_url}/api/v1", network, token_header("Authorization", settings.token, "token "))

    def api_for(self, path: str) -> Api:
        return self._api

    def remote(self, path: str) -> Remote:
        # Not the server's own `clone_url`: that is its public address, which we may not be able to reach.
        owner, name = owner_and_name(path)
        url = Api(self.web_url, self._api.network).at(owner, f"{name}.git").url
        return Remote(url, "regreen", self._token.get_secret_value()) if self._token else Remote(url)

    def repositories(self) -> Iterator[str]:
        listed = self.items(self._api.at("user", "repos"), Repository)
        return (repository.full_name for repository in listed if not repository.archived)

    def as_bearer_of(self, token: SecretStr) -> Api:
        return replace(self._api, credentials=token_header("Authorization", token, "token "))

    def find_account(self) -> str:
        return self._api.at("user").get(User).login
