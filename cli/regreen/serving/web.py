"""The HTTP side of a process: health, metrics, and the routes of its services."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from fastapi import FastAPI, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from regreen.serving.gauges import Gauges
from regreen.serving.node import Node
from regreen.serving.telemetry import Observed
from regreen_events import tracing
from regreen_events.metrics import REGISTRY
from regreen_store.store import Store


def _database_answers(store: Store) -> bool:
    try:
        with store.reading() as session:
            return session.scalar(select(1)) == 1
    except SQLAlchemyError:
        return False


def build_app(node: Node, is_working: Callable[[], bool]) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as held:
            for begin in node.lifespans:
                await held.enter_async_context(begin())
            yield

    app = FastAPI(openapi_url=None, telemetry=tracing.OFF, lifespan=lifespan)
    app.add_middleware(Observed)
    registry = CollectorRegistry()
    registry.register(REGISTRY)
    registry.register(Gauges(node.store, node.installation.settings))
    ProcessCollector(registry=registry)

    def verdict(parts: dict[str, bool]) -> JSONResponse:
        return JSONResponse(parts, 200 if all(parts.values()) else 503)

    @app.get("/healthz")
    async def health() -> JSONResponse:
        return verdict({"working": is_working()})

    @app.get("/readyz")
    def readiness() -> JSONResponse:
        return verdict({"database": _database_answers(node.store)} | {name: ok() for name, ok in node.probes.items()})

    @app.get("/metrics")
    def metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    for router in node.routes:
        app.include_router(router)
    return app
