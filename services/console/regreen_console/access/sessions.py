"""Signed cookies.

Each is signed with the secret that let its holder in. So every replica with the same settings can check it, and it
dies when that token is changed or taken away, or when the OIDC settings change.
"""

import hashlib
import secrets
from dataclasses import dataclass, replace

from itsdangerous import BadData, URLSafeTimedSerializer
from pydantic import SecretStr
from starlette.requests import Request
from starlette.responses import Response

from regreen_config.console import Console, Role
from regreen_console.access.callers import Caller
from regreen_events.catalog import Service
from regreen_store.store import Store
from regreen_store.tables import OnceRow

SESSION_COOKIE = "regreen_session"


def signer(secret: SecretStr, purpose: str) -> URLSafeTimedSerializer:
    method = {"digest_method": hashlib.sha256, "key_derivation": "hmac"}
    return URLSafeTimedSerializer(secret.get_secret_value(), salt=purpose, signer_kwargs=method)


def is_https(settings: Console, request: Request) -> bool:
    """Anybody may claim the header, since all that it does is to make a cookie stricter."""
    schemes = request.url.scheme, request.headers.get("x-forwarded-proto", ""), settings.url
    return any(scheme.startswith("https") for scheme in schemes)


@dataclass(frozen=True)
class Sessions:
    settings: Console
    store: Store

    def begin(self, request: Request, response: Response, caller: Caller, *, by_token: bool) -> None:
        facts = vars(replace(caller, csrf=secrets.token_urlsafe(24)))
        cookie = self._signers()[caller.name if by_token else None].dumps(facts)
        self.set_cookie(request, response, SESSION_COOKIE, cookie, self._seconds)

    def caller_of(self, request: Request) -> Caller | None:
        caller = self._signed(request.cookies.get(SESSION_COOKIE, ""))
        if caller is None or not caller.csrf:
            return None
        with self.store.reading() as session:
            return None if session.get(OnceRow, _ended(caller)) else caller

    def end(self, request: Request, response: Response, caller: Caller) -> None:
        """It is noted in the database, so that a copy of the cookie is worth nothing either."""
        if caller.csrf:
            with self.store.transaction(Service.CONSOLE) as transaction:
                transaction.first_time(_ended(caller))
        self.set_cookie(request, response, SESSION_COOKIE, "", 0)

    def set_cookie(self, request: Request, response: Response, name: str, value: str, seconds: int) -> None:
        secure = is_https(self.settings, request)
        response.set_cookie(name, value, max_age=seconds, secure=secure, httponly=True, samesite="lax")

    @property
    def _seconds(self) -> int:
        return round(self.settings.session_hours * 3600)

    def _signers(self) -> dict[str | None, URLSafeTimedSerializer]:
        signers: dict[str | None, URLSafeTimedSerializer] = {
            name: signer(one.token, f"session of {name}, {one.role}")
            for name, one in self.settings.all_tokens().items()
        }
        if oidc := self.settings.oidc:
            signers[None] = signer(oidc.secret, f"session under {oidc.model_dump_json()}")
        return signers

    def _signed(self, cookie: str) -> Caller | None:
        for name, one in self._signers().items() if cookie else ():
            try:
                facts = one.loads(cookie, max_age=self._seconds)
            except BadData:
                continue
            if name is None:
                return Caller(facts["name"], Role(facts["role"]), facts["logins"], facts["csrf"])
            # A token's holder has its key, and could sign anything. Who they are comes from the settings.
            return Caller(name, self.settings.all_tokens()[name].role, csrf=str(facts["csrf"]))
        return None


def _ended(caller: Caller) -> str:
    return f"signed out:{hashlib.sha256(caller.csrf.encode()).hexdigest()}"
