"""The arguments of the commands for deployments."""

from pathlib import Path
from typing import Annotated

import typer

from regreen.errors import UsageError


def migrate() -> None:
    """Bring the database's schema up to date, and exit."""
    from regreen.wiring import Installation
    from regreen_store.engine import SCHEMA_REVISION

    Installation.find(look_in=Path()).open_store().close()
    print(f"The database is at revision {SCHEMA_REVISION}.")


def kubernetes_secrets(
    folder: Annotated[Path, typer.Argument(metavar="OVERLAY", help="Such as deploy/k8s/overlays/bundled.")],
) -> None:
    """Make the secrets of a Kustomize overlay from its template. Those that exist are kept."""
    from regreen.initialising.overlay import make_secrets

    for line in make_secrets(folder):
        print(line)


def sandbox_prepare(steps: int) -> None:
    """Run by a sandbox's pod, to lay out its volume."""
    from regreen_sandbox.pods.preparing import prepare

    prepare(steps)


def sandbox_agent(host: str, port: int) -> None:
    """Run by a sandbox's pod, to carry its files and output."""
    from regreen_sandbox.pods.agent import serve
    from regreen_sandbox.pods.wire import Broken

    try:
        serve(host, port)
    except Broken as error:
        raise UsageError(str(error)) from None


COMMANDS = (migrate, kubernetes_secrets, sandbox_prepare, sandbox_agent)
