"""The routes of the doubles that only setting up uses: webhooks, a token's scopes, and a new App."""

from collections import defaultdict

from tests.forges.github.access import APP_ID
from tests.forges.server import Reply

CODE = "a180b1a3d263c81bc6441d7b990bae27d4c10679"
ADMIN_TOKEN = "double-admin-token"


class Administration:
    """Only `ADMIN_TOKEN` may see or change a hook."""

    def __init__(self, double):
        self.double, self.hooks, self.groups_have_hooks = double, defaultdict(list), True
        self._codes, add = {CODE}, self._add_route
        self.app = {"url": "https://regreen.example.com/webhooks/github", "secret": "the-apps-own-secret"}
        places = ("v3/repos/{place:path}", "v3/orgs/{place}", "v4/projects/{place}", "v4/groups/{place}")
        for place in places:
            add("GET", f"/api/{place}/hooks", self._list)
            add("POST", f"/api/{place}/hooks", self._add)
            add("PUT" if "v4" in place else "PATCH", f"/api/{place}/hooks/{{number:int}}", self._edit)
        add("GET", "/api/v4/personal_access_tokens/self", self._scopes)
        add("POST", "/api/v3/app-manifests/{code}/conversions", self._convert)
        add("GET", "/api/v3/app/hook/config", lambda request: {"url": self.app["url"], "secret": "********"})

    def _add_route(self, *route):
        """In front of the GitLab double's routes for any kind of thread."""
        self.double.server.add(*route)
        routes = self.double.server._routes
        routes.insert(0, routes.pop())

    def _of(self, request, place):
        if not any(value.endswith(ADMIN_TOKEN) for value in request.headers.values()):
            raise Reply(403, {"message": "Forbidden"})
        if "/" not in place and not self.groups_have_hooks:
            raise Reply(404, {"message": "Not Found"})
        return self.hooks[place]

    def _list(self, request, place):
        return self._of(request, place)

    def _add(self, request, place):
        self._of(request, place).append(hook := request.json | {"id": next(self.double.ids)})
        return Reply(201, hook)

    def _edit(self, request, place, number):
        [hook] = (hook for hook in self._of(request, place) if hook["id"] == number)
        hook |= request.json
        return hook

    def _scopes(self, request):
        writes = request.headers["private-token"] == self.double.write_token
        return {"scopes": ["api", "write_repository"] if writes else ["read_api", "read_repository"]}

    def _convert(self, request, code):
        if code not in self._codes:
            return Reply(404, {"message": "Not Found"})
        self._codes.remove(code)
        secrets = {"pem": self.double.access.private_key().decode(), "webhook_secret": self.app["secret"]}
        return Reply(201, {"id": int(APP_ID), "html_url": f"{self.double.server.url}/github-apps/regreen", **secrets})
