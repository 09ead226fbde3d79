"""Diagnose red runs and checks that still fail after a fix, and remember how fixes ended."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING, TypeVar

import structlog

from regreen_diagnoser.blaming import Inquiry
from regreen_diagnoser.faults import find_faults
from regreen_diagnoser.flakes import note_failures
from regreen_diagnoser.suspects import Changes
from regreen_diagnoser.tiers import Tiers
from regreen_diagnoser.versions import rules_version
from regreen_diagnoser.voting.history import judge
from regreen_diagnoser.voting.panel import Panel
from regreen_events import tracing
from regreen_events.cases import Outcome
from regreen_events.catalog import (
    CauseCorrected,
    CheckStillFails,
    DiagnosisMade,
    FixJudged,
    PlanFinished,
    RunFailed,
    UpkeepDue,
)
from regreen_events.failures import Failure, JobFailure
from regreen_events.flows.review import ReviewWanted
from regreen_events.flows.triage import ImportDue, IssueSeen
from regreen_events.forge import Job, Repo, Status
from regreen_knowledge.base import KnowledgeBase
from regreen_knowledge.cases import remember
from regreen_providers.forges import Forges
from regreen_repo.mirror import Mirror, MissingCommit
from regreen_store.dispatch import Handlers, Turn
from regreen_store.runs import chain_of
from regreen_store.store import Store
from regreen_store.transaction import Transaction

if TYPE_CHECKING:
    from regreen_diagnoser.reviewing.reviewer import Reviewer
    from regreen_diagnoser.triaging.triager import Triager

T = TypeVar("T")

UPKEEP_SECONDS = 300

log = structlog.get_logger()


def schedule_upkeep(transaction: Transaction) -> None:
    transaction.emit_periodic(UpkeepDue(repo=Repo(host="kb", path="")), UPKEEP_SECONDS, periods_ahead=1)


@dataclass(frozen=True)
class Diagnoser:
    forges: Forges
    store: Store
    tiers: Tiers

    def run_failed(self, event: RunFailed, turn: Turn) -> None:
        failure, run = event.failure, event.failure.run
        tracing.note(tracing.about(run))
        faults, notes = find_faults(failure.jobs, failure.tests, failure.policy.rules, self.store.blob)
        since = failure.change.since if failure.change else None
        mirror = self._mirror(failure) if since or self.tiers.panel else None
        faults, remarks = self.tiers.settle(failure, faults, mirror.files(run.commit) if mirror else None)
        changes = Changes(mirror, since, run.commit, self.store.redact) if mirror and since else None
        faults = list(map(Inquiry(failure, changes, self.store).examine, faults))
        failure = failure.model_copy(update={"notes": (*failure.notes, *notes, *remarks)})
        with turn.finish() as transaction:
            note_failures(transaction, run, faults)
            causes, blame = [fault.cause for fault in faults], [fault.blame for fault in faults]
            transaction.record(chain_of(run), "diagnosed", rules=rules_version(), causes=causes, blame=blame)
            transaction.emit(DiagnosisMade(repo=event.repo, failure=failure, faults=tuple(faults)))

    def check_still_fails(self, event: CheckStillFails, turn: Turn) -> None:
        plan = event.result.plan
        failed = [
            JobFailure(job=Job(id="", name=after.check.command, status=Status.FAILED), log=after.log, check=after.check)
            for proof in event.result.proofs
            if not (after := proof.after).passed
        ]
        faults, _ = find_faults(failed, (), plan.rules, self.store.blob)
        with turn.finish() as transaction:
            transaction.record(
                plan.incident, "diagnosed", rules=rules_version(), causes=[fault.cause for fault in faults]
            )
            transaction.emit(PlanFinished(repo=event.repo, result=event.result, faults=tuple(faults)))

    def fix_judged(self, event: FixJudged, turn: Turn) -> None:
        with turn.finish() as transaction:
            for case in event.cases:
                remember(transaction, event.repo, case)
                transaction.record(case.incident, "case stored", fingerprint=case.fingerprint, outcome=case.outcome)
            outcome = event.cases[0].outcome
            for verdict in event.verdicts if outcome is not Outcome.GREEN else ():
                judge(transaction, verdict, right=outcome is Outcome.MERGED)

    def cause_corrected(self, event: CauseCorrected, turn: Turn) -> None:
        with turn.finish() as transaction:
            remember(transaction, event.repo, event.case)
            transaction.record(event.incident, "case stored", fingerprint=event.case.fingerprint, outcome="corrected")
            if event.verdict:
                judge(transaction, event.verdict, right=False)

    def upkeep_due(self, event: UpkeepDue, turn: Turn) -> None:
        with turn.transaction() as transaction:
            schedule_upkeep(transaction)
        for note in self.tiers.knowledge.upkeep().notes:
            log.warning("knowledge base upkeep", note=self.store.redact(note))

    def _mirror(self, failure: Failure) -> Mirror | None:
        try:
            return self.forges.mirror_with(failure.run)
        except MissingCommit:
            return None


def _on_first_use(make: Callable[[], T]) -> Callable[[], T]:
    """SciPy and the guards would weigh on a diagnoser that never triages or reviews."""
    lock, made = Lock(), cache(make)

    def get() -> T:
        with lock:
            return made()

    return get


def handlers(forges: Forges, store: Store) -> Handlers:
    @_on_first_use
    def triager() -> "Triager":
        from regreen_diagnoser.triaging.triager import Triager

        return Triager(forges, store)

    @_on_first_use
    def reviewer() -> "Reviewer":
        from regreen_diagnoser.reviewing.reviewer import Reviewer

        return Reviewer(forges, store)

    settings = forges.settings
    diagnoser = Diagnoser(
        forges, store, Tiers(store, KnowledgeBase(store, settings), Panel(store, settings.models, settings.network))
    )
    return {
        RunFailed: diagnoser.run_failed,
        CheckStillFails: diagnoser.check_still_fails,
        FixJudged: diagnoser.fix_judged,
        CauseCorrected: diagnoser.cause_corrected,
        UpkeepDue: diagnoser.upkeep_due,
        IssueSeen: lambda event, turn: triager().issue_seen(event, turn),
        ImportDue: lambda event, turn: triager().import_due(event, turn),
        ReviewWanted: lambda event, turn: reviewer().review_wanted(event, turn),
    }
