"""Shortens the lines that a linter found too long, and leaves every other line alone."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection

from regreen_tools.mender.prose import DIRECTIVE, wrap_comments, wrap_docstrings
from regreen_tools.mender.source import indent_of, logical_lines, meaning, through, width

_BLACK = ("black", "--quiet", "--fast", f"--config={os.devnull}", "--skip-string-normalization")
_LAYOUTS = (
    (_BLACK, "--line-length"),
    ((*_BLACK, "--preview", "--enable-unstable-feature=string_processing"), "--line-length"),
    (
        ("autopep8", "-aa", "--select=E501", "--ignore-local-config", f"--global-config={os.devnull}"),
        "--max-line-length",
    ),
)
_ITEM = r"""(?:[\w.*=+-]|'[^'\\]*'|"[^"\\]*")+"""
_ITEMS = re.compile(rf"\s+{_ITEM}(?:, {_ITEM})+,?")
_EXCUSE = re.compile(r"#\s*(?:noqa(?!:)|noqa:.*\b(?:E501|W505|B950)|pylint:.*(?:line-too-long|C0301))", re.IGNORECASE)


def excused_lines(text: str, reported_lengths: Collection[int]) -> set[str]:
    """The lines that the linter did not mean, however long they are."""

    def lengths(line: str) -> set[int]:
        # Some linters do not count a comment that is meant for a tool.
        forms = (line, line.rstrip(), re.sub(r"\s*#\s*(?:noqa|\w+:).*", "", line))
        return {measure(form) for form in forms for measure in (len, width)}

    return {line for line in text.split("\n") if _EXCUSE.search(line) or lengths(line).isdisjoint(reported_lengths)}


def shorten(text: str, code_limit: int | None, prose_limit: int | None, excused: Collection[str]) -> str:
    def over(limit: int) -> Callable[[str], bool]:
        return lambda line: width(line) > limit and line not in excused

    if limit := min(filter(None, (code_limit, prose_limit)), default=None):
        is_long_code, is_long_prose = over(code_limit or len(text)), over(limit)
        text = wrap_comments(text, limit, lambda line: (is_long_prose if _is_comment(line) else is_long_code)(line))
        wrapped = wrap_docstrings(text, limit, is_long_prose)
        text = wrapped if meaning(wrapped) == meaning(text) else text
    if code_limit:
        text = _break_filled_lines(text, code_limit, over(code_limit))
    for (tool, *arguments), option in _LAYOUTS:
        if code_limit and any(map(over(code_limit), text.split("\n"))):
            formatted = through(tool, text, *arguments, f"{option}={code_limit}")
            text = _take_statements(text, formatted, over(code_limit)) if meaning(formatted) else text
    return text


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _break_filled_lines(text: str, limit: int, is_too_long: Callable[[str], bool]) -> str:
    """Where items fill line after line, one more line is less of a change than a formatter's one item to a line."""
    lines, original = text.split("\n"), meaning(text)
    for row in reversed(range(1, len(lines) - 1)):
        margin = indent_of(lines[row])
        neighbours = [each for each in (lines[row - 1], lines[row + 1]) if indent_of(each) == margin]
        if is_too_long(lines[row]) and _ITEMS.fullmatch(lines[row]) and any(map(_ITEMS.fullmatch, neighbours)):
            broken = [margin]
            for item in re.findall(f"{_ITEM},?", lines[row]):
                if broken[-1] != margin and width(f"{broken[-1]} {item}") > limit:
                    broken.append(margin)
                broken[-1] += item if broken[-1] == margin else f" {item}"
            changed = [*lines[:row], *broken, *lines[row + 1 :]]
            lines = changed if meaning("\n".join(changed)) == original else lines
    return "\n".join(lines)


def _take_statements(text: str, formatted: str, is_too_long: Callable[[str], bool]) -> str:
    """From a wholly formatted text, takes only the statements that were too long and now fit."""
    lines, formatted_lines, offered, changes = text.split("\n"), formatted.split("\n"), _statements(formatted), []
    for key, place in _statements(text).items():
        too_long = list(filter(is_too_long, lines[place]))
        # A comment for a tool counts for its own line, and would end up beside only a part of it.
        if key in offered and too_long and not any(map(DIRECTIVE.search, too_long)):
            new = formatted_lines[offered[key]]
            theirs, ours = indent_of(new[0]), indent_of(lines[place.start])
            new = [ours + line[len(theirs) :] if line.startswith(theirs) else line for line in new]
            is_tidy = all(line.startswith(ours) or line in lines[place] for line in new)
            if is_tidy and not any(map(is_too_long, new)):
                changes.append((place, new))
    return "\n".join(_with_harmless(lines, changes, meaning(text)))


def _with_harmless(lines: list[str], changes: list[tuple[slice, list[str]]], original: str | None) -> list[str]:
    """Makes the changes that keep the program. Nearly all do, so they are tried together and then in halves."""
    changed = list(lines)
    for place, new in reversed(changes):
        changed[place] = new
    if meaning("\n".join(changed)) == original:
        return changed
    if not (half := len(changes) // 2):
        return lines
    return _with_harmless(_with_harmless(lines, changes[half:], original), changes[:half], original)


def _statements(text: str) -> dict[tuple[tuple[str, ...], int], slice]:
    """By their names, and by how many with the same names came before."""
    seen: Counter[tuple[str, ...]] = Counter()
    found = {}
    for names, place in logical_lines(text):
        found[names, seen[names]] = place
        seen[names] += 1
    return found
