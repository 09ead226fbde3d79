"""The only code that pushes: to our own branches, by creating one or by adding to our own last commit."""

from collections.abc import Iterator
from dataclasses import dataclass

from regreen_events.forge import BRANCH_PREFIX
from regreen_events.plans import Push, Pushed
from regreen_events.steering import Action
from regreen_events.verdicts import Level
from regreen_operator.adopting import objection, verdicts_on
from regreen_operator.approved import approval_for, spending
from regreen_operator.outgoing import safe_text
from regreen_operator.ownership import require_our_branch
from regreen_operator.stops import Declined
from regreen_operator.work import Work
from regreen_repo.building import Author, commit_tree
from regreen_repo.mirror import MissingCommit
from regreen_store.approval_tables import ApprovalRow

MAX_NAMES = 100


def push(step: Push, work: Work) -> None:
    require_our_branch(step.branch)
    if not work.bench.is_changed:
        raise Declined("there is no change to push")
    verdicts = verdicts_on(work, work.ways)
    approval = _approval(step, work)
    if reason := objection(verdicts, Level.REFUSE, *([] if work.repo.is_local or approval else [Level.HOLD])):
        raise Declined(f"the fix was refused: {reason}")
    work.verdicts = verdicts
    work.record("guards passed", patch=work.patch, verdicts=verdicts)
    heads = work.bench.mirror.remote_branches(BRANCH_PREFIX.rstrip("/"))
    if BRANCH_PREFIX.rstrip("/") in heads:
        raise Declined(f"git allows no {BRANCH_PREFIX} branch beside the branch named {BRANCH_PREFIX.rstrip('/')}")
    candidate = _Candidate(work, step, _parents(step, work), approval)
    for name in [step.branch] if step.previous else _names(step.branch):
        head = heads.get(name)
        if head and candidate.is_already(head):
            work.pushed = Pushed(branch=name, commit=head)
        elif head == step.previous:
            work.pushed = candidate.push_to(name)
        if work.pushed:
            facts = {"base": work.plan.base.commit, "patch": work.patch, "checks": step.checks, "targets": step.targets}
            work.record("pushed", branch=name, commit=work.pushed.commit, **facts)
            return
    raise Declined("a person has changed the fix's branch" if step.previous else "no branch name is free")


def _approval(step: Push, work: Work) -> ApprovalRow | None:
    if step.approval is None:
        return None
    row, base = approval_for(work, step.approval, Action.PUSH), work.plan.base
    if (row.branch, row.commit, row.patch) != (base.branch, base.commit, work.patch):
        raise Declined("the approval is for another patch or commit")
    return row


def _names(wish: str) -> Iterator[str]:
    yield wish
    yield from (f"{wish}-{number}" for number in range(2, MAX_NAMES))


def _parents(step: Push, work: Work) -> tuple[str, ...]:
    """A newer base comes in by a merge, so that no push needs force."""
    mirror, base = work.bench.mirror, work.plan.base.commit
    if step.previous is None:
        return (base,)
    mirror.require(step.previous)
    if mirror.commit(step.previous).author_email != work.forges.settings.commits.email:
        raise Declined("a person has changed the fix's branch")
    return (step.previous,) if mirror.contains(step.previous, base) else (step.previous, base)


@dataclass(frozen=True)
class _Candidate:
    work: Work
    step: Push
    parents: tuple[str, ...]
    approval: ApprovalRow | None

    def is_already(self, head: str) -> bool:
        """As after a crash between the push and its record, or when a person asks for the same fix twice."""
        bench = self.work.bench
        try:
            bench.mirror.require(head)
        except MissingCommit:
            return False
        found, email = bench.mirror.commit(head), self.work.forges.settings.commits.email
        # An earlier incident's commit has had its pull request and its CI runs, and neither would come again.
        ours = self.work.repo.is_local or self.work.plan.incident in found.message
        return ours and (found.tree, found.parents, found.author_email) == (bench.tree, self.parents, email)

    def push_to(self, name: str) -> Pushed | None:
        work, settings = self.work, self.work.forges.settings.commits
        message = safe_text(self.step.message, work.redact)
        if settings.sign_off:
            message += f"Signed-off-by: {settings.name} <{settings.email}>\n"
        author = Author(settings.name, settings.email, settings.signing_key)
        commit = commit_tree(work.bench.mirror, work.bench.tree, self.parents, message, author, work.plan.made_at)
        with spending(work, self.approval, "push", branch=name, commit=commit):
            landed = work.bench.mirror.push(commit, name, self.step.previous, work.proposer.remote(work.repo.path))
        return Pushed(branch=name, commit=commit) if landed else None
