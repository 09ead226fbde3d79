"""Who may use the console."""

import re
from enum import StrEnum
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, model_validator
from pydantic_settings import NoDecode

from regreen_config.connections import BaseUrl, Names, Section
from regreen_config.documents import InvalidSettings

SHORTEST_TOKEN = 16
MAIN_TOKEN, VIEWER_TOKEN = "console token", "viewer token"
"""The names on the ledger of the two tokens that have none of their own."""


class Role(StrEnum):
    VIEWER = "viewer"
    OPERATOR = "operator"


def _hard_to_guess(secret: SecretStr) -> SecretStr:
    value = secret.get_secret_value().strip()
    if not re.fullmatch(f"[!-~]{{{SHORTEST_TOKEN},}}", value):
        raise ValueError(
            f"it must be {SHORTEST_TOKEN} or more ASCII characters with no space; `openssl rand -hex 24` makes one"
        )
    return SecretStr(value)


def _origin(url: str) -> str:
    if urlsplit(url).path:
        raise ValueError("it must have no path, since the console is served from the root of its host")
    return url


def _private_line(url: str) -> str:
    if not url.startswith("https://") and urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ValueError("it must start with https://")
    return url


Token = Annotated[SecretStr, AfterValidator(_hard_to_guess)]
# With the length inside the pattern, as in `\w{1,64}`, compiling it takes 9 MB.
TokenName = Annotated[str, Field(pattern=r"^[\w.-]+$", max_length=64)]


class NamedToken(Section):
    token: Token
    """16 characters or more."""
    role: Role = Role.VIEWER
    """A viewer reads, and an operator also acts."""


class People(Section):
    groups: Annotated[Names, NoDecode] = ()
    """Their groups, exactly as the provider spells them."""
    emails: Annotated[Names, NoDecode] = ()
    """Globs of their addresses. One counts only if the provider marks it as verified."""


class Oidc(Section):
    issuer: Annotated[BaseUrl, AfterValidator(_private_line)]
    """The provider's URL, under which `/.well-known/openid-configuration` is."""
    client_id: str = Field(min_length=1, coerce_numbers_to_str=True)
    """The console's name at the provider. Its redirect URI is `console.url` and `/sign-in/callback`."""
    client_secret: Token | None = None
    """The console needs it, and no other service should have it: it also signs the sessions of those who sign in."""
    scopes: Annotated[Names, NoDecode] = ("email", "profile")
    """Asked for besides `openid`. Some providers tell groups only for the scope `groups`."""
    groups_claim: str = "groups"
    """The claim that lists a person's groups."""
    viewers: People = Field(default_factory=People)
    operators: People = Field(default_factory=People)
    login_claims: dict[str, str] = Field(default_factory=dict)
    """For each code host, the claim that holds a person's login there. Name only one that people cannot edit."""

    @property
    def secret(self) -> SecretStr:
        if self.client_secret is None:
            raise InvalidSettings("settings: console.oidc needs REGREEN_CONSOLE__OIDC__CLIENT_SECRET")
        return self.client_secret


class Console(Section):
    url: Annotated[BaseUrl, AfterValidator(_origin)] = ""
    """Where people open the console, as in `https://regreen.example.com`. OIDC needs it, and pull requests and
    reports link to it."""
    token: Token | None = None
    """An operator's token. Without it or OIDC, one is made in the state folder, and `regreen token` shows it."""
    viewer_token: Token | None = None
    """A token that can only read."""
    tokens: dict[TokenName, NamedToken] = Field(default_factory=dict)
    """More tokens, each under the name that the ledger gives for what is done with it."""
    session_hours: float = Field(default=12, gt=0, le=24 * 30)
    """How long a sign-in lasts."""
    oidc: Oidc | None = None
    """Sign people in through an OpenID Connect provider."""

    def page_of(self, incident: str) -> str:
        """Empty if the console's address is not known."""
        return self.url and f"{self.url}/incidents/{incident}"

    def all_tokens(self) -> dict[str, NamedToken]:
        unnamed = {MAIN_TOKEN: (self.token, Role.OPERATOR), VIEWER_TOKEN: (self.viewer_token, Role.VIEWER)}
        given = {name: NamedToken(token=token, role=role) for name, (token, role) in unnamed.items() if token}
        return given | self.tokens

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.oidc and not self.url:
            raise ValueError("oidc needs console.url, for the provider to send people back to")
        tokens = [one.token.get_secret_value() for one in self.all_tokens().values()]
        if len(set(tokens)) < len(tokens):
            raise ValueError("two of its tokens are the same")
        return self
