"""What the services of one process share, and what each adds to it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from starlette.routing import Route

from regreen.wiring import Installation
from regreen_providers.forges import Forges
from regreen_store.store import Store


@dataclass
class Node:
    """One process's part of the mesh, which may be all of it."""

    installation: Installation
    store: Store
    forges: Forges
    routes: list[Route] = field(default_factory=list)
    probes: dict[str, Callable[[], bool]] = field(default_factory=dict)
    interrupts: list[Callable[[], None]] = field(default_factory=list)
    """End long work at shutdown. It is taken up again later, here or elsewhere."""
    before_event: Callable[[], None] = lambda: None
    warnings: list[str] = field(default_factory=list)
