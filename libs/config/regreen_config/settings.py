"""The server's settings: `regreen.yaml`, overridden by `REGREEN_*` variables."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, FilePath, SecretStr, ValidationError
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from regreen_config.connections import Connection, Gitea, GitHub, GitLab, Jenkins, Names, Network, Section
from regreen_config.console import Console
from regreen_config.documents import InvalidSettings, explain, parse_document
from regreen_config.globs import matches_repository
from regreen_config.knowledge import Knowledge
from regreen_config.models import Models
from regreen_config.policy import Policy, PolicyRule
from regreen_config.registries import Registry
from regreen_config.sandbox import SandboxSettings
from regreen_config.secret_files import FILES_OF, FOLDER, read_variables, secret_files
from regreen_config.triage import TriageModel
from regreen_config.variables import meant_as_settings, require_known

SETTINGS_FILE = "regreen.yaml"


class Commits(Section):
    name: str = "Regreen"
    """The author of our commits."""
    email: str = "regreen@localhost"
    """The author's address. To be shown as verified, it must be the bot account's."""
    sign_off: bool = False
    """Add a `Signed-off-by` line."""
    signing_key: FilePath | None = None
    """An SSH private key with no passphrase, to sign commits with."""


class Destination(Section):
    """Somewhere outside the forge that hears of reports and fixes."""

    format: Literal["cloudevents", "slack", "feishu", "wecom", "jira"]
    """The shape of the request."""
    url: SecretStr
    """The webhook's URL, or Jira's base URL."""
    secret: SecretStr | None = None
    """The signing secret for CloudEvents or Feishu, or Jira's token."""
    user: str = ""
    """Jira Cloud's account address."""
    project: str = ""
    """Jira's project key."""
    repositories: Names = ("*",)
    """Globs of the repositories that it hears of."""


class GitHubs(GitHub):
    instances: dict[str, GitHub] = Field(default_factory=dict)
    """More servers or accounts, by name."""


class GitLabs(GitLab):
    instances: dict[str, GitLab] = Field(default_factory=dict)
    """More servers or accounts, by name."""


class Giteas(Gitea):
    instances: dict[str, Gitea] = Field(default_factory=dict)
    """More servers or accounts, by name."""


class Jenkinses(Jenkins):
    instances: dict[str, Jenkins] = Field(default_factory=dict)
    """More servers, by name."""


