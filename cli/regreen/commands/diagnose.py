"""The arguments of `regreen diagnose`."""

from pathlib import Path
from typing import Annotated

import typer


def diagnose(
    logs: Annotated[list[str], typer.Argument(metavar="LOG...", help="A failed job's log; - is standard input.")],
    passing: Annotated[
        str | None, typer.Option(metavar="LOG", help="The same job's last passing log, to discount its usual noise.")
    ] = None,
    repo: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A checkout, for its own paths and the rules in its .regreen.yml."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each log.")] = False,
) -> None:
    """Say why a build failed, from its log."""
    from regreen.diagnosing.command import reports

    for report in reports(logs, passing, repo, as_json):
        typer.echo(report)


COMMANDS = (diagnose,)
