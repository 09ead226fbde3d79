"""The arguments of `regreen proof`, `regreen verify` and `regreen key`."""

from pathlib import Path
from typing import Annotated

import typer

from regreen.commands.options import AsJson


def proof(incident: Annotated[str, typer.Argument(help="The incident's id.")]) -> None:
    """Print an incident's signed proof bundle."""
    from regreen.operating import looking

    looking.proof(incident)


def verify(
    bundle: Annotated[Path, typer.Argument(metavar="BUNDLE")],
    key: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A trusted key.  [default: this installation's]")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check a proof bundle offline: its signature, its chain, and all that it claims."""
    from regreen.verifying import verify_file

    raise typer.Exit(verify_file(bundle, key or [], as_json))


def key() -> None:
    """Print the public key that this installation's bundles are checked with."""
    from regreen.wiring import Installation
    from regreen.wiring.keys import public_pem

    print(public_pem(Installation.find(look_in=Path())), end="")


COMMANDS = (verify, proof, key)
