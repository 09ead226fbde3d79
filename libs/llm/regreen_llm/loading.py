"""The one way to import and call litellm, which takes seconds and by default reaches for the network and `.env`."""

import importlib
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

from regreen_config.connections import Network
from regreen_config.models import Model
from regreen_config.network import network_variables

T = TypeVar("T")

# litellm reads these while it is imported. They stop it from fetching price lists and from loading `.env`.
_BEFORE_IMPORT = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_OFFLINE_MODE": "True",
    "LITELLM_MODE": "PRODUCTION",
}


@cache
def litellm() -> Any:
    """The module. Call this only when a model is about to be used."""
    os.environ.update(_BEFORE_IMPORT)
    module: Any = importlib.import_module("litellm")
    # Otherwise every failure prints advice on standard output, which `--json` owns.
    module.suppress_debug_info = True
    module.turn_off_message_logging = True
    return module


def options_for(model: Model) -> dict[str, object]:
    """What every request says of its model. None is repeated, since a repeat would pass by the caps."""
    key = model.api_key.get_secret_value().strip() if model.api_key else ""
    return {
        "model": model.name,
        "api_base": model.api_base,
        # Given no key, litellm would send the provider's key from the environment to this other server.
        "api_key": key or ("none" if model.api_base else None),
        "timeout": model.timeout_seconds,
        "num_retries": 0,
        "max_retries": 0,
    }


def in_background(work: Callable[[], T]) -> Future[T]:
    """litellm's time-out is for each read, so a server that trickles bytes would hold its caller for ever.

    Unlike a pool's thread, this one does not keep the process from ending.
    """
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def use_network(network: Network) -> None:
    """Call this before a request. Each provider has an HTTP client of its own, and all read the environment."""
    # Only the first call writes, since C libraries in other threads may be reading.
    os.environ.update(network_variables(network).items() - os.environ.items())
