"""Reading Python source, and telling whether two texts are the same program."""

import ast
import io
import subprocess
import sys
import tokenize
import unicodedata
import warnings
from collections.abc import Iterator
from pathlib import Path

_BETWEEN_STATEMENTS = (tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER)


def through(tool: str, text: str, *arguments: str) -> str:
    """What the tool prints when it is given this text. If it prints nothing, the text itself."""
    command = [str(Path(sys.executable).with_name(tool)), *arguments, "-"]
    done = subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, env={"PYTHONUTF8": "1"})
    return done.stdout.decode() or text


def width(line: str) -> int:
    """The most that any linter counts."""
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in line.expandtabs(4))


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def parse_python(source: str | bytes) -> ast.Module | None:
    """None if it is broken, or nested too deeply."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def tokens(text: str) -> list[tokenize.TokenInfo]:
    return list(tokenize.generate_tokens(io.StringIO(text).readline))


def logical_lines(text: str) -> Iterator[tuple[tuple[str, ...], slice]]:
    """Each statement or block header: the names in it, which no formatter changes, and its lines."""
    held: list[tokenize.TokenInfo] = []
    for token in tokens(text):
        if token.type == tokenize.NEWLINE and held:
            names = tuple(each.string for each in held if each.type == tokenize.NAME)
            yield names, slice(held[0].start[0] - 1, token.start[0])
            held = []
        elif token.type not in _BETWEEN_STATEMENTS:
            held.append(token)


def docstrings(tree: ast.AST) -> Iterator[ast.Constant]:
    """Every string that is a statement, so those that describe attributes too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            yield node.value


def meaning(text: str) -> str | None:
    """The same for texts that differ only in layout, comments and a docstring's white space. None if it is broken."""
    if (tree := parse_python(text)) is None:
        return None
    for docstring in docstrings(tree):
        docstring.value = " ".join(str(docstring.value).split())
    return ast.dump(tree)
