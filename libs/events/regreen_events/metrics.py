"""What this process has done since it started, for Prometheus. No label names a repository, so there are few series."""

from prometheus_client import CollectorRegistry, Counter, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

REGISTRY = CollectorRegistry()
_SECONDS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600, 1800)


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(name, meaning, labels, namespace="regreen", registry=REGISTRY)


def _seconds(name: str, meaning: str, *labels: str) -> Histogram:
    return Histogram(name, meaning, labels, namespace="regreen", unit="seconds", registry=REGISTRY, buckets=_SECONDS)


REQUESTS = _counter("http_requests", "Requests that were answered.", "route", "status")
REQUEST_SECONDS = _seconds("http_request", "The time until an answer began.", "route")
EVENTS = _counter(
    "events_handled", "Tries at events: `done`, `later`, `failed` or `dead`.", "service", "type", "outcome"
)
HANDLER_SECONDS = _seconds("handler", "The time that a try at an event took.", "service", "type")
WRITES = _counter("forge_writes", "Writes to a forge that were begun.", "what")
MODEL_CALLS = _counter("model_calls", "Calls of a model.", "model", "outcome")
MODEL_TOKENS = _counter("model_tokens", "Tokens that count against the caps.", "model")
MODEL_DOLLARS = _counter("model_dollars", "Dollars that count against the caps.", "model")
