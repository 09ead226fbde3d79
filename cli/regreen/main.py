"""The command line. Each command imports its own libraries when it runs, so that starting is quick."""

import gc
import sys

import typer

from regreen import admin, automation, deploying, kb, onboarding, proof, triage
from regreen.diagnose import diagnose
from regreen.errors import UsageError
from regreen.heal import heal
from regreen.serve import serve

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (diagnose, heal, serve, proof.verify, proof.proof, proof.key):
    app.command()(command)
for chore in (*onboarding.COMMANDS, *triage.COMMANDS, *automation.COMMANDS, *admin.COMMANDS, *deploying.COMMANDS):
    app.command(hidden=chore.__name__.startswith("sandbox_"))(chore)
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
