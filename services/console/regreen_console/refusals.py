"""Why something was not done, the same for pages, REST, MCP and commands."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import ClassVar


class Refusal(Exception):
    """The message is for whoever asked, and holds no secret."""

    status: ClassVar[HTTPStatus]
    headers: ClassVar[Mapping[str, str]] = {}


class Unknown(Refusal):
    """We do not know who asks."""

    status = HTTPStatus.UNAUTHORIZED
    headers = {"WWW-Authenticate": 'Bearer realm="regreen"'}


class Forbidden(Refusal):
    status = HTTPStatus.FORBIDDEN


class Missing(Refusal):
    status = HTTPStatus.NOT_FOUND


class Conflict(Refusal):
    """It does not apply to things as they stand."""

    status = HTTPStatus.CONFLICT


class TooLarge(Refusal):
    status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE


class Invalid(Refusal):
    status = HTTPStatus.UNPROCESSABLE_ENTITY


class Unavailable(Refusal):
    """It is worth asking again later."""

    status = HTTPStatus.SERVICE_UNAVAILABLE
    headers = {"Retry-After": "5"}
