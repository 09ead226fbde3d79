"""Read what rules need to know of a thread's news, a run or a push. Only what some rule is on costs a request."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from regreen_config.flows import Flow
from regreen_config.flows.rules_fields import Fact, On
from regreen_config.policy import Policy
from regreen_events.errands import errand_id
from regreen_events.flows.rules import PushSeen, RunSeen
from regreen_events.forge import BRANCH_PREFIX, PullRequest, PullState, Repo, Revision, Status
from regreen_events.threads import News, Thread, ThreadKind
from regreen_planner.flows.commands.parsing import commands_in
from regreen_planner.flows.rules.errand import NO_THREAD
from regreen_planner.flows.rules.occasions import Occasion, event_of, fields_of, occasion_of
from regreen_providers.forges import Forges
from regreen_repo.mirror import MissingCommit


@dataclass(frozen=True)
class Heard:
    occasion: Occasion
    policy: Policy
    base: Revision
    """Where the steps run."""
    thread: Thread
    title: str
    url: str
    key: str | None = None
    """The same however often this is heard of."""

    @property
    def errand(self) -> str:
        if self.thread.number != NO_THREAD:
            return errand_id(Flow.RULES, self.base.repo, self.thread)
        return hashlib.sha256(f"{Flow.RULES}:{self.base.repo.key}:branch:{self.base.branch}".encode()).hexdigest()[:12]


def _is_wanted(policy: Policy, event: On) -> bool:
    return Flow.RULES in policy.flows and any(event in rule.events for rule in policy.event_rules)


def _needs_files(policy: Policy, event: On) -> bool:
    rules = (rule for rule in policy.event_rules if event in rule.events)
    return event is On.COMMAND or any(rule.choose or Fact.FILES in rule.facts for rule in rules)


@dataclass(frozen=True)
class Hearing:
    forges: Forges
    redact: Callable[[str], str]

    def of(self, source: News | RunSeen | PushSeen) -> Heard | None:
        """None if no rule is on such an event."""
        if isinstance(source, News):
            return self._news(source)
        if isinstance(source, PushSeen):
            pushed = Revision(repo=source.repo, branch=source.branch, commit=source.commit)
            return self._on_branch(On.PUSH, pushed, source.before, "")
        run = source.run
        event = On.RUN_PASSED if run.status is Status.PASSED else On.RUN_FAILED
        tested = Revision.model_validate(run.model_dump(include={"repo", "branch", "commit", "pull_request", "fork"}))
        jobs = [job.name for job in run.failed_jobs]
        return self._on_branch(
            event, tested, None, run.url, workflow=run.workflow, trigger=run.trigger, failed_jobs=jobs
        )

    def _news(self, news: News) -> Heard | None:
        event, remark, pull = event_of(news), news.remark, news.pull_request
        if event is None or (event is not On.COMMAND and not _is_wanted(news.policy, event)):
            return None
        if event is not On.COMMAND and remark and (remark.edited or commands_in(remark.body)):
            return None
        occasion, base = occasion_of(event, news), news.revision
        if pull and _needs_files(news.policy, event):
            occasion = occasion.adding(files=self._files(base, pull.base))
        if pull and pull.state is not PullState.OPEN:
            base = self._head(base.repo, pull.base)
        key = f"{remark.id}:{news.command}" if remark else None
        return Heard(occasion, news.policy, base, news.thread, news.subject.title, news.subject.url, key)

    def _on_branch(self, event: On, base: Revision, before: str | None, url: str, **fields: object) -> Heard | None:
        repo = base.repo
        if base.branch.startswith(BRANCH_PREFIX) or not _is_wanted(policy := self.forges.policy(repo), event):
            return None
        default = self.forges.host(repo).default_branch(repo.path)
        is_default = base.branch == default and not base.fork
        pull = None if is_default else self._open_pull(base)
        base = base.model_copy(update={"pull_request": pull})
        commit = self.forges.mirror_with(base).commit(base.commit)
        if _needs_files(policy, event):
            fields["files"] = self._files(base, pull.base if pull else default, before)
        occasion = Occasion.of(
            event,
            by_bot="[bot]" in commit.author_email,
            repository=repo.path,
            branch=base.branch,
            default_branch=is_default,
            message=self.redact(commit.message),
            **{**fields, **(fields_of(pull) if pull else {}), "fork": base.fork},
        )
        # A commit is often tested twice, for its push and for its pull request, and a run may be tried again.
        key = None if event is On.PUSH else f"{event}:{occasion.one(Fact.WORKFLOW)}:{base.commit}"
        if pull:
            thread = Thread(repo.path, ThreadKind.PULL_REQUEST, pull.number)
            return Heard(occasion, policy, base, thread, pull.title, pull.url, key)
        thread = Thread(repo.path, ThreadKind.ISSUE, NO_THREAD)
        return Heard(occasion, policy, base, thread, f"Rules on {base.branch}", url, key)

    def _open_pull(self, base: Revision) -> PullRequest | None:
        if base.fork or (base.pull_request and base.pull_request.state is PullState.OPEN):
            return base.pull_request
        pulls = self.forges.host(base.repo).pull_requests_from(base.repo.path, base.branch)
        return next((pull.redacted(self.redact) for pull in pulls if pull.state is PullState.OPEN), None)

    def _head(self, repo: Repo, branch: str) -> Revision:
        if (found := self.forges.host(repo).branch(repo.path, branch)) is None:
            raise MissingCommit(f"the branch {branch} is gone")
        return Revision(repo=repo, branch=branch, commit=found.commit)

    def _files(self, change: Revision, target: str, before: str | None = None) -> list[str]:
        """What a push changed; else what the branch changes in `target`; else what the last commit did."""
        mirror, pull = self.forges.mirror_with(change), change.pull_request
        if before and mirror.has(before) and mirror.contains(change.commit, before):
            return mirror.changed_paths(before, change.commit)
        mirror.require(goal := self._head(change.repo, target).commit)
        if pull and pull.merge_commit and pull.state is PullState.MERGED and mirror.has(pull.merge_commit):
            goal = mirror.commit(pull.merge_commit).parents[0]
        since = mirror.fork_point(change.commit, goal)
        if since == change.commit:
            since = next(iter(mirror.commit(change.commit).parents), None)
        return mirror.changed_paths(since, change.commit) if since else list(mirror.files(change.commit).paths())
