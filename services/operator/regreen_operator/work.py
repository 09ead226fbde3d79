"""One plan being carried out: its collaborators, what it has yielded so far, and the gate that every write passes."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from regreen_checks.witness import Witness
from regreen_config.policy import Mode, Policy
from regreen_events import metrics
from regreen_events.checks import CheckRun
from regreen_events.forge import PullRequest, Repo, Revision
from regreen_events.plans import Edit, Plan, Proof, Pushed, Result, Stop, Way
from regreen_events.verdicts import Verdict
from regreen_operator.stops import Declined, Held, Superseded
from regreen_operator.workbench import Workbench
from regreen_providers.errors import RateLimited
from regreen_providers.forges import Forges
from regreen_providers.reading import CodeHost
from regreen_providers.writing import HostWriter, Proposer, Writers
from regreen_store.accounts import note_account
from regreen_store.brakes import reserve_write
from regreen_store.dispatch import Turn
from regreen_store.locks import Fence


@dataclass
class Work:
    plan: Plan
    turn: Turn
    fence: Fence
    forges: Forges
    writers: Mapping[str, Writers]
    witness: Witness
    noted_accounts: set[tuple[str, str]]
    """The hosts and accounts that this process has put on record as ours."""

    patch: str | None = None
    edits: list[Edit] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    proofs: list[Proof] = field(default_factory=list)
    runs: list[CheckRun] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    pushed: Pushed | None = None
    pull_request: PullRequest | None = None
    issue_url: str | None = None
    said: dict[int, list[str]] = field(default_factory=dict)
    """Our own remarks on each pull request, read once for all the plan's replies."""

    @property
    def repo(self) -> Repo:
        return self.plan.base.repo

    @property
    def ways(self) -> set[Way]:
        return {*self.plan.ways, *(edit.way for edit in self.edits)}

    @property
    def must_confine(self) -> bool:
        """A known case's patch may have been a model's."""
        return bool(self.ways & {Way.MODEL, Way.KNOWN, Way.SUBMITTED})

    @property
    def host(self) -> CodeHost:
        return self.forges.host(self.repo)

    @property
    def proposer(self) -> Proposer:
        if writer := self.writers[self.repo.host].host:
            return writer
        raise Declined(f"{self.repo.host} hosts no code")

    @property
    def forge_writer(self) -> HostWriter:
        if isinstance(writer := self.proposer, HostWriter):
            return writer
        raise Declined(f"{self.repo.host} has no comments, issues or reviews")

    @cached_property
    def policy(self) -> Policy:
        """Read afresh, since a plan is not trusted and may be old."""
        if not self.forges.settings.allows(self.repo.key):
            raise Declined("the repository is not on the allow-list")
        return self.forges.policy(self.repo)

    @cached_property
    def bench(self) -> Workbench:
        run = self.plan.base
        if run.fork:
            raise Declined("code from a fork is not run")
        self.require_latest(run)
        return Workbench(self.forges.mirror_with(run), run, self.turn.store.blob(self.patch) if self.patch else None)

    def require_latest(self, run: Revision) -> None:
        branch = self.host.branch(self.repo.path, run.branch)
        if branch is None or branch.commit != run.commit:
            raise Superseded(f"commit {run.commit[:12]} is no longer the head of {run.branch}")

    def redact(self, text: str) -> str:
        return self.turn.store.redact(text)

    def record(self, kind: str, **data: object) -> None:
        """Not once another operator has taken over, which may have finished and sealed the chain."""
        with self.turn.transaction() as transaction:
            self.fence.check(transaction)
            transaction.record(self.plan.incident, kind, plan=self.plan.id, **data)

    @contextmanager
    def writing(self, what: str, needs: Mode, **details: object) -> Iterator[None]:
        """The mode, the lock and the brakes must all allow it. The intent is on record before the write."""
        if list(Mode).index(self.policy.mode) < list(Mode).index(needs):
            raise Declined(f"{self.policy.mode} mode does not allow Regreen to {what}")
        account = None if self.repo.is_local else (self.repo.host, self.forge_writer.account())
        with self.turn.transaction() as transaction:
            self.fence.check(transaction)
            if account and account not in self.noted_accounts:
                note_account(transaction, *account)
            if reason := reserve_write(transaction, self.repo, self.forges.settings.writes_per_hour):
                raise Held(reason)
            transaction.record(self.plan.incident, "writing", plan=self.plan.id, what=what, **details)
        if account:
            self.noted_accounts.add(account)
        metrics.WRITES.labels(what).inc()
        yield

    def at_most_once(self, key: str, write: Callable[[], None]) -> None:
        """For a write whose effect cannot be looked up afterwards."""
        with self.turn.transaction() as transaction:
            if not transaction.first_time(key):
                return
        try:
            write()
        except RateLimited:
            with self.turn.transaction() as transaction:
                transaction.never_happened(key)
            raise

    def is_writer(self, login: str | None) -> bool:
        """A person with write access, which we are not. Asked of the forge, since a plan's word is not trusted."""
        if login is None or login.casefold() == self.forge_writer.account().casefold():
            return False
        return self.forges.talk(self.repo).can_write(self.repo.path, login)

    def result(self, steps_done: int, stop: Stop | None) -> Result:
        pull = self.pull_request
        return Result(
            plan=self.plan,
            steps_done=steps_done,
            stop=stop,
            patch=self.patch,
            edits=tuple(self.edits),
            refusals=tuple(map(self.redact, self.refusals)),
            verdicts=tuple(one.model_copy(update={"reason": self.redact(one.reason)}) for one in self.verdicts),
            proofs=tuple(self.proofs),
            runs=tuple(self.runs),
            notes=tuple(map(self.redact, self.notes)),
            pushed=self.pushed,
            pull_request=pull and pull.redacted(self.redact),
            issue_url=self.issue_url,
        )
