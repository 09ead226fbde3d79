"""Signing in through an OpenID Connect provider: the authorization code flow with PKCE, state and nonce."""

import ssl
from collections.abc import Mapping
from typing import Any

import httpx
from authlib.integrations.starlette_client import OAuth

from regreen_config.connections import Network
from regreen_config.console import Oidc, People, Role
from regreen_config.globs import matches
from regreen_console.access.callers import Caller
from regreen_providers.http import proxy_for

Claims = Mapping[str, Any]
_TIMEOUT_SECONDS = 15


class IdentityProvider:
    def __init__(self, settings: Oidc, network: Network, callback_url: str) -> None:
        self._settings, self._callback_url = settings, callback_url
        trust = ssl.create_default_context(cafile=network.ca_bundle) if network.ca_bundle else None
        self._client = OAuth().register(
            "provider",
            client_id=settings.client_id,
            client_secret=settings.secret.get_secret_value(),
            server_metadata_url=f"{settings.issuer}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *settings.scopes])),
                "code_challenge_method": "S256",
                "verify": trust or httpx.create_ssl_context(),
                "proxy": proxy_for(network, httpx.URL(settings.issuer)),
                "trust_env": False,
                "timeout": _TIMEOUT_SECONDS,
            },
        )

    async def invite(self) -> tuple[str, dict[str, str]]:
        """Where to send the browser, and what it must bring back: `state`, `nonce` and `code_verifier`."""
        await self._issuer()
        attempt = await self._client.create_authorization_url(self._callback_url)
        return attempt.pop("url"), attempt

    async def claims(self, code: str, attempt: Mapping[str, str]) -> Claims:
        client = self._client
        token = await client.fetch_access_token(self._callback_url, code=code, code_verifier=attempt["code_verifier"])
        expected = {"iss": await self._issuer(), "aud": self._settings.client_id, "nonce": attempt["nonce"]}
        options = {name: {"essential": True, "value": value} for name, value in expected.items()}
        claims = await client.parse_id_token(token, attempt["nonce"], options)
        if claims is None:
            raise ValueError("the provider gave no ID token")
        wanted = {"email", self._settings.groups_claim, *self._settings.login_claims.values()}
        if wanted <= claims.keys() or "userinfo_endpoint" not in await client.load_server_metadata():
            return dict(claims)
        # Many providers keep the ID token small. An address and its mark must come from the same source.
        more = await client.userinfo(token=token | {"userinfo": claims})
        if "email" in claims and more.get("email") != claims["email"]:
            more.pop("email_verified", None)
        return {**more, **claims}

    async def _issuer(self) -> str:
        issuer = str((await self._client.load_server_metadata()).get("issuer"))
        if issuer.rstrip("/") != self._settings.issuer:
            raise ValueError(f"the provider calls itself {issuer}, which is not console.oidc.issuer")
        return issuer


def name_in(claims: Claims) -> str:
    """Never a name that a person can choose, or that a token can have."""
    return _verified_email(claims) or f"oidc:{claims['sub']}"


def caller_for(settings: Oidc, claims: Claims) -> Caller | None:
    for role, people in ((Role.OPERATOR, settings.operators), (Role.VIEWER, settings.viewers)):
        if _is_among(people, claims, settings.groups_claim):
            logins = {host: claims.get(claim) for host, claim in settings.login_claims.items()}
            return Caller(name_in(claims), role, {host: one for host, one in logins.items() if isinstance(one, str)})
    return None


def _verified_email(claims: Claims) -> str:
    return str(claims.get("email") or "") if claims.get("email_verified") in (True, "true") else ""


def _is_among(people: People, claims: Claims, groups_claim: str) -> bool:
    groups, email = claims.get(groups_claim), _verified_email(claims)
    in_group = any(group in people.groups for group in (groups if isinstance(groups, list) else [groups]))
    return in_group or (bool(email) and matches(email, people.emails))
