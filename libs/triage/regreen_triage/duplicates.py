"""Score earlier issues as originals of a new one, and check a close match word by word."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from regreen_knowledge.terms import UNSPACED
from regreen_triage.likeness import Index
from regreen_triage.meaning import Sense
from regreen_triage.text import Text, without_comments

RELATED, SAME = 0.6, 0.95
MOST = 10
# From likeness to score, so that the two thresholds above fall where they mean something.
_SCALE = (0, 0.46, 0.92, 1), (0, RELATED, SAME, 1)
_AGEING = 0.06

_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+|[<>=!]=|[-+](?=\d)|(?<=\w)[+#]+")
_FILLER = re.compile(r"an?|the|is|are|be|please|pls|thanks?|you|hi|hello|[的了请谢啊吧]")
_DENIAL = re.compile(r"not?|t|never|without|cannot|only|except|but|also|again|still|[不没无未非只也仍又]")
_TELLING_TITLE, _FEWEST_WORDS = 4, 6


@dataclass(frozen=True)
class Match:
    number: int
    score: float


class Earlier:
    """One repository's issues, oldest first. An issue that is added again replaces itself."""

    def __init__(self) -> None:
        self._index = Index()
        self._numbers: list[int] = []
        self._places: dict[int, int] = {}
        self._ranks: dict[int, int] = {}
        self._ages: list[int] = []
        self._gone: set[int] = set()
        self._titled: dict[str, list[int]] = defaultdict(list)

    def __len__(self) -> int:
        """Replaced issues count too."""
        return len(self._numbers)

    def add(self, number: int, text: Text, sense: Sense | None) -> None:
        self.forget(number)
        self._places[number] = len(self._numbers)
        if len(title := _words(text.title)) >= _TELLING_TITLE:
            self._titled[" ".join(title)].append(len(self._numbers))
        self._numbers.append(number)
        self._ages.append(self._ranks.setdefault(number, len(self._ranks)))
        self._index.add(text, sense)

    def forget(self, number: int) -> None:
        if number in self._places:
            self._gone.add(self._places.pop(number))

    def answering(self, text: Text, sense: Sense | None, unrelated: float, among: Container[int]) -> list[Match]:
        """Those of `among` that ask what the text asks, best first. Their age does not matter."""
        if not self._numbers:
            return []
        scores = np.interp(self._index.likeness(text, sense, unrelated).both, *_SCALE).round(3)
        places = [place for place in np.flatnonzero(scores >= RELATED) if place not in self._gone]
        found = (Match(self._numbers[place], float(scores[place])) for place in places)
        return sorted((match for match in found if match.number in among), key=lambda match: -match.score)

    def like(self, number: int, text: Text, sense: Sense | None, unrelated: float) -> list[Match]:
        """The best first, and never the issue itself."""
        if not self._numbers:
            return []
        likeness = self._index.likeness(text, sense, unrelated).both
        # Most duplicates follow their original closely, and the many old issues offer more chance resemblances.
        between = len(self._ranks) - 1 - np.array(self._ages)
        likeness -= _AGEING * np.log1p(between / 10) * np.minimum(likeness, 1 - likeness)
        scores = np.interp(likeness, *_SCALE).round(3)
        namesakes = self._titled.get(" ".join(_words(text.title)), [])
        scores[namesakes] = np.maximum(scores[namesakes], RELATED)
        itself = [self._places[number]] if number in self._places else []
        scores[[*self._gone, *itself]] = 0
        best = np.argsort(-scores, kind="stable")[:MOST]
        return [Match(self._numbers[place], float(scores[place])) for place in best if scores[place] > 0]


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.casefold()) if not _FILLER.fullmatch(word)]


def difference(new: Text, original: Text) -> str | None:
    """The second check: why the two may be siblings, such as one task for two modules. None if they say the same."""
    title = _words(new.title)
    if title != _words(original.title):
        return "their titles differ"
    if not new.written or len(title) + len(_words(new.written)) < _FEWEST_WORDS:
        return "they say too little to tell"
    if new.is_cut or original.is_cut:
        return "they are too long to compare in full"
    ours, theirs = (_words(without_comments(text.body)) for text in (new, original))
    for change, start, end, their_start, their_end in SequenceMatcher(None, ours, theirs).get_opcodes():
        if change in ("replace", "delete"):
            return f"only the newer says {' '.join(ours[start:end])[:60]!r}"
        if change == "insert" and any(map(_DENIAL.fullmatch, theirs[their_start:their_end])):
            return f"only the older says {' '.join(theirs[their_start:their_end])[:60]!r}"
    return None
