"""One request through litellm, never repeated. None of litellm's types gets past this module."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from regreen_llm.calls import Problem, Request
from regreen_llm.loading import in_background, litellm, options_for

# A server's count beyond this is nonsense, and could overflow the sums of spend.
_MOST_TOKENS = 10**8
# A gateway that gave up waiting says nothing about whether the model went on.
_GAVE_UP = (408, 504, 524)


@dataclass(frozen=True)
class Completion:
    text: str
    cut_short: bool
    tokens: tuple[int, int] | None
    """Read and written, if the server told."""


@dataclass(frozen=True)
class Breakdown:
    problem: Problem
    detail: str
    free: bool
    """The model certainly did no work that is charged for."""


def exchange(request: Request[Any]) -> Completion | Breakdown:
    attempt = in_background(partial(_attempt, litellm().completion, request))
    try:
        return attempt.result(request.model.timeout_seconds)
    except TimeoutError:
        return _timed_out(request)


def _attempt(complete: Any, request: Request[Any]) -> Completion | Breakdown:
    try:
        response = complete(
            **options_for(request.model),
            messages=[asdict(message) for message in request.messages],
            response_format=request.schema,
            max_tokens=request.model.max_output_tokens,
            temperature=0,
            drop_params=True,
        )
        choice = response.choices[0]
        return Completion(choice.message.content or "", choice.finish_reason == "length", _counted(response))
    except Exception as error:
        return _explained(error, request)


def _counted(response: Any) -> tuple[int, int] | None:
    usage = getattr(response, "usage", None)
    read, written = getattr(usage, "prompt_tokens", 0), getattr(usage, "completion_tokens", 0)
    return (
        (read, written) if all(type(count) is int and 0 < count < _MOST_TOKENS for count in (read, written)) else None
    )


def _timed_out(request: Request[Any]) -> Breakdown:
    return Breakdown(Problem.TIMEOUT, f"no answer within {request.model.timeout_seconds:g} seconds", free=False)


def _explained(error: Exception, request: Request[Any]) -> Breakdown:
    # litellm gives status 500 to all that it cannot place. The causes tell more, and by name, since
    # providers' clients are built on different HTTP libraries.
    causes = {type(cause).__name__: cause for cause in _causes(error)}
    status = getattr(error, "status_code", 500)
    if unreached := causes.get("ConnectError") or causes.get("ConnectTimeout") or causes.get("ProxyError"):
        return Breakdown(Problem.UNAVAILABLE, f"cannot connect: {unreached}", free=True)
    if "ReadTimeout" in causes:
        return _timed_out(request)
    detail = f"status {status}: {error}" if "HTTPStatusError" in causes else str(error)
    if status in _GAVE_UP:
        return Breakdown(Problem.TIMEOUT, detail, free=False)
    if status < 500:
        return Breakdown(Problem.UNAVAILABLE if status == 429 else Problem.REFUSED, detail, free=status >= 400)
    return Breakdown(Problem.UNAVAILABLE, detail, free="HTTPStatusError" in causes)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
