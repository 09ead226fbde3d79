"""Post-mortems in Markdown: one to a file, or several under a heading each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

import yaml
from markdown_it import MarkdownIt

from regreen_knowledge.reading.records import Record, UnreadableCases, field_of
from regreen_knowledge.reading.tables import text_of
from regreen_logs.terminal import without_controls

MAX_CHARACTERS = 1_000_000

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)", re.S)
_PICTURE = re.compile(r"data:image/[\w+.-]+;base64,[A-Za-z0-9+/=]+")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)
# People leave out the space after the hashes. One hash before a digit is an issue's number, and `#!` a script.
_CRAMPED_HEADING = re.compile(r"(#{2,6}|#(?=[^\x00-\x40a-z]))\s?([^#\s].*)")
_LABEL = re.compile(
    r"\s{0,3}(?:[-*+>] )?[*_]{0,2}(?P<name>[^\s*_:\uff1a|][^*:\uff1a|]{0,39}?)[*_]{0,2}"
    r" ?[:\uff1a](?:[*_]{1,2}(?!\w))?(?P<value>.*)"
)
_BOLD_LINE = re.compile(r"\s{0,3}(?:\*\*|__)(?P<name>[^*]{1,40}?)(?:\*\*|__)(?P<value>)\s*")
_TABLE_ROW = re.compile(r"\s{0,3}\|(?P<name>[^|]{1,50})\|(?P<value>[^|]*)\|\s*")
_TABLE_RULE = re.compile(r"\s{0,3}\|[-:| ]+")
_LINK = re.compile(r"\[([^\[\]]*)\]\(([^()\s]*)\)")
_PROSE = ("evidence", "cause", "fix", "reason")


@dataclass(frozen=True)
class _Line:
    number: int
    text: str
    level: int = 0
    """Of a heading."""
    is_code: bool = False

    @property
    def label(self) -> tuple[str, str] | None:
        """A field's name, and the text that follows it on this line."""
        if self.is_code:
            return None
        if self.level and field_of(self.text):
            return self.text, ""
        found = _TABLE_ROW.fullmatch(self.text) or _LABEL.fullmatch(self.text) or _BOLD_LINE.fullmatch(self.text)
        if not found or not (field := field_of(found["name"])):
            return None
        # `Error: no space left` is the message itself.
        return found["name"], self.text if field == "evidence" and found["value"].strip() else found["value"].strip()

    @property
    def explains(self) -> bool:
        return bool(self.label and field_of(self.label[0]) in ("cause", "fix"))


def markdown_records(text: str, name: str) -> Iterator[Record]:
    text = _PICTURE.sub("", without_controls(re.sub(r"\r+\n|\r", "\n", text)).replace("\xa0", " "))
    if len(text) > MAX_CHARACTERS:
        raise UnreadableCases(f"{name} is longer than {MAX_CHARACTERS:,} characters; split it")
    front, text = _front_matter(text)
    lines = _lines(_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text))
    if parts := _separate_cases(lines):
        shared = [(key, value) for key, value in front if field_of(key) in ("repo", "at", "url", "category")]
        for part in parts:
            if any(line.text.strip() for line in part[1:]):
                yield Record(
                    f"{name}, line {part[0].number}", [("title", _plain(part[0].text)), *_values(part[1:]), *shared]
                )
    elif front or any(line.text.strip() for line in lines):
        title, lines = _title(lines, is_given=any(field_of(key) == "summary" for key, _ in front))
        values = [*front, *title, *_values(lines)]
        day = re.search(r"\d{4}-\d\d-\d\d", PurePath(name).name)
        yield Record(name, values + ([("when", day[0])] if day else []))


