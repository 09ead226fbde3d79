"""The arguments of the commands for deployments."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
