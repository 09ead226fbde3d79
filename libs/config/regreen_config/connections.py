"""How to reach code hosts and CI systems."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, FilePath, SecretStr, model_validator
from pydantic_settings import NoDecode


def split_commas(value: object) -> object:
    """A list on one line, or in a block of text. Semicolons and line ends count as commas."""
    return [part.strip() for part in re.split(r"[,;\n]", value) if part.strip()] if isinstance(value, str) else value


def _trimmed(secret: SecretStr | None) -> SecretStr | None:
    """One that was read from a file often ends in a newline. A blank one is none."""
    value = secret.get_secret_value().strip() if secret else ""
    return SecretStr(value) if value else None


def _base_url(url: str) -> str:
    url = url.strip().rstrip("/")
    if url and not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", url):
        raise ValueError("it must start with https:// or http://, and hold no user or password and no query")
    return url


def _http_proxy(url: str | None) -> str | None:
    if url and "://" in url and not url.strip().startswith(("http://", "https://")):
        raise ValueError("it must be an http:// or https:// URL")
    return url and url.strip()


Names = Annotated[tuple[str, ...], BeforeValidator(split_commas)]
Secret = Annotated[SecretStr | None, AfterValidator(_trimmed)]
BaseUrl = Annotated[str, AfterValidator(_base_url)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Network(Section):
    ca_bundle: FilePath | None = None
    """A PEM file of the authorities that every client, git and the sandbox trust."""
    proxy: Annotated[str | None, AfterValidator(_http_proxy)] = None
    """The HTTP proxy for every client, git and the sandbox."""
    no_proxy: str = ""
    """Comma-separated hosts, domains and address ranges that are reached directly."""
    timeout_seconds: float = Field(default=30, gt=0, le=3600)
    """How long a forge's or a CI system's API may stay silent before the request is tried again."""


class Connection(Section):
    api_url: BaseUrl = ""
    """The API's base URL."""
    token: Secret = None
    """A read-only token, or for the operator one that can write."""
    webhook_secret: Secret = None
    """Without one, the webhook route is off."""

    @property
    def is_app(self) -> bool:
        return False

    @property
    def has_credentials(self) -> bool:
        return bool(self.token or self.is_app)


class GitHub(Connection):
    api_url: BaseUrl = "https://api.github.com"
    """For Enterprise Server, `https://HOST/api/v3`."""
    app_id: str | None = Field(default=None, coerce_numbers_to_str=True)
    """Act as this GitHub App instead of with a token."""
    private_key_file: Path | None = None
    """The App's key, in PEM."""
    private_key: Secret = None
    """The key itself, in place of its file."""
    account: str | None = None
    """The token's login, for a token that may not ask, such as a workflow's: `github-actions[bot]`."""

    @property
    def is_app(self) -> bool:
        return bool(self.app_id)


class GitLab(Connection):
    api_url: BaseUrl = "https://gitlab.com/api/v4"
    """For a server of your own, `https://HOST/api/v4`."""


class Gitea(Connection):
    account: str | None = None
    """The token's login, for a token that may not ask, such as a workflow's: `gitea-actions`."""


class Jenkins(Connection):
    user: Annotated[str, AfterValidator(str.strip)] = ""
    """The user whose API token `token` is. The token may also be given as `USER:TOKEN`."""
    jobs: dict[str, str] = Field(default_factory=dict)
    """Job glob to `HOST:PATH` of its repository, for builds whose git remote does not tell."""
    rerun_jobs: Annotated[Names, NoDecode] = ()
    """Globs of the only jobs that may be re-run."""

    @model_validator(mode="before")
    @classmethod
    def _take_user_from_token(cls, fields: object) -> object:
        if isinstance(fields, dict) and not fields.get("user") and isinstance(fields.get("token"), str):
            user, _, token = fields["token"].rpartition(":")
            return fields | {"user": user, "token": token}
        return fields
