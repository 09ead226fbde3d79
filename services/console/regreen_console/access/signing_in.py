"""The routes that begin and end a session. The form itself is one of the pages."""

import logging
import re
from enum import StrEnum
from functools import cache
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from itsdangerous import BadData

from regreen_config.connections import Network
from regreen_config.console import Oidc
from regreen_console.access.gate import OIDC_CALLBACK, OIDC_START, SIGN_IN, SIGN_OUT, SignedIn
from regreen_console.access.sessions import Sessions, signer
from regreen_console.access.tokens import holder_of, same

if TYPE_CHECKING:
    from regreen_console.access.oidc import IdentityProvider

log = logging.getLogger(__name__)

_ATTEMPT_COOKIE, _ATTEMPT_SECONDS = "regreen_sign_in", 600


class Problem(StrEnum):
    TOKEN = "token"
    STALE = "stale"
    PROVIDER = "provider"
    NO_ROLE = "no-role"


PROBLEMS: dict[str, str] = {
    Problem.TOKEN: "That is not one of this console's tokens.",
    Problem.STALE: "That sign-in took too long, or began in another browser. Try again.",
    Problem.PROVIDER: "The identity provider did not sign you in. The server's log says why.",
    Problem.NO_ROLE: "You are in none of the groups or addresses that may use this console.",
}
"""The form is given only the key, so that no link can put words on it."""


def own_address(wanted: str) -> str:
    """Browsers read `//host` and `/\\host` as another site, also with a tab or newline between."""
    return wanted if re.fullmatch(r"/(?!/)[!-\[\]-~]{0,2000}", wanted) else "/"


def _back_to_form(problem: Problem, wanted: str = "/") -> Response:
    return RedirectResponse(f"{SIGN_IN}?{urlencode({'problem': problem, 'next': own_address(wanted)})}", 303)


def sign_in_routes(sessions: Sessions, network: Network) -> APIRouter:
    router = APIRouter()

    @router.post(SIGN_IN)
    def sign_in(
        request: Request, token: Annotated[str, Form()] = "", wanted: Annotated[str, Form(alias="next")] = "/"
    ) -> Response:
        if (caller := holder_of(sessions.settings, token)) is None:
            return _back_to_form(Problem.TOKEN, wanted)
        response = RedirectResponse(own_address(wanted), 303)
        sessions.begin(request, response, caller, by_token=True)
        return response

    @router.post(SIGN_OUT)
    def sign_out(request: Request, caller: SignedIn) -> Response:
        response = RedirectResponse(SIGN_IN, 303)
        sessions.end(request, response, caller)
        return response

    if sessions.settings.oidc:
        _add_oidc(router, sessions, sessions.settings.oidc, network)
    return router


def _add_oidc(router: APIRouter, sessions: Sessions, settings: Oidc, network: Network) -> None:
    attempts = signer(settings.secret, "sign-in attempt")

    @cache
    def provider() -> "IdentityProvider":
        from regreen_console.access.oidc import IdentityProvider

        return IdentityProvider(settings, network, sessions.settings.url + OIDC_CALLBACK)

    def failed(error: object, wanted: str) -> Response:
        log.warning("signing in through %s failed: %.300r", settings.issuer, error)
        return _back_to_form(Problem.PROVIDER, wanted)

    @router.get(OIDC_START)
    async def begin(request: Request, wanted: Annotated[str, Query(alias="next")] = "/") -> Response:
        try:
            url, attempt = await provider().invite()
        except Exception as error:  # The errors of three libraries, and whatever a malformed answer causes in them.
            return failed(error, wanted)
        response, cookie = RedirectResponse(url, 303), attempts.dumps(attempt | {"next": own_address(wanted)})
        sessions.set_cookie(request, response, _ATTEMPT_COOKIE, cookie, _ATTEMPT_SECONDS)
        return response

    @router.get(OIDC_CALLBACK)
    async def finish(request: Request, state: str = "", code: str = "", error: str = "no code") -> Response:
        from regreen_console.access.oidc import caller_for, name_in

        try:
            attempt = attempts.loads(request.cookies.get(_ATTEMPT_COOKIE, ""), max_age=_ATTEMPT_SECONDS)
        except BadData:
            return _back_to_form(Problem.STALE)
        if not same(state, attempt["state"]):
            return _back_to_form(Problem.STALE)
        if not code:
            return failed(error, attempt["next"])
        try:
            claims = await provider().claims(code, attempt)
        except Exception as cause:
            return failed(cause, attempt["next"])
        if (caller := caller_for(settings, claims)) is None:
            log.warning("%s has no role; the provider gave the claims %s", name_in(claims), ", ".join(claims))
            return _back_to_form(Problem.NO_ROLE)
        response = RedirectResponse(attempt["next"], 303)
        sessions.set_cookie(request, response, _ATTEMPT_COOKIE, "", 0)
        sessions.begin(request, response, caller, by_token=False)
        return response