def _front_matter(text: str) -> tuple[list[tuple[str, str]], str]:
    if not (found := _FRONT_MATTER.match(text)):
        return [], text
    try:
        # This loader leaves every value as the text that it is: `id: 010` is no octal number.
        events = yaml.parse(found[1], yaml.BaseLoader)
        has_alias = any(isinstance(event, yaml.AliasEvent) for event in events)
        values = None if has_alias else yaml.load(found[1], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        values = None
    if not isinstance(values, dict):
        # Such as a title with a colon and no quotes. Its lines still read as labels.
        return [], "\n" * text.count("\n", 0, found.start(1)) + found[1] + "\n" + text[found.end() :]
    return [(key, text_of(value)) for key, value in values.items()], "\n" * found[0].count("\n") + text[found.end() :]


def _lines(text: str) -> list[_Line]:
    """Without fences and underlines. A `#` in a code block is no heading."""
    lines: dict[int, _Line] = {}
    for number, line in enumerate(text.split("\n")):
        cramped = _CRAMPED_HEADING.fullmatch(line)
        lines[number] = _Line(number + 1, cramped[2], len(cramped[1])) if cramped else _Line(number + 1, line.rstrip())
    tokens = MarkdownIt("commonmark").disable(["inline", "text_join"]).parse(text)
    for index, token in enumerate(tokens):
        if token.map and token.type in ("heading_open", "fence", "code_block", "hr"):
            first, end = token.map
            for number in range(first, end):
                del lines[number]
            if token.type == "heading_open":
                lines[first] = _Line(first + 1, tokens[index + 1].content, int(token.tag[1]))
            else:
                code = enumerate(token.content.removesuffix("\n").split("\n"), first)
                lines |= {number: _Line(number + 1, line.rstrip(), is_code=True) for number, line in code}
    return [lines[number] for number in sorted(lines)]


def _separate_cases(lines: Sequence[_Line]) -> list[Sequence[_Line]]:
    """The sections of the highest level at which two or more tell a cause or a fix of their own."""
    for level in sorted({line.level for line in lines} - {0}):
        starts = [index for index, line in enumerate(lines) if 0 < line.level <= level]
        if any(lines[start].explains for start in starts):
            break
        sections = [lines[start:end] for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)]
        named = {part[0] for part in sections if part[0].level == level and not field_of(part[0].text)}
        explaining = {part[0] for part in sections if any(line.explains for line in part)}
        if len(named & explaining) > 1:
            return [part for part in sections if part[0] in named or part[0] in explaining]
    return []


def _title(lines: list[_Line], *, is_given: bool) -> tuple[list[tuple[str, str]], list[_Line]]:
    """The first heading, unless it names a field beside others, and otherwise the first line if that is no label."""
    heading = next((line for line in lines if line.level), None)
    first = next((line for line in lines if line.text.strip()), None)
    levels = [line.level for line in lines if line.level]
    heads_all = levels.count(1) == 1 < len(levels)
    names_field = heading and (field_of(heading.text) or heading.explains)
    if heading and (
        (heading.level == 1 and heads_all) or (not names_field and (heading.level == 1 or heading is first))
    ):
        title = heading
    elif first and not (is_given or first.label or first.is_code):
        title = first
    else:
        return [], lines
    text = title.label[1] if title.label and field_of(title.label[0]) == "summary" else title.text
    return [("title", _plain(text))], [line for line in lines if line is not title]


def _values(lines: Sequence[_Line]) -> list[tuple[str, str]]:
    values: list[tuple[str, list[str]]] = [("body", [])]
    current = values[0]
    sections: list[tuple[int, str]] = [(0, "body")]
    for line in lines:
        if not line.is_code and _TABLE_RULE.fullmatch(line.text):
            continue
        label = line.label
        if line.level:
            sections = [section for section in sections if section[0] < line.level]
            # Any other heading belongs to the section that it is in.
            name, text = label or (sections[-1][1], line.text)
            sections.append((line.level, name))
            values.append(current := (name, [text]))
        elif (
            label
            and field_of(label[0]) == "evidence"
            and label[1]
            and (field_of(current[0]) == "evidence" or sections[-1][1] == current[0])
        ):
            # An error that is quoted within a section stays in it.
            current[1].append(line.text)
        elif label and field_of(label[0]) not in _PROSE and sections[-1][1] != "body":
            # `Key: id` in a pasted log is no ticket's key, while a section of details may well give the date.
            current[1].append(line.text)
            values += [(label[0], [label[1]])] if label[0].lower() == "date" else []
        elif label:
            values.append((label[0], [label[1]]))
            goes_on = field_of(label[0]) in _PROSE or not label[1]
            current = values[-1] if goes_on else current
        else:
            current[1].append(line.text)
    return [(name, _value(name, "\n".join(texts))) for name, texts in values]


def _value(name: str, text: str) -> str:
    field = field_of(name)
    if field == "url" and (link := _LINK.search(text)):
        return link[2]
    return re.sub(r"\n{3,}", "\n\n", text) if field in _PROSE else _plain(text).strip("<>`")


def _plain(text: str) -> str:
    return _LINK.sub(r"\1", text).replace("**", "").strip()
