"""Many patterns at once, in linear time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import re2  # type: ignore[import-untyped]

_STRUCTURE = re.compile(r"\\.|\[(?:\\.|[^\]])*\]|[()|]")
_TIED = ("^", "(?i)^")
_ANYTHING_AFTER = re.compile(r"(?<!\\)\.([*+])(?=\)*$)")
_LOOSENED = re.compile(r"(?P<kept>\\.|\[(?:\\.|[^\]])*\])|(?P<name>\(\?P<\w+>)|[$^]")


def _options(as_bytes: bool = True) -> re2.Options:
    """Bytes are matched as they are by default: a log need not be valid UTF-8, and the automata stay small."""
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1 if as_bytes else re2.Options.Encoding.UTF8
    options.max_mem = 64 << 20
    options.log_errors = False
    return options


class PatternSet:
    """Says in one pass which of its patterns occur in a text."""

    def __init__(self, patterns: Iterable[str], as_bytes: bool = True) -> None:
        self._set = re2.Set.SearchSet(_options(as_bytes))
        for pattern in patterns:
            self._set.Add(pattern.encode())
        self._set.Compile()

    def found_in(self, text: bytes) -> list[int]:
        """The positions of the patterns that match, in no particular order."""
        return self._set.Match(text) or []


class LinePatterns:
    """Like `PatternSet`, for hundreds of patterns, where building the automaton's states is most of the cost.

    Alternatives that are tied to the line's start get an automaton of their own, or their states would multiply with
    those of the others. For the same reason a pattern's last "and anything after" is left off.
    """

    def __init__(self, patterns: Sequence[str]) -> None:
        parts = [(index, part) for index, pattern in enumerate(patterns) for part in _alternatives(pattern)]
        tied = [(index, part) for index, part in parts if part.startswith(_TIED)]
        free = [(index, part) for index, part in parts if not part.startswith(_TIED)]
        self._tied, self._free = [index for index, _ in tied], [index for index, _ in free]
        self._tied_set, self._free_set = PatternSet(part for _, part in tied), PatternSet(part for _, part in free)

    def found_in(self, text: bytes) -> Sequence[int]:
        """In order."""
        tied, free = self._tied_set.found_in(text), self._free_set.found_in(text)
        if not tied and not free:
            return ()
        return sorted({*map(self._tied.__getitem__, tied), *map(self._free.__getitem__, free)})


def _alternatives(pattern: str) -> Iterator[str]:
    flags = "(?i)" if pattern.startswith("(?i)") else ""
    depth, cuts = 0, [len(flags) - 1]
    for token in _STRUCTURE.finditer(pattern) if "|" in pattern else ():
        depth += (token[0] == "(") - (token[0] == ")")
        if token[0] == "|" and not depth:
            cuts.append(token.start())
    for start, end in pairwise([*cuts, len(pattern)]):
        yield flags + _ANYTHING_AFTER.sub(lambda rest: "." if rest[1] == "+" else "", pattern[start + 1 : end])


class LineFinder:
    """Picks the lines of a text that may match any of some patterns, whatever stands before or after the match."""

    def __init__(self, patterns: Iterable[str]) -> None:
        options = _options()
        options.never_nl = True
        loosened = (
            _LOOSENED.sub(lambda part: part["kept"] or ("(?:" if part["name"] else ""), each) for each in patterns
        )
        self._pattern = re2.compile("|".join(f"(?:{each})" for each in loosened).encode(), options)

    def lines_in(self, text: bytes) -> Iterator[bytes]:
        end = 0
        while end < len(text) and (match := self._pattern.search(text, end)):
            start = text.rfind(b"\n", 0, match.start()) + 1
            end = text.find(b"\n", match.end()) + 1 or len(text)
            yield text[start:end].removesuffix(b"\n")


class Pattern:
    """For texts of any length, where `re` might backtrack."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re2.compile(pattern.encode(), _options())

    def spans(self, text: bytes) -> Iterator[tuple[int, int]]:
        """Of the pattern's last group in each match, or of the whole match if it has none."""
        return (match.span(self._pattern.groups) for match in self._pattern.finditer(text))
