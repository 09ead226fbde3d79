"""Checks that a repository or the server states, for jobs whose pipeline does not tell enough."""

import posixpath
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from regreen_config.connections import Section
from regreen_config.documents import listed


def _inside(path: str) -> str:
    plain = posixpath.normpath(path.strip().replace("\\", "/") or ".")
    if plain.split("/")[0] in ("", ".."):
        raise ValueError("it must be a folder of the repository, written from its root")
    return plain


def _as_text(value: object) -> object:
    return str(value).lower() if isinstance(value, int) else value


Command = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class StatedCheck(Section):
    run: Command
    """The check's command."""
    jobs: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()
    """Globs of the jobs that it stands for, besides one with its own name."""
    directory: Annotated[str, AfterValidator(_inside)] = "."
    """Where the command and its set-up run."""
    env: dict[Variable, Annotated[str, BeforeValidator(_as_text)]] = Field(default_factory=dict)
    """Variables for both."""
    setup: Annotated[tuple[Command, ...] | None, BeforeValidator(listed)] = None
    """Commands to run first, with the network. Without this, the set-up is worked out from the command."""
