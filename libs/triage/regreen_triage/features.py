"""What the classifier sees of an issue, and how alike it finds two of them."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import softmax

from regreen_knowledge.terms import UNSPACED
from regreen_triage.arrays import Floats
from regreen_triage.cues import cues_in, prior
from regreen_triage.meaning import Sense, stacked
from regreen_triage.text import Text, without_comments

_BUCKETS = 2**18
_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+|[?!:#\[]")
_HABITS = tuple(
    map(re.compile, (r"`[^`\n]+`", r"#\d", r"\bi\b", r"\b(?:I|my)\b|我(?!们)", r"\b[Ww]e\b|我们", r"(?m)^1\. \S"))
)


def _phrases(text: str) -> list[str]:
    words = _WORD.findall(text.lower())
    return [*words, *map(" ".join, pairwise(words))]


def _lines(text: Text) -> list[str]:
    """They tell which form was used, and what was chosen in it."""
    lines = [re.sub(r"\d+", "0", line[:60].lower()) for line in map(str.strip, text.body.split("\n")) if line][:80]
    return [*lines, *map("\n".join, pairwise(["", *lines]))]


def _style(text: Text) -> list[bool]:
    """A maintainer's note reads differently from a user's plea, whatever it is about."""
    title, prose = text.title, text.prose
    return [
        *(text.has_code, text.has_picture, len(text.body) > 2500, "<!--" in text.body, "/blob/" in text.body),
        *(not prose, len(prose) < 100, len(prose) > 600),
        *(title[:1].islower(), len(title) < 25, len(title) > 70, "`" in title),
        *(bool(habit.search(prose)) for habit in _HABITS),
    ]


def _bags(rows: Iterable[list[str]]) -> csr_array:
    """A row of length 1 for each, whatever the other rows hold."""
    bags = [sorted({zlib.crc32(term.encode()) % _BUCKETS for term in terms}) for terms in rows]
    sizes = np.array([len(bag) for bag in bags])
    values = np.repeat(np.maximum(sizes, 1) ** -0.5, sizes).astype(np.float32)
    columns = np.array([bucket for bag in bags for bucket in bag], np.int32)
    return csr_array((values, columns, np.r_[0, sizes.cumsum()].astype(np.int32)), shape=(len(bags), _BUCKETS))


@dataclass(frozen=True)
class Features:
    """A row for each issue."""

    prior: Floats
    marks: Floats
    wording: csr_array
    gists: Floats
    titles: Floats

    @classmethod
    def of(cls, texts: Sequence[Text], senses: Sequence[Sense | None]) -> "Features":
        cues = np.array([cues_in(text) for text in texts])
        weighted = (
            (0.35, (_phrases(f"{text.title} {text.prose[:1500]}") for text in texts)),
            (0.15, (_phrases(text.body[:4000]) for text in texts)),
            (0.25, (_phrases(without_comments(text.body).strip()[:200]) for text in texts)),
            (0.3, map(_lines, texts)),
        )
        wording = hstack([_bags(rows) * weight**0.5 for weight, rows in weighted], format="csr")
        marks = np.hstack([cues, np.array([_style(text) for text in texts], np.float32)])
        return cls(prior(cues).astype(np.float32), marks, wording, *stacked(senses))

    @cached_property
    def _by_bucket(self) -> csr_array:
        """So that one new issue costs only as much as its own phrases are common."""
        return self.wording.T.tocsr()

    def likeness(self, others: "Features") -> Floats:
        """A kernel: a row for each of these, and a column for each of the others."""
        leanings = softmax(self.prior, axis=1) @ softmax(others.prior, axis=1).T
        differing_marks = self.marks.sum(1)[:, None] + others.marks.sum(1) - 2 * self.marks @ others.marks.T
        total: Floats = 0.1 + 0.8 * np.exp(-differing_marks / 20)
        total += (others.wording @ self._by_bucket).toarray().T * (1 + leanings)
        if self.gists.shape[1] == others.gists.shape[1]:
            cosines = self.gists @ others.gists.T
            both_read = np.outer(self.gists.any(1), others.gists.any(1))
            total += 0.7 * np.exp((cosines - 1) / 0.75) * both_read + 0.25 * cosines
            total += 0.15 * self.titles @ others.titles.T
        return total
