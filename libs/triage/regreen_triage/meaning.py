"""What an issue means, as far as the embedding model can read it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regreen_knowledge.meanings import BATCH
from regreen_knowledge.terms import UNSPACED
from regreen_triage.arrays import Floats
from regreen_triage.text import Text

# An English model gives all Chinese texts nearly one vector, which would make them duplicates of each other.
# Each pair says one thing in other characters, so only a model that reads Chinese can pair them up.
_PAIRS = (
    ("程序一启动就崩溃", "打开应用马上闪退"),
    ("希望增加深色主题", "能否支持夜间模式"),
    ("怎么修改登录密码", "如何更换账号口令"),
    ("网页加载得非常慢", "站点响应要等很久"),
)
_UNRELATED = (
    "The export button does nothing in Safari",
    "Add a retry limit to the scheduler",
    "How do I rotate the signing key?",
    "Typo in the installation guide",
    "Memory grows while parsing large files",
)
_LATIN = re.compile(r"[a-zA-Z\u00c0-\u024f]")
_DENSE = re.compile(f"[{UNSPACED}]")


@dataclass(frozen=True)
class Sense:
    gist: Floats
    title: Floats

    def packed(self) -> bytes:
        return np.array([self.gist, self.title], "<f2").tobytes()

    @classmethod
    def unpacked(cls, packed: bytes | None) -> "Sense | None":
        return cls(*np.frombuffer(packed, "<f2").reshape(2, -1)) if packed else None


def stacked(senses: Sequence[Sense | None]) -> tuple[Floats, Floats]:
    """The gists and the titles, with zeros for what was not read."""
    both = np.zeros((2, len(senses), max((len(sense.gist) for sense in senses if sense), default=0)), np.float32)
    for row, sense in enumerate(senses):
        if sense:
            both[:, row] = sense.gist, sense.title
    return both[0], both[1]


def _is_latin(text: str) -> bool:
    latin = len(_LATIN.findall(text))
    # One Chinese character says about as much as three letters.
    others = sum(map(str.isalpha, text)) - latin + 2 * len(_DENSE.findall(text))
    return others <= latin / 3


class Reader:
    def __init__(self, embed: Callable[[Sequence[str]], Floats]) -> None:
        """`embed` gives vectors of length 1, or raises `Unavailable`."""
        self._embed = embed

    @cached_property
    def unrelated(self) -> float:
        """The cosine that means no likeness at all, which differs widely between models."""
        vectors = self._embed(_UNRELATED)
        return float(np.clip((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean(), 0, 0.95))

    @cached_property
    def multilingual(self) -> bool:
        ones, others = (self._embed(side) for side in zip(*_PAIRS, strict=True))
        cosines, same = ones @ others.T, np.eye(len(_PAIRS), dtype=bool)
        paired, unpaired = cosines[same].mean(), cosines[~same].mean()
        return bool(paired - unpaired > 0.3 * (1 - unpaired) > 0)

    def senses(self, texts: Sequence[Text]) -> list[Sense | None]:
        readable = [text for text in texts if (_is_latin(text.gist) and _is_latin(text.title)) or self.multilingual]
        parts = list(dict.fromkeys(part for text in readable for part in (text.gist, text.title or text.gist)))
        batches = (parts[start : start + BATCH] for start in range(0, len(parts), BATCH))
        vectors = dict(zip(parts, (vector for batch in batches for vector in self._embed(batch)), strict=True))
        found = {text: Sense(vectors[text.gist], vectors[text.title or text.gist]) for text in readable}
        return [found.get(text) for text in texts]
