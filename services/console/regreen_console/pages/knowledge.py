"""What Regreen has learnt: flaky tests, and cases."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import ConfigDict

from regreen_console.acting import cases as adding
from regreen_console.acting.cases import NewCase
from regreen_console.pages.rendering import Notice, Visit, Visiting
from regreen_console.reading import cases, flakes
from regreen_console.reading.repositories import repositories
from regreen_console.refusals import Refusal

SHOWN = 20

router = APIRouter()


class CaseForm(NewCase):
    model_config = ConfigDict(extra="ignore")

    repo: str = ""
    summary: str = ""
    fix: str = ""


@router.get("/flaky")
def list_flaky_tests(visit: Visiting, repo: str = "", after: str = "") -> Response:
    store = visit.means.store
    return visit.page("flaky", page=flakes.flaky_tests(store, repo=repo, after=after), repos=repositories(store))


@router.get("/knowledge")
def search_cases(visit: Visiting, words: str = "", repo: str = "") -> Response:
    found = cases.cases(visit.means.knowledge, words=words, repo=repo, limit=SHOWN)
    return visit.page("knowledge", found=found, shown=SHOWN, repos=repositories(visit.means.store))


@router.get("/knowledge/new")
def show_case_form(visit: Visiting) -> Response:
    visit.who.require_operator()
    return _form(visit, CaseForm())


@router.post("/knowledge/new")
def add_case(visit: Visiting, case: Annotated[CaseForm, Form()]) -> Response:
    try:
        adding.add(visit.means, visit.who, case)
    except Refusal as refusal:
        return _form(visit, case, refusal.status, Notice("bad", str(refusal)))
    return visit.redirect("/knowledge", Notice("good", "The case is added."))


def _form(visit: Visit, case: CaseForm, status: int = 200, notice: Notice | None = None) -> Response:
    return visit.page("new_case", status, case=case, notice=notice, repos=repositories(visit.means.store))
