"""The arguments of the commands that show and steer an installation."""

from typing import Annotated

import typer

from regreen.commands.options import AsJson, RepoGlob

Limit = Annotated[int, typer.Option(min=1, max=10_000, help="How many to show.")]
Incident = Annotated[str, typer.Argument(metavar="ID", help="The incident's id.")]


def overview(glob: RepoGlob = "*", days: int = 30, as_json: AsJson = False) -> None:
    """Count failures, fixes and model spend."""
    from regreen.operating import looking

    looking.overview(glob, days, as_json)


def incidents(
    glob: RepoGlob = "*",
    search: Annotated[str, typer.Option(metavar="WORDS", help="In the id, repository, branch or summary.")] = "",
    state: Annotated[str, typer.Option(help="Such as reported, proposed or merged.")] = "",
    kind: Annotated[str, typer.Option(help="`failure` for a red run, or the name of a flow.")] = "",
    category: Annotated[str, typer.Option(help="Such as lint or test.")] = "",
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    """List incidents, each with its state and the reason."""
    from regreen.operating import looking

    looking.incidents(glob, search, state, kind, category, limit, as_json)


def incident(incident: Incident, as_json: AsJson = False) -> None:
    """Show an incident's causes, patch and approvals."""
    from regreen.operating import looking

    looking.incident(incident, as_json)


def ledger(incident: Incident, as_json: AsJson = False) -> None:
    """Check an incident's evidence, and print every step."""
    from regreen.operating import looking

    looking.ledger(incident, as_json)


def queue(glob: RepoGlob = "*", limit: Limit = 20, as_json: AsJson = False) -> None:
    """List the reports that wait for on-call."""
    from regreen.operating import looking

    looking.queue(glob, limit, as_json)


def accept(incident: Incident, as_json: AsJson = False) -> None:
    """Say that a diagnosis is right."""
    from regreen.operating.steering import act
    from regreen_console.acting import steering

    act(as_json, steering.accept, incident)


def reject(incident: Incident, reason: Annotated[str, typer.Option(help="Why.")], as_json: AsJson = False) -> None:
    """Say that a diagnosis or its fix is wrong."""
    from regreen.operating.steering import act
    from regreen_console.acting import steering

    act(as_json, steering.reject, incident, reason)


def correct(
    incident: Incident,
    category: Annotated[str, typer.Option(help="Such as config or dependency.")],
    cause: Annotated[str, typer.Option(help="What really went wrong.")],
    fix: Annotated[str, typer.Option(help="What mends it.")] = "",
    as_json: AsJson = False,
) -> None:
    """Give the real cause, which becomes a case."""
    from regreen.operating import steering

    steering.correct(incident, category, cause, fix, as_json)


def retry(
    incident: Incident,
    hint: Annotated[str, typer.Option(help="For the model that writes the next fix.")] = "",
    as_json: AsJson = False,
) -> None:
    """Try for a fix again."""
    from regreen.operating.steering import act
    from regreen_console.acting import steering

    act(as_json, steering.retry, incident, hint)


def cancel(incident: Incident, as_json: AsJson = False) -> None:
    """Stop the work on an incident."""
    from regreen.operating.steering import act
    from regreen_console.acting import steering

    act(as_json, steering.cancel, incident)


def submit(
    incident: Incident,
    patch: Annotated[str, typer.Argument(metavar="PATCH", help="A diff against the red commit; - for standard input.")],
    description: Annotated[str, typer.Option("--description", "-m", help="What it changes.")],
    as_json: AsJson = False,
) -> None:
    """Put your own patch through the guards and the proof."""
    from regreen.operating import steering

    steering.submit(incident, patch, description, as_json)


def start(
    what: Annotated[str, typer.Argument(metavar="URL|NUMBER", help="Of the run or the issue.")],
    repo: Annotated[str, typer.Option(metavar="HOST:PATH", help="With a number. For Jenkins, jenkins:JOB.")] = "",
    issue: Annotated[bool, typer.Option("--issue", help="The number is an issue's.")] = False,
    as_json: AsJson = False,
) -> None:
    """Take on a failed build or an issue."""
    from regreen.operating import steering

    steering.start(what, repo, issue, as_json)


def approvals(
    approval: Annotated[str | None, typer.Argument(metavar="[ID]", help="Show this one, with its diff.")] = None,
    repo: Annotated[str, typer.Option(metavar="GLOB", help="Only these repositories.")] = "*",
    every: Annotated[bool, typer.Option("--all", help="Also those that no longer wait.")] = False,
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    """List the approvals that wait for a person."""
    from regreen.operating import looking

    looking.approvals(approval, repo, not every, limit, as_json)


def request(
    incident: Incident,
    action: Annotated[str, typer.Argument(metavar="ACTION", help="push, merge or delete-branch.")],
    as_json: AsJson = False,
) -> None:
    """Ask for a person's approval."""
    from regreen.operating import steering

    steering.request(incident, action, as_json)


def approve(
    approval: Annotated[str, typer.Argument(metavar="ID", help="The approval's id.")],
    commit: Annotated[str, typer.Option(help="As `regreen approvals` showed it.")],
    version: Annotated[int, typer.Option(help="As `regreen approvals` showed it.")],
    deny: Annotated[bool, typer.Option("--deny", help="Turn it down.")] = False,
    as_json: AsJson = False,
) -> None:
    """Decide an approval, as yourself.

    It asks for your own token for the forge, or reads it from standard input, and does not keep it.
    """
    from regreen.operating import steering

    steering.decide(approval, not deny, commit, version, as_json)


def register(
    repo: Annotated[str, typer.Argument(metavar="REPO", help="As HOST:PATH.")],
    branch: Annotated[str, typer.Argument(metavar="BRANCH")],
    tool: Annotated[str | None, typer.Option(help="The tool's name. Without it, show the branch's work.")] = None,
    link: Annotated[str, typer.Option(help="To the tool's session.")] = "",
    seconds: Annotated[float | None, typer.Option(help="How long it lasts.  [default: 900]")] = None,
    release: Annotated[bool, typer.Option("--release", help="The tool has finished.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say that a coding tool is at work on a branch."""
    from regreen.operating import steering

    steering.register(repo, branch, tool, link, seconds, release, as_json)


def flaky(glob: RepoGlob = "*", limit: Limit = 20, as_json: AsJson = False) -> None:
    """List tests that failed and passed on the same commit."""
    from regreen.operating import looking

    looking.flaky(glob, limit, as_json)


def skips(glob: RepoGlob = "*", limit: Limit = 20, as_json: AsJson = False) -> None:
    """List what was not acted on, and why."""
    from regreen.operating import looking

    looking.skips(glob, limit, as_json)


def pause(
    glob: RepoGlob = "*",
    only_list: Annotated[bool, typer.Option("--list", help="Only show what is paused.")] = False,
    as_json: AsJson = False,
) -> None:
    """Stop all writes to the forge at once. Diagnosing goes on."""
    from regreen.operating import looking
    from regreen.operating.steering import act
    from regreen_console.acting import running

    if only_list:
        looking.pauses(as_json)
    else:
        act(as_json, running.pause, glob)


def resume(
    glob: Annotated[str | None, typer.Argument(help="As given to pause. All pauses if none.")] = None,
    as_json: AsJson = False,
) -> None:
    """Let writes go on again."""
    from regreen.operating.steering import act
    from regreen_console.acting import running

    act(as_json, running.resume, glob)


def dead_letters(limit: Limit = 100, as_json: AsJson = False) -> None:
    """List the events that were given up on after all retries."""
    from regreen.operating import looking

    looking.dead_letters(limit, as_json)


def replay(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Dead letters' ids, or `all`.")],
    as_json: AsJson = False,
) -> None:
    """Hand dead letters to their service again."""
    from regreen.operating.steering import act
    from regreen_console.acting import running

    act(as_json, running.replay, None if ids == ["all"] else ids)


def token(
    name: Annotated[str | None, typer.Argument(help="`viewer`, or a name from console.tokens.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print the token that opens the console, REST and MCP."""
    from regreen.operating import looking

    looking.token(name, as_json)


COMMANDS = (
    *(token, overview, incidents, incident, ledger, flaky, skips),
    *(queue, accept, reject, correct, retry, cancel, submit, start, register),
    *(approvals, request, approve, pause, resume, dead_letters, replay),
)
