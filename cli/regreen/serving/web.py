"""The HTTP side of a process: health, metrics, and the routes of its services."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from fastapi import FastAPI, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from sqlalchemy import func, select
from sqlalchemy.exc import SQLAlchemyError

from regreen.serving.node import Node
from regreen_store.store import Store
from regreen_store.tables import IncidentRow, OutboxRow, now


@dataclass(frozen=True, eq=False)
class _StoreMetrics:
    store: Store

    def collect(self) -> Iterator[GaugeMetricFamily]:
        events = select(OutboxRow.service, func.count()).filter_by(lane="").group_by(OutboxRow.service)
        due = events.filter_by(state="pending").where(OutboxRow.not_before <= now())
        incidents = select(IncidentRow.state, func.count()).group_by(IncidentRow.state)
        with self.store.reading() as session:
            for name, meaning, label, query in (
                ("events_due", "Events waiting for a handler.", "service", due),
                ("dead_letters", "Events that were given up on.", "service", events.filter_by(state="dead")),
                ("incidents", "Incidents in each state.", "state", incidents),
            ):
                family = GaugeMetricFamily(f"regreen_{name}", meaning, labels=[label])
                for value, count in session.execute(query):
                    family.add_metric([value], count)
                yield family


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

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    registry = CollectorRegistry()
    registry.register(_StoreMetrics(node.store))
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
