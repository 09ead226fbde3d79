"""All the pages, and the two that need no session."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, FastAPI, Query, Response
from fastapi.responses import FileResponse

from regreen_config.console import Console
from regreen_console.access.gate import SIGN_IN, STATIC
from regreen_console.access.signing_in import PROBLEMS, own_address
from regreen_console.acting.means import Means
from regreen_console.pages import approvals, incidents, knowledge, operations
from regreen_console.pages.rendering import render

_FILES = Path(__file__).with_name("static")


def add_pages(app: FastAPI, means: Means, access: Console) -> None:
    app.state.means = means
    router = APIRouter()

    @router.get(SIGN_IN)
    def sign_in(problem: str = "", wanted: Annotated[str, Query(alias="next")] = "/") -> Response:
        ways = {"by_oidc": access.oidc is not None, "by_token": bool(access.all_tokens())}
        return render("sign_in", problem=PROBLEMS.get(problem), wanted=own_address(wanted), **ways)

    @router.get(f"{STATIC}console.css")
    async def stylesheet() -> Response:
        return FileResponse(_FILES / "console.css")

    @router.get("/console.js")
    async def script() -> Response:
        return FileResponse(_FILES / "console.js", media_type="text/javascript")

    for one in (router, incidents.router, approvals.router, knowledge.router, operations.router):
        app.include_router(one, include_in_schema=False)
