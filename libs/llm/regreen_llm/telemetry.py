"""A model call as a span, by the GenAI conventions, and as metrics."""

from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry.trace import SpanKind

from regreen_config.models import Model
from regreen_events import metrics, tracing
from regreen_llm.calls import Spend

ANSWERED = "answered"


@contextmanager
def chat_span(model: Model, prompt: str) -> Iterator[None]:
    provider, _, name = model.name.partition("/") if "/" in model.name else ("", "", model.name)
    attributes: tracing.Attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider,
        "gen_ai.request.model": name,
        "gen_ai.request.max_tokens": model.max_output_tokens,
        "gen_ai.output.type": "json",
        "gen_ai.prompt.name": prompt,
    }
    with tracing.span(f"chat {name}", SpanKind.CLIENT, attributes):
        yield


def note_ending(model: Model, outcome: str, tokens: tuple[int, int] | None, spent: Spend) -> None:
    if tokens:
        tracing.note({"gen_ai.usage.input_tokens": tokens[0], "gen_ai.usage.output_tokens": tokens[1]})
    if outcome != ANSWERED:
        tracing.fail(outcome)
    metrics.MODEL_CALLS.labels(model.name, outcome).inc()
    metrics.MODEL_TOKENS.labels(model.name).inc(spent.tokens)
    metrics.MODEL_DOLLARS.labels(model.name).inc(spent.dollars)
