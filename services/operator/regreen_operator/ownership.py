"""Which branches and pull requests are ours to change."""

import re

from regreen_events.forge import BRANCH_PREFIX, PullRequest
from regreen_operator.stops import Declined
from regreen_operator.work import Work

_OUR_BRANCH = re.compile(rf"{BRANCH_PREFIX}[a-z0-9][a-z0-9-]*")


def require_our_branch(name: str) -> None:
    if not _OUR_BRANCH.fullmatch(name):
        raise Declined(f"{name} is not an {BRANCH_PREFIX} branch")


def our_pull(number: int, work: Work) -> PullRequest:
    pull = work.host.pull_request(work.repo.path, number)
    require_our_branch(pull.branch)
    if pull.fork or not pull.ours:
        raise Declined(f"pull request {number} is not ours")
    return pull
