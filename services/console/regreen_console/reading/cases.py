"""The knowledge base."""

from regreen_console.reading.paging import typed
from regreen_events.cases import Case
from regreen_events.value import Value
from regreen_knowledge.base import KnowledgeBase


class Cases(Value):
    cases: tuple[Case, ...]
    """The best first, or with no words the newest."""
    notes: tuple[str, ...]
    """Why the search was less than it could have been."""


def cases(knowledge: KnowledgeBase, *, words: str = "", repo: str = "*", limit: int = 20) -> Cases:
    found = knowledge.search(words, typed(repo) or "*", limit, may_fetch=False)
    return Cases(cases=found.cases, notes=found.notes)
