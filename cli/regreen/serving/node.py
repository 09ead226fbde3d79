"""What the services of one process share, and what each adds to it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from starlette.routing import Route

from regreen.wiring import Installation
from regreen_store.store import Store

if TYPE_CHECKING:
    from regreen_providers.forges import Forges


@dataclass
class Node:
    """One process's part of the mesh, which may be all of it."""

    installation: Installation
    store: Store
    routes: list[Route] = field(default_factory=list)
    probes: dict[str, Callable[[], bool]] = field(default_factory=dict)
    interrupts: list[Callable[[], None]] = field(default_factory=list)
    """End long work at shutdown. It is taken up again later, here or elsewhere."""
    before_event: Callable[[], None] = lambda: None
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def forges(self) -> "Forges":
        """A console by itself seldom needs them, and libgit2 takes 10 MB."""
        from regreen.wiring.forges import connect_forges

        return connect_forges(self.installation)
