"""The arguments of the commands for rules, and running with no server."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
