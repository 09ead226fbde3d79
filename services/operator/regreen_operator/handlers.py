"""On `plan.made`: take the repository's lock, carry out the steps in order, and answer."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from regreen_checks.witness import Witness
from regreen_config.documents import InvalidSettings
from regreen_events import plans, tracing
from regreen_events.catalog import CheckStillFails, PlanFinished, PlanMade, SealDue
from regreen_events.later import Later
from regreen_events.plans import Stop, StopKind
from regreen_operator import (
    approved,
    comments,
    mending,
    notifying,
    proposing,
    proving,
    pushing,
    rerunning,
    reverting,
    sorting,
    telling,
    workflows,
)
from regreen_operator.attesting import Notary
from regreen_operator.stops import Stopped
from regreen_operator.work import Work
from regreen_providers.errors import Refused, Unavailable
from regreen_providers.forges import Forges
from regreen_providers.writing import Writers
from regreen_repo.building import Conflict
from regreen_repo.mirror import MissingCommit, PushRefused
from regreen_sandbox.interface import SandboxStopped, SandboxUnavailable
from regreen_sandbox.room import is_full
from regreen_store.dispatch import Handlers, Turn
from regreen_store.locks import Locks

log = logging.getLogger(__name__)

STEPS: Mapping[type, Callable[[Any, Work], None]] = {
    plans.RunFixer: mending.run_fixer,
    plans.ApplyPatch: mending.apply_patch,
    plans.ApplyEdits: mending.apply_edits,
    plans.RevertCulprit: reverting.revert_culprit,
    plans.Prove: proving.prove,
    plans.Push: pushing.push,
    plans.Describe: proposing.describe,
    plans.Withdraw: proposing.withdraw,
    plans.Rerun: rerunning.rerun,
    plans.RunCheck: proving.run_check,
    plans.Merge: approved.merge,
    plans.DeleteBranch: approved.delete_branch,
    plans.StartWorkflow: workflows.start_workflow,
    plans.Comment: comments.comment,
    plans.Reply: comments.reply,
    plans.Label: sorting.label,
    plans.Route: sorting.route,
    plans.CloseDuplicate: sorting.close_duplicate,
    plans.RaiseIssue: telling.raise_issue,
    plans.Notify: notifying.notify,
}

# The report that a plan has failed would need the same forge and disk, so a plan outwaits their outage.
OUTAGE_SECONDS = 6 * 3600
OUTAGE_PAUSE_SECONDS = 300

# Trying again would not help with these.
_FINAL = (Refused, PushRefused, Conflict, MissingCommit, InvalidSettings, SandboxUnavailable)


@dataclass(frozen=True)
class Operator:
    forges: Forges
    writers: Mapping[str, Writers]
    witness: Witness
    locks: Locks
    _noted_accounts: set[tuple[str, str]] = field(default_factory=set, init=False)

    def __call__(self, event: PlanMade, turn: Turn) -> None:
        plan = event.plan
        tracing.note({**tracing.about(plan.base), "regreen.incident": plan.incident})
        with self.locks.hold(plan.base.repo.key) as fence:
            work = Work(
                plan, turn, fence, self.forges, self.writers, self.witness, self._noted_accounts, patch=plan.patch
            )
            result = work.result(*_carry_out(work))
            still_fails = result.stop is None and any(not proof.after.passed for proof in result.proofs)
            with turn.finish() as transaction:
                fence.check(transaction)
                transaction.record(plan.incident, "plan finished", plan=plan.id, stop=result.stop)
                transaction.emit((CheckStillFails if still_fails else PlanFinished)(repo=event.repo, result=result))


def _carry_out(work: Work) -> tuple[int, Stop | None]:
    for done, step in enumerate(work.plan.steps):
        try:
            with tracing.span(
                step.step,
                attributes={
                    "cicd.pipeline.task.name": step.step,
                    "cicd.pipeline.task.run.id": f"{work.plan.id}.{done}",
                },
            ):
                STEPS[type(step)](step, work)
        except Stopped as stopped:
            return done, Stop(kind=stopped.kind, reason=work.redact(str(stopped)))
        except SandboxStopped:
            raise Later("the operator is shutting down", seconds=0) from None
        except Later:
            raise
        except Exception as error:
            # The planner waits for an answer, so the last try gives one whatever went wrong.
            if not isinstance(error, _FINAL):
                if not work.turn.last_try:
                    raise
                if _is_an_outage(error, work) and work.turn.age_seconds < OUTAGE_SECONDS:
                    raise Later(str(error), seconds=OUTAGE_PAUSE_SECONDS) from None
                log.exception("giving up on plan %s", work.plan.id)
            reason = work.redact(f"Regreen could not {step.step}: {error}")[:1000]
            return done, Stop(kind=StopKind.REFUSED, reason=reason)
    return len(work.plan.steps), None


def _is_an_outage(error: Exception, work: Work) -> bool:
    """A disk that the plan's own check filled has room again by now."""
    return isinstance(error, Unavailable) or (
        not work.repo.is_local and is_full(work.forges.settings.home.expanduser())
    )


def handlers(
    forges: Forges, writers: Mapping[str, Writers], witness: Witness, locks: Locks, key: Ed25519PrivateKey
) -> Handlers:
    return {PlanMade: Operator(forges, writers, witness, locks), SealDue: Notary(key)}
