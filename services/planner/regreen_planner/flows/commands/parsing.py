"""Find the `/regreen` line of a comment, as a reader of the rendered comment would."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from enum import StrEnum
from itertools import pairwise, takewhile

from regreen_events.threads import Command

MAX_WORDS = 1000

_CALL = re.compile(r"/regreen(?:[\s:,\uff1a\uff0c]+|$)(?P<verb>\S*)\s*(?P<words>.*)", re.IGNORECASE)
_INVISIBLE = re.compile("[\ufeff\u2060]")
_GITLAB_QUOTE = re.compile(r" {0,3}>{3,} *(\[!\w+\].*)?")
_HTML_QUOTE = re.compile(r"<(/?)(?:blockquote|details|code)\b", re.IGNORECASE)


class Verb(StrEnum):
    FIX = "fix"
    RETRY = "retry"
    EXPLAIN = "explain"
    REVIEW = "review"
    ACCEPT = "accept"
    REJECT = "reject"
    APPROVE = "approve"
    STOP = "stop"
    HELP = "help"


def commands_in(comment: str) -> list[Command]:
    """A command's words are the rest of its line, and the lines after it up to the next command."""
    if "/regreen" not in comment.lower():
        return []
    lines = list(_own_lines(comment))
    found = []
    for index, line in enumerate(lines):
        if call := _CALL.match(line):
            more = takewhile(lambda later: not _CALL.match(later), lines[index + 1 :])
            words = " ".join(" ".join([call["words"], *more]).split())[:MAX_WORDS]
            found.append(
                Command(verb=call["verb"].lower().rstrip(".,:;!?\u3002\uff0c\uff1a")[:100] or Verb.HELP, words=words)
            )
    return found


def _own_lines(comment: str) -> Iterator[str]:
    """Those of its paragraphs, which leaves out quotes, code, lists and HTML."""
    from markdown_it import MarkdownIt

    text = _INVISIBLE.sub("", re.sub(r"\r\n?", "\n", comment))
    source, in_gitlab_quote, in_html = text.split("\n"), False, 0
    for token, content in pairwise(MarkdownIt().parse(text)):
        if token.level or not token.map:
            continue
        lines = source[slice(*token.map)]
        if token.type == "blockquote_open":
            in_gitlab_quote ^= sum(bool(_GITLAB_QUOTE.fullmatch(line)) for line in lines) % 2 == 1
        elif token.type == "html_block":
            in_html = max(0, in_html + sum(-1 if closes else 1 for closes in _HTML_QUOTE.findall(token.content)))
        # A mail's signature line turns the paragraph above it into a heading.
        elif (token.type == "paragraph_open" or token.markup in ("-", "=")) and not (in_gitlab_quote or in_html):
            shown = "".join(_shown(one.type, one.content) for one in content.children or ())
            yield from (line.strip() for line in shown.split("\n"))


def _shown(kind: str, content: str) -> str:
    if kind in ("softbreak", "hardbreak"):
        return "\n"
    return content if kind == "text" else f"`{' '.join(content.split())}`" if content else ""


def nearest(command: Command, own: Iterable[str] = ()) -> str | None:
    """What a verb may be a slip of the keys for. `own` are the verbs of the repository's rules."""
    known = [*map(str, Verb), *own]
    swapped = [verb for verb in known if sorted(verb) == sorted(command.verb)]
    # The first word of a sentence must come closer to count.
    near = swapped or get_close_matches(command.verb, known, 1, 0.8 if command.words else 0.6)
    return near[0] if near and command.verb not in known else None


def no_such_command(command: Command, own: Iterable[str] = ()) -> str:
    near = nearest(command, own)
    return "there is no such command" + (f" (the nearest is '{near}')" if near else " ('/regreen help' lists them)")
