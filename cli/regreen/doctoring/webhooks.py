"""Whether the forge sends what we need, and whether Regreen answers where it sends it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from regreen.doctoring.findings import Check, Finding
from regreen_config.connections import Connection, Network
from regreen_events.forge import Repo
from regreen_providers.errors import NotFound, ProviderError, RateLimited, Refused
from regreen_providers.http import Api
from regreen_providers.setup import Hook, HostSetup, Setup, route_of

_REGISTER = "Run `regreen init` again with --url."


@dataclass(frozen=True)
class Webhooks:
    name: str
    connection: Connection
    setup: Setup
    network: Network
    public_url: str | None

    def check(self, repos: Sequence[Repo]) -> Iterator[Finding]:
        urls = {self.public_url + route_of(self.name)} if self.public_url else set()
        if not (self.connection.webhook_secret or urls):
            yield Check("webhook", self.name).warning("there is no webhook secret here, so it is polled", _REGISTER)
            return
        for repo in repos if isinstance(self.setup, HostSetup) else ():
            finding, hook = self._hook_of(repo)
            yield finding
            urls |= {hook.url} if hook else set()
        for url in sorted(urls):
            yield self._route(url)

    def _hook_of(self, repo: Repo) -> tuple[Finding, Hook | None]:
        check = Check("webhook", repo.path)
        hooks, unseen = self._hooks_around(repo.path)
        hook = next((hook for hook in hooks if self._is_ours(hook)), None)
        if hook is None and unseen:
            hidden = f"the token may not list the webhooks of {' or '.join(unseen)}, and it sees none of ours"
            return check.unknown(hidden, "Without one it is polled. --url checks Regreen's own end."), None
        if hook is None:
            return check.warning("it has no webhook for Regreen, so it is polled", _REGISTER), None
        if not hook.active:
            return check.warning(f"its webhook to {hook.url} is switched off, so it is polled", _REGISTER), hook
        if hook.lacks:
            return check.warning(f"its webhook does not send {', '.join(hook.lacks)}", _REGISTER), hook
        return check.ok(f"its webhook sends all that is needed to {hook.url}"), hook

    def _is_ours(self, hook: Hook) -> bool:
        url = hook.url.rstrip("/")
        return url == self.public_url + route_of(self.name) if self.public_url else url.endswith(route_of(self.name))

    def _hooks_around(self, path: str) -> tuple[list[Hook], list[str]]:
        """The repository's and those of each group above it, and the places that would not tell."""
        assert isinstance(self.setup, HostSetup)
        hooks, unseen, place = [], [], path
        while place:
            try:
                hooks += self.setup.hooks(place, group=place != path)
            except (ProviderError, RateLimited) as error:
                # A user's account is no group.
                unseen += [place] * (place == path or not isinstance(error, NotFound))
            place = place.rpartition("/")[0]
        return hooks, unseen

    def _route(self, url: str) -> Finding:
        """An unsigned delivery is refused before anything is stored, and the refusal shows that the route is on."""
        check = Check("routes", url)
        try:
            Api(url, self.network).send("POST", {})
        except NotFound:
            mend = "Give the collector the webhook secret and restart it. Have your proxy pass /webhooks/ on to it."
            return check.failed("there is no such route", mend)
        except Refused as refusal:
            if refusal.status == 401 and "signature" in str(refusal):
                return check.ok("Regreen answers there, and refuses an unsigned delivery")
            return check.failed(str(refusal), "Have your proxy pass /webhooks/ on, with no sign-in or redirect.")
        except (ProviderError, RateLimited) as error:
            port = urlsplit(url).port
            mend = (
                f"Start `regreen serve{f' --port {port}' if port else ''}`. It listens on loopback unless given --host."
            )
            return check.warning(f"nothing answers from here: {error}", mend)
        return check.failed("something else answers: it takes an unsigned delivery", "Check the address and proxy.")
