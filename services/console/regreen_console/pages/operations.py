"""Skips, dead letters and pauses."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from regreen_console.acting import running
from regreen_console.pages.rendering import Visiting
from regreen_console.reading import operations
from regreen_console.reading.repositories import repositories

router = APIRouter()
Field = Annotated[str, Form()]


@router.get("/skips")
def list_skips(visit: Visiting, repo: str = "", repeats: bool = False, after: str = "") -> Response:
    store = visit.means.store
    page = operations.skips(store, repo=repo, fold=not repeats, after=after)
    return visit.page("skips", page=page, repeats=repeats, repos=repositories(store))


@router.get("/dead-letters")
def list_dead_letters(visit: Visiting, after: str = "") -> Response:
    return visit.page("dead_letters", page=operations.dead_letters(visit.means.store, after=after))


@router.post("/dead-letters/replay")
def replay(visit: Visiting, letter: Field) -> Response:
    ids = None if letter == "all" else [letter]
    return visit.act("/dead-letters", lambda: running.replay(visit.means, visit.who, ids))


@router.get("/pauses")
def list_pauses(visit: Visiting) -> Response:
    store = visit.means.store
    return visit.page("pauses", repos=repositories(store), deeds=operations.deeds(store))


@router.post("/pauses")
def pause(visit: Visiting, glob: Field = "") -> Response:
    return visit.act("/pauses", lambda: running.pause(visit.means, visit.who, glob.strip() or "*"))


@router.post("/pauses/resume")
def resume(visit: Visiting, glob: Field) -> Response:
    return visit.act("/pauses", lambda: running.resume(visit.means, visit.who, glob))
