"""Rules first, then a known case, and models only for what is left."""

from dataclasses import dataclass, replace

from regreen_diagnoser.voting.panel import Panel
from regreen_diagnoser.voting.question import Question
from regreen_events.cases import CORRECTED, Case, Outcome
from regreen_events.failures import Failure, Fault
from regreen_knowledge.base import KnowledgeBase
from regreen_logs.diagnosis import Category, Cause
from regreen_repo.files import Files
from regreen_store.runs import chain_of, likely_incident
from regreen_store.store import Store

SURE = 0.7
KNOWN = 0.9
MAX_VOTES = 3


def is_open(cause: Cause) -> bool:
    return cause.category is Category.UNKNOWN or cause.confidence < SURE


def _with_cases(fault: Fault, cases: tuple[Case, ...], repo: str) -> Fault:
    cause = fault.cause
    confirmed = (
        case
        for case in cases
        if case.fingerprint == cause.fingerprint
        and case.outcome in (Outcome.MERGED, Outcome.DOCUMENTED)
        and case.category in set(Category) - {Category.UNKNOWN}
        and (is_open(cause) or (case.incident.endswith(CORRECTED) and case.repo == repo))
    )
    # A log that shows nothing looks the same whatever went wrong.
    if cause.evidence and (known := next(confirmed, None)):
        alike = known.category == cause.category
        # What took a merged fix, or is not what the rules took it for, will not pass by itself.
        transient = cause.transient and alike and known.outcome is Outcome.DOCUMENTED
        cause = replace(cause, category=Category(known.category), confidence=KNOWN, transient=transient)
    return fault.model_copy(update={"cause": cause, "cases": cases})


@dataclass(frozen=True)
class Tiers:
    store: Store
    knowledge: KnowledgeBase
    panel: Panel

    def settle(self, failure: Failure, faults: list[Fault], files: Files | None) -> tuple[list[Fault], list[str]]:
        """The faults with all that could be learnt of them, and notes on what could not."""
        found = [self.knowledge.find(failure.run.repo, fault.cause, is_open=is_open(fault.cause)) for fault in faults]
        faults = [_with_cases(fault, one.cases, failure.run.repo.key) for fault, one in zip(faults, found, strict=True)]
        notes = list(dict.fromkeys(note for one in found for note in one.notes))
        still_open = [fault for fault in faults if is_open(fault.cause)] if self.panel else []
        if len(still_open) > MAX_VOTES:
            notes.append(f"Models were asked about only the first {MAX_VOTES} of {len(still_open)} open causes.")
        to_vote_on = still_open[:MAX_VOTES]
        settled = [self._voted_on(failure, fault, files) if fault in to_vote_on else fault for fault in faults]
        return settled, notes

    def _voted_on(self, failure: Failure, fault: Fault, files: Files | None) -> Fault:
        run, failed = failure.run, fault.jobs[0]
        with self.store.reading() as session:
            incident = likely_incident(session, run)
        verdict = self.panel.vote(
            Question(
                repo=run.repo.key,
                incident=incident,
                chain=chain_of(run),
                cause=fault.cause,
                log=self.store.blob(failed.log) if failed.log else b"",
                files=files,
                diff=self.store.blob(failure.change.diff) if failure.change else b"",
                cases=fault.cases,
                directory=failed.check.directory if failed.check else ".",
                fork=run.line if run.fork else "",
            )
        )
        cause = verdict.applied_to(fault.cause) if verdict else fault.cause
        return fault.model_copy(update={"cause": cause, "verdict": verdict})
