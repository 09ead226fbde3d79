"""What a model may see of the repository: tracked files at one commit, a bounded piece at a time."""

import re
from dataclasses import dataclass
from functools import cached_property

from regreen_checks.places import places_of
from regreen_logs.diagnosis import Cause
from regreen_logs.paths import TrackedPaths
from regreen_repo.files import read_text
from regreen_repo.mirror import Mirror
from regreen_repo.trees import TreeFiles

WINDOW_LINES = 160
WINDOW_CHARACTERS = 8000
LEAD_CHARACTERS = 6000
MAX_FIRST_FILES = 4
MAX_NAMES = 4
MAX_HITS = 25
_CALLED = re.compile(r"\b([A-Za-z_]\w{2,60})\(")
_DEFINING = "def|class|func|fn|fun|function|const|let|var|struct|interface|enum|type"


@dataclass(frozen=True)
class Desk:
    mirror: Mirror
    commit: str
    directory: str

    @cached_property
    def files(self) -> TreeFiles:
        return self.mirror.files(self.commit)

    @cached_property
    def tracked(self) -> TrackedPaths:
        return TrackedPaths(self.files.paths())

    def own_path(self, printed: str) -> str:
        return (
            printed
            if self.files.read(printed) is not None
            else self.tracked.resolve(printed, self.directory) or printed
        )

    def first_look(self, causes: list[Cause], suspects: list[str]) -> list[str]:
        """The files that the failure names, those that define what it calls, and those that are suspected."""
        named = [place for cause in causes for place in places_of(cause, self.tracked, self.directory)]
        said = " ".join(cited.text for cause in causes for cited in cause.evidence)
        defining = [
            place for name in list(dict.fromkeys(_CALLED.findall(said)))[:MAX_NAMES] for place in self.definitions(name)
        ]
        return self.windows([*named[:2], *defining[:2], *((path, 0) for path in suspects), *named[2:]])

    def definitions(self, name: str) -> list[tuple[str, int]]:
        word = re.escape(name)
        by_keyword = rf"\b(?:{_DEFINING})\s+(?:\([^)]*\)\s*)?{word}\b"
        by_body = rf"^\s*(?:[\w<>\[\],:]+\s+){{0,6}}\*?{word}\([^()]*\)[\w\s:<>\[\],.|]*\{{\s*$"
        hits = self.mirror.grep(self.commit, name, MAX_HITS * 8)
        return [(path, line) for path, line, text in hits if re.search(f"{by_keyword}|{by_body}", text[:300])]

    def windows(self, places: list[tuple[str, int]], most: int = MAX_FIRST_FILES) -> list[str]:
        """One for each file, around the first line that is given for it."""
        lines: dict[str, int] = {}
        for path, line in places:
            lines[path] = lines.get(path) or line
        return [self._window(path, line) for path, line in list(lines.items())[:most]]

    def read(self, wish: str) -> str:
        path, line = re.fullmatch(r"(?s)(.*?)(?::(\d{1,7}))?", wish.strip()).groups()  # type: ignore[union-attr]
        return self._window(self.own_path(path), int(line or 0))

    def search(self, text: str) -> str:
        text = " ".join(text.replace("\0", " ").split())[:200]
        hits = [f"{path}:{line}: {found[:200]}" for path, line, found in self.mirror.grep(self.commit, text, MAX_HITS)]
        names = [path for path in self.files.paths() if text in path][:MAX_HITS]
        return "\n".join([f"Search for {text!r}:", *(hits + names or ["nothing found"])])

    def _window(self, path: str, line: int) -> str:
        content = self.files.read(path)
        if content is None or b"\0" in content:
            return f"There is no text file {path[:200]}."
        lines = read_text(self.files, path).removesuffix("\n").split("\n")
        first = max(0, min(line - WINDOW_LINES // 2, len(lines) - WINDOW_LINES))
        # Long lines before the one that matters must not push it out of the window.
        while first < min(line, len(lines)) - 1 and sum(len(one) + 1 for one in lines[first:line]) > LEAD_CHARACTERS:
            first += 1
        shown = "\n".join(lines[first : first + WINDOW_LINES])[:WINDOW_CHARACTERS]
        last = first + shown.count("\n") + 1
        part = "" if (first, last) == (0, len(lines)) else f", lines {first + 1} to {last} of {len(lines)}"
        return f"File {path}{part}:\n```\n{shown}\n```"
