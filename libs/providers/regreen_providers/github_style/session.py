"""One account's way into one server."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Generic, TypeVar

from pydantic import AliasChoices, Field, SecretStr

from regreen_providers.errors import NotFound, ProviderError, Refused
from regreen_providers.http import MAX_PAGES, Api, Query
from regreen_providers.shapes import Shape
from regreen_repo.remote import Remote

T = TypeVar("T")


class Counted(Shape, Generic[T]):
    """A page of one of the lists of Actions, checks and statuses."""

    total_count: int
    items: list[T] | None = Field(
        validation_alias=AliasChoices("workflow_runs", "jobs", "artifacts", "check_runs", "statuses")
    )


class Session(ABC):
    web_url: str
    stated_account: str | None
    full_page: Query
    """Asks for the largest page that the server gives."""

    @abstractmethod
    def api_for(self, path: str) -> Api:
        """The API's root, with credentials that are good for this repository."""

    @abstractmethod
    def remote(self, path: str) -> Remote: ...

    @abstractmethod
    def repositories(self) -> Iterator[str]: ...

    @abstractmethod
    def find_account(self) -> str: ...

    @abstractmethod
    def as_bearer_of(self, token: SecretStr) -> Api:
        """The API's root, with somebody else's credentials."""

    def repository(self, path: str) -> Api:
        return self.api_for(path).at("repos", *owner_and_name(path))

    @cached_property
    def account(self) -> str | None:
        """The login that we act as; None if the token may not ask, as a read-only one need not."""
        try:
            return self.stated_account or self.find_account()
        except Refused as refusal:
            if refusal.status != 403:
                raise
            return None

    def items(self, api: Api, shape: type[T], **query: str) -> Iterator[T]:
        return api.items(shape, {**self.full_page, **query})

    def unlinked_items(self, api: Api, shape: type[T], **query: str) -> Iterator[T]:
        """Of a list that Gitea serves in pages with no `Link`."""
        return self.items(api, shape, **query)

    def counted_pages(self, api: Api, shape: type[T], **query: str) -> Iterator[list[T]]:
        """These lists go by their count, since Gitea gives them no `Link`."""
        seen = 0
        for number in range(1, MAX_PAGES + 1):
            page = api.get(Counted[shape], {**self.full_page, **query, "page": number})  # type: ignore[valid-type]
            if not page.items:
                return
            yield page.items
            seen += len(page.items)
            if seen >= page.total_count:
                return
        raise ProviderError(f"A list of {page.total_count} items is longer than {MAX_PAGES} pages")

    def counted(self, api: Api, shape: type[T]) -> list[T]:
        return [item for page in self.counted_pages(api, shape) for item in page]


def owner_and_name(path: str) -> tuple[str, str]:
    owner, _, name = path.partition("/")
    if not name or "/" in name:
        raise NotFound(f"{path!r} is not of the form OWNER/NAME")
    return owner, name
