"""Getting into Gitea."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from pydantic import SecretStr

from regreen_config.connections import Gitea, Network
from regreen_providers.errors import ProviderError
from regreen_providers.github_style.payloads import Repository, User
from regreen_providers.github_style.session import Session, owner_and_name
from regreen_providers.http import MAX_PAGES, Api, token_header
from regreen_repo.remote import Remote

T = TypeVar("T")


class GiteaSession(Session):
    def __init__(self, settings: Gitea, network: Network) -> None:
        self.web_url = settings.api_url.removesuffix("/api/v1")
        self.full_page = {"limit": 50, "page": 1}
        self._token, self.stated_account = settings.token, settings.account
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

    def unlinked_items(self, api: Api, shape: type[T], **query: str) -> Iterator[T]:
        """A short page need not be the last: what we may not see is taken out of it."""
        for number in range(1, MAX_PAGES + 1):
            asked = {**self.full_page, **query, "page": number}
            if not (page := api.get(list[shape] | None, asked)):  # type: ignore[valid-type, arg-type]
                return
            yield from page
        raise ProviderError(f"{api.url} has more than {MAX_PAGES} pages")

    def as_bearer_of(self, token: SecretStr) -> Api:
        return replace(self._api, credentials=token_header("Authorization", token, "token "))

    def find_account(self) -> str:
        return self._api.at("user").get(User).login
