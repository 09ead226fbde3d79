"""What the diagnoser listens to for triaging."""

from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

from regreen_events.flows.triage import ImportDue, IssueSeen
from regreen_providers.forges import Forges
from regreen_store.dispatch import Handlers
from regreen_store.store import Store

if TYPE_CHECKING:
    from regreen_diagnoser.triaging.triager import Triager


def handlers(forges: Forges, store: Store) -> Handlers:
    lock = Lock()

    @cache
    def made() -> "Triager":
        # SciPy weighs on a diagnoser that never triages.
        from regreen_diagnoser.triaging.triager import Triager

        return Triager(forges, store)

    def triager() -> "Triager":
        with lock:
            return made()

    return {
        IssueSeen: lambda event, turn: triager().issue_seen(event, turn),
        ImportDue: lambda event, turn: triager().import_due(event, turn),
    }
