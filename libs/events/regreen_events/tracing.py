"""Spans, by OpenTelemetry's conventions. They hold names and figures, and never a log, a prompt or an error's text."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from regreen_events.forge import Revision, Run, Status
from regreen_events.later import Later

Attributes = Mapping[str, str | int | float | None]

_W3C = TraceContextTextMapPropagator()
_RESULTS = {
    Status.PASSED: "success",
    Status.FAILED: "failure",
    Status.CANCELLED: "cancellation",
    Status.SKIPPED: "skip",
}


@contextmanager
def span(
    name: str,
    kind: trace.SpanKind = trace.SpanKind.INTERNAL,
    attributes: Attributes | None = None,
    parent: Context | None = None,
) -> Iterator[trace.Span]:
    with trace.get_tracer("regreen").start_as_current_span(
        name, parent, kind, record_exception=False, set_status_on_exception=False
    ) as current:
        note(attributes or {})
        try:
            yield current
        except Later:
            raise
        except Exception as error:
            fail(type(error).__name__)
            raise


def note(attributes: Attributes) -> None:
    trace.get_current_span().set_attributes(
        {name: value for name, value in attributes.items() if value not in (None, "")}
    )


def fail(kind_of_error: str) -> None:
    note({"error.type": kind_of_error})
    trace.get_current_span().set_status(trace.StatusCode.ERROR)


def context_of(traceparent: str) -> Context:
    return _W3C.extract({"traceparent": traceparent})


def traceparent(sending: str) -> str:
    """For an event that is sent now. Logs get their trace ids from it even where no span is exported."""
    carrier: dict[str, str] = {}
    _W3C.inject(carrier)
    if not carrier:
        with span(f"send {sending}", trace.SpanKind.PRODUCER):
            _W3C.inject(carrier)
    return carrier.get("traceparent") or new_traceparent()


def new_traceparent() -> str:
    return f"00-{secrets.token_hex(16)}-{secrets.token_hex(8)}-01"


def about(revision: Revision) -> Attributes:
    """By the VCS and CI/CD conventions."""
    facts = {
        "vcs.ref.head.name": revision.branch,
        "vcs.ref.head.revision": revision.commit,
        "vcs.change.id": str(revision.pull_request.number) if revision.pull_request else None,
    }
    if not isinstance(revision, Run):
        return facts
    return facts | {
        "cicd.pipeline.name": revision.workflow,
        "cicd.pipeline.run.id": revision.ref.id,
        "cicd.pipeline.run.url.full": revision.url,
        "cicd.pipeline.result": _RESULTS.get(revision.status),
    }
