"""Cut a repository's docs into passages, and find those that answer a question."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import PurePosixPath

import numpy as np
from markdown_it import MarkdownIt

from regreen_config.globs import matches
from regreen_repo.files import Files, read_text
from regreen_triage.arrays import Floats
from regreen_triage.likeness import Likeness
from regreen_triage.text import Text

MAX_FILES, MAX_CHARACTERS, MAX_PASSAGES = 500, 200_000, 3000
_LEAST_WORDS, _LEAST_MEANING, _LEAST_BOTH = 0.25, 0.4, 0.36
_SIZE = 700
_PARTS = ("list_item_open", "tr_open")
_MARKDOWN = (".md", ".markdown", ".mdx")
_OTHERS = (".rst", ".adoc", ".txt", "")
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_UNDERLINED_OR_ASCIIDOC = re.compile(r"^(\S.*)\n[=\-~^*#]{3,}$|^={1,5} (\S.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Passage:
    path: str
    anchor: str
    text: Text


def passages_of(files: Files, globs: Sequence[str]) -> Iterator[Passage]:
    paths = [path for path in files.paths() if PurePosixPath(path).suffix.lower() in _MARKDOWN + _OTHERS]
    # Past the limits, what lies nearest the root is kept.
    paths = sorted((path for path in paths if matches(path, globs)), key=lambda path: (path.count("/"), path))
    found = (passage for path in paths[:MAX_FILES] for passage in _cut(path, read_text(files, path)[:MAX_CHARACTERS]))
    return islice(found, MAX_PASSAGES)


def _cut(path: str, text: str) -> Iterator[Passage]:
    if "\0" in text:
        return
    lines = _FRONT_MATTER.sub("", text).replace("\r", "\n").split("\n")
    is_markdown = path.lower().endswith(_MARKDOWN)
    headings, blocks = (_markdown_layout if is_markdown else _plain_layout)("\n".join(lines))
    title, anchor, body, slugs = PurePosixPath(path).stem, "", "", Counter[str]()
    for start, end in pairwise([*blocks, len(lines)]):
        block = "\n".join(lines[start:end]).strip()
        if block.startswith("|"):
            # As a sentence, since in an issue a table is the template's and is passed over.
            cells = filter(None, map(str.strip, block.partition("\n")[0].split("|")))
            block = re.sub(r"(?<=[^.])$", ".", "; ".join(cells))
        if body and (start in headings or len(body) + len(block) > _SIZE) and not block.startswith(("```", "~~~")):
            yield Passage(path, anchor, Text.of(title, body))
            body = ""
        if start in headings:
            title = re.sub(r"\]\([^)]*\)|[\[`*]", "", headings[start])
            slug = re.sub(r"[^\w\- ]", "", title.lower()).strip().replace(" ", "-")
            anchor = (f"{slug}-{slugs[slug]}" if slugs[slug] else slug) if is_markdown else ""
            slugs[slug] += 1
        else:
            body = f"{body}\n\n{block}".strip()
    if body:
        yield Passage(path, anchor, Text.of(title, body))


def _markdown_layout(text: str) -> tuple[dict[int, str], list[int]]:
    """The headings by their line, and the line on which each block starts."""
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(text)
    headings = {one.map[0]: two.content for one, two in pairwise(tokens) if one.type == "heading_open" and one.map}
    starts = (token.map[0] for token in tokens if token.map and (token.level == 0 or token.type in _PARTS))
    return headings, sorted({*starts, *headings})


def _plain_layout(text: str) -> tuple[dict[int, str], list[int]]:
    found = list(islice(_UNDERLINED_OR_ASCIIDOC.finditer(text), MAX_PASSAGES))
    headings = {text.count("\n", 0, one.start()): one[1] or one[2] for one in found}
    below = (text.count("\n", 0, one.end()) + 1 for one in found)
    blank = (number for number, line in enumerate(text.split("\n")) if not line.strip())
    return headings, sorted({0, *headings, *below, *blank})


def answering(likeness: Likeness) -> Floats:
    """Zero for each text that is too far from the question, by its words or by its meaning."""
    is_near = (likeness.words >= _LEAST_WORDS) & (likeness.meaning >= _LEAST_MEANING) & (likeness.both >= _LEAST_BOTH)
    return np.where(is_near, likeness.both, 0)
