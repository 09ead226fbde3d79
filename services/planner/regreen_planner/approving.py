"""Ask for approvals, drop those that no longer fit, and act on what people decide."""

from regreen_config.settings import Settings
from regreen_events.fixes import Fix
from regreen_events.forge import PullRequest, PullState
from regreen_events.incidents import Incident, State
from regreen_events.plans import DeleteBranch, Merge, Push, Result, StopKind
from regreen_events.steering import Action
from regreen_store import approvals
from regreen_store.approval_tables import ApprovalRow, ApprovalState
from regreen_store.transaction import Transaction


def _is_for(row: ApprovalRow, fix: Fix | None) -> bool:
    return fix is not None and (row.commit, row.patch) == (fix.run.commit, fix.patch)


def tend(transaction: Transaction, settings: Settings, incident: Incident) -> None:
    fix, pull = incident.held_fix, incident.pull
    if fix and fix.approval is None:
        wanted = ApprovalRow(incident=incident.id, repo=incident.repo.key, action=Action.PUSH, requested_by="regreen")
        wanted.pull = pull.request.number if pull else incident.red_pull
        wanted.branch, wanted.commit, wanted.patch, wanted.why = fix.run.branch, fix.run.commit, fix.patch, fix.held_for
        fix.approval = approvals.ask(transaction, settings, wanted).id
    if incident.decided and incident.open_pull:
        drop_all(transaction, incident.id, incident.reason)
    elif incident.plans:  # Before its first plan, it has no patch and no pull request to approve.
        ours = pull.request.model_copy(update={"commit": pull.commit}) if pull else None
        drop_unfit(transaction, incident.id, ours, fix)


def drop_all(transaction: Transaction, incident: str, reason: str) -> None:
    """An approval that waits out a pause must not overrule what has been decided since."""
    for row in approvals.open_for(transaction.session, incident):
        approvals.void(transaction, row, reason)


def drop_unfit(transaction: Transaction, incident: str, pull: PullRequest | None, held: Fix | None = None) -> None:
    for row in approvals.open_for(transaction.session, incident):
        if row.action == Action.PUSH and not _is_for(row, held):
            approvals.void(transaction, row, "the patch is no longer wanted")
        elif row.action == Action.MERGE and pull and (pull.state, pull.commit) != (PullState.OPEN, row.commit):
            approvals.void(transaction, row, "the pull request has ended, or has a new commit")


def step_for(row: ApprovalRow) -> Merge | DeleteBranch | None:
    if row.state != ApprovalState.APPROVED or row.action == Action.PUSH:
        return None
    return Merge(approval=row.id) if row.action == Action.MERGE else DeleteBranch(approval=row.id)


def decided(incident: Incident, row: ApprovalRow) -> None:
    if step := step_for(row):
        incident.approved.append(step)
    elif row.action == Action.PUSH and (fix := incident.held_fix) and _is_for(row, fix):
        if row.state == ApprovalState.APPROVED:
            fix.approval = row.id
            incident.move(State.PROPOSING, f"{row.decided_by} approved the patch, which was held since {fix.held_for}")
        elif row.state == ApprovalState.DENIED:
            turn_down(incident, fix, row.decided_by)


def turn_down(incident: Incident, fix: Fix, by: str | None) -> None:
    """A fix that has not been pushed never will be."""
    fix.held_for = ""
    incident.move(State.REPORTED, f"{by} turned the patch down, so it needs a person")
    incident.given_up |= dict.fromkeys(fix.fingerprints, incident.reason)


def note_failure(transaction: Transaction, result: Result) -> None:
    """Whoever approved looks at the approval, so that is where it says why nothing came of it."""
    if result.stop and result.stop.kind is not StopKind.HELD:
        step = result.plan.steps[result.steps_done]
        if isinstance(step, Push | Merge | DeleteBranch) and step.approval:
            approvals.void(transaction, transaction.session.get_one(ApprovalRow, step.approval), result.stop.reason)
