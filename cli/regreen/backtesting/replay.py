"""One failed run through the four services, on a database of its own, up to the first write."""

import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlalchemy import select

from regreen.backtesting.allowance import allowance
from regreen.backtesting.outcome import Action, Outcome
from regreen.backtesting.past import as_it_was
from regreen.wiring import Installation
from regreen_checks.runner import Runner
from regreen_checks.witness import Witness
from regreen_collector import handlers as collector
from regreen_config.policy import Policy
from regreen_diagnoser import handlers as diagnoser
from regreen_events import plans
from regreen_events.catalog import TIMERS, Event, PlanFinished, PlanMade, RunEnded, Service
from regreen_events.forge import Run
from regreen_events.incidents import Incident
from regreen_events.process_bus import ProcessBus
from regreen_llm.budget import spent_in_a_day
from regreen_logs.diagnosis import Diagnosis
from regreen_operator import handlers as operator
from regreen_operator.stops import Held
from regreen_planner import handlers as planner
from regreen_planner import records
from regreen_providers.forges import Forges
from regreen_providers.writing import Writers
from regreen_repo.git import GitError
from regreen_repo.mirror import MissingCommit
from regreen_store.dispatch import Dispatcher, Handlers, Retries, Turn
from regreen_store.locks import LocalLocks
from regreen_store.outbox import SqlOutbox
from regreen_store.runs import add_run
from regreen_store.store import Store
from regreen_store.tables import AllowedRow, IncidentRow, OutboxRow, SkipRow

_LONG_AGO = timedelta(days=1)


class _NoWriters(dict[str, Writers]):
    """The operator's step ends where it first reaches for one."""

    def __missing__(self, name: str) -> Writers:
        raise Held("a backtest writes nothing")


@dataclass
class _Brink:
    """Stops the work where it would write, and keeps the plan that would have."""

    inner: Handlers
    plan: plans.Plan | None = None
    as_draft: bool = False

    def handlers(self) -> Handlers:
        ours: dict[type[Event], Callable[[Any, Turn], None]] = {
            RunEnded: self._run_ended,
            PlanMade: self._plan_made,
            PlanFinished: self._plan_finished,
        }
        return {**self.inner, **ours}

    def _run_ended(self, event: RunEnded, turn: Turn) -> None:
        # The collector waits for the logs of a run that has only just ended.
        turn.envelope = replace(turn.envelope, time=turn.envelope.time - _LONG_AGO)
        self.inner[RunEnded](event, turn)

    def _plan_made(self, event: PlanMade, turn: Turn) -> None:
        """The operator has checks of its own before a push or a re-run, so those go on until it would write."""
        if isinstance(event.plan.steps[0], plans.Mending | plans.Prove | plans.Push | plans.Rerun):
            self.inner[PlanMade](event, turn)
        else:
            self.plan = event.plan

    def _plan_finished(self, event: PlanFinished, turn: Turn) -> None:
        result = event.result
        allowed = result.stop is None or result.stop.kind is plans.StopKind.HELD
        if allowed and isinstance(result.plan.steps[0], plans.Push | plans.Rerun):
            self.plan, self.as_draft = result.plan, bool(result.verdicts)
        else:
            self.inner[PlanFinished](event, turn)


@dataclass(frozen=True)
class Replayer:
    installation: Installation
    forges: Forges
    runner: Runner

    def replay(self, run: Run, greens: Sequence[Run], policy: Policy) -> Outcome:
        began, settings = time.monotonic(), self.forges.settings
        with (
            tempfile.TemporaryDirectory(prefix="backtest-", dir=self.installation.folder("work")) as folder,
            closing(Store(f"sqlite:///{folder}/regreen.db", settings.secrets())) as store,
            allowance(self.installation, run.repo, store) as caps,
        ):
            changes = {
                "repositories": (run.repo.key,),
                "writes_per_hour": 1,
                "notify": {},
                "sandbox": settings.sandbox.model_copy(update={"kind": "bubblewrap"}),
                "models": settings.models.model_copy(update={"caps": caps}),
                "knowledge": settings.knowledge.model_copy(update={"embeddings": False}),
            }
            forges = as_it_was(replace(self.forges, settings=settings.model_copy(update=changes)), run, policy)
            # A commit that was rebased away, or whose branch is deleted, is on no ref. Its forge may still have it.
            with suppress(GitError, MissingCommit):
                forges.mirror(run.repo).require(run.commit, ref=run.commit)
            brink = _Brink(self._handlers(forges, store, Path(folder)))
            _begin(store, run, greens)
            ProcessBus(SqlOutbox(store)).drain(Dispatcher(store, brink.handlers(), Retries(tries=1)).deliver)
            with store.reading() as session:
                spent = spent_in_a_day(session)
            return replace(_outcome(store, run, brink), seconds=time.monotonic() - began, spent=spent)

    def _handlers(self, forges: Forges, store: Store, folder: Path) -> Handlers:
        witness, locks = Witness(store, self.runner), LocalLocks(store, folder)
        return {
            **collector.handlers(forges, store),
            **diagnoser.handlers(forges, store),
            **planner.handlers(forges, store),
            # It signs with a key that nobody trusts.
            **operator.handlers(forges, _NoWriters(), witness, locks, Ed25519PrivateKey.generate()),
        }


def _begin(store: Store, run: Run, greens: Sequence[Run]) -> None:
    """Only what came before the run is known."""
    with store.transaction(Service.COLLECTOR) as transaction:
        transaction.insert_new(AllowedRow, glob="*", since=run.started_at)
        for green in greens:
            add_run(transaction, green)
        transaction.emit(RunEnded(repo=run.repo, run=run.ref))


def _outcome(store: Store, run: Run, brink: _Brink) -> Outcome:
    with store.reading() as session:
        unfinished = select(OutboxRow).where(OutboxRow.state != "done", OutboxRow.type.not_in(TIMERS))
        if stuck := session.scalar(unfinished.limit(1)):
            return Outcome(run, Action.ERROR, f"the {stuck.service} could not go on: {stuck.error}")
        if (opened := session.scalar(select(IncidentRow.id))) is None:
            return Outcome(run, Action.SKIP, "; ".join(session.scalars(select(SkipRow.reason))))
        incident = records.load(session, opened)
    return _of_incident(incident, brink, store)


def _of_incident(incident: Incident, brink: _Brink, store: Store) -> Outcome:
    steps, fix = brink.plan.steps if brink.plan else (), incident.fix
    action = Action.REPORT if steps else Action.NOTE
    if any(isinstance(step, plans.Rerun) for step in steps):
        action = Action.RERUN
    elif proposal := next((step for step in steps if isinstance(step, plans.Describe)), None):
        action = Action.DRAFT if proposal.draft or brink.as_draft else Action.FIX
    texts = (step.body for step in steps if isinstance(step, plans.Describe | plans.Comment | plans.RaiseIssue))
    return Outcome(
        incident.run,
        action,
        incident.reason,
        Diagnosis(tuple(fault.cause for fault in incident.faults), incident.failure.notes),
        proven=fix is not None and fix.patch is not None and fix.proven,
        patch=store.blob(fix.patch).decode(errors="replace") if fix and fix.patch else None,
        message=next(map(store.redact, texts), None),
    )
