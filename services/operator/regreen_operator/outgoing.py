"""The last thing that happens to any text before it is published: it loses its secrets and its powers."""

import re
from collections.abc import Callable

MAX_CHARACTERS = 60_000
_BREAK = "\N{ZERO WIDTH SPACE}"

_PATCH = re.compile(r"^(`{3,})diff\n.*?\n\1$", re.MULTILINE | re.DOTALL)
_FENCE = re.compile(r"^`{3,}", re.MULTILINE)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]")
_MENTION_OR_NUMBER = re.compile(r"(?<![A-Za-z0-9])@(?=\w)|#(?=\d)")
_CLOSING = re.compile(
    r"\b(?:clos|fix|resolv|implement|reopen)(?=[a-z]{0,3}:?\s+(?:issues?\s+)?"
    r"(?:[\w./-]*[#!]\d|gh-\d|https?://|(?-i:[A-Z][A-Z0-9_]+-\d)))",
    re.IGNORECASE,
)
_QUICK_ACTION = re.compile(r"^(?=[ \t]*/[A-Za-z])", re.MULTILINE)
_CI_SWITCH = re.compile(r"\[(?=(?:skip[ _-]\w+|\w+[ _-]skip|no ci)\])|^(?=skip-checks:)", re.IGNORECASE | re.MULTILINE)


def _defused(text: str, *patterns: re.Pattern[str]) -> str:
    for pattern in patterns:
        text = pattern.sub(lambda found: f"{found[0][:1]}{_BREAK}{found[0][1:]}", text)
    return text


def safe_text(text: str, redact: Callable[[str], str]) -> str:
    """For a title or a commit message."""
    return _defused(redact(_CONTROL.sub("", text)), _CLOSING, _MENTION_OR_NUMBER, _QUICK_ACTION, _CI_SWITCH)


def safe_markdown(text: str, redact: Callable[[str], str]) -> str:
    text = shortened(redact(_CONTROL.sub("", text)), MAX_CHARACTERS)
    parts, done = [], 0
    for patch in _PATCH.finditer(text):
        # A patch must still apply when it is copied, and no forge reads a mention inside a fence.
        parts += [safe_text(text[done : patch.start()], str), _defused(patch[0], _CLOSING)]
        done = patch.end()
    parts.append(safe_text(text[done:], str))
    return re.sub(r"^/", f"{_BREAK}/", "".join(parts), flags=re.MULTILINE)


def shortened(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    kept = text[:limit].rpartition("\n")[0]
    open_fence = ""
    for fence in _FENCE.findall(kept):
        if len(fence) >= len(open_fence):
            open_fence = "" if open_fence else fence
    return f"{kept}\n{open_fence}\n\nThe rest is too long to show here."
