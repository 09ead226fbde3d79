"""The console's readings and actions, for a command. Whoever can open the database is an operator."""

import getpass
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pydantic_core import to_json

from regreen.errors import UsageError
from regreen.wiring import Installation
from regreen_config.console import Role
from regreen_config.documents import InvalidSettings
from regreen_console.access.callers import Caller
from regreen_console.acting.means import Means
from regreen_console.refusals import Refusal
from regreen_logs.terminal import on_one_line
from regreen_store.store import Store

if TYPE_CHECKING:
    from regreen_providers.forges import Forges

Choice = TypeVar("Choice", bound=StrEnum)


def existing_store(installation: Installation | None = None) -> Store:
    """A pause written to a new, empty database would stop nothing, and look as if it had."""
    installation = installation or Installation.find(look_in=Path())
    if installation.settings.database_url is None and not installation.sqlite_file.exists():
        raise UsageError(
            f"there is no database in {installation.settings.home};"
            " give this command the server's REGREEN_HOME or REGREEN_DATABASE_URL"
        )
    return installation.open_store()


@contextmanager
def refusals_as_usage() -> Iterator[None]:
    try:
        yield
    except (Refusal, InvalidSettings) as refusal:
        raise UsageError(on_one_line(str(refusal))) from None


@contextmanager
def console() -> Iterator[Means]:
    installation = Installation.find(look_in=Path())
    with refusals_as_usage():
        yield Means(existing_store(installation), installation.settings, partial(_connect, installation))


def _connect(installation: Installation) -> "Forges":
    from regreen.wiring.forges import connect_forges

    return connect_forges(installation)


def you() -> Caller:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # In a container, the user may have no name.
        user = f"user {os.getuid()}"
    return Caller(f"{user} (command line)", Role.OPERATOR)


def choice(kind: type[Choice], given: str, what: str) -> Choice:
    for one in kind:
        if one.replace(" ", "-") == given.strip().lower().replace(" ", "-"):
            return one
    raise UsageError(f"the {what} must be one of {', '.join(one.replace(' ', '-') for one in kind)}")


def show(value: object, lines: Iterable[str], as_json: bool) -> None:
    """One JSON object, or a heading and what is indented under it."""
    print(
        to_json(value, ensure_ascii=True).decode() if as_json else "\n    ".join(map(on_one_line, filter(None, lines)))
    )
