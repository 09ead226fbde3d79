"""Gitea as a code host, and as a place where people talk."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import ClassVar
from urllib.parse import urljoin

from regreen_events.forge import Job
from regreen_events.threads import Remark, Thread
from regreen_providers.errors import NotFound
from regreen_providers.gitea.payloads import GiteaPull
from regreen_providers.github_style.payloads import CommitStatus, DatedPost, Review, User
from regreen_providers.github_style.talk import TalkingHost
from regreen_providers.http import MAX_PAGES

RECENTLY_CLOSED = 100


class LineComment(DatedPost):
    path: str
    position: int = 0
    original_position: int = 0
    """The line on the old side, for a remark that is there."""
    resolver: User | None = None

    @property
    def discussion(self) -> str:
        """Gitea shows the remarks on one line together, and links them in no other way."""
        return f"{self.position or -self.original_position}:{self.path}"


class GiteaHost(TalkingHost):
    pull_shape = GiteaPull
    only_issues: ClassVar[Mapping[str, str]] = {"type": "issues"}
    last_changed_first: ClassVar[Mapping[str, str]] = {"sort": "recentupdate"}
    may_ask_for_access = "the token of one of its administrators"

    def checks(self, path: str, commit: str) -> list[Job]:
        api = self._session.repository(path).at("commits", commit, "statuses")
        statuses = sorted(self._session.items(api, CommitStatus), key=lambda status: status.id)
        jobs = {status.context: status.translate() for status in statuses}.values()
        # Actions gives its links without the server.
        return [job.model_copy(update={"url": job.url and urljoin(self._session.web_url, job.url)}) for job in jobs]

    def _pulls_near(self, path: str, branch: str) -> Iterator[GiteaPull]:
        """Gitea cannot list by head, and going through a long history of closed ones would take minutes."""
        pulls = self._session.repository(path).at("pulls")
        yield from self._session.items(pulls, GiteaPull, state="open")
        closed = list(
            islice(self._session.items(pulls, GiteaPull, state="closed", sort="recentupdate"), RECENTLY_CLOSED)
        )
        yield from closed
        if len(closed) == RECENTLY_CLOSED:
            with suppress(NotFound):
                yield pulls.at(self.default_branch(path), *branch.split("/")).get(GiteaPull)

    def _reviews(self, thread: Thread) -> list[Review]:
        """This list has no `Link`, and a page of it is short by the reviews that others have yet to submit."""
        api = self._session.repository(thread.path).at("pulls", thread.number, "reviews")
        reviews: list[Review] = []
        for page in range(1, MAX_PAGES + 1):
            found = api.get(list[Review], {**self._session.full_page, "page": page})
            if not found:
                break
            reviews += found
        return reviews

    def _line_remarks(self, thread: Thread, reviews: list[Review]) -> Iterator[Remark]:
        api = self._session.repository(thread.path).at("pulls", thread.number, "reviews")
        comments = [
            (review, comment)
            for review in reviews
            if review.is_submitted and review.comments_count
            for comment in api.at(review.id, "comments").get(list[LineComment])
        ]
        resolved = {comment.discussion for _, comment in comments if comment.resolver}
        for review, comment in sorted(comments, key=lambda pair: pair[1].id):
            place = {"path": comment.path, "line": comment.position or comment.original_position or None}
            resolution = {"discussion": comment.discussion, "resolved": comment.discussion in resolved}
            yield comment.as_inline(review, **place, **resolution)
