"""The arguments of the commands that show and steer an installation."""

from collections.abc import Callable
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Limit = Annotated[int, typer.Option(min=1, help="How many to show, newest first.")]
RepoGlob = Annotated[str, typer.Argument(metavar="[GLOB]", help="Repositories, as in the allow-list.")]


def pause(glob: RepoGlob = "*") -> None:
    """Stop all writes to the forge at once. Diagnosing goes on."""
    from regreen import steering

    steering.pause(glob)


def resume(glob: Annotated[str | None, typer.Argument(help="As given to pause. All pauses if none.")] = None) -> None:
    """Let writes go on again."""
    from regreen import steering

    steering.resume(glob)


def incidents(glob: RepoGlob = "*", limit: Limit = 20, as_json: AsJson = False) -> None:
    """List incidents, each with its state and the reason for it."""
    from regreen import looking

    looking.incidents(glob, limit, as_json)


def ledger(incident: Annotated[str, typer.Argument(help="The incident's id.")], as_json: AsJson = False) -> None:
    """Check an incident's evidence chain, and print every step in it."""
    from regreen import looking

    looking.ledger(incident, as_json)


def skips(glob: RepoGlob = "*", limit: Limit = 20, as_json: AsJson = False) -> None:
    """List what was not acted on, and why."""
    from regreen import looking

    looking.skips(glob, limit, as_json)


def dead_letters(as_json: AsJson = False) -> None:
    """List the events that were given up on after all retries."""
    from regreen import looking

    looking.dead_letters(as_json)


def replay(ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Dead letters' ids, or `all`.")]) -> None:
    """Hand dead letters to their service again."""
    from regreen import steering

    steering.replay(ids)


COMMANDS: tuple[Callable[..., None], ...] = (incidents, ledger, skips, pause, resume, dead_letters, replay)
