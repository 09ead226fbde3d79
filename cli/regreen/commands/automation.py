"""The arguments of the commands for rules, and running with no server."""

from pathlib import Path
from typing import Annotated

import typer


def plan(
    payload: Annotated[
        Path | None, typer.Argument(metavar="[PAYLOAD]", help="A webhook's JSON from GitHub, GitLab or Gitea.")
    ] = None,
    on: Annotated[str | None, typer.Option(metavar="EVENT", help="The event, such as pull_request.opened.")] = None,
    field: Annotated[
        list[str] | None,
        typer.Option("--field", "-f", metavar="NAME=VALUE", help="A field of the event. Repeat it for a list."),
    ] = None,
    comment: Annotated[str | None, typer.Option(metavar="TEXT", help="A comment, such as '/regreen lint'.")] = None,
    policy: Annotated[Path, typer.Option(metavar="FILE", help="The repository's policy.")] = Path(".regreen.yml"),
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each rule.")] = False,
) -> None:
    """Show which rules an event would match, why, and the steps that would follow. Nothing is run or written."""
    from regreen.automating.previewing import preview

    preview(payload, on, field or [], comment, policy, as_json)


def ci(
    this_run: Annotated[
        bool,
        typer.Option("--this-run", help="Look at the other jobs of this job's own run, and not at its event."),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each thing done.")] = False,
) -> None:
    """Handle the current job's event, in GitHub Actions, Gitea Actions or GitLab CI, with no server."""
    from regreen.automating.command import handle_job

    raise typer.Exit(handle_job(this_run, as_json))


COMMANDS = (plan, ci)
