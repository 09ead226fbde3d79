"""The arguments of the commands for setting up."""

from enum import StrEnum
from typing import Annotated

import typer

from regreen.commands.options import AsJson, RepoGlob

PublicUrl = Annotated[
    str | None, typer.Option("--url", metavar="URL", help="Where the forge reaches Regreen, for the webhook.")
]


class Forge(StrEnum):
    GITHUB = "github"
    GITLAB = "gitlab"
    GITEA = "gitea"


class Part(StrEnum):
    CONFIG = "config"
    SERVERS = "servers"
    FORGES = "forges"
    SANDBOX = "sandbox"
    MODELS = "models"


class ConfigFile(StrEnum):
    SETTINGS = "settings"
    POLICY = "policy"


def init(
    source: Annotated[
        str, typer.Argument(metavar="[SOURCE]", help="A checkout, or the URL of a repository, organisation or group.")
    ] = ".",
    url: PublicUrl = None,
    whole: Annotated[bool, typer.Option("--all", help="Watch the repository's whole organisation or group.")] = False,
    forge: Annotated[Forge | None, typer.Option(case_sensitive=False, help="If the server does not tell.")] = None,
    api_url: Annotated[str | None, typer.Option(metavar="URL", help="If it is not at the usual address.")] = None,
    jenkins: Annotated[str | None, typer.Option(metavar="URL", help="The Jenkins that builds it.")] = None,
    github_app: Annotated[bool, typer.Option("--github-app", help="Make a GitHub App, and use no token.")] = False,
    app_code: Annotated[str | None, typer.Option(metavar="CODE", help="What GitHub gave for the new App.")] = None,
) -> None:
    """Write the settings and secrets into this folder, and register the webhook.

    Tokens are asked for, or read from REGREEN_INIT_TOKEN, REGREEN_INIT_READ_TOKEN, REGREEN_INIT_ADMIN_TOKEN and
    REGREEN_INIT_JENKINS_TOKEN. It is safe to run again.
    """
    from regreen.initialising.command import Wishes, initialise

    raise typer.Exit(initialise(Wishes(source, url, whole, forge, api_url, jenkins, github_app, app_code)))


def doctor(
    glob: RepoGlob = "*",
    url: PublicUrl = None,
    only: Annotated[list[Part] | None, typer.Option(help="Check just this part. It may be repeated.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check the set-up, and say how to mend what is wrong."""
    from regreen.doctoring.command import examine

    raise typer.Exit(examine(glob, url, only or list(Part), as_json))


def backtest(
    glob: RepoGlob = "*",
    runs: Annotated[int, typer.Option(min=1, max=100, help="How many failed runs of each repository.")] = 5,
    days: Annotated[int, typer.Option(min=1, max=3650, help="How far back to look.")] = 30,
    patches: Annotated[bool, typer.Option("--patches", help="Print each fix's diff too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show what Regreen would have done about the last failed runs. It writes nothing to the forge."""
    from regreen.backtesting.command import backtest_repositories

    raise typer.Exit(backtest_repositories(glob, runs, days, patches, as_json))


def schema(
    file: Annotated[
        ConfigFile, typer.Argument(help="settings for regreen.yaml, policy for .regreen.yml.")
    ] = ConfigFile.SETTINGS,
) -> None:
    """Print a configuration file's JSON Schema."""
    from regreen_config.schema import schema_text

    print(schema_text(file), end="")


COMMANDS = (init, doctor, backtest, schema)
