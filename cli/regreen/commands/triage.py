"""The arguments of the commands for issue triage."""

from pathlib import Path
from typing import Annotated

import typer

from regreen.commands.options import AsJson


def triage(
    issues: Annotated[Path, typer.Argument(metavar="ISSUES.jsonl", help="Rows with repo, number, title and body.")],
    history: Annotated[
        Path | None, typer.Option(metavar="LABELLED.jsonl", help="Earlier issues, each with its label.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="If the files are not UTF-8.", show_default=False)] = "utf-8-sig",
    as_json: AsJson = False,
) -> None:
    """Tell each issue's kind and its likely duplicates, with no forge and no chat model."""
    from regreen import triaging

    triaging.run(issues, history, encoding, as_json)


COMMANDS = (triage,)
