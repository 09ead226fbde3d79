"""From the arguments to the exit code. Nothing is written until the forge has accepted the credentials."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from pydantic import SecretStr

from regreen.errors import UsageError
from regreen.initialising import github_app, hooks
from regreen.initialising.asking import has_terminal, token_from
from regreen.initialising.finding import NAMES, Target, find_target, public_address, web_address
from regreen.initialising.settings_file import instance_at, write_new
from regreen.initialising.vault import Vault
from regreen_config.connections import Connection, Jenkins
from regreen_config.documents import InvalidSettings
from regreen_config.secret_files import FOLDER, OPERATOR, READING, WEBHOOKS
from regreen_config.settings import SETTINGS_FILE, Settings, load_settings, settings_file
from regreen_config.variables import variable_of
from regreen_logs.terminal import without_controls
from regreen_providers.errors import NotFound, ProviderError, RateLimited, Refused
from regreen_providers.github.setup import app_from_code
from regreen_providers.setup import HostSetup, connect_setup, route_of

_SCOPES = {
    "github": "Actions, Contents, Issues and Pull requests: write",
    "gitlab": "api, write_repository",
    "gitea": "write:repository, write:issue, read:organization, read:user",
}


@dataclass(frozen=True)
class Wishes:
    source: str
    url: str | None
    whole: bool
    forge: str | None
    api_url: str | None
    jenkins: str | None
    github_app: bool
    app_code: str | None


def _say(text: str) -> None:
    print(without_controls(text), flush=True)


def _variable(instance: str, setting: str) -> str:
    return variable_of([*instance.replace(".", ".instances.", 1).split("."), setting])


def _with_token(connection: Connection, token: str | None) -> Connection:
    """A token stands in for an App too."""
    return connection.model_copy(update={"token": SecretStr(token), "app_id": None}) if token else connection


def initialise(wishes: Wishes) -> int:
    file = settings_file(Path()) or Path(SETTINGS_FILE)
    url = wishes.url and public_address(wishes.url)
    try:
        settings = load_settings(file if file.exists() else None)
        target = find_target(wishes.source, wishes.forge, wishes.api_url, settings.network)
        return _Beginning(wishes, url, file, settings, target, Vault(file.parent / FOLDER)).run()
    except (InvalidSettings, ProviderError, RateLimited) as error:
        raise UsageError(str(error)) from None
    except OSError as error:
        raise UsageError(f"cannot use {error.filename}: {error.strerror}") from None


@dataclass
class _Beginning:
    wishes: Wishes
    url: str | None
    file: Path
    settings: Settings
    target: Target
    vault: Vault
    secrets: dict[tuple[str, str], str] = field(default_factory=dict)
    """To be stored, by file and variable."""

    def __post_init__(self) -> None:
        self.name, self.connection = instance_at(self.settings, self.file, self.target.system, self.target.api_url)
        self.api_urls = {self.target.system: self.target.api_url}
        self.jenkins: tuple[str, Connection] | None = None
        path = self.target.path
        self.place = (path.rpartition("/")[0] or path) if self.wishes.whole else path
        self.is_group = self.wishes.whole or "/" not in path

    def run(self) -> int:
        self._tell_what_was_found()
        if self.wishes.jenkins:
            self._take_jenkins(web_address(self.wishes.jenkins, "--jenkins"))
        if self.wishes.github_app or self.wishes.app_code:
            return self._make_app()
        self._take_tokens()
        paths = self._visible_paths()
        self._write()
        is_done = self._register(paths)
        self._tell_what_is_next()
        return int(not is_done)

    def _tell_what_was_found(self) -> None:
        target, forge = self.target, NAMES[self.target.system]
        built = f", built by {forge}'s own CI" if target.has_ci(target.system) else ""
        _say(f"Found {target.path} on {forge} at {target.web_url}{built}.")
        if target.has_ci("jenkins") and not self.wishes.jenkins:
            _say("It has a Jenkinsfile. To watch those builds too, add --jenkins with that server's URL.")
        elif target.checkout and not (built or self.wishes.jenkins):
            _say("It has no CI definition that Regreen knows. If Jenkins builds it, add --jenkins with its URL.")

    def _accepted(self, system: str, connection: Connection, what: str) -> None:
        try:
            _say(f"{what} acts as {connect_setup(system, connection, self.settings.network).account()}.")
        except Refused as error:
            raise UsageError(f"{NAMES[system]} refuses {what.lower()}: {error}") from None

    def _setup(self, connection: Connection) -> HostSetup:
        return cast(HostSetup, connect_setup(self.target.system, connection, self.settings.network))

    def _take_tokens(self) -> None:
        system, variable = self.target.system, _variable(self.name, "token")
        is_known = self.connection.has_credentials
        question = None if is_known else f"A token of the account that Regreen is to act as ({_SCOPES[system]})"
        token = token_from("REGREEN_INIT_TOKEN", None if os.environ.get(variable) else question) or token_from(variable)
        if not (token or is_known):
            raise UsageError(f"set REGREEN_INIT_TOKEN to a {NAMES[system]} token ({_SCOPES[system]})")
        if token and self.connection.is_app:
            raise UsageError(f"{self.name} acts as an App, so a token would not be used: remove its app_id first")
        self.connection = _with_token(self.connection, token)
        self._accepted(system, self.connection, "The token")
        if token:
            self.secrets[OPERATOR, variable] = token
        self._take_reading_token(ask=not is_known)

    def _take_reading_token(self, ask: bool) -> None:
        question = "A read-only token, which Compose needs (Enter for none)" if ask else None
        if token := token_from("REGREEN_INIT_READ_TOKEN", question):
            self._accepted(self.target.system, _with_token(self.connection, token), "The read-only token")
            self.secrets[READING, _variable(self.name, "token")] = token

    def _take_jenkins(self, api_url: str) -> None:
        name, connection = self.jenkins = instance_at(self.settings, self.file, "jenkins", api_url)
        self.api_urls["jenkins"] = api_url
        question = None if connection.token else "A Jenkins user and API token that can only read, as USER:TOKEN"
        if token := token_from("REGREEN_INIT_JENKINS_TOKEN", question):
            connection = Jenkins.model_validate({"api_url": api_url, "token": token})
            self.secrets |= {(file, _variable(name, "token")): token for file in (READING, OPERATOR)}
        if not connection.token:
            raise UsageError("set REGREEN_INIT_JENKINS_TOKEN to USER:TOKEN")
        self._accepted("jenkins", connection, "The Jenkins token")

    def _visible_paths(self) -> list[str]:
        host = self._setup(self.connection).host
        if not self.is_group:
            try:
                self.place = host.proper_path(self.place)
                return [self.place]
            except NotFound:
                self.is_group = True  # On GitLab it may be a subgroup.
        paths = [path for path in host.repositories() if path.lower().startswith(f"{self.place.lower()}/")]
        if not paths:
            raise UsageError(f"the token sees no repository at {self.place}: check the name, and its account's access")
        _say(f"It sees {len(paths)} of the repositories in {self.place}.")
        return paths

    def _write(self) -> None:
        self.vault.open()
        for (file, variable), value in self.secrets.items():
            self.vault.put(file, variable, value)
        self.hook_secret = self._hook_secret(self.name, self.connection)
        if self.jenkins:
            self._hook_secret(*self.jenkins)
        self.vault.ensure_for_compose()
        _say(f"The secrets are in {self.vault.folder}/, which only you can read and git ignores.")
        glob = f"{self.place}/*" if self.is_group else self.place
        if not self.file.exists():
            write_new(self.file, glob, self.api_urls)
            _say(f"Wrote {self.file}: it watches {glob} in observe mode, which only reports.")
        elif self.settings.allows(f"{self.name}:{glob}"):
            _say(f"Left {self.file} as it is.")
        else:
            _say(f"Left {self.file} as it is. Add {glob} to its `repositories`, or that is not watched.")

    def _hook_secret(self, name: str, connection: Connection) -> str:
        """One that a person has set elsewhere stays where it is."""
        variable = _variable(name, "webhook_secret")
        if (WEBHOOKS, variable) not in self.secrets and connection.webhook_secret:
            return connection.webhook_secret.get_secret_value()
        return os.environ.get(variable) or self.vault.ensure(WEBHOOKS, variable)

    def _register(self, paths: list[str]) -> bool:
        if not self.url:
            _say("With no --url there is no webhook, and Regreen polls. That is enough to begin with.")
            return True
        url = self.url + route_of(self.name)
        admin = _with_token(self.connection, token_from("REGREEN_INIT_ADMIN_TOKEN"))
        refusal = self._put_hooks(admin, paths, url)
        question = "A token that may manage webhooks, which is not kept (Enter to poll instead)"
        if refusal and admin is self.connection and (token := token_from("REGREEN_INIT_ADMIN_TOKEN", question)):
            refusal = self._put_hooks(_with_token(self.connection, token), paths, url)
        if refusal:
            _say(f"The webhook is not registered, so Regreen will poll: {refusal}")
            _say("To mend that, run this again with an administrator's token in REGREEN_INIT_ADMIN_TOKEN.")
        return refusal is None

    def _put_hooks(self, connection: Connection, paths: list[str], url: str) -> str | None:
        setup = self._setup(connection)
        try:
            for done in hooks.register(setup, self.place if self.is_group else None, paths, url, self.hook_secret):
                _say(done)
        except (ProviderError, RateLimited) as error:
            return str(error).replace(self.hook_secret, "***")
        return None

    def _make_app(self) -> int:
        if self.target.system != "github":
            raise UsageError(f"a GitHub App is of no use on {NAMES[self.target.system]}")
        code = self.wishes.app_code
        if not code:
            page = github_app.write_page(self.file.parent, self.target, self.url and self.url + route_of(self.name))
            _say(f"Open {page.as_uri()} in a browser that is signed in to GitHub, and make the App.")
            code = input("Then paste the address that GitHub took you to: ") if has_terminal() else ""
        if not code.strip():
            _say("Within an hour, run this again with --app-code and the address that GitHub took you to.")
            return 0
        # The code works once, so all that can fail comes before it is used.
        self._take_reading_token(ask=True)
        self.vault.open()
        try:
            app = app_from_code(self.target.api_url, self.settings.network, github_app.code_in(code))
        except NotFound:
            raise UsageError("GitHub does not know that code: it works once, and for an hour") from None
        self.secrets[OPERATOR, _variable(self.name, "app_id")] = str(app.id)
        self.secrets[OPERATOR, _variable(self.name, "private_key")] = app.pem.get_secret_value()
        if app.webhook_secret:
            self.secrets[WEBHOOKS, _variable(self.name, "webhook_secret")] = app.webhook_secret.get_secret_value()
        self._write()
        (self.file.parent / github_app.PAGE).unlink(missing_ok=True)
        _say(f"Now install the App on {self.place}: {app.html_url}/installations/new")
        self._tell_what_is_next()
        return 0

    def _tell_what_is_next(self) -> None:
        if self.jenkins and self.url:
            route = self.url + route_of(self.jenkins[0])
            _say(f"Have a Jenkins plugin send builds to {route}?token=SECRET, with the secret in {WEBHOOKS}.")
        if not self.vault.get(READING, _variable(self.name, "token")):
            _say("For Compose, run this again with a read-only token in REGREEN_INIT_READ_TOKEN.")
        _say("\nNext:\n  regreen doctor      checks the set-up\n  regreen backtest    shows what it would have done")
        _say("  regreen serve       starts watching")
