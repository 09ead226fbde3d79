"""Find the earlier texts that are most like a new one, by their words and by their meaning."""

from array import array
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from regreen_knowledge.terms import is_unspaced, terms_of
from regreen_triage.arrays import Floats
from regreen_triage.meaning import Sense
from regreen_triage.text import Text

_BODY = 3000
# As if there were this many more texts, so that among a few a shared word still counts as rare.
_UNSEEN_TEXTS = 30
_MEANING_OF_WORDS = 0.5
"""Where a text has no vector, this power of the words' cosine stands in for the vectors'."""


def _weights(text: Text) -> dict[str, float]:
    weights: dict[str, float] = defaultdict(float)
    for part, weight in ((text.title, 2), (text.written[:_BODY], 1)):
        # Half of the pairs of Chinese characters straddle two words, so the characters count for more.
        shares = {term: 0.5 if is_unspaced(term) else 1 for term in terms_of(part)}
        shares |= {character: 1 for term in shares if is_unspaced(term) for character in term}
        for term, share in shares.items():
            weights[term] += weight * share
    return weights


@dataclass(frozen=True)
class Likeness:
    """Each from 0 to 1, for every text in the order that they were added."""

    words: Floats
    meaning: Floats

    @property
    def both(self) -> Floats:
        return (self.words + self.meaning) / 2


class Index:
    def __init__(self) -> None:
        self._columns: dict[str, int] = {}
        self._holders = array("i")
        self._terms, self._values, self._starts = array("i"), array("f"), array("i", [0])
        self._gists = array("f")
        self._with_sense = array("i")

    def __len__(self) -> int:
        return len(self._starts) - 1

    def add(self, text: Text, sense: Sense | None) -> None:
        if sense:
            self._with_sense.append(len(self))
            self._gists.frombytes(sense.gist.astype(np.float32).tobytes())
        for term, weight in _weights(text).items():
            column = self._columns.setdefault(term, len(self._columns))
            if column == len(self._holders):
                self._holders.append(0)
            self._holders[column] += 1
            self._terms.append(column)
            self._values.append(weight)
        self._starts.append(len(self._terms))

    def likeness(self, text: Text, sense: Sense | None, unrelated: float) -> Likeness:
        words = self._cosines(_weights(text))
        meaning = words**_MEANING_OF_WORDS
        if sense and self._with_sense:
            gists = np.asarray(self._gists).reshape(len(self._with_sense), -1)
            cosines = np.einsum("nd,d->n", gists, sense.gist.astype(np.float32))
            meaning[np.asarray(self._with_sense)] = np.clip((cosines - unrelated) / (1 - unrelated), 0, 1)
        return Likeness(words, meaning)

    def _cosines(self, weights: dict[str, float]) -> Floats:
        # The last column is for the terms that no earlier text has.
        holders = np.r_[np.asarray(self._holders), 0]
        rarity = (np.log((len(self) + _UNSEEN_TEXTS) / (holders + 1)) ** 2).astype(np.float32)
        columns = [self._columns.get(term, -1) for term in weights]
        values = np.array(list(weights.values()), np.float32)
        asked = np.zeros_like(rarity)
        asked[columns] = values * rarity[columns]
        layout, shape = (np.asarray(self._terms), np.asarray(self._starts)), (len(self), len(rarity))
        held = np.asarray(self._values)
        squares = (csr_array((held**2, *layout), shape) @ rarity) * (values**2 @ rarity[columns])
        cosines: Floats = np.minimum((csr_array((held, *layout), shape) @ asked) / np.sqrt(squares + 1e-9), 1)
        return cosines
