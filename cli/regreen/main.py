"""The command line. `commands` has the arguments, `wiring` what they build on, and the other folders their work."""

import gc
import sys

import typer

from regreen.commands import admin, automation, deployment, diagnose, heal, kb, onboarding, proofs, serve, triage
from regreen.errors import UsageError

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
for module in (diagnose, heal, serve, proofs, onboarding, triage, automation, admin, deployment):
    for command in module.COMMANDS:
        app.command(hidden=command.__name__.startswith("sandbox_"))(command)
app.add_typer(kb.app, name="kb")


@app.callback()
def about() -> None:
    """Find why a build is red, prove a fix, and propose it."""


def main() -> None:
    # Importing makes many objects that never die, and the default would walk them all again and again.
    gc.set_threshold(50_000)
    try:
        app()
    except UsageError as error:
        print(f"regreen: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        # Python would walk them all a few more times as it exits, which takes a fifth of a short command.
        gc.freeze()
