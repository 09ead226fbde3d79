"""The arguments of `regreen serve`."""

import gc
from typing import Annotated

import typer


def serve(
    services: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SERVICE]...", help="collector, diagnoser, planner, operator or console. All if none is named."
        ),
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 8080,
) -> None:
    """Watch the configured CI systems, and heal or report what fails."""
    from regreen.serving.lean import without

    gc.disable()  # Until all is built: start-up makes little garbage, and looking for it takes a tenth of the time.
    with without("rich", "pygments"):  # For structlog's and httpx's own terminal output.
        from regreen.serving.command import serve_services

    serve_services(services or [], host, port)


COMMANDS = (serve,)
