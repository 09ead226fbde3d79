"""Say at start when a system refuses our credentials. Otherwise that would show only among the skips."""

import logging
import threading

from regreen_config.connections import Connection, Network
from regreen_config.settings import Settings
from regreen_providers.errors import ProviderError, RateLimited, Refused
from regreen_providers.setup import connect_setup
from regreen_providers.systems import instances

log = logging.getLogger(__name__)


def warn_of_refused_tokens(settings: Settings) -> None:
    """In the background, so that a slow forge does not hold up the start."""
    for system, name, connection in instances(settings):
        threading.Thread(target=_ask, args=(system, name, connection, settings.network), daemon=True).start()


def _ask(system: str, name: str, connection: Connection, network: Network) -> None:
    try:
        connect_setup(system, connection, network).account()
    except Refused as error:
        # A token need not be allowed to ask who it is.
        if error.status != 403:
            log.warning("%s refuses our token: %s; `regreen doctor` says how to mend it", name, error)
    except (ProviderError, RateLimited) as error:
        log.warning("the token for %s could not be checked: %s", name, error)
