"""The forge as it was when a run ended: its commit is the branch's head, and its pull request is open."""

from dataclasses import dataclass, replace
from typing import Any, cast

from regreen_config.policy import Mode, Policy
from regreen_events.forge import PullRequest, PullState, Repo, Revision, Run, RunRef
from regreen_providers.forges import Forges
from regreen_providers.reading import CI, Branch, CodeHost, ExpandingCI


def _reopened(pull: PullRequest, run: Run) -> PullRequest:
    return pull.model_copy(update={"state": PullState.OPEN, "commit": run.commit, "merge_commit": None})


@dataclass(frozen=True)
class _PastHost:
    today: CodeHost
    run: Run

    def __getattr__(self, name: str) -> Any:
        return getattr(self.today, name)

    def branch(self, path: str, name: str) -> Branch | None:
        found = self.today.branch(path, name)
        if name == self.run.branch and not self.run.fork:
            return Branch(self.run.commit, found is not None and found.protected)
        return found

    def pull_requests_from(self, path: str, branch: str) -> list[PullRequest]:
        found = self.today.pull_requests_from(path, branch) if branch == self.run.branch else []
        return [_reopened(pull, self.run) for pull in found[:1]]


@dataclass(frozen=True)
class _PastCI:
    today: CI
    ended: Run

    def __getattr__(self, name: str) -> Any:
        return getattr(self.today, name)

    def merged_definition(self, run: Run) -> str | None:
        """Spelt out, since a check for a protocol does not see through `__getattr__`."""
        return self.today.merged_definition(run) if isinstance(self.today, ExpandingCI) else None

    def run(self, ref: RunRef) -> Run:
        pull = self.ended.pull_request
        return self.ended.model_copy(update={"pull_request": pull and _reopened(pull, self.ended)})


@dataclass(frozen=True)
class PastForges(Forges):
    todays_policy: Policy

    def policy(self, repo: Repo, default: Revision | None = None) -> Policy:
        return self.todays_policy


def as_it_was(forges: Forges, run: Run, policy: Policy) -> PastForges:
    """With today's policy, since that is what is being tried, but in the mode that shows all that Regreen can do."""
    providers = dict(forges.providers)
    host = cast(CodeHost, _PastHost(forges.host(run.repo), run))
    providers[run.repo.host] = replace(providers[run.repo.host], host=host)
    providers[run.ref.ci] = replace(providers[run.ref.ci], ci=cast(CI, _PastCI(forges.ci(run.ref), run)))
    tried = policy.model_copy(update={"mode": Mode.FIX, "flows": ()})
    return PastForges(providers, forges.settings, forges.mirrors, tried)
