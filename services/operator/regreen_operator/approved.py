"""The one check of approvals, and the two steps that exist only with one: merging, and deleting a branch."""

from collections.abc import Iterator
from contextlib import contextmanager

from regreen_config.policy import Mode
from regreen_events.forge import PullState
from regreen_events.plans import DeleteBranch, Merge
from regreen_events.steering import Action
from regreen_operator.ownership import our_pull, require_our_branch
from regreen_operator.stops import Declined
from regreen_operator.work import Work
from regreen_store import approvals
from regreen_store.approval_tables import ApprovalRow, ApprovalState
from regreen_store.tables import PullRow


def approval_for(work: Work, name: str, action: Action) -> ApprovalRow:
    """As the database has it, whatever the plan says."""
    with work.turn.store.reading() as session:
        row = session.get(ApprovalRow, name)
    if row is None or (row.incident, row.repo, row.action) != (work.plan.incident, work.repo.key, action):
        raise Declined(f"there is no approval to {action}")
    if row.standing not in (ApprovalState.APPROVED, ApprovalState.USED):
        raise Declined(f"the approval is {row.standing}")
    if not work.is_writer(row.decided_by):
        raise Declined(f"{row.decided_by}, who approved it, is no person who may write to the repository")
    return row


@contextmanager
def spending(work: Work, row: ApprovalRow | None, what: str, **details: object) -> Iterator[None]:
    """A write that uses up the approval, if it has one. A brake stops it first, so the approval outlasts a pause."""
    with work.writing(what, Mode.FIX, **details):
        if row:
            try:
                with work.turn.transaction() as transaction:
                    approvals.use(transaction, row.id, work.plan.id)
            except approvals.NotApprovable as error:
                raise Declined(str(error)) from None
        yield


def merge(step: Merge, work: Work) -> None:
    row = approval_for(work, step.approval, Action.MERGE)
    if not work.policy.merges or row.pull is None:
        raise Declined("merging is off for this repository")
    work.pull_request = pull = our_pull(row.pull, work)
    if pull.commit != row.commit:
        raise Declined(f"commit {row.commit[:12]}, which was approved, is no longer the pull request's head")
    if pull.state is PullState.CLOSED:
        raise Declined("the pull request has been closed")
    if pull.state is PullState.OPEN:
        with work.turn.store.reading() as session:
            target = session.get_one(PullRow, (work.repo.key, pull.number)).base
        if pull.base != target:
            raise Declined(f"the pull request no longer goes to {target}")
        with spending(work, row, "merge", number=pull.number, commit=row.commit):
            work.forge_writer.merge(work.repo.path, pull.number, row.commit)
        work.pull_request = our_pull(pull.number, work)


def delete_branch(step: DeleteBranch, work: Work) -> None:
    row, path = approval_for(work, step.approval, Action.DELETE_BRANCH), work.repo.path
    require_our_branch(row.branch)
    if work.host.branch(path, row.branch) is None:
        return
    if any(pull.state is PullState.OPEN for pull in work.host.pull_requests_from(path, row.branch)):
        raise Declined(f"{row.branch} has an open pull request")
    with spending(work, row, "delete a branch", branch=row.branch, commit=row.commit):
        if not work.forges.mirror(work.repo).delete(row.branch, row.commit, work.proposer.remote(path)):
            raise Declined(f"commit {row.commit[:12]}, which was approved, is no longer the head of {row.branch}")
