"""The HTTP side of a process: health, metrics, and the routes of its services."""

from collections.abc import Callable

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from regreen.serving.gauges import Gauges
from regreen.serving.node import Node
from regreen.serving.telemetry import Observed
from regreen_events.metrics import REGISTRY
from regreen_store.store import Store


def _database_answers(store: Store) -> bool:
    try:
        with store.reading() as session:
            return session.scalar(select(1)) == 1
    except SQLAlchemyError:
        return False


def build_app(node: Node, is_working: Callable[[], bool]) -> Starlette:
    registry = CollectorRegistry()
    registry.register(REGISTRY)
    registry.register(Gauges(node.store, node.installation.settings))
    ProcessCollector(registry=registry)

    def verdict(parts: dict[str, bool]) -> JSONResponse:
        return JSONResponse(parts, 200 if all(parts.values()) else 503)

    async def health(_: Request) -> JSONResponse:
        return verdict({"working": is_working()})

    def readiness(_: Request) -> JSONResponse:
        return verdict({"database": _database_answers(node.store)} | {name: ok() for name, ok in node.probes.items()})

    def metrics(_: Request) -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    routes = [Route("/healthz", health), Route("/readyz", readiness), Route("/metrics", metrics), *node.routes]
    return Starlette(routes=routes, middleware=[Middleware(Observed)])
