"""On `run.ended`: read the run, and say once for each attempt that it passed or failed."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from regreen_checks.images import Images
from regreen_collector.enrolment import enrolled_at
from regreen_collector.gathering import Gathering
from regreen_collector.greens import Greens
from regreen_collector.intake import NOT_ALLOWED, SECRET_BRANCH
from regreen_collector.kinds import kind_of
from regreen_config.documents import InvalidSettings
from regreen_config.flows import Flow
from regreen_config.policy import JobKind
from regreen_events.catalog import Event, RunEnded, RunFailed, RunOverdue, RunPassed
from regreen_events.failures import Failure
from regreen_events.flows.rules import RunSeen
from regreen_events.forge import UPDATE_BOTS, Job, PullState, Repo, Run, RunRef, Status
from regreen_events.later import Later
from regreen_logs.redaction import REDACTED
from regreen_providers.errors import NotFound
from regreen_providers.forges import Forges
from regreen_repo.mirror import MissingCommit
from regreen_store import ledger
from regreen_store.dispatch import Turn
from regreen_store.runs import (
    add_run,
    chain_of,
    greens_before,
    is_known,
    last_red,
    overruled,
    passed_since,
    red_incidents,
)
from regreen_store.store import Store
from regreen_store.tables import RunRow, now
from regreen_store.transaction import Transaction

PATIENCE_SECONDS = 90
GREEN_RUNS = 20


class _Skipped(Exception):
    pass


class _NoCheckFailed(_Skipped):
    pass


class _Superseded(_Skipped):
    def __init__(self, run: Run, on_call_cares: bool = False) -> None:
        super().__init__(f"commit {run.commit[:12]} is no longer the head of its branch")
        self.on_call_cares = on_call_cares


@dataclass(frozen=True)
class RunCollector:
    forges: Forges
    store: Store
    verdict_so_far: Callable[[Run], Run] = lambda run: run
    """For when Regreen is itself a job of the run, which then cannot have ended."""
    notes: tuple[str, ...] = ()
    """For every report."""

    def __call__(self, event: RunEnded, turn: Turn) -> None:
        if self._is_known(event.run) and not event.asked_by:
            return
        try:
            run = _redacted(self.verdict_so_far(self.forges.ci(event.run).run(event.run)), self.store)
        except NotFound as error:
            turn.skip(f"run {event.run.key}", f"the run cannot be read: {error}")
            return
        if run.status is Status.RUNNING and event.run.attempt and turn.age_seconds < PATIENCE_SECONDS:
            raise Later("the CI does not show the run as ended yet", seconds=2)
        if run.status in (Status.RUNNING, Status.WAITING):
            state = "still going" if run.status is Status.RUNNING else "waiting for a person, which is no failure"
            turn.skip(f"run {run.ref.key}", f"the run is {state}")
            return
        if event.asked_by or run.ref == event.run or not self._is_known(run.ref):
            self._announce(run, turn, event.asked_by)

    def overdue(self, event: RunOverdue, turn: Turn) -> None:
        """On a busy branch no run ends while it is the head's, and after a `[skip ci]` commit no other run comes."""
        with self.store.reading() as session:
            run = Run.model_validate(session.get_one(RunRow, event.run.key).record)
            greens = passed_since(session, run)
            if overruled(session, run) or any(green.started_at > run.started_at for green in greens):
                return
        run = run.model_copy(update={"overtaken": True})
        try:
            self._admit(run)
            # Times come in whole seconds, so within one only the history tells which run is the later.
            if any(self._is_in_order(run.repo, run.commit, green.commit) for green in greens):
                return
            branch = self.forges.host(run.repo).branch(run.repo.path, run.branch)
            if not (branch and self._is_in_order(run.repo, run.commit, branch.commit)):
                raise _Skipped(f"commit {run.commit[:12]} is no longer on its branch")
            failure = self._gather(run, base=None, patient=False)
        except (_Skipped, InvalidSettings, MissingCommit) as reason:
            turn.skip(f"run {run.url or run.ref.key}", str(reason))
            return
        with turn.finish() as transaction:
            transaction.emit(RunFailed(repo=run.repo, failure=failure), key=run.ref.key)
            transaction.record(chain_of(run), "run collected", failure=failure)

    def _is_known(self, ref: RunRef) -> bool:
        with self.store.reading() as session:
            return is_known(session, ref)

    def _announce(self, run: Run, turn: Turn, asked_by: str) -> None:
        try:
            self._admit(run, however_old=bool(asked_by))
            news = self._news_of(run, patient=turn.age_seconds < PATIENCE_SECONDS)
        except (_Skipped, InvalidSettings, MissingCommit) as reason:
            with turn.finish() as transaction:
                if add_run(transaction, run, superseded=isinstance(reason, _Superseded)) or asked_by:
                    transaction.skip(run.repo.key, f"run {run.url or run.ref.key}", str(reason))
                if isinstance(reason, _NoCheckFailed):
                    self._tell_rules(transaction, run)
                if isinstance(reason, _Superseded) and reason.on_call_cares:
                    wait = self.forges.settings.ci_wait_seconds - (now() - run.started_at).total_seconds()
                    transaction.emit(RunOverdue(repo=run.repo, run=run.ref), key=run.ref.key, delay=max(0, wait))
            return
        with turn.finish() as transaction:
            is_new = add_run(transaction, run, superseded=isinstance(news, RunPassed) and news.run.overtaken)
            if not (isinstance(news, RunPassed) and news.run.overtaken):
                self._tell_rules(transaction, run)
            if isinstance(news, RunFailed) and ledger.head(transaction.session, chain_of(run)) is None:
                if transaction.emit(news, key=run.ref.key):
                    transaction.record(chain_of(run), "run collected", failure=news.failure, asked_by=asked_by)
            elif is_new:
                transaction.emit(news, key=run.ref.key)
            elif asked_by:
                why = "it has been taken on already" if isinstance(news, RunFailed) else "the run passed"
                transaction.skip(run.repo.key, f"run {run.url or run.ref.key}", why)

    def _tell_rules(self, transaction: Transaction, run: Run) -> None:
        if Flow.RULES in self.forges.settings.policy_for(run.repo.key).flows:
            transaction.emit(RunSeen(repo=run.repo, run=run), key=run.ref.key)

    def _news_of(self, run: Run, patient: bool) -> Event:
        host = self.forges.host(run.repo)
        branch = None if run.fork else host.branch(run.repo.path, run.branch)
        head = run.pull_request.commit if run.fork and run.pull_request else branch and branch.commit
        greens = Greens(self.forges.ci(run.ref), self.store)
        if run.status is Status.PASSED:
            if head != run.commit and not (branch and self._ends_a_red_spell(run, branch.commit)):
                raise _Superseded(run)
            run = run.model_copy(update={"overtaken": head != run.commit})
            return RunPassed(repo=run.repo, run=greens.scrutinised(run, patient))
        default = host.default_branch(run.repo.path)
        guarded = branch is not None and (branch.protected or run.branch == default)
        if head != run.commit:
            raise _Superseded(run, on_call_cares=guarded and not run.repo.is_local)
        run = greens.scrutinised(run if guarded else self._with_pull_request(run), patient)
        base = None if guarded else run.pull_request.base if run.pull_request else default
        if (
            base
            and run.branch.startswith(UPDATE_BOTS)
            and not run.fork
            and (target := host.branch(run.repo.path, base))
        ):
            mirror = self.forges.mirror_with(run)
            mirror.require(target.commit)
            run = run.model_copy(update={"updates_from": mirror.fork_point(run.commit, target.commit)})
        return RunFailed(repo=run.repo, failure=self._gather(run, base, patient, default))

    def _with_pull_request(self, run: Run) -> Run:
        """A push's run does not tell of the pull request that shows its result."""
        if run.repo.is_local or (run.pull_request and run.pull_request.state is PullState.OPEN):
            return run
        requests = self.forges.host(run.repo).pull_requests_from(run.repo.path, run.branch)
        request = next((one.redacted(self.store.redact) for one in requests if one.state is PullState.OPEN), None)
        if request is None and (ended := next((one for one in requests if one.commit == run.commit), None)):
            raise _Skipped(f"pull request {ended.number} has been {ended.state} since")
        return run.model_copy(update={"pull_request": request})

    def _ends_a_red_spell(self, green: Run, head: str) -> bool:
        """A green commit counts, though it is not the head, if it lies between the last red one and the head."""
        with self.store.reading() as session:
            awaited = session.scalar(red_incidents(green.repo).filter_by(line=green.line).limit(1))
            red = last_red(session, green) if awaited else None
        return red is not None and self._is_in_order(green.repo, red.commit, green.commit, head)

    def _is_in_order(self, repo: Repo, *commits: str) -> bool:
        mirror = self.forges.mirror(repo)
        mirror.require(commits[-1])
        return all(map(mirror.has, commits)) and all(mirror.contains(new, old) for old, new in pairwise(commits))

    def _admit(self, run: Run, however_old: bool = False) -> None:
        if not self.forges.settings.allows(run.repo.key):
            raise _Skipped(NOT_ALLOWED)
        # Git allows no bracket in a branch's name, so the mark is ours.
        if REDACTED in run.branch:
            raise _Skipped(SECRET_BRANCH)
        with self.store.reading() as session:
            if not (run.repo.is_local or however_old) and run.started_at < enrolled_at(session, run.repo):
                raise _Skipped("the run is from before the repository was enrolled")
        if run.status not in (Status.PASSED, Status.FAILED):
            raise _Skipped(f"the run was {run.status}")
        if run.trigger == "tag":
            raise _Skipped("a tag's run is a release, which is never run again or changed")
        if run.trigger == "merge_queue":
            raise _Skipped("a merge queue's temporary branch is no base for a fix")
        if run.fork and not (run.pull_request and run.pull_request.state is PullState.OPEN):
            raise _Skipped("the run is of a fork that has no open pull request")

    def _gather(self, run: Run, base: str | None, patient: bool, default_branch: str | None = None) -> Failure:
        policy = self.forges.policy(run.repo, self.forges.default_head(run.repo, default_branch))
        whole_run = Job(id="", name=run.workflow, status=Status.FAILED, failure_reason="the run failed before any job")
        kinds = [(job, kind_of(run, job, policy)) for job in run.failed_jobs or [whole_run]]
        wanted = [(job, kind) for job, kind in kinds if kind in (JobKind.CHECK, JobKind.RELEASE)]
        if not wanted:
            raise _NoCheckFailed("no check failed: " + ", ".join(f"{job.name} ({kind})" for job, kind in kinds[:10]))
        ci, greens = self.forges.ci(run.ref), self._green_runs(run, base)
        images = Images.of(self.forges.settings.sandbox, policy)
        gathering = Gathering(run, ci, self.forges.mirror_with(run), self.store, patient, policy.checks, images)
        return Failure(
            run=run,
            policy=policy,
            base=base,
            jobs=gathering.jobs(wanted, Greens(ci, self.store).pasts_of((job for job, _ in wanted), greens)),
            tests=gathering.tests(),
            change=gathering.change(_last_good_commit(run, greens)),
            notes=(*gathering.notes, *self.notes),
        )

    def _green_runs(self, run: Run, base: str | None) -> list[Run]:
        """Those of its own branch, and after them those of the branch that it comes from."""
        with self.store.reading() as session:
            lines = filter(None, [run.line, base])
            return [green for line in lines for green in greens_before(session, run, line, GREEN_RUNS)][:GREEN_RUNS]


def _last_good_commit(run: Run, greens: list[Run]) -> str | None:
    if greens and greens[0].line == run.line:
        return greens[0].commit
    return run.merged_with or (greens[0].commit if greens else None)


def _redacted(run: Run, store: Store) -> Run:
    """People write titles and names, and a matrix job's name holds its variables' values."""

    def clean(value: object, *names: str) -> dict[str, str]:
        return {name: store.redact(text) for name in names if (text := getattr(value, name))}

    def clean_job(job: Job) -> Job:
        steps = {"skipped_steps": tuple(map(store.redact, job.skipped_steps))}
        return job.model_copy(update={**clean(job, "name", "failed_step", "failure_reason"), **steps})

    pull = run.pull_request and run.pull_request.redacted(store.redact)
    jobs = tuple(map(clean_job, run.jobs))
    return run.model_copy(update={"pull_request": pull, "jobs": jobs, **clean(run, "workflow", "branch")})
