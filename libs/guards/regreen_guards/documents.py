"""Parse settings of any common format into plain lists, tables and text."""

import json
import re
import tomllib
from collections.abc import Iterator
from posixpath import splitext
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from regreen_checks.documents import Table, read_ini, read_yaml
from regreen_guards.roles import Language
from regreen_guards.source import Source
from regreen_guards.tokens import Token, closers, joined, tokenize

_XML = {".xml", ".csproj", ".vbproj", ".fsproj", ".props", ".targets", ".runsettings", ".ruleset", ".config"}
_INI = {".ini", ".cfg", ".flake8", ".pylintrc", "pylintrc", ".coveragerc", ".codespellrc", ".pycodestyle", ".conf"}
_LINES = {".editorconfig", ".globalconfig", ".shellcheckrc", ".npmrc", ".properties", ".env"}


class _OneFile:
    def __init__(self, text: str) -> None:
        self._content = text.encode()

    def paths(self) -> list[str]:
        return [""]

    def read(self, path: str) -> bytes:
        return self._content


def parse(source: Source) -> Table | None:
    """None if the file is broken, or of no known format."""
    if not source.text.strip():
        return {}
    ending = splitext(source.name)[1].lower() or source.name.lower()
    try:
        if ending == ".toml" or source.name == "Pipfile":
            return tomllib.loads(source.text)
        if ending in _XML:
            return _from_xml(ElementTree.fromstring(source.text))
    except (ValueError, ParseError):
        return None
    if ending in _INI:
        return read_ini(_OneFile(source.text), "") or None
    if ending in _LINES:
        return _from_lines(source)
    if (
        source.language is Language.JAVASCRIPT
        or ending in (".json", ".jsonc", ".json5")
        or source.text.lstrip()[0] == "{"
    ):
        return _from_javascript(source.text)
    is_yaml = ending in (".yml", ".yaml") or source.name.startswith(".")
    return (read_yaml(_OneFile(source.text), "") or None) if is_yaml else None


def _from_lines(source: Source) -> Table:
    found: dict[str, dict[str, list[str]]] = {}
    section = ""
    for line in map(str.strip, source.lines):
        if line.startswith("["):
            section = line
        elif "=" in line and not line.startswith(";"):
            key, _, value = line.partition("=")
            found.setdefault(section, {}).setdefault(key.strip(), []).append(value.strip())
    return dict(found)


def _from_xml(element: Element) -> Table:
    found: dict[str, list[object]] = {name: [value] for name, value in element.attrib.items()}
    for child in element:
        value = _from_xml(child) if len(child) or child.attrib else {}
        text = (child.text or "").strip()
        found.setdefault(child.tag.rpartition("}")[2], []).extend(filter(None, [value, text]))
    return dict(found)


def _from_javascript(text: str) -> Table:
    """JSON with or without comments, or the literals of a file of code. Nothing is run."""
    try:
        return document if isinstance(document := json.loads(text), dict) else {"": document}
    except ValueError:
        tokens = tokenize(text, Language.JAVASCRIPT)[0]
    ends = closers(tokens, Language.JAVASCRIPT)
    found = list(_literals(tokens, ends, 0, len(tokens)))
    return found[0] if len(found) == 1 and isinstance(found[0], dict) else {"": found}


def _parts(tokens: list[Token], ends: dict[int, int], start: int, end: int) -> Iterator[tuple[int, int]]:
    index = start
    while index <= end:
        if index == end or tokens[index].text == ",":
            if index > start:
                yield start, index
            start = index + 1
        index = index + 1 if index == end else min(ends.get(index, index) + 1, end)


def _literals(tokens: list[Token], ends: dict[int, int], start: int, end: int) -> Iterator[object]:
    index = start
    while index < end:
        mark, close = tokens[index].text, ends.get(index, index)
        parts = list(_parts(tokens, ends, index + 1, close)) if mark in ("{", "[", "(") else []
        if mark == "{":
            yield _object(tokens, ends, parts)
        elif parts:
            values = [_value(tokens, ends, *part) for part in parts]
            yield (
                values
                if mark == "["
                else [value for value in values if isinstance(value, dict | list) or "config" in value]
            )
        index = close + 1


def _object(tokens: list[Token], ends: dict[int, int], parts: list[tuple[int, int]]) -> Table:
    found: Table = {}
    for start, end in parts:
        if end - start > 2 and tokens[start + 1].text == ":":
            found[tokens[start].text.strip('"')] = _value(tokens, ends, start + 2, end)
        elif inner := list(_literals(tokens, ends, start, end)):
            found.setdefault("", []).extend(inner)
    return found


def _value(tokens: list[Token], ends: dict[int, int], start: int, end: int) -> Table | list[object] | str:
    if not any(tokens[index].text in ("{", "[") for index in range(start, min(end, start + 20))):
        return joined(tokens[start : min(end, start + 40)]).strip('"')
    found = list(_literals(tokens, ends, start, end))
    value = found[0] if len(found) == 1 and isinstance(found[0], dict | list) else found
    # As ESLint's `globalIgnores([...])`, which is `{ ignores: [...] }` by another name.
    return {"ignores": value} if re.search("(?i)ignore", tokens[start].text) else value


def leaves(value: object, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Every single value, with the keys that lead to it. Positions in lists are left out."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, (*keys, str(key)) if key != "" else keys)
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, keys)
    else:
        yield keys, str(value).lower() if isinstance(value, bool) else str(value)
