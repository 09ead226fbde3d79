"""Read projects, branches and merge requests."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from pydantic import SecretStr

from regreen_config.connections import GitLab, Network
from regreen_events.forge import PullRequest
from regreen_providers.clone_urls import path_on_host
from regreen_providers.errors import NotFound, Refused
from regreen_providers.gitlab import shapes
from regreen_providers.gitlab.transport import FULL_PAGES
from regreen_providers.http import Api, token_header
from regreen_providers.reading import Branch
from regreen_repo.remote import Remote


@dataclass(frozen=True)
class GitLabHost:
    api: Api
    web_url: str
    token: SecretStr | None

    @classmethod
    def of(cls, settings: GitLab, network: Network) -> Self:
        url = settings.api_url.removesuffix("/api/v4")
        return cls(Api(f"{url}/api/v4", network, token_header("PRIVATE-TOKEN", settings.token)), url, settings.token)

    @cached_property
    def account(self) -> shapes.Identified | None:
        """None for a token that may not ask, or for no token."""
        try:
            return self.api.at("user").get(shapes.Identified)
        except Refused:
            return None

    def repositories(self) -> Iterator[str]:
        query = {"membership": "true", "archived": "false", "simple": "true", "order_by": "id", "sort": "asc"}
        for project in self.api.at("projects").items(shapes.Project, {**query, **FULL_PAGES}):
            yield project.path_with_namespace

    def default_branch(self, path: str) -> str:
        branch = self.api.at("projects", path).get(shapes.Project).default_branch
        if not branch:
            raise NotFound(f"{path} has no default branch: it is empty, or the token may not read its code")
        return branch

    def remote(self, path: str) -> Remote:
        url = f"{self.web_url}/{path}.git"
        return Remote(url, "oauth2", self.token.get_secret_value()) if self.token else Remote(url)

    def path_of(self, clone_url: str) -> str | None:
        return path_on_host(clone_url, self.web_url)

    def proper_path(self, path: str) -> str:
        return self.api.at("projects", path).get(shapes.Project).path_with_namespace

    def branch(self, path: str, name: str) -> Branch | None:
        try:
            branch = self.api.at("projects", path, "repository", "branches", name).get(shapes.Branch)
        except NotFound as error:
            if "404 Project Not Found" in str(error):
                raise
            return None
        return Branch(branch.commit.id, branch.protected)

    def pull_request(self, path: str, number: int) -> PullRequest:
        request = self.api.at("projects", path, "merge_requests", number).get(shapes.MergeRequest)
        return request.as_pull_request(self.account)

    def pull_requests_from(self, path: str, branch: str) -> list[PullRequest]:
        found = merge_requests_from(self.api.at("projects", path), branch)
        return [each.as_pull_request(self.account) for each in found]


def merge_requests_from(project: Api, branch: str, state: str = "all") -> list[shapes.MergeRequest]:
    """Newest first. GitLab's filter also finds a fork's branch of that name."""
    query = {"source_branch": branch, "state": state, "order_by": "created_at", "sort": "desc"}
    found = project.at("merge_requests").items(shapes.MergeRequest, {**query, **FULL_PAGES})
    return [each for each in found if each.source_branch == branch and not each.from_fork]
