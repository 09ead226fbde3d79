"""The checkout as a code host. A pull request is a branch, and a note of it in the state folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from regreen_events.forge import PullRequest, PullState
from regreen_providers.errors import NotFound
from regreen_providers.local.checkout import Head, ask_git
from regreen_providers.reading import Branch
from regreen_repo.remote import Remote

PULL_REQUESTS = TypeAdapter(list[PullRequest])


@dataclass(frozen=True)
class LocalHost:
    head: Head
    pulls_file: Path

    def repositories(self) -> Iterator[str]:
        yield self.head.repo.path

    def default_branch(self, path: str) -> str:
        return self.head.branch

    def remote(self, path: str) -> Remote:
        return self.head.remote

    def path_of(self, clone_url: str) -> str | None:
        return None

    def branch(self, path: str, name: str) -> Branch | None:
        # The user may go on committing while we work; what they asked about stays the same.
        if name == self.head.branch:
            return Branch(self.head.commit)
        commit = ask_git(self.head.root, "rev-parse", "--verify", "--quiet", f"refs/heads/{name}")
        return Branch(commit) if commit else None

    def pull_request(self, path: str, number: int) -> PullRequest:
        for pull in self.noted():
            if pull.number == number:
                return self._as_it_is_now(pull)
        raise NotFound(f"there is no pull request {number}")

    def pull_requests_from(self, path: str, branch: str) -> list[PullRequest]:
        pulls = [self._as_it_is_now(pull) for pull in reversed(self.noted()) if pull.branch == branch]
        return [pull for pull in pulls if pull.state is PullState.OPEN]

    def noted(self) -> list[PullRequest]:
        return PULL_REQUESTS.validate_json(self.pulls_file.read_bytes()) if self.pulls_file.exists() else []

    def _as_it_is_now(self, pull: PullRequest) -> PullRequest:
        base = self.branch(self.head.repo.path, pull.base)
        if base and ask_git(self.head.root, "merge-base", "--is-ancestor", pull.commit, base.commit) is not None:
            return pull.model_copy(update={"state": PullState.MERGED, "merge_commit": pull.commit})
        if self.branch(self.head.repo.path, pull.branch) is None:
            return pull.model_copy(update={"state": PullState.CLOSED})
        return pull
