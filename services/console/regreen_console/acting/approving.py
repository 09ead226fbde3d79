"""Ask for an approval, and decide one. Only a person who may write to the repository decides."""

import re
from contextlib import suppress

from regreen_console.access.callers import Caller
from regreen_console.acting.forge_calls import asking_the_forge
from regreen_console.acting.means import Means
from regreen_console.acting.steering import incident_row
from regreen_console.refusals import Conflict, Forbidden, Invalid, Missing
from regreen_events.forge import Repo
from regreen_events.steering import Action
from regreen_store import approvals
from regreen_store.accounts import is_our_account
from regreen_store.approval_tables import ApprovalRow, ApprovalState

SHORTEST_COMMIT = 7


def request(means: Means, caller: Caller, incident: str, action: Action) -> ApprovalRow:
    with means.writing(caller) as transaction:
        row = incident_row(means, transaction.session, incident)
        means.require_allowed(row.repo)
        try:
            return approvals.request(transaction, means.settings, row.id, action, caller.name)
        except approvals.NotApprovable as error:
            raise Conflict(str(error)) from None


def decide(
    means: Means, caller: Caller, approval: str, *, approve: bool, version: int, commit: str, forge_token: str = ""
) -> ApprovalRow:
    """`version` and `commit` are those that the person saw. Their token is used once, to ask who they are."""
    caller.require_operator()
    row = _pending(means, approval)
    commit = commit.strip().lower()
    if len(commit) < SHORTEST_COMMIT:
        raise Invalid(f"name the commit by {SHORTEST_COMMIT} or more of its digits")
    if not row.commit.startswith(commit):
        raise Conflict(f"the approval is for commit {row.commit[:12]}; look at it again")
    login = _approver(means, caller, Repo.from_key(row.repo), forge_token.strip())
    with means.writing(caller) as transaction:
        try:
            return approvals.decide(transaction, row.id, version, login, approve)
        except approvals.NotApprovable as error:
            raise Conflict(str(error)) from None


def needs_forge_token(caller: Caller, repo_key: str) -> bool:
    return not caller.logins.get(Repo.from_key(repo_key).host)


def _pending(means: Means, approval: str) -> ApprovalRow:
    approval = means.name(approval, "approval's id")
    with means.store.reading() as session:
        row = session.get(ApprovalRow, approval)
    if row is None:
        raise Missing(f"there is no approval {approval}")
    if row.standing is not ApprovalState.PENDING:
        raise Conflict(f"the approval is {row.standing}")
    return row


def _approver(means: Means, caller: Caller, repo: Repo, token: str) -> str:
    if not token and needs_forge_token(caller, repo.key):
        raise Forbidden(f"only a person can decide: give a token of your own for {repo.host}, to show who you are")
    if token in means.store.secrets:
        raise Forbidden(f"that is one of Regreen's own tokens; give a token of your own for {repo.host}")
    with asking_the_forge(means, f"who may write to {repo.key}"):
        login = _owner_of(means, repo, token) if token else caller.logins[repo.host]
        if login.endswith("[bot]") or _is_ours(means, repo, login):
            raise Forbidden(f"{login} is a bot's account, and only a person can decide")
        if not means.forges.talk(repo).can_write(repo.path, login):
            raise Forbidden(f"{login} has no write access to {repo.key}")
    return login


def _owner_of(means: Means, repo: Repo, token: str) -> str:
    """The forge's refusal is not passed on, since it may quote the token."""
    from regreen_providers.errors import Refused

    talk = means.forges.talk(repo)
    if re.fullmatch(r"[!-~]{1,1000}", token):
        with suppress(Refused):
            return talk.owner_of(token)
    raise Forbidden(f"{repo.host} does not know that token as a person's")


def _is_ours(means: Means, repo: Repo, login: str) -> bool:
    """The account that the operator writes as, or the one that we read as, which may be another."""
    from regreen_providers.errors import Refused
    from regreen_providers.systems import instances

    with means.store.reading() as session:
        if is_our_account(session, repo.host, login):
            return True
    for _, name, connection in instances(means.settings):
        if name == repo.host and connection.token:
            with suppress(Refused):
                return means.forges.talk(repo).owner_of(connection.token.get_secret_value()).lower() == login.lower()
    return False
