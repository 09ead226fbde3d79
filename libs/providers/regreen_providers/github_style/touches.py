"""What a delivery about an issue or a pull request says has happened."""

import re

from regreen_events.forge import Repo
from regreen_events.threads import Happening, RemarkKind, Thread, ThreadKind
from regreen_providers.deliveries import read_payload
from regreen_providers.errors import MalformedDelivery
from regreen_providers.github_style.payloads import remark_id
from regreen_providers.incoming import Notice, PullEnded, Touch, Touched, Unused
from regreen_providers.shapes import Id, Name, Shape
from regreen_providers.talk import MARK, OUR_OWN

ANY_DRAFT_PREFIX = re.compile(r"^(WIP:|\[WIP\])\s*", re.IGNORECASE)
"""What makes a draft on Gitea."""

_REMARKS = {
    "issue_comment": RemarkKind.COMMENT,
    "pull_request_comment": RemarkKind.COMMENT,
    "pull_request_review": RemarkKind.REVIEW,
    "pull_request_review_approved": RemarkKind.REVIEW,
    "pull_request_review_rejected": RemarkKind.REVIEW,
    "pull_request_review_comment": RemarkKind.INLINE,
}
THREAD_EVENTS = ("issues", "issue_label", "pull_request", "pull_request_label", "pull_request_sync", *_REMARKS)
_ACTIONS = {
    "opened": Happening.OPENED,
    "reopened": Happening.REOPENED,
    "closed": Happening.CLOSED,
    "synchronize": Happening.PUSHED,
    "synchronized": Happening.PUSHED,
    "ready_for_review": Happening.READY,
}


class _Subject(Shape):
    number: Id
    title: str = ""
    pull_request: object = None


class _Sender(Shape):
    login: Name


class _Post(Shape):
    id: Id | None = None
    body: str | None = None
    state: str | None = None


class _Label(Shape):
    name: Name


class _Changes(Shape):
    title: dict[str, str | None] | None = None


class _ThreadEvent(Shape):
    action: Name
    issue: _Subject | None = None
    pull_request: _Subject | None = None
    sender: _Sender | None = None
    comment: _Post | None = None
    review: _Post | None = None
    label: _Label | None = None
    changes: _Changes | None = None


def thread_notice(repo: Repo, name: str, payload: bytes) -> Notice:
    event = read_payload(_ThreadEvent, payload)
    if (subject := event.pull_request or event.issue) is None:
        raise MalformedDelivery(f"The {name} event names no issue or pull request")
    is_pull = event.pull_request is not None or subject.pull_request is not None
    thread = Thread(repo.path, ThreadKind.PULL_REQUEST if is_pull else ThreadKind.ISSUE, subject.number)
    actor = event.sender.login if event.sender else ""
    if is_pull and event.action == "closed":
        return PullEnded(repo, thread.number, by=actor)
    # Reading our own words back would cost all pages of the conversation, for each reply.
    if name in _REMARKS and event.comment and (event.comment.body or "").startswith(MARK):
        return Unused(OUR_OWN, repo)
    touches = _remarked(event, _REMARKS[name]) if name in _REMARKS else _changed(event, subject, repo)
    if not touches:
        return Unused(f"Regreen does not use the action {event.action[:80]!a} of {name} events", repo)
    return Touched(repo, thread, actor, tuple(touches))


def _remarked(event: _ThreadEvent, kind: RemarkKind) -> list[Touch]:
    if event.action not in ("created", "submitted", "reviewed"):
        return []
    # GitHub wraps each reply in such a review. Its remarks on lines have deliveries of their own.
    if event.review and (event.review.state or "").lower() == "commented" and not event.review.body:
        return []
    # Gitea names neither a review nor the remarks in it.
    post = event.comment or event.review
    return [Touch(Happening.REMARKED, remark_id(kind, post.id) if post and post.id else None)]


def _changed(event: _ThreadEvent, subject: _Subject, repo: Repo) -> list[Touch]:
    changes = event.changes or _Changes()
    if event.action in ("labeled", "label_updated"):
        # Gitea does not say which label, or whether it was put on or taken off.
        return [Touch(Happening.LABELLED, label=event.label.name if event.label else "")]
    if event.action != "edited":
        return [Touch(_ACTIONS[event.action])] if event.action in _ACTIONS else []
    before = (changes.title or {}).get("from") or ""
    by_title = event.pull_request is not None and repo.host.startswith("gitea")
    if by_title and ANY_DRAFT_PREFIX.match(before) and not ANY_DRAFT_PREFIX.match(subject.title):
        renamed = ANY_DRAFT_PREFIX.sub("", before) != subject.title
        return [Touch(Happening.READY), *([Touch(Happening.EDITED)] if renamed else [])]
    return [Touch(Happening.EDITED)]
