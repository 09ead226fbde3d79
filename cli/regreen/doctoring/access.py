"""Whether each system takes our token, and what that may do in the repositories that are watched."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from regreen.doctoring.config import check_globs
from regreen.doctoring.findings import Check, Finding, Status
from regreen.doctoring.webhooks import Webhooks
from regreen.wiring import Installation
from regreen.wiring.forges import FORGE_TROUBLE, connect_forges, visible, watched
from regreen_config.connections import Connection
from regreen_config.documents import InvalidSettings
from regreen_config.policy import POLICY_FILE, Mode
from regreen_config.secret_files import FOLDER
from regreen_events.forge import Repo
from regreen_providers.errors import ProviderError, RateLimited, Refused
from regreen_providers.forges import Forges
from regreen_providers.setup import HostSetup, Setup, connect_setup
from regreen_providers.systems import instances
from regreen_store.tables import now

SAMPLES = 3
_RECENT = timedelta(days=30)
_NEW_TOKEN = "Make a new token, and give it to `regreen init` in {}."
_NO_WAY_THERE = "Check api_url. For a private authority or a proxy, set network.ca_bundle or network.proxy."
_TO_READ = "Give the token read access to the code, the CI runs and the pull requests."


def check_access(installation: Installation, reading: Installation, glob: str, url: str | None) -> Iterator[Finding]:
    """`reading` is the installation as a collector that runs by itself sees it."""
    forges, readers = connect_forges(installation), {name: one for _, name, one in instances(reading.settings)}
    seen: dict[str, list[Repo]] = {}
    for system, name, connection in instances(installation.settings):
        instance = _Instance(forges, name, connect_setup(system, connection, forges.settings.network))
        variable = "REGREEN_INIT_JENKINS_TOKEN" if system == "jenkins" else "REGREEN_INIT_TOKEN"
        account = instance.account(variable)
        if account.status is Status.FAILED and not connection.has_credentials:
            account = Check("token", name).failed(f"there is none here, or in {FOLDER}/", _NEW_TOKEN.format(variable))
        yield account
        if account.status is Status.FAILED:
            continue
        repos: list[Repo] = []
        if isinstance(instance.setup, HostSetup):
            yield from instance.repositories(glob, repos, seen)
            for repo in repos:
                yield from instance.reads(repo)
                yield from instance.writes(instance.setup, repo)
            if _is_another_token(readers.get(name), connection):
                setup = connect_setup(system, readers[name], forges.settings.network)
                yield from _Instance(connect_forges(reading), name, setup).only_reads(repos[:1])
        yield from Webhooks(name, connection, instance.setup, forges.settings.network, url).check(repos)
    if seen and all(name in seen for name, one in forges.providers.items() if one.host):
        yield from check_globs(installation.settings, [repo for repos in seen.values() for repo in repos])


def _is_another_token(reader: Connection | None, main: Connection) -> bool:
    return bool(reader and reader.token and (reader.token != main.token or main.is_app))


@dataclass(frozen=True)
class _Instance:
    forges: Forges
    name: str
    setup: Setup

    def account(self, variable: str, what: str = "the token") -> Finding:
        check = Check("token", self.name)
        try:
            return check.ok(f"{what} acts as {self.setup.account()}")
        except Refused as error:
            if error.status in (401, 403):
                return check.failed(f"{what} is refused: {error}", _NEW_TOKEN.format(variable))
            return check.failed(str(error), "Check api_url, and the token or key.")
        except RateLimited as error:
            return check.failed(str(error), "Try again later, or give Regreen an account of its own.")
        except ProviderError as error:
            return check.failed(str(error), _NO_WAY_THERE)

    def repositories(self, glob: str, samples: list[Repo], seen: dict[str, list[Repo]]) -> Iterator[Finding]:
        check = Check("permissions", self.name)
        try:
            seen[self.name] = visible(self.forges, self.name)
        except FORGE_TROUBLE as error:
            yield check.failed(f"the repositories cannot be listed: {error}", _TO_READ)
            return
        repos = watched(self.forges, seen[self.name], glob)
        samples += repos[:SAMPLES]
        if not repos:
            mend = "Check `repositories`, and give the account access to them or install the App on them."
            yield check.failed("the token sees no repository that is on the allow-list and matches", mend)
        elif len(repos) > SAMPLES:
            yield check.ok(f"{len(repos)} repositories are watched; {SAMPLES} are checked, and a GLOB picks others")

    def reads(self, repo: Repo, what: str = "the token") -> Iterator[Finding]:
        check = Check("permissions", repo.path)
        try:
            self.forges.policy(repo)
            ci = [one.ci for name, one in self.forges.providers.items() if name == repo.host or one.host is None]
            runs = [next(iter(one.finished_runs(repo, now() - _RECENT)), None) for one in ci]
        except InvalidSettings as error:
            yield Check("config", repo.path).failed(str(error), f"Mend {POLICY_FILE} on its default branch.")
        except FORGE_TROUBLE as error:
            yield check.failed(f"{what} cannot read it: {error}", _TO_READ)
        else:
            if any(runs):
                yield check.ok(f"{what} reads its code and its CI runs")
            else:
                mend = "If it has a CI, that is not one that Regreen is connected to."
                yield check.warning(f"no CI run has ended in {_RECENT.days} days", mend)

    def writes(self, setup: HostSetup, repo: Repo) -> Iterator[Finding]:
        check, mode = Check("permissions", repo.path), self.forges.settings.policy_for(repo.key).mode
        try:
            rights = list(setup.rights(repo.path))
        except FORGE_TROUBLE as error:
            yield check.unknown(f"cannot tell what the token may write: {error}")
            return
        if granted := [right.to for right in rights if right.granted]:
            yield check.ok(f"the token may {', '.join(granted)}")
        for right in (right for right in rights if not right.granted):
            needs = Mode.OBSERVE if right.to_report else Mode.FIX
            status = Status.FAILED if mode in (needs, Mode.FIX) else Status.WARNING
            yield check.found(
                status, f"the token may not {right.to}, which {needs} mode does", f"Give it {right.needs}."
            )

    def only_reads(self, repos: list[Repo]) -> Iterator[Finding]:
        yield (account := self.account("REGREEN_INIT_READ_TOKEN", "the read-only token"))
        for repo in repos if account.status is Status.OK else ():
            yield from self.reads(repo, "the read-only token")
            assert isinstance(self.setup, HostSetup)
            # Whether it may push is the first right, and asking that takes no write request.
            if (push := next(self.setup.rights(repo.path))).granted:
                mend = "Services that talk to models hold it, so replace it with one that only reads."
                yield Check("permissions", repo.path).warning(f"the read-only token may {push.to}", mend)
