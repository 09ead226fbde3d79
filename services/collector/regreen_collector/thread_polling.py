"""Find the issues, pull requests and remarks whose webhook never came. A quiet repository costs two requests."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy.orm import Session

from regreen_collector.sightings import Sightings, Subject, aspects_of
from regreen_events.catalog import ThreadTouched
from regreen_events.forge import PullRequest, Repo
from regreen_events.threads import Happening, Thread, ThreadKind
from regreen_providers.talk import Talk
from regreen_store.store import Store


def missed_hints(talk: Talk, store: Store, repo: Repo, since: datetime) -> Iterator[ThreadTouched]:
    """Those that webhooks have brought are among them, and are dropped by their keys."""
    changed: list[tuple[Subject, datetime | None]] = [(each, each.opened_at) for each in talk.issues(repo.path, since)]
    changed += [(each.pull, each.opened_at) for each in talk.open_pull_requests(repo.path, since)]
    for subject, opened_at in reversed(changed):
        kind = ThreadKind.PULL_REQUEST if isinstance(subject, PullRequest) else ThreadKind.ISSUE
        thread = Thread(repo.path, kind, subject.number)
        if opened_at and opened_at >= since:
            yield ThreadTouched(repo=repo, thread=thread, what=Happening.OPENED)
        with store.reading() as session:
            changes = list(_changes(session, Sightings(repo, thread), subject))
        yield from (ThreadTouched(repo=repo, thread=thread, what=what) for what in changes)
        for put in talk.labellings(thread) if subject.labels else []:
            if put.at >= since:
                # The id only makes the key, so that the next poll does not hint at it again.
                label = store.redact(put.label)
                yield ThreadTouched(repo=repo, thread=thread, what=Happening.LABELLED, label=label, remark=put.id)
        for remark in talk.conversation(thread):
            if remark.at >= since and not remark.ours:
                yield ThreadTouched(repo=repo, thread=thread, what=Happening.REMARKED, remark=remark.id)


def _changes(session: Session, seen: Sightings, subject: Subject) -> Iterator[Happening]:
    """Of a thread that we have not seen before, nothing is known to have changed."""
    for aspect, value in aspects_of(subject).items():
        if seen.knows(session, aspect) and not seen.saw(session, aspect, value):
            match aspect:
                case "open":
                    yield Happening.REOPENED if value else Happening.CLOSED
                case "head":
                    yield Happening.PUSHED
                case "text":
                    yield Happening.EDITED
                case "draft" if not value:
                    yield Happening.READY
