"""Flag a duration, coverage or memory figure that is far off the job's own history."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

import re2  # type: ignore[import-untyped]

MIN_HISTORY = 3
# The modified z-score's usual cut-off of 3.5, in median absolute deviations.
DEVIATIONS = 3.5 / 0.6745

_NUMBER = r"(\d{1,12}(?:\.\d+)?)"
_COVERAGE = re2.compile(
    "|".join(
        (
            rf"(?m)^TOTAL(?: +\d+)+ +{_NUMBER}%",
            rf"^All files *\| *{_NUMBER}",
            rf"^Statements *: {_NUMBER}%",
            rf"^total:\s+\(statements\)\s+{_NUMBER}%",
            rf"(?i:\b(?:total|line) coverage: ){_NUMBER}%",
            rf"^ *lines\.+: {_NUMBER}%",
            rf"^{_NUMBER}% coverage, ",
        )
    ).encode()
)
_MEMORY = re2.compile(
    rb"(?i)\b(?:maximum resident set size|max(?:imum)? ?rss|peak (?:rss|memory(?: usage| used)?)|final memory)"
    rb"(?: \((\w+)\))?[:=]? *(\d{1,12}(?:,\d{3}){0,3}(?:\.\d+)?) ?([bkmg]?)"
)
_MEGABYTES = {"b": 2**-20, "k": 2**-10, "m": 1.0, "g": 2.0**10}


@dataclass(frozen=True)
class _Measure:
    words: str
    least_change: float
    least_share: float
    falls: bool = False
    """Only a rise is odd for time and memory, since a red job stops early; for coverage it is a fall."""

    def flag(self, value: float | None, history: Sequence[float | None]) -> Iterator[str]:
        known = [earlier for earlier in history if earlier is not None]
        if value is None or len(known) < MIN_HISTORY:
            return
        usual = median(known)
        spread = median(abs(earlier - usual) for earlier in known)
        change = usual - value if self.falls else value - usual
        if change > max(DEVIATIONS * spread, self.least_change, self.least_share * usual):
            yield f"{self.words.format(value, usual)} in its last {len(known)} green runs"


_DURATION = _Measure("The job took {:.0f} s, against a median of {:.0f} s", least_change=30, least_share=0.5)
_COVERED = _Measure("Coverage is {:.1f}%, against a median of {:.1f}%", least_change=2, least_share=0, falls=True)
_USED = _Measure("Peak memory is {:.0f} MB, against a median of {:.0f} MB", least_change=50, least_share=0.5)


def coverage_in(log: bytes) -> float | None:
    figures = [float(next(filter(None, found.groups()))) for found in _COVERAGE.finditer(log)]
    return figures[-1] if figures else None


def megabytes_in(log: bytes) -> float | None:
    figures = (
        float(found[2].replace(b",", b"")) * _MEGABYTES.get((found[3] or found[1] or b"k")[:1].decode().lower(), 1)
        for found in _MEMORY.finditer(log)
    )
    return max(figures, default=None)


def outliers(
    seconds: float | None, past_seconds: Sequence[float | None], log: bytes, past_logs: Iterable[bytes]
) -> list[str]:
    """The past logs are read only if this one gives a figure."""
    covered, used = coverage_in(log), megabytes_in(log)
    past_logs = [] if covered is None and used is None else list(past_logs)
    return [
        *_DURATION.flag(seconds, past_seconds),
        *_COVERED.flag(covered, [coverage_in(past) for past in past_logs]),
        *_USED.flag(used, [megabytes_in(past) for past in past_logs]),
    ]
