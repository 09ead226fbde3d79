"""The arguments that many commands take."""

from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
RepoGlob = Annotated[str, typer.Argument(metavar="[GLOB]", help="Repositories, as in the allow-list.")]
