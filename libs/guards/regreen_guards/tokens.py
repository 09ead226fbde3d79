"""Split source code into tokens and comments, in one pass and whether or not it compiles."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from regreen_guards.roles import Language


class Token(NamedTuple):
    text: str
    """A string is always in double quotes, however it was written."""
    line: int

    @property
    def is_word(self) -> bool:
        return self.text[0].isalnum() or self.text[0] in "_$"

    @property
    def is_string(self) -> bool:
        return self.text[0] == '"'


class Comment(NamedTuple):
    text: str
    line: int
    position: int
    """How many tokens come before it."""


def _quoted(mark: str, *, lines: bool = False) -> str:
    """An unclosed string runs to the end, so that nothing is read twice."""
    stop = "" if lines else r"\n"
    return rf"{mark}(?:[^{mark}\\{stop}]++|\\.)*+{mark}?"


_SLASHES = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_TRIPLE = "|".join(rf"{mark * 3}(?:\\.|[^\\])*?(?:{mark * 3}|\\?\Z)" for mark in "\"'")
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
_DOUBLE, _SINGLE = _quoted('"'), _quoted("'")
_COMMENTS_AND_STRINGS = {
    Language.PYTHON: (r"#[^\n]*", rf"(?i:[rbuf]{{0,2}})(?:{_TRIPLE}|{_DOUBLE}|{_SINGLE})"),
    Language.JAVASCRIPT: (_SLASHES + r"|<!--.*?(?:-->|\Z)", rf"{_DOUBLE}|{_SINGLE}|{_quoted('`', lines=True)}"),
    Language.GO: (_SLASHES, rf"{_DOUBLE}|{_CHARACTER}|`[^`]*`?"),
    Language.RUST: (_SLASHES, r'b?r(?P<h>#{0,9})".*?(?:"(?P=h)|\Z)|' + _quoted('"', lines=True) + f"|{_CHARACTER}"),
    Language.RUBY: (r"#[^\n]*|(?<![^\n])=begin.*?(?:\n=end|\Z)", f"{_DOUBLE}|{_SINGLE}"),
    Language.BRACES: (_SLASHES, rf'{_TRIPLE}|@"(?:[^"]++|"")*+"?|{_DOUBLE}|{_SINGLE}'),
    Language.PROSE: (r"<!--.*?(?:-->|\Z)", r"```.*?(?:```|\Z)|`[^`\n]*`?"),
}
_HASHES = (r"(?<!\S)#[^\n]*|<!--.*?(?:-->|\Z)", rf"{_DOUBLE}|(?<!\w){_SINGLE}")
_REGULAR_EXPRESSION = re.compile(r"/(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.){0,200}+\]){1,400}+/")
_BEFORE_A_VALUE = {
    *("(", "[", "{", ",", ";", ":", "=", "!", "?", "&&", "||", "=>", "==", "===", "!=", "!==", "~", "return", "case"),
    *("match", "when"),
}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


@cache
def _lexer(language: Language) -> re.Pattern[str]:
    comment, string = _COMMENTS_AND_STRINGS.get(language, _HASHES)
    number = r"\d[\d_]*+(?:\.\d++)?(?:[eE][-+]?\d++)?\w*+"
    other = rf"{number}|[\w$]++|[=!]==?|[<>]=|=>|->|&&|\|\||::|:=|\+\+|--|\?[.?]|\S"
    return re.compile(rf"\s*+(?:(?P<comment>{comment})|(?P<string>{string})|(?P<other>{other}))", re.DOTALL)


def tokenize(text: str, language: Language) -> tuple[list[Token], list[Comment]]:
    tokens: list[Token] = []
    comments: list[Comment] = []
    match, has_slashed_patterns = _lexer(language).match, language in (Language.JAVASCRIPT, Language.RUBY)
    position = counted = line = 0
    while found := match(text, position):
        kind = found.lastgroup or ""
        start, position = found.span(kind)
        line += text.count("\n", counted, start)
        counted, value = start, found[kind]
        if kind == "comment":
            comments.append(Comment(value, line, len(tokens)))
            continue
        if kind == "string":
            value = _plain_string(value)
        elif value == "/" and has_slashed_patterns and tokens and tokens[-1].text in _BEFORE_A_VALUE:
            pattern = _REGULAR_EXPRESSION.match(text, start)
            value, position = (f'"{pattern[0]}"', pattern.end()) if pattern else (value, position)
        tokens.append(Token(value, line))
    return tokens, comments


def _plain_string(written: str) -> str:
    opened = written.lstrip("rRbBuUfF#@")
    mark = opened[:3] if opened[:3] in ('"""', "'''") else opened[0]
    content = opened.rstrip("#").removeprefix(mark).removesuffix(mark).replace("\\'", "'").replace('\\"', '"')
    # A template's holes are code, unlike the same characters between other quotes.
    return f'"`{content}`"' if mark == "`" and "${" in content else f'"{content}"'


def joined(tokens: Iterable[Token], *, strings: bool = True) -> str:
    """The code on one line, with a space only between two words. Patterns are written against this."""

    def parts() -> Iterator[str]:
        after_word = False
        for token in tokens:
            is_word = token.is_word
            if is_word and after_word:
                yield " "
            yield token.text if strings or token.text[0] != '"' else '""'
            after_word = is_word

    return "".join(parts())


def closers(tokens: list[Token], language: Language) -> dict[int, int]:
    """For each opening bracket, or Ruby keyword that opens a block, where it is closed."""
    found: dict[int, int] = {}
    opened: list[tuple[int, str]] = []
    for index, token in enumerate(tokens):
        if token.text in _CLOSERS:
            opened.append((index, _CLOSERS[token.text]))
        elif language is Language.RUBY and _opens_ruby_block(tokens, index):
            opened.append((index, "end"))
        elif opened and token.text == opened[-1][1]:
            found[opened.pop()[0]] = index
    return found | {index: len(tokens) for index, _ in opened}


def _opens_ruby_block(tokens: list[Token], index: int) -> bool:
    token, previous = tokens[index], tokens[index - 1]
    begins_statement = index == 0 or previous.line < token.line or previous.text in ("=", ";", "(")
    if token.text in ("if", "unless", "while", "until", "class", "module"):
        return begins_statement
    return token.text in ("do", "def", "begin", "case") and (begins_statement or previous.text not in (".", ":"))
