"""All configured providers by name, and what is read through them the same way everywhere."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from threading import Lock

from cachetools import TTLCache, cachedmethod

from regreen_config.policy import POLICY_FILE, Policy
from regreen_config.settings import Settings
from regreen_events.forge import Job, Repo, Revision, RunRef, Status
from regreen_providers.errors import NotFound, ProviderError
from regreen_providers.provider import Provider
from regreen_providers.reading import CI, CodeHost
from regreen_providers.talk import Talk
from regreen_repo.files import Files
from regreen_repo.mirror import Mirror
from regreen_repo.mirrors import Mirrors
from regreen_repo.remote import Remote

# Asking for the clone URL is a request against the quota. An App's token in it is good for at least 15 minutes.
REMOTE_SECONDS = 60


@dataclass(frozen=True)
class Forges:
    providers: Mapping[str, Provider]
    settings: Settings
    mirrors: Mirrors
    _remotes: TTLCache[Repo, Remote] = field(default_factory=lambda: TTLCache(4096, REMOTE_SECONDS), init=False)
    _remembering: Lock = field(default_factory=Lock, init=False)

    def ci(self, ref: RunRef) -> CI:
        return self._provider(ref.ci).ci

    def host(self, repo: Repo) -> CodeHost:
        if host := self._provider(repo.host).host:
            return host
        raise NotFound(f"{repo.host} hosts no code")

    def talk(self, repo: Repo) -> Talk:
        if isinstance(host := self.host(repo), Talk):
            return host
        raise NotFound(f"{repo.host} has no issues, reviews or people")

    def checks(self, repo: Repo, commit: str, redact: Callable[[str], str]) -> tuple[Job, ...] | None:
        """Failed and running ones first. None if the host will not tell."""
        try:
            jobs = self.talk(repo).checks(repo.path, commit)
        except ProviderError:
            return None
        jobs.sort(key=lambda job: (job.status is not Status.FAILED, job.status is not Status.RUNNING))
        return tuple(
            Job(id=job.id, name=redact(job.name), url=redact(job.url), status=job.status, tolerated=job.tolerated)
            for job in jobs
        )

    def mirror(self, repo: Repo) -> Mirror:
        return self.mirrors.of(self._remote(repo))

    def mirror_with(self, run: Revision) -> Mirror:
        """The repository's mirror, holding the revision's commits."""
        mirror = self.mirror(run.repo)
        mirror.require(run.commit, run.merged_with, ref=run.pull_request.ref if run.pull_request else None)
        return mirror

    def default_head(self, repo: Repo, name: str | None = None) -> Revision | None:
        """A caller that has just asked for the branch's name gives it."""
        host = self.host(repo)
        name = name or host.default_branch(repo.path)
        branch = host.branch(repo.path, name)
        return Revision(repo=repo, branch=name, commit=branch.commit) if branch else None

    def default_files(self, repo: Repo, default: Revision | None = None) -> Files | None:
        if (default := default or self.default_head(repo)) is None:
            return None
        mirror = self.mirror(repo)
        mirror.require(default.commit)
        return mirror.files(default.commit)

    def policy(self, repo: Repo, default: Revision | None = None) -> Policy:
        """Read from the default branch, so that no pull request can change the rules for itself."""
        granted = self.settings.policy_for(repo.key)
        files = self.default_files(repo, default)
        narrowed = granted.narrowed_by(files.read(POLICY_FILE) if files else None)
        # Whoever runs `heal` has asked for a fix, whatever the file allows a server.
        asked_for = {"mode", "attempts", "reruns"} if repo.is_local else set()
        return narrowed.model_copy(update=granted.model_dump(include=asked_for))

    @cachedmethod(attrgetter("_remotes"), lock=attrgetter("_remembering"))
    def _remote(self, repo: Repo) -> Remote:
        return self.host(repo).remote(repo.path)

    def _provider(self, name: str) -> Provider:
        if name not in self.providers:
            raise NotFound(f"{name} is not configured")
        return self.providers[name]
