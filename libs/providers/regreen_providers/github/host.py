"""GitHub as a code host, and as a place where people talk."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import ClassVar

from pydantic import AliasPath, Field

from regreen_events.forge import Job, Status
from regreen_events.threads import Remark, Thread
from regreen_providers.errors import ProviderError, Refused
from regreen_providers.github import graphql
from regreen_providers.github.reading import pulls_with_head
from regreen_providers.github.session import GitHubSession
from regreen_providers.github_style.payloads import CommitStatus, DatedPost, Pull, Review, WorkflowJob
from regreen_providers.github_style.session import owner_and_name
from regreen_providers.github_style.talk import TalkingHost
from regreen_providers.http import MAX_PAGES
from regreen_providers.shapes import Id, Shape

DISCUSSIONS = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { isResolved comments(first: 1) { nodes { databaseId } } }
  } } }
}"""
_LISTED = ("repository", "pullRequest", "reviewThreads")


class LineComment(DatedPost):
    path: str
    line: int | None = None
    """None once the line has changed."""
    original_line: int | None = None
    in_reply_to_id: Id | None = None
    pull_request_review_id: Id | None = None


class Discussion(Shape):
    resolved: bool = Field(alias="isResolved")
    first: Id | None = Field(None, validation_alias=AliasPath("comments", "nodes", 0, "databaseId"))


class Discussions(Shape):
    items: list[Discussion] = Field(validation_alias=AliasPath(*_LISTED, "nodes"))
    more: bool = Field(validation_alias=AliasPath(*_LISTED, "pageInfo", "hasNextPage"))
    cursor: str | None = Field(validation_alias=AliasPath(*_LISTED, "pageInfo", "endCursor"))


class GitHubHost(TalkingHost):
    _session: GitHubSession
    history = "events"
    last_changed_first: ClassVar[Mapping[str, str]] = {"sort": "updated", "direction": "desc"}
    may_ask_for_access = "an App, or the token of an account that can push to it"

    def checks(self, path: str, commit: str) -> list[Job]:
        repository = self._session.repository(path)
        try:
            runs = self._session.counted(repository.at("commits", commit, "check-runs"), WorkflowJob)
        except Refused:
            # The Checks permission is optional, and whole workflows tell nearly as much.
            pages = self._session.counted_pages(repository.at("actions", "runs"), WorkflowJob, head_sha=commit)
            runs = [run for page in pages for run in page]
        jobs = [run.translate(Status.RUNNING) for run in sorted(runs, key=lambda run: run.id)]
        with suppress(Refused):
            statuses = self._session.counted(repository.at("commits", commit, "status"), CommitStatus)
            jobs += [status.translate() for status in statuses]
        return list({job.name: job for job in jobs}.values())

    def _pulls_near(self, path: str, branch: str) -> Iterator[Pull]:
        return pulls_with_head(self._session, path, path, branch)

    def _line_remarks(self, thread: Thread, reviews: list[Review]) -> Iterator[Remark]:
        api = self._session.repository(thread.path).at("pulls", thread.number, "comments")
        comments = list(self._session.items(api, LineComment)) if reviews else []
        resolved = self._resolved(thread) if comments else set()
        by_id = {review.id: review for review in reviews}
        for comment in comments:
            review, first = by_id.get(comment.pull_request_review_id or 0), comment.in_reply_to_id or comment.id
            if review is None or review.is_submitted:
                place = {"path": comment.path, "line": comment.line or comment.original_line}
                yield comment.as_inline(review, **place, discussion=str(first), resolved=first in resolved)

    def _resolved(self, thread: Thread) -> set[int | None]:
        """The first remark of each discussion that is resolved."""
        owner, name = owner_and_name(thread.path)
        api, where = self._session.graphql(thread.path), {"owner": owner, "name": name, "number": thread.number}
        resolved, cursor = set[int | None](), None
        for _ in range(MAX_PAGES):
            page = graphql.ask(api, "Listing discussions", DISCUSSIONS, {**where, "after": cursor}, Discussions)
            resolved.update(discussion.first for discussion in page.items if discussion.resolved)
            if not page.more:
                return resolved
            cursor = page.cursor
        raise ProviderError(f"Pull request {thread.number} has more than {MAX_PAGES} pages of discussions")
