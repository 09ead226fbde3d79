"""What can be read."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Response

from regreen_config.console import Role
from regreen_console.access.gate import SignedIn
from regreen_console.acting.means import Means
from regreen_console.reading import approvals, cases, chains, flakes, incident, incidents, operations
from regreen_console.reading.overview import Overview, overview
from regreen_console.reading.paging import PAGE, Page
from regreen_console.reading.repositories import repositories
from regreen_events.incidents import State
from regreen_logs.diagnosis import Category

MAX_PAGE = 200

Glob = Annotated[str, Query(description="A glob of `PATH` or `HOST:PATH`, as in the allow-list.")]
After = Annotated[str | None, Query(description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]


@dataclass(frozen=True)
class You:
    name: str
    role: Role
    csrf: str
    """With a session cookie, send it as `X-CSRF-Token` on every write."""


def about_incidents(router: APIRouter, means: Means) -> None:
    store = means.store

    @router.get("/incidents")
    def list_incidents(
        words: str = "",
        repo: Glob = "*",
        state: State | None = None,
        kind: str | None = None,
        category: Category | None = None,
        after: After = None,
        limit: Limit = PAGE,
    ) -> Page[incidents.Listed]:
        """Newest first. `kind` is `failure` for a red run, or the name of a flow."""
        return incidents.incidents(
            store, words=words, repo=repo, state=state, kind=kind, category=category, after=after, limit=limit
        )

    @router.get("/queue")
    def list_queue(repo: Glob = "*", after: After = None, limit: Limit = PAGE) -> Page[incidents.Listed]:
        """Reports that wait for on-call, the least confident first."""
        return incidents.queue(store, repo=repo, after=after, limit=limit)

    @router.get("/incidents/{id}")
    def get_incident(id: str) -> incident.InFull:
        """Its causes with the cited lines, votes, similar cases, patch, approvals and timeline."""
        return incident.incident(store, id)

    @router.get("/incidents/{id}/timeline")
    def get_timeline(id: str) -> chains.Timeline:
        """Its evidence chain, checked afresh."""
        return chains.timeline(store, id)

    @router.get("/incidents/{id}/logs/{log}")
    def get_log(id: str, log: str, start: int = 1, count: int = incident.LOG_LINES) -> incident.Log:
        """Lines of a redacted log that one of its causes or checks names."""
        return incident.log(store, id, log, start=start, count=count)

    @router.get("/incidents/{id}/proof")
    def get_proof(id: str) -> Response:
        """Its signed bundle, a DSSE envelope that `regreen verify` checks."""
        bundle = chains.bundle(store, id)
        headers = {"Content-Disposition": f'attachment; filename="proof-{"".join(filter(str.isalnum, id))}.json"'}
        return Response(bundle, media_type="application/json", headers=headers)

    @router.get("/approvals")
    def list_approvals(
        repo: Glob = "*", pending: bool | None = None, after: After = None, limit: Limit = PAGE
    ) -> Page[approvals.Approval]:
        """Newest first."""
        return approvals.approvals(store, repo=repo, pending=pending, after=after, limit=limit)

    @router.get("/approvals/{id}")
    def get_approval(id: str) -> approvals.ApprovalInFull:
        """With the diff that it is about."""
        return approvals.approval(store, id)


def about_the_installation(router: APIRouter, means: Means) -> None:
    store = means.store

    @router.get("/me")
    def get_caller(caller: SignedIn) -> You:
        """Whom the ledger will name for what you do."""
        return You(caller.name, caller.role, caller.csrf)

    @router.get("/overview")
    def get_overview(repo: Glob = "*", days: int = 30) -> Overview:
        """The figures behind the console's charts."""
        return overview(store, repo=repo, days=days)

    @router.get("/waiting")
    def count_waiting() -> operations.Waiting:
        """How much waits for a person."""
        return operations.waiting(store)

    @router.get("/repositories")
    def list_repositories() -> Page[str]:
        """Those that have incidents, all on one page."""
        return Page(items=tuple(repositories(store)))

    @router.get("/cases")
    def search_cases(words: str = "", repo: Glob = "*", limit: Limit = 20) -> cases.Cases:
        """The best matches for words, a fingerprint or an id. With no words, the newest."""
        return cases.cases(means.knowledge, words=words, repo=repo, limit=limit)

    @router.get("/flaky-tests")
    def list_flaky_tests(repo: Glob = "*", after: After = None, limit: Limit = PAGE) -> Page[flakes.FlakyTest]:
        """Those that failed most often come first."""
        return flakes.flaky_tests(store, repo=repo, after=after, limit=limit)

    @router.get("/skips")
    def list_skips(
        repo: Glob = "*", fold: bool = False, after: After = None, limit: Limit = PAGE
    ) -> Page[operations.Skip]:
        """What was not acted on, and why. `fold` gives each reason for an unused delivery once."""
        return operations.skips(store, repo=repo, fold=fold, after=after, limit=limit)

    @router.get("/dead-letters")
    def list_dead_letters(after: After = None, limit: Limit = PAGE) -> Page[operations.DeadLetter]:
        """The events that were given up on, oldest first."""
        return operations.dead_letters(store, after=after, limit=limit)

    @router.get("/pauses")
    def list_pauses() -> Page[operations.Pause]:
        """All on one page."""
        return Page(items=tuple(operations.pauses(store)))
