"""The one redactor: everything that is stored, sent to a model or published goes through it."""

import re
from base64 import b64encode
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from urllib.parse import quote

from regreen_logs.patterns import Pattern, PatternSet
from regreen_logs.private_keys import key_spans
from regreen_logs.secret_kinds import KINDS
from regreen_logs.terminal import RAW_ESCAPES

REDACTED = "[redacted]"
PRIVATE_KEY = "private key"
Span = tuple[int, int]

_SHORTEST_KNOWN = 4


def redact(text: str, known: Iterable[str] = ()) -> str:
    """Replace each secret, and each of the `known` literal ones, keeping the number of lines."""
    return redact_bytes(text.encode(errors="surrogatepass"), spellings(tuple(known))).decode(errors="surrogatepass")


def redact_bytes(data: bytes, literals: Iterable[bytes] = ()) -> bytes:
    pieces, position = [], 0
    for start, end in _find(data, literals):
        pieces += [data[position:start], REDACTED.encode()]
        position = end
    return b"".join([*pieces, data[position:]])


def find_secrets(data: bytes) -> list[Span]:
    """The byte spans of just the secret values, in order and not overlapping."""
    return _find(data, ())


@lru_cache(maxsize=16)
def spellings(known: tuple[str, ...]) -> frozenset[bytes]:
    """Each line of each secret: as it is, as part of a URL, and in base64 at any alignment."""
    lines = {line.strip() for secret in known for line in secret.splitlines()}
    found = set()
    for line in lines:
        plain = line.encode(errors="surrogatepass")
        if len(plain) >= _SHORTEST_KNOWN:
            found |= {plain, quote(plain, safe="").encode()}
        if len(plain) >= 3 * _SHORTEST_KNOWN:
            found.add(b64encode(plain))
            found |= {b64encode(plain[skip : len(plain) - (len(plain) - skip) % 3]) for skip in range(3)}
    return frozenset(found)


def _find(data: bytes, literals: Iterable[bytes]) -> list[Span]:
    if b"\x1b" not in data:
        return _merged(_spans(data, literals))
    spans = _merged(_spans(RAW_ESCAPES.sub(b"", data), literals))
    return _among_escapes(spans, data) if spans else []


def named_secrets(data: bytes) -> Iterator[tuple[str, Span]]:
    """Each with the name of its kind, in no order. They may overlap."""
    for index in _kinds().found_in(data):
        for start, end in _pattern(index).spans(data):
            if KINDS[index].is_secret(data[start:end]):
                yield KINDS[index].name, (start, end)
    if b"PRIVATE KEY" in data:
        yield from ((PRIVATE_KEY, span) for span in key_spans(data))


def _spans(data: bytes, literals: Iterable[bytes]) -> Iterator[Span]:
    yield from (span for _, span in named_secrets(data))
    for literal in literals:
        if literal in data:
            yield from (match.span() for match in re.finditer(re.escape(literal), data))


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _among_escapes(spans: list[Span], data: bytes) -> list[Span]:
    """Move spans that were found with the colour codes taken out to their places in `data`."""
    places, removed = [], [0]
    for escape in RAW_ESCAPES.finditer(data):
        places.append(escape.start() - removed[-1])
        removed.append(removed[-1] + len(escape[0]))
    return [
        (start + removed[bisect_right(places, start)], end + removed[bisect_right(places, end - 1)])
        for start, end in spans
    ]


@cache
def _kinds() -> PatternSet:
    return PatternSet(kind.pattern for kind in KINDS)


@cache
def _pattern(index: int) -> Pattern:
    return Pattern(KINDS[index].pattern)
