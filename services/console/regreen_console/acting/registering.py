"""A coding tool says that it is at work on a branch, so that Regreen holds its answers to review feedback there."""

from datetime import datetime
from typing import Any

from regreen_console.access.callers import Caller
from regreen_console.acting.means import Means, Receipt
from regreen_console.acting.naming import as_on_record, repository_key
from regreen_console.refusals import Invalid
from regreen_events.forge import Repo
from regreen_events.value import Value
from regreen_store import registrations
from regreen_store.tables import IncidentRow

MAX_TOOL = 100


class Registration(Value):
    repo: str
    branch: str
    tool: str
    link: str
    by: str
    expires_at: datetime
    active: bool


class Feedback(Value):
    incident: str
    url: str
    points: tuple[dict[str, Any], ...]
    """What reviewers said, each with its weight and standing."""


class BranchWork(Value):
    registrations: tuple[Registration, ...]
    feedback: tuple[Feedback, ...]


def register(
    means: Means, caller: Caller, repo: str, branch: str, tool: str, link: str = "", seconds: float | None = None
) -> Registration:
    """Or renew."""
    seconds = registrations.USUAL_SECONDS if seconds is None else seconds
    if not 0 < seconds <= registrations.MAX_SECONDS:
        raise Invalid(f"a registration lasts for more than 0 and up to {registrations.MAX_SECONDS:,} seconds")
    (where, branch), tool, link = _place(means, repo, branch), _tool(means, tool), means.link(link)
    with means.writing(caller) as transaction:
        row = registrations.register(transaction, where, branch, tool, caller.name, link, seconds)
    return Registration.model_validate(row, from_attributes=True)


def release(means: Means, caller: Caller, repo: str, branch: str, tool: str) -> Receipt:
    (where, branch), tool = _place(means, repo, branch), _tool(means, tool)
    with means.writing(caller) as transaction:
        was_active = registrations.release(transaction, where, branch, tool)
    return Receipt(f"{tool} has left {branch}." if was_active else f"{tool} was not registered on {branch}.")


def work_on(means: Means, repo: str, branch: str) -> BranchWork:
    where, branch = _place(means, repo, branch)
    with means.store.reading() as session:
        rows = registrations.on_branch(session, where, branch)
        return BranchWork(
            registrations=tuple(Registration.model_validate(row, from_attributes=True) for row in rows),
            feedback=tuple(map(_feedback, registrations.feedback_on(session, where, branch))),
        )


def _feedback(row: IncidentRow) -> Feedback:
    return Feedback(incident=row.id, url=row.record["url"], points=tuple(row.record["points"].values()))


def _place(means: Means, repo: str, branch: str) -> tuple[Repo, str]:
    key = repository_key(means.settings, means.name(repo, "repository"))
    means.require_allowed(key)
    return Repo.from_key(as_on_record(means, key)), means.name(branch, "branch").removeprefix("refs/heads/")


def _tool(means: Means, tool: str) -> str:
    return " ".join(means.clean(tool, "tool's name", required=True, most=MAX_TOOL).split())
