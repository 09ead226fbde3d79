"""Cut text into search terms. Both databases index these as they are, so both find the same cases.

A term holds only letters, digits and inner underscores: none can be read as a query's syntax.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

MAX_TERM_LENGTH = 60

# Han, kana and hangul: scripts whose words are not set apart, or carry their particles.
UNSPACED = "\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3"
_LETTER = rf"[^\W_{UNSPACED}]"
_TOKEN = re.compile(rf"([{UNSPACED}]+)|({_LETTER}+(?:[._-]+{_LETTER}+)*)")
_JOINT = re.compile(r"[._-]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_PASSING_DETAIL = re.compile(
    r"(?=[\da-fl:])(?:"  # most places are ruled out at once
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]+\b|\b(?=[a-f]{0,40}\d)[0-9a-f]{7,}\b"  # ids
    r"|\b\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?|(?<=\w):\d+|\bline \d+"  # dates, times and places in a file
    r"|(?<![\w.])\d+(?:\.\d+)? ?(?:[mµn]?s|[kmg]i?b|%)(?!\w))",  # measurements
    re.IGNORECASE,
)
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ie[sd]|e[sd]|(?<![su])s|[ey])$")

_EMPTY_WORDS = """
    a about after all also an and any are as at be because been before but by can could did do does for from had has
    have how i if in into is it its just may more of on one only or other our out over should so some such than that
    the their them then there these they this those to up us via was we were what when where which while who why will
    with would you your
"""
# Nearly every failure has these, which a small knowledge base cannot learn from its own counts.
_ANY_FAILURES_WORDS = """
    error errors err fail fails failed failing failure failures exit exited code status process completed command
    build job run running step ci log info warn warning see please found line file home runner work usr lib bin src
    http https www com org github
    失败 错误 报错 构建 问题 导致 因为 我们 出现 原因 进行 由于
"""
_IGNORED = frozenset((_EMPTY_WORDS + _ANY_FAILURES_WORDS).split())


def terms_of(text: str) -> list[str]:
    """Each once, in order. `loadConfig.py` gives itself and its parts; Chinese gives each pair of characters."""
    text = _PASSING_DETAIL.sub(" ", unicodedata.normalize("NFKC", text))
    tokens = dict.fromkeys(_TOKEN.findall(text))
    return list(
        dict.fromkeys(chain.from_iterable(_pairs(run) if run else _name_and_parts(name) for run, name in tokens))
    )


def is_unspaced(term: str) -> bool:
    return not term.isascii() and bool(re.match(f"[{UNSPACED}]", term))


def _pairs(run: str) -> Iterator[str]:
    pairs = (run[start : start + 2] for start in range(max(len(run) - 1, 1)))
    return (pair for pair in pairs if pair not in _IGNORED)


@lru_cache(maxsize=16_384)
def _name_and_parts(name: str) -> tuple[str, ...]:
    pieces = _JOINT.split(name)
    words = [_folded(word) for piece in pieces for word in (piece, *_HUMP.split(piece))]
    terms = [_ENDING.sub("", word) for word in words if len(word) > 1 and word not in _IGNORED and not _is_count(word)]
    if len(pieces) > 1:
        terms.insert(0, "_".join(map(_folded, pieces)))
    return tuple(term for term in terms if 0 < len(term) <= MAX_TERM_LENGTH)


def _folded(word: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.casefold())))


def _is_count(word: str) -> bool:
    """Status codes, ports and ticket numbers have three to six digits."""
    return word.isdigit() and not 3 <= len(word) <= 6
