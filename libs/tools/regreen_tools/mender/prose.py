"""Wraps over-long comments and docstrings. Formatters leave these alone, or else refill every paragraph."""

import ast
import re
import tokenize
from collections.abc import Callable, Iterator, Sequence

from regreen_tools.mender.source import docstrings, indent_of, meaning, tokens, width

DIRECTIVE = re.compile(
    r"#!|#\s*(?:noqa|nosec|nosemgrep|-\*-|(?:type|pylint|pyright|mypy|pyre|ty|ruff|flake8|pragma|fmt|isort|yapf|vim"
    r"|codespell|coding|SPDX-[\w-]+)\s*[:=])",
    re.IGNORECASE,
)
_BULLET = re.compile(r"(?:[-*+]|\d+[.)]) +")
_FIELD = re.compile(r"[:@]\w[^:]*: |\.\. |\*{0,2}[\w.]+(?: \([^)]*\))?: ")
_LAID_OUT = re.compile(r"\S {3,}\S|^[|+].*[|+]$|[-=~^]{4}|\\$")
_OPENING = re.compile(r"""\s*[rRuU]?(\"\"\"|''')""")
_READS_DOCSTRINGS = re.compile(r"^[ \t]*(?:import|from) (?:docopt|ply)\b", re.MULTILINE)


def wrap_comments(text: str, limit: int, is_too_long: Callable[[str], bool]) -> str:
    lines = text.split("\n")
    for comment in reversed([token for token in tokens(text) if token.type == tokenize.COMMENT]):
        row, column = comment.start[0] - 1, comment.start[1]
        if not is_too_long(lines[row]) or DIRECTIVE.search(comment.string):
            continue
        changed, code = list(lines), lines[row][:column].rstrip()
        if code:
            changed[row : row + 1] = [indent_of(code) + comment.string.rstrip(), code]
        fill(changed, row, limit, r"\s*#+:? *", range(row + 1, len(lines)))
        # Above a line that a string or a backslash runs into, a comment would change the program.
        if not code or meaning("\n".join(changed)) == meaning(text):
            lines = changed
    return "\n".join(lines)


def wrap_docstrings(text: str, limit: int, is_too_long: Callable[[str], bool]) -> str:
    if _READS_DOCSTRINGS.search(text):
        return text
    lines = text.split("\n")
    for node in sorted(docstrings(ast.parse(text)), key=lambda node: -node.lineno):
        place = slice(node.lineno - 1, node.end_lineno)
        own = lines[place]
        if (opening := _OPENING.match(own[0])) and own[-1].rstrip().endswith(opening[1]):
            lines[place] = _wrap_docstring(own, opening[1], limit, is_too_long)
    return "\n".join(lines)


def _wrap_docstring(lines: Sequence[str], quotes: str, limit: int, is_too_long: Callable[[str], bool]) -> list[str]:
    rows = [row for row in _prose_rows(lines) if is_too_long(lines[row])]
    margin, wrapped = indent_of(lines[0]), list(lines)
    if len(lines) - 1 in rows:
        wrapped[-1:] = [lines[-1].rstrip().removesuffix(quotes).rstrip(), margin + quotes]
    for row in reversed(rows):
        sentences = re.fullmatch(r"(.+?[a-z)`]{2}\.) +([A-Z].*)", wrapped[0]) if row == 0 else None
        if sentences and width(sentences[1]) <= limit < width(wrapped[0]):
            # Docstring linters want a summary of one line, set apart.
            wrapped[:1], row = [sentences[1], "", margin + sentences[2]], 2
        fill(wrapped, row, limit, r"\s*", range(row + 1, len(wrapped) - 1), margin)
    return wrapped if all(width(line) <= limit for line in wrapped if line not in lines) else list(lines)


def _prose_rows(lines: Sequence[str]) -> Iterator[int]:
    """All but examples, whose line breaks matter."""
    in_doctest = in_fence = False
    block_margin: int | None = None
    for row, line in enumerate(lines):
        text, margin = line.strip(), len(indent_of(line))
        in_doctest = bool(text) and (in_doctest or text.lstrip("r\"'").startswith(">>>"))
        in_fence ^= text.startswith("```")
        if text and block_margin is not None and margin <= block_margin:
            block_margin = None
        if not (in_doctest or in_fence or block_margin is not None):
            yield row
            if (text.endswith("::") and not text.startswith("..")) or re.match(r"\.\. (source)?code|\.\. math", text):
                block_margin = margin


def fill(lines: list[str], row: int, limit: int, lead: str, below: range, margin: str | None = None) -> None:
    """Breaks one line. What is left over joins the lines below for as long as they go on with its sentence."""
    start, text = _split(lines[row], lead)
    if width(lines[row]) <= limit or _LAID_OUT.search(text):
        return
    hanging = start
    if bullet := _BULLET.match(text):
        hanging += " " * bullet.end()
    elif margin is not None and _FIELD.match(text) and (start != margin or text[0] in ":@."):
        hanging += "    "
    end, done = row + 1, []
    while True:
        *full, text = _broken(text, limit - width(start), limit - width(hanging))
        for each in full:
            done.append(start + each)
            start = hanging
        if not full or end not in below or end >= len(lines) or not _goes_on(text, lines[end], hanging, lead):
            break
        text, end = f"{text} {_split(lines[end], lead)[1]}", end + 1
    lines[row:end] = [*done, start + text]


def _split(line: str, lead: str) -> tuple[str, str]:
    found = re.match(lead, line)
    return (found[0], line[found.end() :].rstrip()) if found else ("", line)


def _goes_on(text: str, line: str, hanging: str, lead: str) -> bool:
    start, following = _split(line, lead)
    is_plain = re.match(r"[\w`(]", following) and not (_FIELD.match(following) or _BULLET.match(following))
    is_special = line.endswith("  ") or _LAID_OUT.search(following) or DIRECTIVE.search(line)
    return start == hanging and bool(is_plain) and not is_special and not text.endswith((".", ":", "!", "?"))


def _broken(text: str, first_room: int, room: int) -> list[str]:
    """Breaks at spaces only, so a long address stays whole. No line starts with what would read as markup."""
    pieces = re.findall(r" *\S+(?: +(?:[-*+#=_]+|[><|]\S*|(?:```|~~~)\S*|\.\.|\d+[.)])(?= |$))*", text)
    lines = pieces[:1] or [""]
    for piece in pieces[1:]:
        if width(lines[-1] + piece) <= (room if len(lines) > 1 else first_room):
            lines[-1] += piece
        else:
            lines.append(piece.lstrip())
    return lines
