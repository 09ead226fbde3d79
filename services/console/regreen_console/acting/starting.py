"""Have Regreen take on a failed build or an issue that it would otherwise leave."""

from dataclasses import dataclass

from regreen_console.access.callers import Caller
from regreen_console.acting import naming
from regreen_console.acting.forge_calls import asking_the_forge
from regreen_console.acting.means import Means
from regreen_console.refusals import Conflict, Forbidden
from regreen_events.catalog import IssueAsked, RunEnded
from regreen_events.forge import Repo, Status


@dataclass(frozen=True)
class Started:
    message: str
    repo: str
    """Its incident will be listed under this repository, or else a skip that says why there is none."""
    url: str


def start_run(means: Means, caller: Caller, run: str, repo: str = "") -> Started:
    """`run` is a URL, or an id in `repo`."""
    caller.require_operator()
    ref = naming.run_named(means, means.name(run, "run"), means.clean(repo, "repository"))
    with asking_the_forge(means, f"run {ref.id} of {ref.project}"):
        if not ref.ci.startswith("jenkins"):
            where = naming.as_the_host_spells_it(means, Repo(host=ref.ci, path=ref.project))
            ref = ref.model_copy(update={"project": where.path})
        found = means.forges.ci(ref).run(ref)
    if not means.settings.allows(found.repo.key):
        raise Forbidden("the build's repository is not on the allow-list")
    if found.status is not Status.FAILED:
        raise Conflict(f"run {ref.id} has not failed: its status is {found.status}")
    with means.writing(caller) as transaction:
        transaction.emit(RunEnded(repo=found.repo, run=found.ref, asked_by=caller.name))
    return Started(f"Run {ref.id} of {found.repo.key} is being taken on.", found.repo.key, found.url)


def start_issue(means: Means, caller: Caller, issue: str, repo: str = "") -> Started:
    """`issue` is a URL, or a number in `repo`."""
    caller.require_operator()
    where, number = naming.issue_named(means, means.name(issue, "issue"), means.clean(repo, "repository"))
    with asking_the_forge(means, f"issue {number} of {where.path}"):
        where = naming.as_the_host_spells_it(means, where)
        found = means.forges.talk(where).issue(where.path, number)
    if not found.open:
        raise Conflict(f"issue {number} is closed")
    with means.writing(caller) as transaction:
        transaction.emit(IssueAsked(repo=where, number=number, by=caller.name))
    return Started(f"Issue {number} of {where.key} is being taken on.", where.key, found.url)
