"""What the services of one process share, and what each adds to it."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field

from fastapi import APIRouter

from regreen.wiring import Installation
from regreen_providers.forges import Forges
from regreen_store.store import Store


@dataclass
class Node:
    """One process's part of the mesh, which may be all of it."""

    installation: Installation
    store: Store
    forges: Forges
    routes: list[APIRouter] = field(default_factory=list)
    lifespans: list[Callable[[], AbstractAsyncContextManager[object]]] = field(default_factory=list)
    """Held for as long as the routes are served."""
    probes: dict[str, Callable[[], bool]] = field(default_factory=dict)
    interrupts: list[Callable[[], None]] = field(default_factory=list)
    """End long work at shutdown. It is taken up again later, here or elsewhere."""
    warnings: list[str] = field(default_factory=list)
