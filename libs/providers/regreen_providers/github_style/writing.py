"""The writing that is the same on both systems."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence

import structlog

from regreen_events.forge import PullRequest
from regreen_events.threads import Issue, Thread, ThreadKind
from regreen_providers.errors import ProviderError, Refused
from regreen_providers.github_style.payloads import IssuePost, Milestone, Post, Pull, User
from regreen_providers.github_style.session import Session, owner_and_name
from regreen_providers.http import Api
from regreen_providers.writing import Comment, Proposal
from regreen_repo.remote import Remote

MAX_TITLE = 240
MAX_REVIEWERS = 15

log = structlog.get_logger()


class Writer(ABC):
    def __init__(self, session: Session) -> None:
        self._session = session

    def account(self) -> str:
        if self._session.account is None:
            raise Refused("The token may not read its own user, so Regreen cannot tell which posts are its own", 403)
        return self._session.account

    def remote(self, path: str) -> Remote:
        return self._session.remote(path)

    def open_pull_request(self, path: str, branch: str, base: str, proposal: Proposal) -> PullRequest:
        account = self.account()
        try:
            return self._create_pull(path, {"head": branch, "base": base}, proposal).translate(account)
        except Refused as refusal:
            if refusal.status in (409, 422):
                for pull in self._open_pulls(path, branch, base):
                    if (pull.head.ref, pull.base.ref) == (branch, base) and not pull.from_fork:
                        return pull.translate(account)
            raise

    def request_review(self, path: str, number: int, owners: Sequence[str]) -> None:
        """One owner who cannot be asked fails the whole request, so they are then asked one by one."""
        names = reviewers_among(owners, owner_and_name(path)[0], self.account())
        if names and not self._ask(path, number, names) and len(names) > 1:
            for name in names:
                self._ask(path, number, [name])

    def close(self, thread: Thread) -> None:
        kind = "pulls" if thread.kind is ThreadKind.PULL_REQUEST else "issues"
        api = self._session.repository(thread.path).at(kind, thread.number)
        # A merged pull request refuses to be closed.
        if api.get(IssuePost).state == "open":
            api.send("PATCH", {"state": "closed"})

    def own_comments(self, thread: Thread) -> Iterator[Comment]:
        us = User(login=self.account())
        comments = self._session.items(self._issue(thread).at("comments"), Post)
        return (Comment(comment.id, comment.body or "") for comment in comments if comment.user == us)

    def add_comment(self, thread: Thread, body: str) -> None:
        self._issue(thread).at("comments").send("POST", {"body": self._fit(body)})

    def edit_comment(self, thread: Thread, comment_id: int, body: str) -> None:
        comment = self._session.repository(thread.path).at("issues", "comments", comment_id)
        comment.send("PATCH", {"body": self._fit(body)})

    def own_issues(self, path: str) -> Iterator[Issue]:
        us = User(login=self.account())
        api = self._session.repository(path).at("issues")
        issues = self._session.items(api, IssuePost, state="all", **self._issues_by(us.login))
        return (issue.translate() for issue in issues if issue.user == us and issue.pull_request is None)

    def open_issue(self, path: str, title: str, body: str) -> Issue:
        answer = self._session.repository(path).at("issues").send("POST", self._text(title, body))
        return answer.read(IssuePost).translate()

    def edit_issue(self, path: str, number: int, title: str, body: str) -> None:
        self._session.repository(path).at("issues", number).send("PATCH", self._text(title, body))

    def set_milestone(self, path: str, number: int, title: str) -> None:
        repository = self._session.repository(path)
        for milestone in self._session.unlinked_items(repository.at("milestones"), Milestone, state="open"):
            if milestone.title == title:
                repository.at("issues", number).send("PATCH", {"milestone": milestone.key})
                return
        raise Refused(f"{path} has no open milestone {title!r}")

    def merge(self, path: str, number: int, commit: str) -> None:
        api = self._session.repository(path).at("pulls", number)
        pull = api.get(Pull)
        if pull.head.sha != commit:
            raise Refused(f"The head of pull request {number} is no longer {commit}", 409)
        if not pull.merged_at:
            self._merge(path, api.at("merge"), commit)

    def start_workflow(self, path: str, workflow: str, branch: str, inputs: Mapping[str, str]) -> None:
        dispatches = self._session.repository(path).at("actions", "workflows", workflow, "dispatches")
        dispatches.send("POST", {"ref": f"refs/heads/{branch}", "inputs": dict(inputs)})

    @abstractmethod
    def _merge(self, path: str, api: Api, commit: str) -> None:
        """In a way that the repository allows, and only while `commit` is the head."""

    @abstractmethod
    def _create_pull(self, path: str, ends: Mapping[str, str], proposal: Proposal) -> Pull: ...

    @abstractmethod
    def _open_pulls(self, path: str, branch: str, base: str) -> Iterator[Pull]:
        """The open one from `branch` to `base`, and maybe others."""

    @abstractmethod
    def _issues_by(self, login: str) -> Mapping[str, str]:
        """The query that selects them."""

    def _fit(self, body: str) -> str:
        return body

    def _text(self, title: str, body: str) -> dict[str, object]:
        return {"title": title[:MAX_TITLE], "body": self._fit(body)}

    def _issue(self, thread: Thread) -> Api:
        return self._session.repository(thread.path).at("issues", thread.number)

    def _ask(self, path: str, number: int, names: list[str]) -> bool:
        asked = {
            "reviewers": [name for name in names if "/" not in name],
            "team_reviewers": [name.partition("/")[2] for name in names if "/" in name],
        }
        try:
            self._session.repository(path).at("pulls", number, "requested_reviewers").send("POST", asked)
        except ProviderError as error:
            log.warning("review not requested", repository=path, number=number, reviewers=names, reason=str(error))
            return False
        return True


def reviewers_among(owners: Sequence[str], organisation: str, author: str) -> list[str]:
    """Neither system takes an e-mail address, a team of another organisation, or the author."""
    names = dict.fromkeys(owner[1:].lower() for owner in owners if owner.startswith("@"))
    team = f"{organisation.lower()}/"
    askable = [name for name in names if name != author.lower() and ("/" not in name or name.startswith(team))]
    return askable[:MAX_REVIEWERS]
