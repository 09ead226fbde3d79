"""The arguments of `regreen heal`."""

from pathlib import Path
from typing import Annotated

import typer


def heal(
    repo: Annotated[Path, typer.Argument(metavar="REPO", help="A git checkout. Its committed HEAD is healed.")],
    run: Annotated[str | None, typer.Option(metavar="COMMAND", help="The check that is red.")] = None,
    log: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A failed run's log, to choose the check by; - is standard input."),
    ] = None,
    passing: Annotated[
        str | None, typer.Option(metavar="FILE", help="The last green run's log, to see which versions have changed.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", min=0.1, help="The limit for each command.  [default: 600]")
    ] = None,
    proof: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the signed proof bundle.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Reproduce a failure, prove a fix, and commit it to a new autofix/ branch."""
    from regreen.healing.command import heal_checkout

    raise typer.Exit(heal_checkout(repo, run, log, passing, timeout, proof, as_json))


COMMANDS = (heal,)
