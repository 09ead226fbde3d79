"""Have Regreen take on a failed build or an issue that it would otherwise leave."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from itertools import islice

from regreen_console.access.callers import Caller
from regreen_console.acting import naming
from regreen_console.acting.forge_calls import asking_the_forge
from regreen_console.acting.means import Means
from regreen_console.refusals import Conflict, Forbidden, Missing
from regreen_events.catalog import IssueAsked, RunEnded
from regreen_events.forge import Repo, RunRef, Status
from regreen_store.tables import now
from regreen_store.tidying import RUNS

RECENT_RUNS = 500


@dataclass(frozen=True)
class Started:
    message: str
    repo: str
    """Its incident will be listed under this repository, or else a skip that says why there is none."""
    url: str


def start_run(means: Means, caller: Caller, run: str, repo: str = "") -> Started:
    """`run` is a URL, or an id in `repo`."""
    caller.require_operator()
    run = means.name(run, "run")
    ref = naming.run_named(means, run, means.clean(repo, "repository"))
    with asking_the_forge(means, f"run {ref.id} of {ref.project}"):
        if not ref.ci.startswith("jenkins"):
            where = naming.as_the_host_spells_it(means, Repo(host=ref.ci, path=ref.project))
            ref = ref.model_copy(update={"project": where.path})
            if ref.ci.startswith("gitea") and naming.is_address(run):
                ref = _by_number_in_its_url(means, where, ref)
        found = means.forges.ci(ref).run(ref)
    if not means.settings.allows(found.repo.key):
        raise Forbidden("the build's repository is not on the allow-list")
    if found.status is not Status.FAILED:
        raise Conflict(f"the run has not failed: its status is {found.status}")
    with means.writing(caller) as transaction:
        transaction.emit(RunEnded(repo=found.repo, run=found.ref, asked_by=caller.name))
    return Started(
        means.store.redact(f"The run of {found.branch} in {found.repo.key} is being taken on."),
        found.repo.key,
        found.url,
    )


def _by_number_in_its_url(means: Means, repo: Repo, named: RunRef) -> RunRef:
    """Gitea's pages count each repository's runs from 1, and its API knows only ids. Both rise together."""
    ci = means.forges.ci(named)
    recent = sorted(islice(ci.finished_runs(repo, now() - RUNS), RECENT_RUNS), key=lambda ref: int(ref.id))

    @cache
    def number_of(ref: RunRef) -> int:
        return int(ci.run(ref).url.rpartition("/")[2])

    place = bisect_left(recent, int(named.id), key=number_of)
    if place == len(recent) or number_of(recent[place]) != int(named.id):
        raise Missing(f"run {named.id} is not among the last {RECENT_RUNS} of {repo.key} that have ended")
    return recent[place]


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
