"""The arguments of the commands for issue triage."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
