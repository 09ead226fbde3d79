"""What we last saw of each thread, by which a webhook and a poll that tell of one change make one piece of news."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from regreen_events.catalog import ThreadTouched
from regreen_events.forge import PullRequest, PullState, Repo
from regreen_events.threads import Happening, Issue, Thread
from regreen_store.tables import OnceRow
from regreen_store.tidying import HANDLED_EVENTS
from regreen_store.transaction import Transaction

Subject = Issue | PullRequest

REMEMBERED = HANDLED_EVENTS - timedelta(days=1)
"""What is older could be news for a second time, since the event that told of it may be gone."""
ASPECTS = {
    Happening.PUSHED: "head",
    Happening.EDITED: "text",
    Happening.READY: "draft",
    Happening.CLOSED: "open",
    Happening.REOPENED: "open",
}


def thread_key(repo: Repo, thread: Thread) -> str:
    return f"{repo.key}:{thread.kind}:{thread.number}"


def hint_key(hint: ThreadTouched, occasion: str) -> str:
    """What happens only once has one key, whoever tells of it."""
    once = hint.what is Happening.OPENED or hint.remark is not None
    return f"{thread_key(hint.repo, hint.thread)}:{hint.what}:{hint.remark}:{hint.label}:{'' if once else occasion}"


def is_open(subject: Subject) -> bool:
    return subject.open if isinstance(subject, Issue) else subject.state is PullState.OPEN


def aspects_of(subject: Subject) -> dict[str, object]:
    if isinstance(subject, Issue):
        return {"open": subject.open, "text": (subject.title, subject.body)}
    text = (subject.title, subject.description, subject.base)
    return {"open": is_open(subject), "text": text, "head": subject.commit, "draft": subject.draft}


@dataclass(frozen=True)
class Sightings:
    repo: Repo
    thread: Thread

    def saw(self, session: Session, aspect: str, value: object) -> bool:
        return session.get(OnceRow, self._key(aspect, value)) is not None

    def since(self, session: Session, aspect: str, value: object) -> datetime | None:
        return session.scalar(select(OnceRow.at).filter_by(key=self._key(aspect, value)))

    def knows(self, session: Session, aspect: str) -> bool:
        return session.scalar(select(OnceRow.key).where(self._any(aspect))) is not None

    def note(self, transaction: Transaction, aspect: str, value: object) -> bool:
        """Tells whether it differs from what was seen last."""
        key = self._key(aspect, value)
        transaction.session.execute(delete(OnceRow).where(self._any(aspect), OnceRow.key != key))
        return transaction.first_time(key)

    def _key(self, aspect: str, value: object) -> str:
        return self._prefix(aspect) + hashlib.sha256(ascii(value).encode()).hexdigest()[:16]

    def _prefix(self, aspect: str) -> str:
        # Only letters and digits, which every collation sorts alike.
        return "seen" + hashlib.sha256(f"{thread_key(self.repo, self.thread)}:{aspect}".encode()).hexdigest()[:24]

    def _any(self, aspect: str) -> ColumnElement[bool]:
        return OnceRow.key.between(self._prefix(aspect), self._prefix(aspect) + "z")
