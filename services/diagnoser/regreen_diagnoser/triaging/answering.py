"""Find what answers a question: passages of the docs, and maintainers' replies on closed issues."""

from collections.abc import Iterator

from regreen_events.flows.triage import Source
from regreen_events.threads import Issue, Thread, ThreadKind
from regreen_providers.errors import Refused
from regreen_providers.talk import Talk
from regreen_triage.archive import Archive, sense_in, text_in
from regreen_triage.docs import answering
from regreen_triage.likeness import Index
from regreen_triage.meaning import Sense
from regreen_triage.text import Text

MOST = 2
_REPLIES_TRIED = 4
# Shorter ones say "Fixed, thanks" or "Closing".
_SHORTEST_REPLY = 40
_NEARLY_AS_GOOD = 0.9


def from_docs(archive: Archive, question: Text, sense: Sense | None, space: int, unrelated: float) -> Iterator[Source]:
    rows, index = archive.passages(), Index()
    if not rows:
        return
    for row in rows:
        index.add(text_in(row), sense_in(row, space))
    scores = answering(index.likeness(question, sense, unrelated))
    sections = set()
    for place in (-scores).argsort(kind="stable")[:MOST]:
        row = rows[place]
        if scores[place] > _NEARLY_AS_GOOD * scores.max() and (row.path, row.anchor) not in sections:
            sections.add((row.path, row.anchor))
            text = text_in(row)
            yield Source(title=row.title, path=row.path, anchor=row.anchor, prose=text.prose, code=text.first_code)


def from_replies(talk: Talk, path: str, closed: Issue, archive: Archive) -> Source | None:
    """The last thing of substance that someone with write access told its author."""
    remarks = talk.conversation(Thread(path, ThreadKind.ISSUE, closed.number))
    replies = [each for each in remarks if not (each.ours or each.by_bot or each.author == closed.author)]
    for reply in reversed(replies[-_REPLIES_TRIED:]):
        text = Text.of(archive.store.redact(closed.title), archive.store.redact(reply.body))
        is_answer = len(text.written.encode()) >= _SHORTEST_REPLY and not text.prose.endswith("?")
        if is_answer and not text.body.startswith("/") and _can_write(talk, path, reply.author):
            url = reply.url or closed.url
            return Source(title=text.title, url=url, issue=closed.number, prose=text.prose, code=text.first_code)
    return None


def _can_write(talk: Talk, path: str, login: str) -> bool:
    try:
        return talk.can_write(path, login)
    except Refused:
        return False
