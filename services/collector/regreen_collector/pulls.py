"""On `pr.ended` and `branch.moved`: learn of pushes, merges, closings, reverts and deleted branches."""

import re
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Select, select

from regreen_config.flows import Flow
from regreen_events.catalog import BranchGone, BranchMoved, PullClosed, PullEnded, PullMerged, PullReverted
from regreen_events.flows.rules import PushSeen
from regreen_events.forge import BRANCH_PREFIX, PullState, Repo
from regreen_events.threads import Thread, ThreadKind
from regreen_providers.errors import NotFound
from regreen_providers.forges import Forges
from regreen_providers.talk import Talk
from regreen_repo.mirror import Commit
from regreen_store.dispatch import Turn
from regreen_store.runs import red_incidents
from regreen_store.tables import PullRow, now

REVERT_WINDOW = timedelta(days=30)
MAX_COMMITS = 2000
MAX_REMARK = 1000


def revertible(repo: Repo) -> Select[PullRow]:
    merged = select(PullRow).filter_by(repo=repo.key, state=PullState.MERGED)
    return merged.where(PullRow.changed_at > now() - REVERT_WINDOW)


@dataclass(frozen=True)
class PullCollector:
    forges: Forges

    def ended(self, event: PullEnded, turn: Turn) -> None:
        host = self.forges.host(event.repo)
        try:
            pull = host.pull_request(event.repo.path, event.number)
        except NotFound as error:
            turn.skip(f"pull request {event.number}", str(error))
            return
        if pull.state is not PullState.OPEN:
            news = PullMerged if pull.state is PullState.MERGED else PullClosed
            turned_down = news is PullClosed and pull.branch.startswith(BRANCH_PREFIX)
            thread = Thread(event.repo.path, ThreadKind.PULL_REQUEST, pull.number)
            said = host.conversation(thread) if turned_down and isinstance(host, Talk) else []
            words = [each.body for each in said if each.body and not (each.by_bot or each.body.startswith("<!--"))]
            remark = words[-1] if words else ""
            pull, remark = pull.redacted(turn.store.redact), turn.store.redact(remark)[:MAX_REMARK]
            # Forges close a pull request whose base is deleted, which is nobody's judgement of the fix.
            orphaned = turned_down and self._is_gone(event.repo, pull.base, turn)
            with turn.finish() as transaction:
                if orphaned:
                    transaction.emit(BranchGone(repo=event.repo, branch=pull.base))
                transaction.emit(news(repo=event.repo, pull_request=pull, remark=remark))

    def _is_gone(self, repo: Repo, branch: str, turn: Turn) -> bool:
        """Only asked of a branch with an incident."""
        with turn.store.reading() as session:
            if repo.is_local or session.scalar(red_incidents(repo).filter_by(line=branch).limit(1)) is None:
                return False
        host = self.forges.host(repo)
        # A repository that we may no longer read has no branches either, and no default one.
        return host.branch(repo.path, branch) is None and host.default_branch(repo.path) != branch

    def moved(self, event: BranchMoved, turn: Turn) -> None:
        if self._is_gone(event.repo, event.branch, turn):
            with turn.finish() as transaction:
                transaction.emit(BranchGone(repo=event.repo, branch=event.branch))
            return
        self._tell_rules(event, turn)
        with turn.store.reading() as session:
            merged = list(session.scalars(revertible(event.repo).filter_by(base=event.branch)))
        branch = merged and self.forges.host(event.repo).branch(event.repo.path, event.branch)
        if not branch:
            return
        mirror = self.forges.mirror(event.repo)
        mirror.require(branch.commit)
        found = {
            pull.number: commit
            for pull in merged
            if mirror.has(landed := pull.merge_commit or pull.commit)
            for commit in mirror.history(branch.commit, landed, MAX_COMMITS)
            if _reverts(commit, pull)
        }
        with turn.finish() as transaction:
            for number, commit in found.items():
                remark = turn.store.redact(_own_words(commit.message))[:MAX_REMARK]
                transaction.emit(PullReverted(repo=event.repo, number=number, commit=commit.id, remark=remark))

    def _tell_rules(self, event: BranchMoved, turn: Turn) -> None:
        """A poll knows of no push. Two quick pushes are one, from before the first to the head."""
        repo = event.repo
        if event.before is None or Flow.RULES not in self.forges.settings.policy_for(repo.key).flows:
            return
        if head := self.forges.host(repo).branch(repo.path, event.branch):
            pushed = PushSeen(repo=repo, branch=event.branch, before=event.before, commit=head.commit)
            with turn.transaction() as transaction:
                transaction.emit(pushed, key=f"{repo.key}:{event.branch}:{head.commit}")


def _own_words(revert_message: str) -> str:
    return " ".join(re.sub(r'(?m)^(?:Revert "|Reverts |This reverts |Signed-off-by: ).*', "", revert_message).split())


def _reverts(commit: Commit, pull: PullRow) -> bool:
    """By the words that git and the forges' revert buttons write."""
    named = re.findall(r"This reverts commit ([0-9a-f]{7,})", commit.message)
    by_number = rf"^(Reverts [\w./-]+#|This reverts merge request [\w./-]*!){pull.number}\b"
    ours = (pull.commit, pull.merge_commit or pull.commit)
    return any(one.startswith(start) for start in named for one in ours) or bool(
        re.search(by_number, commit.message, re.MULTILINE)
    )
