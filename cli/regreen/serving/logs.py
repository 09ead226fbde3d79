"""Our own log: a JSON object a line on standard error, redacted like all else that leaves the process."""

import logging
import warnings
from collections.abc import Callable

import structlog
from opentelemetry import trace
from structlog.typing import EventDict


def _with_trace(_logger: object, _level: str, entry: EventDict) -> EventDict:
    ids = trace.get_current_span().get_span_context()
    return {**entry, "trace_id": f"{ids.trace_id:032x}", "span_id": f"{ids.span_id:016x}"} if ids.is_valid else entry


def log_to_stderr(redact: Callable[[str], str]) -> None:
    def redacted(_logger: object, _level: str, entry: EventDict) -> EventDict:
        return {name: redact(value) if isinstance(value, str) else value for name, value in entry.items()}

    structlog.configure(
        [structlog.stdlib.ProcessorFormatter.wrap_for_formatter], logger_factory=structlog.stdlib.LoggerFactory()
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[
                structlog.processors.add_log_level,
                _with_trace,
                structlog.processors.TimeStamper(fmt="iso"),
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.processors.format_exc_info,
                redacted,
                structlog.processors.JSONRenderer(),
            ]
        )
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    # FastAPI hides this one as it builds a route on first use, in a way that fails when requests come together.
    warnings.filterwarnings("ignore", message=r"The '\w+' attribute with value")
    for package in ("regreen", "regreen_console", "regreen_planner", "regreen_operator"):
        logging.getLogger(package).setLevel(logging.INFO)
