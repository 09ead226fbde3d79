"""What actions work with, and what they answer."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from regreen_config.settings import Settings
from regreen_console.access.callers import Caller
from regreen_console.refusals import Forbidden, Invalid, TooLarge
from regreen_events.catalog import Service
from regreen_logs.terminal import without_controls
from regreen_store.store import Store
from regreen_store.transaction import Transaction

if TYPE_CHECKING:
    from regreen_knowledge.base import KnowledgeBase
    from regreen_providers.forges import Forges

MAX_TEXT = 4000


@dataclass(frozen=True)
class Receipt:
    message: str
    """A sentence for whoever asked."""


@dataclass(frozen=True)
class Means:
    """One for the process. Actions block, so a server calls them in a thread."""

    store: Store
    settings: Settings
    connect: Callable[[], "Forges"]
    """Most commands need no forge, and start sooner without."""

    @cached_property
    def forges(self) -> "Forges":
        return self.connect()

    @cached_property
    def knowledge(self) -> "KnowledgeBase":
        from regreen_knowledge.base import KnowledgeBase

        return KnowledgeBase(self.store, self.settings)

    @contextmanager
    def writing(self, caller: Caller) -> Iterator[Transaction]:
        """The only way to a transaction, so that no action can forget the role."""
        caller.require_operator()
        with self.store.transaction(Service.CONSOLE) as transaction:
            yield transaction

    def clean(self, text: str, name: str, *, required: bool = False, most: int = MAX_TEXT) -> str:
        """What somebody typed, fit to be stored."""
        if len(text) > most:
            raise TooLarge(f"the {name} is longer than {most:,} characters")
        text = self.store.redact(without_controls(text.encode(errors="replace").decode())).strip()
        if required and not text:
            raise Invalid(f"the {name} is empty")
        return text

    def name(self, text: str, what: str) -> str:
        """An id or the like, fit for a query and for a message."""
        return self.clean(text, what, required=True, most=1000)

    def link(self, url: str) -> str:
        if re.fullmatch(r"(https?://[^\s<>]+)?", url := self.clean(url, "link")):
            return url
        raise Invalid("a link must start with https:// or http://, and hold no space")

    def require_allowed(self, repo_key: str) -> None:
        if not self.settings.allows(repo_key):
            raise Forbidden(f"{repo_key} is not on the allow-list")
