"""Programs that start another one, often after fetching it: npx, uv run, python -m and their like."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from regreen_checks.shell import options


class Source(Enum):
    """Where a launcher finds its program."""

    NPM = auto()
    PYPI = auto()
    PROJECT = auto()
    """The Python project's environment."""
    MODULE = auto()
    """Whichever Python is running."""


@dataclass(frozen=True)
class Launch:
    words: tuple[str, ...]
    source: Source
    packages: tuple[str, ...] = ()
    """What it is told to fetch."""
    groups: tuple[str, ...] = ()

    def then(self, inner: "Launch") -> "Launch":
        return replace(self, words=(*self.words, *inner.words))


_LAUNCHERS = {
    ("npx",): Source.NPM,
    ("npm", "exec"): Source.NPM,
    ("pnpx",): Source.NPM,
    ("pnpm", "dlx"): Source.NPM,
    ("yarn", "dlx"): Source.NPM,
    ("uvx",): Source.PYPI,
    ("uv", "tool", "run"): Source.PYPI,
    ("pipx", "run"): Source.PYPI,
    ("uv", "run"): Source.PROJECT,
    ("poetry", "run"): Source.PROJECT,
    ("pdm", "run"): Source.PROJECT,
    ("pipenv", "run"): Source.PROJECT,
}
_GROUP_OPTIONS = ("--group", "--only-group", "--extra")
_VALUED = (*_GROUP_OPTIONS, "-p", "--package", "--python", "--from", "--spec", "--with", "--project", "--env-file")


@lru_cache(maxsize=1024)
def program_name(word: str) -> str:
    """`ruff` for `.venv/bin/ruff` and `ruff@0.4`, `python` for `python3.12`."""
    name = re.split(r"(?<=.)(?:@|[=~<>]=)", word)[0]
    return re.sub(r"^(python|pip)[\d.]+$", r"\1", posixpath.basename(name)) or name


def launch_of(words: Sequence[str]) -> tuple[Launch, tuple[str, ...]] | None:
    """If these words launch a program: how, and that program's own words."""
    named = (program_name(words[0]), *words[1:])
    if named[0] == "python":
        module = next((index for index, word in enumerate(words[:3]) if re.fullmatch(r"-[A-Za-z]*m", word)), 0)
        rest = tuple(words[module + 1 :])
        return (Launch(tuple(words[: module + 1]), Source.MODULE), rest) if module and rest else None
    start = next((start for start in _LAUNCHERS if named[: len(start)] == start), None)
    if not start:
        return None
    source, given = _LAUNCHERS[start], options(words[len(start) :], _VALUED, stop=True)
    if not (rest := tuple(given.operands or given.passed_on)):
        return None
    packages = given.values("-p", "--package") if source is Source.NPM else given.values("--from", "--spec")
    if source is not Source.PROJECT and not packages:
        packages = [rest[0] if source is Source.NPM else rest[0].removesuffix("@latest").replace("@", "==")]
    groups = ("*",) if given.values("--all-groups", "--all-extras") else tuple(given.values(*_GROUP_OPTIONS))
    launch = Launch(tuple(words[: -len(rest)]), source, (*packages, *given.values("--with")), groups)
    return launch, rest[:1] + rest[2:] if start == ("npm", "exec") and rest[1:2] == ("--",) else rest
