"""Which language models are asked, and what they may cost."""

import re
from enum import StrEnum
from typing import Self

from pydantic import Field, SecretStr, field_validator, model_validator

from regreen_config.connections import Section

MAX_VOTERS = 9


class Price(Section):
    input: float = Field(ge=0, allow_inf_nan=False)
    """US dollars for a million tokens read."""
    output: float = Field(ge=0, allow_inf_nan=False)
    """US dollars for a million tokens written."""


class Model(Section):
    name: str = Field(min_length=1)
    """As litellm knows it: `PROVIDER/MODEL`. Any OpenAI-compatible server is `openai/MODEL` with an `api_base`."""
    api_base: str | None = None
    """The server's URL, if it is not the provider's own. No key from the environment is sent there."""
    api_key: SecretStr | None = None
    """Without one, the provider's usual variable is read, such as `ANTHROPIC_API_KEY`."""
    price: Price | None = None
    """Without one, litellm's list price, or else `unknown_price`. Give zeros for a model that costs nothing."""
    timeout_seconds: float = Field(default=90, gt=0, le=86_400)
    """The longest that one call may take in all."""
    max_output_tokens: int = Field(default=2000, gt=0)
    """The longest reply, reasoning included."""

    @field_validator("api_base")
    @classmethod
    def _plain_url(cls, url: str | None) -> str | None:
        # A password here would not be known as a secret, and so not be redacted.
        if url is not None and not re.fullmatch(r"https?://[^\s@/]+(/\S*)?", url.strip()):
            raise ValueError("it must start with http:// or https:// and hold no user or password: use api_key")
        return url and url.strip()


class Prompt(StrEnum):
    """The ways to put the question of why a job failed."""

    ERROR = "error"
    TOOL = "tool"
    REMEDY = "remedy"


class VotingModel(Model):
    prompts: tuple[Prompt, ...] = ()
    """It votes once with each. Without any, a lone model gets all three, and each of several models gets one."""


class _Cap(Section):
    dollars: float
    tokens: int


class IncidentCap(_Cap):
    dollars: float = Field(default=2, ge=0, allow_inf_nan=False)
    """US dollars for one incident."""
    tokens: int = Field(default=200_000, ge=0)
    """Tokens for one incident."""


class RepositoryCap(_Cap):
    dollars: float = Field(default=5, ge=0, allow_inf_nan=False)
    """US dollars for one repository in any 24 hours."""
    tokens: int = Field(default=1_000_000, ge=0)
    """Tokens for one repository in any 24 hours."""


class DayCap(_Cap):
    dollars: float = Field(default=20, ge=0, allow_inf_nan=False)
    """US dollars for the whole installation in any 24 hours."""
    tokens: int = Field(default=4_000_000, ge=0)
    """Tokens for the whole installation in any 24 hours."""


class Caps(Section):
    incident: IncidentCap = Field(default_factory=IncidentCap)
    repository: RepositoryCap = Field(default_factory=RepositoryCap)
    day: DayCap = Field(default_factory=DayCap)


class Models(Section):
    voters: dict[str, VotingModel] = Field(default_factory=dict)
    """The models that vote on open causes, under names of your choice. With none, no model is asked."""
    editor: Model | None = None
    """The model that writes fixes where no fixer can. Without one, none is written."""
    reviewer: Model | None = None
    """The model that reviews pull requests. Without one, the `editor` does."""
    caps: Caps = Field(default_factory=Caps)
    unknown_price: Price = Field(default_factory=lambda: Price(input=15, output=75))
    """What a model is taken to cost if it has no `price` and litellm lists none."""
    retries: int = Field(default=2, ge=0, le=5)
    """How often a call is repeated after a rate limit, a server error or a failed connection."""
    retry_seconds: float = Field(default=2, ge=0, le=60)
    """The pause before the first repeat. It doubles each time."""
    cache_days: float = Field(default=7, ge=0, le=3650)
    """How long a vote is reused for the same cause in the same repository."""
    log_characters: int = Field(default=5000, ge=500, le=20_000)
    """The most of a log that voters are shown."""
    diff_characters: int = Field(default=3000, ge=0, le=10_000)
    """The most of a diff that voters are shown. With 0, they see none."""

    def seats(self) -> list[tuple[Model, Prompt]]:
        """One for each vote that is cast."""
        every = tuple(Prompt)
        return [
            (model, prompt)
            for index, (_, model) in enumerate(sorted(self.voters.items()))
            for prompt in model.prompts or (every if len(self.voters) == 1 else [every[index % len(every)]])
        ]

    @model_validator(mode="after")
    def _makes_a_vote(self) -> Self:
        seats = [(model.name, prompt) for model, prompt in self.seats()]
        if len(seats) == 1 or len(seats) > MAX_VOTERS:
            raise ValueError(f"a vote takes 2 to {MAX_VOTERS} voters, each a model with a prompt, not {len(seats)}")
        if len(set(seats)) < len(seats):
            raise ValueError("a model is listed twice with the same prompt, which would be one vote counted twice")
        return self
