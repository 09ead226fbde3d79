"""Export spans over OTLP, and time each request."""

import os
import time
from collections.abc import Callable, Collection
from contextlib import nullcontext
from dataclasses import dataclass
from importlib.metadata import version

from opentelemetry import trace
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from regreen_events import metrics, tracing
from regreen_events.catalog import Service

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")


def export_spans(services: Collection[Service]) -> Callable[[], None]:
    """Gives what sends the last of them. OpenTelemetry's own variables say where to, and without one nothing goes."""
    if not any(map(os.environ.get, _ENDPOINTS)):
        return lambda: None
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    name = "-".join(["regreen", *services]) if len(services) == 1 else "regreen"
    ours = Resource.create(
        {"service.name": name, "service.namespace": "regreen", "service.version": version("regreen")}
    )
    provider = TracerProvider(resource=ours.merge(OTELResourceDetector().detect()))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    return provider.shutdown


@dataclass(frozen=True)
class Observed:
    """Only a request that may change something gets a span. It begins a trace, whatever the caller's headers say."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        began, method, status = time.perf_counter(), scope["method"], 0

        def observe(answer: int) -> None:
            # The template and never the URL, whose query may hold Jenkins's secret.
            route = getattr(scope.get("route"), "path_format", "")
            metrics.REQUESTS.labels(route, answer).inc()
            metrics.REQUEST_SECONDS.labels(route).observe(time.perf_counter() - began)
            trace.get_current_span().update_name(f"{method} {route}".strip())
            tracing.note({"http.request.method": method, "http.route": route, "http.response.status_code": answer})
            if answer >= 500:
                tracing.fail(str(answer))

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                observe(status := message["status"])
            await send(message)

        changes = method in ("POST", "PUT", "PATCH", "DELETE")
        with tracing.span(method, trace.SpanKind.SERVER) if changes else nullcontext():
            try:
                await self.app(scope, receive, sending)
            except Exception:
                if not status:
                    observe(500)
                raise
