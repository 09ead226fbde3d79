"""`/regreen approve`: a comment approves only what its writer could see."""

import re
from datetime import datetime

from sqlalchemy.orm import Session

from regreen_config.policy import Mode
from regreen_config.settings import Settings
from regreen_events.forge import PullRequest, PullState
from regreen_events.steering import Action
from regreen_events.threads import News
from regreen_planner.flows.commands.concerns import incidents_of
from regreen_store import approvals
from regreen_store.approval_tables import ApprovalRow, ApprovalState
from regreen_store.approvals import NotApprovable
from regreen_store.tables import PullRow
from regreen_store.transaction import Transaction

# Only the first word counts, so that "but do not delete the branch" asks for nothing.
_NAMED = re.compile(
    r"(?:the )?(?:(?P<PUSH>push|patch)|(?P<MERGE>merg)|(?P<DELETE_BRANCH>(?:branch )?delet)|(?P<id>[0-9a-f]{7,64}\b))"
)


def pending(session: Session, news: News) -> list[ApprovalRow]:
    """A merge or a deletion is only approved on the pull request that it is of."""
    here = news.pull_request and news.pull_request.number
    return [
        row
        for incident in incidents_of(session, news)
        for row in approvals.open_for(session, incident.id)
        if row.standing is ApprovalState.PENDING and (row.action == Action.PUSH or row.pull == here)
    ]


def approve(
    transaction: Transaction, settings: Settings, news: News, words: str, written: datetime, heads: dict[str, str]
) -> ApprovalRow:
    """`heads` holds the present commit of each pending approval's branch. Raises NotApprovable."""
    named = _NAMED.match(words.lower().lstrip("`"))
    prefix = (named and named["id"]) or ""
    action = Action[named.lastgroup] if named and named.lastgroup and not prefix else None
    waiting = pending(transaction.session, news)
    meant = [
        row
        for row in waiting
        if action in (None, row.action) and any(one.startswith(prefix) for one in (row.id, row.commit))
    ]
    if len(meant) > 1:
        choices = ", ".join(f"{row.id} ({row.action})" for row in meant)
        raise NotApprovable(f"several approvals are open, so put one's id after the command: {choices}")
    if meant:
        [row] = meant
        if written < row.requested_at:
            raise NotApprovable("the comment is older than the request for approval; look at that, and approve again")
        if heads.get(row.branch) != row.commit:
            raise NotApprovable(f"{row.branch} has moved on from commit {row.commit[:10]}, which the request is for")
    elif waiting:
        raise NotApprovable("the open request for approval is for something else")
    elif pull := news.pull_request:
        incident, action = _unasked(transaction.session, news, pull, action, prefix, written)
        row = approvals.request(transaction, settings, incident, action, news.actor)
    else:
        raise NotApprovable("nothing here waits for approval")
    return approvals.decide(transaction, row.id, row.version, news.actor, approve=True)


def _unasked(
    session: Session, news: News, pull: PullRequest, action: Action | None, prefix: str, written: datetime
) -> tuple[str, Action]:
    """The incident, and what to approve of it, where nobody has asked yet."""
    ours = session.get(PullRow, (news.default.repo.key, pull.number))
    if ours is None or action is Action.PUSH:
        raise NotApprovable("nothing here waits for approval, and Regreen merges only its own pull requests")
    if action is None and pull.state is not PullState.OPEN:
        raise NotApprovable(f"the pull request is {pull.state}; to delete its branch, add the words 'delete branch'")
    action = action or Action.MERGE
    if news.policy.mode is not Mode.FIX:
        raise NotApprovable(f"{news.policy.mode} mode does not allow Regreen to {action}")
    if action is Action.MERGE and not news.policy.merges:
        raise NotApprovable("merging is off for this repository; the policy's 'merges' turns it on")
    if pull.commit != ours.commit:
        raise NotApprovable("the branch holds commits that are not Regreen's, so it is left to a person")
    if written < ours.changed_at or not pull.commit.startswith(prefix):
        raise NotApprovable(f"the comment is not about the present head, {pull.commit[:10]}; look, and approve again")
    return ours.incident, action
