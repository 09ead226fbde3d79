"""The arguments of the commands for setting up."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
