"""Under bubblewrap, a step that installs packages has this machine's network, and so can reach our own servers."""

import os
import re

from regreen_config.settings import Settings
from regreen_config.variables import variable_of

_PASSWORD = r"://[^/@:]*:[^@?]+@|[?&]password=[^&]"
# For each URL, what shows a credential or a file, which no sandbox sees, and an example.
_GUARDED = {
    "database_url": (
        rf"{_PASSWORD}|[?&](passfile|service|sslcert)=[^&]|^sqlite|[?&]host=(/|%2f)|://([^/@]*@)?(/[^?]*)?$",
        "postgresql://USER:PASSWORD@HOST/NAME",
    ),
    "nats_url": (r"^[^,]*[^,:/]@", "nats://TOKEN@HOST"),
    "redis_url": (rf"{_PASSWORD}|[?&]ssl_certfile=[^&]|^unix:", "redis://:PASSWORD@HOST"),
}
_FOR_POSTGRES = ("PGPASSWORD", "PGPASSFILE", "PGSERVICE", "PGSSLCERT")


def why_exposed(settings: Settings) -> str | None:
    """A server that lets us in with no credential lets a repository's code in too."""
    exposed = {
        variable_of([name]): example
        for name, (guarded, example) in _GUARDED.items()
        if (url := getattr(settings, name))
        and not re.search(guarded, url.get_secret_value().strip(), re.IGNORECASE)
        and not (name == "database_url" and any(map(os.environ.get, _FOR_POSTGRES)))
    }
    if settings.sandbox.kind != "bubblewrap" or not exposed:
        return None
    return (
        f"there is no credential in {' or '.join(exposed)}, and a repository's install steps share this machine's"
        " network, so they could connect as Regreen does. Make each server demand one, and give it as in"
        f" {' and '.join(exposed.values())}"
    )
