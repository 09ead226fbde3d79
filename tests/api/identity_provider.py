"""A small OpenID Connect provider that holds its client to the authorization code flow with PKCE."""

import hashlib
import secrets
import time
from base64 import urlsafe_b64encode
from urllib.parse import parse_qsl, urlencode

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.forges.server import Reply, Server, route

CLIENT, SECRET = "regreen", "the-client-secret-0123456789"


def new_key():
    return rsa.generate_private_key(65537, 2048)


class IdentityProvider(Server):
    def __init__(self, tls):
        super().__init__(tls=tls)
        self.issuer, self.key, self._grants = f"{self.url}/", new_key(), {}
        self.vouch_for({})
        self.mount(self)

    def vouch_for(self, claims, userinfo=None, key=None, algorithm="RS256"):
        """What the next sign-in yields."""
        self._claims, self._userinfo = claims, userinfo or {}
        self._signing = None if algorithm == "none" else key or self.key, algorithm

    @route("GET", "/.well-known/openid-configuration")
    def configuration(self, request):
        endpoints = {f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token", "userinfo")}
        algorithms = {"id_token_signing_alg_values_supported": ["RS256", "HS256", "none"]}
        return {"issuer": self.issuer, "jwks_uri": f"{self.url}/keys", **endpoints, **algorithms}

    @route("GET", "/keys")
    def keys(self, request):
        return {"keys": [jwt.algorithms.RSAAlgorithm.to_jwk(self.key.public_key(), as_dict=True) | {"kid": "1"}]}

    @route("GET", "/authorization")
    def authorization(self, request):
        asked, code = request.query, secrets.token_hex()
        assert (asked["client_id"], asked["response_type"], asked["code_challenge_method"]) == (CLIENT, "code", "S256")
        assert "openid" in asked["scope"].split()
        self._grants[code] = asked
        back = urlencode({"code": code, "state": asked["state"]})
        return Reply(302, headers={"Location": f"{asked['redirect_uri']}?{back}"})

    @route("POST", "/token")
    def token(self, request):
        form = dict(parse_qsl(request.body.decode()))
        asked = self._grants.pop(form["code"], {})
        challenge = urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode().rstrip("=")
        given = (request.basic_auth, challenge, form["redirect_uri"])
        if given != ((CLIENT, SECRET), asked.get("code_challenge"), asked.get("redirect_uri")):
            return Reply(400, {"error": "invalid_grant"})
        moment = int(time.time())
        claims = {"iss": self.issuer, "aud": CLIENT, "sub": "7", "iat": moment, "exp": moment + 60}
        claims |= {"nonce": asked["nonce"], **self._claims}
        id_token = jwt.encode(claims, *self._signing, headers={"kid": "1"})
        return {"token_type": "Bearer", "access_token": "for-userinfo", "id_token": id_token}

    @route("GET", "/userinfo")
    def userinfo(self, request):
        assert request.headers["authorization"] == "Bearer for-userinfo"
        return {"sub": "7", **self._userinfo}
