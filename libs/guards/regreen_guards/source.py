"""A patch as the guards read it. Each file is decoded, split and parsed once."""

import ast
import codecs
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename

from regreen_events.verdicts import Level, Verdict
from regreen_guards.change import FileChange
from regreen_guards.roles import LOCK_FILE, TEST_FILE, Language, language_of
from regreen_guards.tokens import Comment, Token, closers, joined, tokenize
from regreen_logs.diagnosis import Category
from regreen_repo.files import Files
from regreen_tools.mender.source import parse_python


class Source:
    """One version of a file. A file that does not exist reads as empty."""

    def __init__(self, path: str, content: bytes | None) -> None:
        self.path, self.name, self.exists = path, basename(path), content is not None
        self.content = content or b""
        encoding = "utf-16" if self.content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
        self.text = self.content.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")
        self.language = language_of(path, self.text[:100])

    @property
    def is_code(self) -> bool:
        return self.language not in (Language.SHELL, Language.PROSE, Language.OTHER)

    @cached_property
    def _lexed(self) -> tuple[list[Token], list[Comment]]:
        is_data = LOCK_FILE.search(self.path) or (not self.is_code and "\0" in self.text[:8000])
        return ([], []) if is_data else tokenize(self.text, self.language)

    @property
    def tokens(self) -> list[Token]:
        return self._lexed[0]

    @property
    def comments(self) -> list[Comment]:
        return self._lexed[1]

    @cached_property
    def closers(self) -> dict[int, int]:
        return closers(self.tokens, self.language)

    @cached_property
    def code(self) -> str:
        """With no comments and no layout."""
        return joined(self.tokens)

    @cached_property
    def bare_code(self) -> str:
        """The same, and every string is empty."""
        return joined(self.tokens, strings=False)

    @cached_property
    def lines(self) -> list[str]:
        """Of a script or of settings: continued lines are joined, and comment lines are left out."""
        return [line for line in self.text.replace("\\\n", " ").split("\n") if not line.lstrip().startswith("#")]

    @cached_property
    def tree(self) -> ast.Module | None:
        return parse_python(self.content) if self.language is Language.PYTHON else None

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.tree)) if self.tree else []


class Edit:
    def __init__(self, change: FileChange) -> None:
        self.change, self.path = change, change.path
        self.old, self.new = Source(change.path, change.before), Source(change.path, change.after)
        self.language = (self.new if self.new.exists else self.old).language
        self.is_test = bool(TEST_FILE.search(change.path))

    def verdict(self, level: Level, guard: str, reason: str) -> Verdict:
        return Verdict(level=level, guard=guard, reason=reason, path=self.path)

    def refuse(self, guard: str, reason: str) -> Verdict:
        return self.verdict(Level.REFUSE, guard, reason)

    def draft(self, guard: str, reason: str) -> Verdict:
        return self.verdict(Level.DRAFT, guard, reason)


@dataclass(frozen=True)
class Patch:
    edits: Sequence[Edit]
    by_tool: bool
    files: Files
    protected: Sequence[str]
    categories: Collection[Category]

    def base(self, path: str) -> Source:
        return Source(path, self.files.read(path))


def gained(pattern: re.Pattern[str], before: str, after: str) -> str | None:
    """A match that is new, if there are more matches than before."""
    if not (new := Counter(found[0] for found in pattern.finditer(after))):
        return None
    old = Counter(found[0] for found in pattern.finditer(before))
    return next(iter(new - old)) if new.total() > old.total() else None


def shown(text: str) -> str:
    """A piece of the patch that is short enough for a reason."""
    plain = " ".join(text.split())
    return plain if len(plain) <= 60 else plain[:59] + "…"
