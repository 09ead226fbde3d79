"""What a delivery about an issue, a merge request or a note says has happened."""

from collections.abc import Iterator

from regreen_events.forge import Repo
from regreen_events.threads import Happening, Thread, ThreadKind
from regreen_providers.deliveries import read_payload
from regreen_providers.errors import MalformedDelivery
from regreen_providers.gitlab.shapes import DRAFT_PREFIX
from regreen_providers.incoming import Notice, PullEnded, Touch, Touched, Unused
from regreen_providers.shapes import Id, Name, Shape
from regreen_providers.talk import MARK, OUR_OWN

_ACTIONS = {
    "open": Happening.OPENED,
    "reopen": Happening.REOPENED,
    "close": Happening.CLOSED,
    "approved": Happening.REMARKED,
    "approval": Happening.REMARKED,
}


class _User(Shape):
    username: Name


class _Attributes(Shape):
    id: Id | None = None
    iid: Id | None = None
    state: Name | None = None
    action: Name | None = None
    oldrev: str | None = None
    """Given when there are new commits."""
    note: str | None = None
    system: bool | None = None
    confidential: bool | None = None
    internal: bool | None = None


class _Label(Shape):
    title: Name


class _Labels(Shape):
    previous: list[_Label] | None = None
    current: list[_Label] | None = None


class _Title(Shape):
    previous: str | None = None
    current: str | None = None


class _Changes(Shape):
    title: _Title | None = None
    description: object = None
    target_branch: object = None
    labels: _Labels | None = None


class _Event(Shape):
    object_kind: Name
    user: _User | None = None
    object_attributes: _Attributes
    changes: _Changes | None = None
    issue: _Attributes | None = None
    merge_request: _Attributes | None = None


def thread_notice(repo: Repo, body: bytes) -> Notice:
    event = read_payload(_Event, body)
    told, is_note = event.object_attributes, event.object_kind == "note"
    if (subject := (event.merge_request or event.issue) if is_note else told) is None:
        return Unused("the note is on no issue or merge request", repo)
    if subject.iid is None:
        raise MalformedDelivery("The delivery names no issue or merge request")
    if subject.confidential or told.confidential or told.internal:
        return Unused("Regreen leaves confidential issues and internal notes alone", repo)
    if (told.note or "").startswith(MARK):
        return Unused(OUR_OWN, repo)
    is_pull = event.merge_request is not None if is_note else event.object_kind == "merge_request"
    thread = Thread(repo.path, ThreadKind.PULL_REQUEST if is_pull else ThreadKind.ISSUE, subject.iid)
    actor = event.user.username if event.user else ""
    if is_pull and not is_note and told.state in ("merged", "closed"):
        return PullEnded(repo, thread.number, by=actor if told.action in ("merge", "close") else None)
    touches = tuple(_noted(told) if is_note else _changed(told, event.changes or _Changes(), is_pull))
    return Touched(repo, thread, actor, touches) if touches else Unused("nothing that Regreen uses has changed", repo)


def _noted(note: _Attributes) -> Iterator[Touch]:
    if note.id and not note.system and note.action in (None, "create"):
        yield Touch(Happening.REMARKED, str(note.id))


def _changed(told: _Attributes, changes: _Changes, is_pull: bool) -> Iterator[Touch]:
    if told.action in _ACTIONS:
        yield Touch(_ACTIONS[told.action])
    elif told.action == "update":
        title = changes.title or _Title()
        before, after = title.previous or "", title.current or ""
        if told.oldrev:
            yield Touch(Happening.PUSHED)
        if is_pull and DRAFT_PREFIX.match(before) and not DRAFT_PREFIX.match(after):
            yield Touch(Happening.READY)
        if DRAFT_PREFIX.sub("", before) != DRAFT_PREFIX.sub("", after) or changes.description or changes.target_branch:
            yield Touch(Happening.EDITED)
    labels = changes.labels or _Labels()
    for label in labels.current or []:
        if label not in (labels.previous or []):
            yield Touch(Happening.LABELLED, label=label.title)
