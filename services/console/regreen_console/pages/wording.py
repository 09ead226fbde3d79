"""Figures, times and links as a page shows them. These are the templates' filters."""

import re
from collections.abc import Callable
from datetime import datetime

from pydantic_core import to_json

from regreen_store.tables import now

_UNITS = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"))
_WEB_ADDRESS = re.compile(r"https?://[^\s/\\\x00-\x1f][^\s\x00-\x1f]*", re.IGNORECASE)
_TONES = {
    "good": ("merged", "recovered", "done", "accepted", "approved", "used", "green", "fixed", "agreed"),
    "busy": ("diagnosed", "re-running", "fixing", "proposing", "proposed", "fix proposed", "open"),
    "warn": ("reported", "held", "waiting", "pending", "corrected", "split", "lone"),
    "bad": ("rejected", "reverted", "denied"),
}
_STEPS = {
    "run fixer": "run a fixer",
    "describe": "write the pull request",
    "withdraw": "close the pull request",
    "rerun": "run the build again",
    "raise issue": "write the on-call issue",
}
_TONE_OF = {word: tone for tone, words in _TONES.items() for word in words}


def duration(seconds: float | None, finely: bool = True) -> str:
    if seconds is None:
        return "\N{EN DASH}"
    whole = round(seconds)
    (size, unit), *smaller = [one for one in _UNITS if one[0] <= max(whole, 1)]
    count, left = divmod(whole, size)
    if finely and count < 10 and smaller and left >= smaller[0][0]:
        return f"{count} {unit} {left // smaller[0][0]} {smaller[0][1]}"
    return f"{count} {unit}"


def ago(moment: datetime) -> str:
    seconds = (now() - moment).total_seconds()
    if abs(seconds) < 60:
        return "just now" if seconds > -5 else "in under a minute"
    return f"{duration(seconds, finely=False)} ago" if seconds > 0 else f"in {duration(-seconds)}"


def percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return "\N{EN DASH}"
    return f"{min(max(round(100 * share), int(share > 0)), 99 + (share >= 1))}%"


def dollars(amount: float) -> str:
    return "<$0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def sentence(text: str) -> str:
    """A name at its start, such as a file's, keeps its letter case."""
    first = text[:1].upper() if text.partition(" ")[0].rstrip(",").isalpha() else text[:1]
    return first + text[1:] + "." * (text[-1:].isalnum() or text[-1:] in ("`", ")"))


def repo_name(key: str) -> str:
    """A checkout's key is its whole path."""
    host, _, path = key.partition(":")
    return path.rpartition("/")[2] if host == "local" else path or key


def web_address(url: str | None) -> str:
    """Empty unless it is http or https: a forge, a log or an import can give any scheme."""
    return url if url and _WEB_ADDRESS.fullmatch(url) else ""


FILTERS: dict[str, Callable[..., str]] = {
    **{one.__name__: one for one in (duration, ago, percent, dollars, counted, sentence, repo_name, web_address)},
    "number": "{:,}".format,
    "day": lambda day: f"{day.day} {day:%b}",
    "times": lambda count: "once" if count == 1 else f"{count:,} times",
    "step": lambda name: _STEPS.get(name) or str(name),
    "tone": lambda word: _TONE_OF.get(word, "plain"),
    "indented": lambda data: to_json(data, indent=2).decode(),
}
