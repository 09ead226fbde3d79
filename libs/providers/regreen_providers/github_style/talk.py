"""Reading issues, reviews and people, as far as it is the same on both systems."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from itertools import takewhile
from typing import ClassVar

from pydantic import AliasChoices, AwareDatetime, Field

from regreen_events.threads import Issue, Remark, RemarkKind, Thread, ThreadKind
from regreen_providers.errors import NotFound, Refused
from regreen_providers.github_style.payloads import DatedPost, IssuePost, Label, Review, User
from regreen_providers.github_style.reading import Host
from regreen_providers.http import personal
from regreen_providers.shapes import Id, Shape
from regreen_providers.talk import Labelling, OpenPull

WRITING = ("owner", "admin", "write")


class Access(Shape):
    permission: str


class Named(Shape):
    name: str


class Entry(Shape):
    """Of a thread's history."""

    id: Id
    kind: str = Field(validation_alias=AliasChoices("event", "type"))
    actor: User | None = Field(None, validation_alias=AliasChoices("actor", "user"))
    label: Named | None = None
    body: str | None = None
    created_at: AwareDatetime


class TalkingHost(Host):
    history: ClassVar[str]
    """Where a thread's entries are listed."""
    only_issues: ClassVar[Mapping[str, str]] = {}
    last_changed_first: ClassVar[Mapping[str, str]]
    may_ask_for_access: ClassVar[str]
    """Whose token the host tells what a person may do."""

    def issue(self, path: str, number: int) -> Issue:
        found = self._session.repository(path).at("issues", number).get(IssuePost)
        if found.pull_request is not None:
            raise NotFound(f"number {number} of {path} is a pull request, not an issue")
        return found.translate()

    def issues(self, path: str, changed_since: datetime | None = None) -> Iterator[Issue]:
        since = {"since": f"{changed_since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"} if changed_since else {}
        api = self._session.repository(path).at("issues")
        found = self._session.items(api, IssuePost, state="all", **self.only_issues, **since)
        return (issue.translate() for issue in found if issue.pull_request is None)

    def open_pull_requests(self, path: str, changed_since: datetime) -> Iterator[OpenPull]:
        api, since = self._session.repository(path).at("pulls"), changed_since.replace(microsecond=0)
        pulls = self._session.items(api, self.pull_shape, state="open", **self.last_changed_first)
        for pull in takewhile(lambda pull: pull.updated_at >= since, pulls):
            yield OpenPull(pull.translate(self._session.account), pull.created_at)

    def conversation(self, thread: Thread, wanted: str | None = None) -> list[Remark]:
        repository, remarks = self._session.repository(thread.path), list[Remark]()
        kinds = {kind for kind in RemarkKind if wanted is None or wanted.startswith(f"{kind}-")}
        if RemarkKind.COMMENT in kinds:
            comments = self._session.items(repository.at("issues", thread.number, "comments"), DatedPost)
            remarks += [comment.as_comment() for comment in comments]
        if thread.kind is ThreadKind.PULL_REQUEST and kinds - {RemarkKind.COMMENT}:
            reviews = list(self._session.unlinked_items(repository.at("pulls", thread.number, "reviews"), Review))
            remarks += [remark for review in reviews for remark in review.as_remarks()]
            remarks += self._line_remarks(thread, reviews) if RemarkKind.INLINE in kinds else ()
        return sorted(remarks, key=lambda remark: (remark.at, list(RemarkKind).index(remark.kind)))

    def labellings(self, thread: Thread) -> list[Labelling]:
        api = self._session.repository(thread.path).at("issues", thread.number, self.history)
        return [
            Labelling(str(entry.id), entry.label.name, entry.actor.login if entry.actor else "", entry.created_at)
            for entry in self._session.unlinked_items(api, Entry)
            if entry.label and (entry.kind == "labeled" or (entry.kind, entry.body) == ("label", "1"))
        ]

    def labels(self, path: str) -> list[str]:
        return [
            label.name for label in self._session.unlinked_items(self._session.repository(path).at("labels"), Label)
        ]

    def can_write(self, path: str, login: str) -> bool:
        try:
            return self._has_write_access(path, login)
        except NotFound:
            return False
        except Refused as refusal:
            if refusal.status != 403:
                raise
            raise Refused(f"Asking who can write to {path} needs {self.may_ask_for_access}. {refusal}", 403) from None

    def owner_of(self, token: str) -> str:
        return self._session.as_bearer_of(personal(token)).at("user").get(User).login

    def _has_write_access(self, path: str, login: str) -> bool:
        return self._session.repository(path).at("collaborators", login, "permission").get(Access).permission in WRITING

    @abstractmethod
    def _line_remarks(self, thread: Thread, reviews: list[Review]) -> Iterable[Remark]: ...
