"""The overview, the lists of incidents, one incident, and what can be told to it."""

from collections.abc import Callable
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response
from pydantic import BeforeValidator

from regreen_console.access.signing_in import own_address
from regreen_console.acting import steering
from regreen_console.acting.means import Receipt
from regreen_console.pages.rendering import Visiting
from regreen_console.reading import incident, incidents, overview
from regreen_console.reading.repositories import repositories
from regreen_events.incidents import State
from regreen_logs.diagnosis import Category

QUEUE_PAGE = 20

router = APIRouter()
Field = Annotated[str, Form()]
_OR_ANY = BeforeValidator(lambda chosen: chosen or None)


@router.get("/")
def show_overview(visit: Visiting, repo: str = "", days: int = 30) -> Response:
    store = visit.means.store
    return visit.page("overview", seen=overview.overview(store, repo=repo, days=days), repos=repositories(store))


@router.get("/incidents")
def list_incidents(
    visit: Visiting,
    words: str = "",
    repo: str = "",
    state: Annotated[State | None, _OR_ANY, Query()] = None,
    kind: str = "",
    category: Annotated[Category | None, _OR_ANY, Query()] = None,
    after: str = "",
) -> Response:
    store = visit.means.store
    page = incidents.incidents(store, words=words, repo=repo, state=state, kind=kind, category=category, after=after)
    choices = {"states": list(State), "kinds": incidents.KINDS, "repos": repositories(store)}
    return visit.page("incidents", page=page, narrowed=any((words, repo, state, kind, category)), **choices)


@router.get("/queue")
def show_queue(visit: Visiting, repo: str = "", after: str = "") -> Response:
    store, notice = visit.means.store, visit.notice
    page = incidents.queue(store, repo=repo, after=after, limit=QUEUE_PAGE)
    # The planner may take a moment to act on what was just said.
    reports = [one for one in page.items if not (notice and notice.about == one.id)]
    cited = incidents.cited_lines(store, [one.id for one in reports])
    return visit.page("queue", page=page, reports=reports, cited=cited, repos=repositories(store))


@router.get("/incidents/{incident_id}")
def show_incident(visit: Visiting, incident_id: str, every_step: bool = False) -> Response:
    found = incident.incident(visit.means.store, incident_id)
    orders = steering.possible_orders(visit.means, found.id) if visit.who.may_act else []
    merges = visit.means.settings.policy_for(found.repo).merges
    return visit.page("incident", it=found, orders=orders, merges=merges, every_step=every_step)


@router.get("/incidents/{incident_id}/logs/{log_id}")
def show_log(visit: Visiting, incident_id: str, log_id: str, start: int = 1) -> Response:
    log = incident.log(visit.means.store, incident_id, log_id, start=start)
    return visit.page("log", log=log, start=start, size=incident.LOG_LINES)


@router.post("/incidents/{incident_id}/steer")
def steer(
    visit: Visiting,
    incident_id: str,
    order: Annotated[Literal["accept", "reject", "correct", "retry", "cancel"], Form()],
    back: Field = "/queue",
    words: Field = "",
    fix: Field = "",
    category: Annotated[Category, Form()] = Category.UNKNOWN,
) -> Response:
    given = (visit.means, visit.who, incident_id)
    actions: dict[str, Callable[[], Receipt]] = {
        "accept": lambda: steering.accept(*given),
        "reject": lambda: steering.reject(*given, words),
        "correct": lambda: steering.correct(*given, category, words, fix),
        "retry": lambda: steering.retry(*given, words),
        "cancel": lambda: steering.cancel(*given),
    }
    return visit.act(own_address(back), actions[order], about=incident_id)
