"""What the diagnoser listens to for triaging."""

from regreen_providers.forges import Forges
from regreen_store.dispatch import Handlers
from regreen_store.store import Store


def handlers(forges: Forges, store: Store) -> Handlers:
    return {}
