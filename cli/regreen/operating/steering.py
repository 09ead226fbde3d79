"""Commands that change what a running installation does. They work through its database."""

import getpass
import sys
from collections.abc import Callable
from typing import Concatenate, ParamSpec

from regreen.errors import UsageError
from regreen.operating.console import choice, console, show, you
from regreen.operating.looking import approval_lines
from regreen_console.access.callers import Caller
from regreen_console.acting import approving, registering, starting, steering
from regreen_console.acting.means import Means, Receipt
from regreen_console.acting.patches import MAX_PATCH_BYTES
from regreen_console.reading.approvals import view_of
from regreen_events.steering import Action
from regreen_logs.diagnosis import Category

Given = ParamSpec("Given")


def act(
    as_json: bool,
    action: Callable[Concatenate[Means, Caller, Given], Receipt | starting.Started],
    *arguments: Given.args,
    **options: Given.kwargs,
) -> None:
    with console() as means:
        answer = action(means, you(), *arguments, **options)
    show(answer, [answer.message], as_json)


def correct(incident: str, category: str, cause: str, fix: str, as_json: bool) -> None:
    act(as_json, steering.correct, incident, choice(Category, category, "category"), cause, fix)


def submit(incident: str, file: str, description: str, as_json: bool) -> None:
    try:
        with open(0 if file == "-" else file, "rb", closefd=file != "-") as stream:
            patch = stream.read(MAX_PATCH_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {file!r}: {error.strerror}") from None
    act(as_json, steering.submit, incident, patch, description)


def start(what: str, repo: str, is_issue: bool, as_json: bool) -> None:
    from regreen_console.acting.naming import ISSUE_PAGE

    act(as_json, starting.start_issue if is_issue or ISSUE_PAGE.fullmatch(what) else starting.start_run, what, repo)


def register(
    repo: str, branch: str, tool: str | None, link: str, seconds: float | None, release: bool, as_json: bool
) -> None:
    if release:
        act(as_json, registering.release, repo, branch, tool or "")
        return
    with console() as means:
        if tool is not None:
            one = registering.register(means, you(), repo, branch, tool, link, seconds)
            show(one, [_registered(one)], as_json)
            return
        work = registering.work_on(means, repo, branch)
    tools = [_registered(one) for one in work.registrations if one.active] or ["No tool is at work there."]
    show(work, [*tools, *(f"feedback {one.incident}: {one.url}" for one in work.feedback)], as_json)


def _registered(one: registering.Registration) -> str:
    return f"{one.tool} is registered on {one.branch} until {one.expires_at:%H:%M:%S} UTC."


def request(incident: str, action: str, as_json: bool) -> None:
    with console() as means:
        approval = view_of(approving.request(means, you(), incident, choice(Action, action, "action")))
    show(approval, approval_lines(approval), as_json)


def decide(approval_id: str, approve: bool, commit: str, version: int, as_json: bool) -> None:
    with console() as means:
        # Never an argument, which the shell's history and `ps` would show.
        token = getpass.getpass("Your own token for the forge: ") if sys.stdin.isatty() else sys.stdin.readline(2000)
        row = approving.decide(
            means, you(), approval_id, approve=approve, version=version, commit=commit, forge_token=token
        )
    show(view_of(row), approval_lines(view_of(row)), as_json)
