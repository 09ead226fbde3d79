"""Who may do what on the double: two personal tokens, and an App with its installation tokens."""

import time
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.forges.github.documents import TIMES, each, stamp
from tests.forges.records import BOT, OWNER, PERSON, READER, REVIEWER, STRANGER, now
from tests.forges.server import Reply, route

APP_ID = "4242"
APP_LOGIN = "regreen[bot]"
SUBJECTS = "actions checks contents issues metadata pull_requests statuses"


def refusal(status, message, *details):
    body = {"message": message, "documentation_url": "https://docs.github.com/rest", "status": str(status)}
    errors = [{"code": "custom", "message": detail} for detail in details]
    return Reply(status, body | ({"errors": errors} if errors else {}))


@dataclass
class Grant:
    login: str
    permissions: dict
    repositories: list | None = None
    """Their names; None for all."""

    def level(self, project, subject):
        owner, name = project.path.split("/")
        visible = owner == OWNER and (self.repositories is None or name in self.repositories)
        return self.permissions.get(subject, "none") if visible else None


class Access:
    def __init__(self, double):
        self._double = double
        self.grants = {
            double.read_token: Grant(READER, each(SUBJECTS, "read")),
            double.write_token: Grant(BOT, each(SUBJECTS, "write")),
            double.token_of(PERSON): Grant(PERSON, each(SUBJECTS, "write")),
            double.token_of(REVIEWER): Grant(REVIEWER, each(SUBJECTS, "write")),
            double.token_of(STRANGER): Grant(STRANGER, each(SUBJECTS, "read")),
        }
        self.app_permissions = each("actions contents issues pull_requests", "write") | {"metadata": "read"}
        self.token_lifetime = timedelta(hours=1)

    def grant(self, request):
        if grant := self.grants.get(request.headers.get("authorization", "").removeprefix("Bearer ")):
            self._double.actor = grant.login
            return grant
        raise refusal(401, "Bad credentials")

    def project(self, request, owner, repo, subject, only_reads=False):
        project, grant = self._double.projects.get(f"{owner}/{repo}"), self.grant(request)
        level = project and grant.level(project, subject)
        if level is None:
            raise refusal(404, "Not Found")
        if level == "none" or (level == "read" and request.method != "GET" and not only_reads):
            raise refusal(403, "Resource not accessible by personal access token")
        return project

    @cached_property
    def _key(self):
        return rsa.generate_private_key(65537, 2048)

    def private_key(self):
        form = serialization.PrivateFormat.TraditionalOpenSSL
        return self._key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption())

    @route("GET", "/user")
    def user(self, request):
        login = self.grant(request).login
        if login.endswith("[bot]"):
            raise refusal(403, "Resource not accessible by integration")
        return self._double.documents.profile(login)

    @route("GET", "/user/repos")
    def repositories_of_user(self, request):
        self.user(request)
        return Reply(200, *self._visible(request))

    @route("GET", "/installation/repositories")
    def repositories_of_installation(self, request):
        page, headers = self._visible(request)
        return Reply(200, {"total_count": len(self._double.projects), "repositories": page}, headers)

    @route("GET", "/app")
    def app(self, request):
        self._check_jwt(request)
        documents = self._double.documents
        fields = {"slug": "regreen", "name": "Regreen", "description": None, "owner": documents.user(OWNER)}
        rights = {"permissions": self.app_permissions, "events": []}
        return documents.resource(int(APP_ID), "apps/regreen", "external") | TIMES | fields | rights

    @route("GET", "/app/installations")
    def installations(self, request):
        self._check_jwt(request)
        documents = self._double.documents
        installation = {
            **documents.resource(7, "app/installations/7", "access_tokens repositories"),
            **TIMES,
            **each("single_file_name suspended_by suspended_at", None),
            **each("app_id target_id", int(APP_ID)),
            "app_slug": "regreen",
            # The description wants the fields of a user and those of an enterprise at once.
            "account": documents.user(OWNER) | TIMES | each("name slug", OWNER),
            "target_type": "Organization",
            "repository_selection": "all",
            "permissions": self.app_permissions,
            "events": [],
        }
        return [installation]

    @route("GET", "/repos/{owner}/{repo}/installation")
    def installation(self, request, owner, repo):
        [installation] = self.installations(request)
        return installation if f"{owner}/{repo}" in self._double.projects else refusal(404, "Not Found")

    @route("POST", "/app/installations/7/access_tokens")
    def new_token(self, request):
        self._check_jwt(request)
        permissions = request.json.get("permissions", self.app_permissions)
        if any(self.app_permissions.get(subject) not in (level, "write") for subject, level in permissions.items()):
            raise refusal(422, "The permissions requested are not granted to this installation.")
        token = f"ghs_{APP_ID}_{next(self._double.ids)}.{'x' * 400}"
        self.grants[token] = Grant(APP_LOGIN, permissions, request.json.get("repositories"))
        return Reply(201, {"token": token, "expires_at": stamp(now() + self.token_lifetime)})

    def _visible(self, request):
        grant = self.grant(request)
        projects = [project for project in self._double.projects.values() if grant.level(project, "metadata")]
        page, headers = self._double.server.page(request, projects)
        return [self._double.documents.repository(project) for project in page], headers

    def _check_jwt(self, request):
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        try:
            claims = jwt.decode(token, self._key.public_key(), ["RS256"], {"require": ["iat", "exp"]}, issuer=APP_ID)
        except jwt.PyJWTError:
            raise refusal(401, "A JSON web token could not be decoded") from None
        if claims["exp"] > time.time() + 600:
            raise refusal(401, "'Expiration time' claim ('exp') is too far in the future")
