"""What a person sees when a request fails. It reads nothing, as the database may be what failed."""

from http import HTTPStatus

from fastapi import Request, Response

from regreen_console.pages.rendering import render

_TITLES = {
    HTTPStatus.NOT_FOUND: "Nothing is here",
    HTTPStatus.FORBIDDEN: "That is not allowed",
    HTTPStatus.SERVICE_UNAVAILABLE: "Try again in a moment",
    HTTPStatus.INTERNAL_SERVER_ERROR: "That did not work",
}


def error_page(_request: Request, status: int, detail: str) -> Response:
    known = HTTPStatus(status)
    if known is HTTPStatus.NOT_FOUND and detail == known.phrase:
        detail = "the console has no page at this address"
    return render("error", status, status=status, title=_TITLES.get(known, "That cannot be done"), detail=detail)
