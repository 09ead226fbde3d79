"""Register the webhook, so that there is one of it however often this runs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from regreen_providers.errors import Refused
from regreen_providers.setup import HostSetup


def _put(setup: HostSetup, place: str, group: bool, url: str, secret: str) -> str:
    # No system shows a hook's secret, so one that is there is always written again.
    earlier = next((hook for hook in setup.hooks(place, group) if hook.url.rstrip("/") == url), None)
    setup.put_hook(place, group, url, secret, earlier)
    return f"{'Renewed' if earlier else 'Registered'} the webhook of {place}: {url}"


def register(setup: HostSetup, group: str | None, paths: Sequence[str], url: str, secret: str) -> Iterator[str]:
    """One hook for a whole group. A user's account has none, nor has a group of GitLab's free tier."""
    if group:
        with suppress(Refused):
            yield _put(setup, group, True, url, secret)
            return
    for path in paths:
        yield _put(setup, path, False, url, secret)
    if group:
        yield f"{group} itself took no webhook, so run this again for new repositories. Until then they are polled."