def _default_home() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "regreen"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="REGREEN_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        frozen=True,
    )

    home: Path = Field(default_factory=_default_home)
    """The state folder."""
    database_url: SecretStr | None = None
    """A PostgreSQL URL. Without one, SQLite in the state folder."""
    nats_url: SecretStr | None = None
    """Without one, events stay in the process."""
    redis_url: SecretStr | None = None
    """Without one, repository locks hold on this machine only."""
    repositories: Annotated[Names, NoDecode] = ()
    """The allow-list: globs of `PATH` or `HOST:PATH`. Nothing else is touched."""
    policy: Policy = Field(default_factory=Policy)
    """The policy of every repository."""
    policies: tuple[PolicyRule, ...] = ()
    """Changes to it for the repositories that each `match` names. Later rules win."""
    writes_per_hour: int = Field(default=200, ge=0)
    """The cap on forge writes, for the whole installation."""
    poll_seconds: float = Field(default=120, gt=0)
    """How often to look for runs and merges whose webhook never came."""
    ci_wait_seconds: float = Field(default=3600, gt=0)
    """How long to wait for a CI run that we caused before saying that it never came."""
    workers: int = Field(default=4, gt=0)
    """How many events each service handles at once."""
    lease_seconds: float = Field(default=30, ge=1)
    """How long a process may be silent before another takes over its events and its repository locks."""
    retention_days: int = Field(default=365, ge=31, le=36_500)
    """How long an incident is kept, with its chain and logs, once it is over."""
    proof_key: FilePath | None = None
    """The Ed25519 private key, in PEM, that signs proof bundles. Without one, it is made in the state folder."""
    approval_hours: float = Field(default=24, gt=0, le=24 * 90)
    """How long an approval lasts, from when it is asked for."""
    console: Console = Field(default_factory=Console)
    triage: TriageModel = Field(default_factory=TriageModel)
    commits: Commits = Field(default_factory=Commits)
    sandbox: SandboxSettings = Field(default_factory=SandboxSettings)
    disk_quota_mb: int = Field(default=20_480, gt=0)
    """The most that clones and caches may take in the state folder. The least recently used go first."""
    registries: dict[str, Registry] = Field(default_factory=dict)
    """Private package registries, by name."""
    network: Network = Field(default_factory=Network)
    knowledge: Knowledge = Field(default_factory=Knowledge)
    models: Models = Field(default_factory=Models)
    notify: dict[str, Destination] = Field(default_factory=dict)
    """Destinations for reports and fixes, by name."""
    github: GitHubs = Field(default_factory=GitHubs)
    gitlab: GitLabs = Field(default_factory=GitLabs)
    gitea: Giteas = Field(default_factory=Giteas)
    jenkins: Jenkinses = Field(default_factory=Jenkinses)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    @property
    def proof_key_file(self) -> Path:
        return self.proof_key or self.home.expanduser() / "proof-key.pem"

    def connections(self, *systems: str) -> dict[str, Connection]:
        """Each system's own section and its instances, by name, whether or not they are in use."""
        found: dict[str, Connection] = {}
        for system in systems:
            found[system] = section = getattr(self, system)
            found |= {f"{system}.{name}": connection for name, connection in section.instances.items()}
        return found

    def allows(self, repo_key: str) -> bool:
        return matches_repository(repo_key, self.repositories)

    def policy_for(self, repo_key: str) -> Policy:
        policy = self.policy
        for rule in self.policies:
            if matches_repository(repo_key, rule.match):
                policy = policy.changed_by(rule)
        return policy

    def secrets(self) -> tuple[str, ...]:
        proxy_password = urlsplit(self.network.proxy or "").password
        return (*_secrets_in(self), *([proxy_password] if proxy_password else []))


def _secrets_in(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, BaseModel | dict | tuple):
        for part in value if isinstance(value, tuple) else dict(value).values():
            yield from _secrets_in(part)


def settings_file(look_in: Path | None) -> Path | None:
    """The file that `REGREEN_CONFIG` names, else the one in `look_in` if it is there."""
    if named := os.environ.get("REGREEN_CONFIG"):
        return Path(named)
    return look_in / SETTINGS_FILE if look_in and (look_in / SETTINGS_FILE).exists() else None


def _secrets_beside(file: Path, services: Iterable[str]) -> dict[str, Any]:
    variables: dict[str, str] = {}
    for path in secret_files(file.parent / FOLDER, services):
        require_known(found := read_variables(path), Settings, str(path))
        variables |= found
    source = EnvSettingsSource(Settings)
    source.env_vars = {name.lower(): value for name, value in variables.items()}
    return source()


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {name: _merged(under.get(name), value) for name, value in over.items()}


def load_settings(file: Path | None, services: Iterable[str] = tuple(FILES_OF)) -> Settings:
    """Variables override the secrets of these services beside the file, and those override the file."""
    require_known(meant_as_settings(os.environ), Settings, "variables")
    try:
        document = parse_document(file.read_bytes(), str(file)) if file else {}
        stated = {name.lower(): value for name, value in document.items()}
        return Settings(**_merged(stated, _secrets_beside(file, services) if file else {}))
    except OSError as error:
        raise InvalidSettings(f"cannot read {error.filename}: {error.strerror}") from None
    except ValidationError as error:
        raise explain(error, "settings", Settings) from None
    except SettingsError as error:
        raise InvalidSettings(f"settings: {error}") from None
