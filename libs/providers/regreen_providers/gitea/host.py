"""Gitea as a code host, and as a place where people talk."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import ClassVar
from urllib.parse import urljoin

from regreen_events.forge import Job
from regreen_events.threads import Remark, Thread
from regreen_providers.errors import NotFound, Refused
from regreen_providers.gitea.payloads import GiteaPull
from regreen_providers.github_style.payloads import CommitStatus, DatedPost, Label, Review, User
from regreen_providers.github_style.session import owner_and_name
from regreen_providers.github_style.talk import WRITING, TalkingHost
from regreen_providers.shapes import Id, Shape

RECENTLY_CLOSED = 100


class Team(Shape):
    id: Id
    units_map: dict[str, str] | None = None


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
    history = "timeline"
    only_issues: ClassVar[Mapping[str, str]] = {"type": "issues"}
    last_changed_first: ClassVar[Mapping[str, str]] = {"sort": "recentupdate"}
    may_ask_for_access = "an owner's token with the scope read:organization"

    def labels(self, path: str) -> list[str]:
        names = super().labels(path)
        with suppress(Refused):  # The owner is a person, or the token may not ask.
            shared = self._session.api_for(path).at("orgs", owner_and_name(path)[0], "labels")
            names += [label.name for label in self._session.unlinked_items(shared, Label)]
        return list(dict.fromkeys(names))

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

    def _has_write_access(self, path: str, login: str) -> bool:
        """Gitea's own answer leaves out what a team grants unit by unit, which is how most people get their access."""
        if super()._has_write_access(path, login):
            return True
        try:
            teams = self._session.repository(path).at("teams").get(list[Team])
        except Refused as refusal:
            if refusal.status == 405:  # The repository is a person's.
                return False
            raise
        for team in teams:
            if (team.units_map or {}).get("repo.code") in WRITING:
                with suppress(NotFound):
                    self._session.api_for(path).at("teams", team.id, "members", login).send("GET")
                    return True
        return False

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
