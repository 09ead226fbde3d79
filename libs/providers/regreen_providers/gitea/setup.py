"""Setting up on Gitea."""

from collections.abc import Iterator

from regreen_config.connections import Gitea, Network
from regreen_providers.errors import Refused
from regreen_providers.gitea.host import GiteaHost
from regreen_providers.gitea.session import GiteaSession
from regreen_providers.github_style.setup import HostSetup
from regreen_providers.http import Api
from regreen_providers.setup import Hook, Right

_WRITE = "the scope write:repository, and an account with write access"


class GiteaSetup(HostSetup):
    events = (
        *("workflow_run", "push"),
        *("issues", "issue_label", "issue_comment"),
        *("pull_request", "pull_request_sync", "pull_request_label", "pull_request_comment", "pull_request_review"),
    )
    needs = {"contents": _WRITE, "pulls": _WRITE, "issues": "the scope write:issue"}

    def rights(self, path: str) -> Iterator[Right]:
        yield from super().rights(path)
        yield Right("ask who has write access", self._reads_organisations(path), "the scope read:organization")

    def _reads_organisations(self, path: str) -> bool:
        try:
            self._session.api_for(path).at("user", "orgs").send("GET")
        except Refused:
            return False
        return True

    def _put(self, hooks: Api, fields: dict[str, object], instead_of: Hook | None) -> None:
        """Editing a hook does not change its secret. The new one comes first, so that no event falls between."""
        hooks.send("POST", fields | {"type": "gitea"})
        if instead_of:
            hooks.at(instead_of.id).send("DELETE")


def connect(settings: Gitea, network: Network) -> GiteaSetup:
    session = GiteaSession(settings, network)
    return GiteaSetup(session, GiteaHost(session), network)
