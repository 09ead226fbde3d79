"""All of /api/v1, and its description."""

from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Depends, Request
from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter

from regreen_console.access.gate import API
from regreen_console.acting.means import Means
from regreen_console.errors import PROBLEM_JSON, Problem
from regreen_console.refusals import Invalid
from regreen_console.rest import orders, questions

_PARTS = (
    questions.about_incidents,
    questions.about_the_installation,
    orders.steering_incidents,
    orders.approving_actions,
    orders.registering_work,
    orders.running_the_installation,
)


async def _refuse_misplaced_values(request: Request) -> None:
    """Without its `glob`, an order to pause or resume is for every repository."""
    if request.method in ("GET", "HEAD"):
        return
    known = [one.alias for one in request.scope["route"].dependant.query_params]
    if request.query_params.keys() - set(known) or (request.method == "DELETE" and await request.body()):
        takes = (
            f"only {', '.join(known)} in its query, and no body" if known else "its values in the body, and no query"
        )
        raise Invalid(f"this call takes {takes}")


def rest_routes(means: Means) -> APIRouter:
    refusal = {
        "description": "A refusal",
        "content": {PROBLEM_JSON: {"schema": {"$ref": "#/components/schemas/Problem"}}},
    }
    router = APIRouter(prefix=API, responses={"default": refusal}, generate_unique_id_function=lambda route: route.name)
    router.dependencies.append(Depends(_refuse_misplaced_values))
    for add_routes in _PARTS:
        add_routes(router, means)

    @cache
    def described() -> dict[str, Any]:
        document = get_openapi(title="Regreen", version=version("regreen"), routes=router.routes)
        document["components"]["schemas"]["Problem"] = TypeAdapter(Problem).json_schema()
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return document | {"security": [{"token": []}]}

    @router.get("/openapi.json")
    def get_description() -> dict[str, Any]:
        """This document."""
        return described()

    return router
