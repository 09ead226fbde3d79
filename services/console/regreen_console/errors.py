"""One shape for every error: RFC 9457 for programs, and a page for people."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from regreen_console.access.gate import is_for_programs
from regreen_console.refusals import Invalid, Refusal, Unavailable

log = logging.getLogger(__name__)

ErrorPage = Callable[[Request, int, str], Response]
PROBLEM_JSON = "application/problem+json"


@dataclass(frozen=True)
class Problem:
    status: int
    title: str
    detail: str
    """What is wrong, for a person."""


def as_problem(_request: Request, status: int, detail: str) -> Response:
    return JSONResponse(asdict(Problem(status, HTTPStatus(status).phrase, detail)), status, media_type=PROBLEM_JSON)


@dataclass(frozen=True)
class Errors:
    page: ErrorPage
    redact: Callable[[str], str]

    def install(self, app: FastAPI) -> None:
        for kind in (Refusal, HTTPException, RequestValidationError, OperationalError, Exception):
            app.add_exception_handler(kind, self.explain)

    def explain(self, request: Request, error: Exception) -> Response:
        status, detail, headers = _facts(error)
        detail = self.redact(detail.encode(errors="replace").decode())
        response = (as_problem if is_for_programs(request) else self.page)(request, status, detail)
        response.headers.update(headers)
        return response


def _facts(error: Exception) -> tuple[int, str, Mapping[str, str]]:
    match error:
        case Refusal():
            return error.status, str(error), error.headers
        case HTTPException():
            return error.status_code, error.detail, error.headers or {}
        case RequestValidationError(body=bytes()):
            return _facts(Invalid("send the body as JSON, with `Content-Type: application/json`"))
        case RequestValidationError():
            # Without the values, which may be secrets.
            faults = (f"{'.'.join(map(str, one['loc']))[:100]}: {one['msg']}" for one in error.errors()[:5])
            return _facts(Invalid("; ".join(faults)))
        case OperationalError():
            log.error("the database does not answer: %s", error.orig)
            return _facts(Unavailable("the database does not answer"))
    return HTTPStatus.INTERNAL_SERVER_ERROR, "something went wrong; the server's log says what", {}
