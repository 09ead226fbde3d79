"""Turn a path that a tool printed on some CI machine into the repository's own."""

import posixpath
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Collection
from functools import cached_property
from urllib.parse import unquote

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/|~/")
_FOREIGN = re.compile(
    r"(?:^|/)(?:node_modules|(?:site|dist)-packages|\.cargo/registry|\.rustup|rustc|pkg/mod|\.m2|\.gradle|gems"
    r"|lib/(?:python|pypy)[\d.]+|hostedtoolcache|usr/(?:lib|include|local/(?:lib|go)))/|^node:|^internal/\S+\.js|^<"
)
_CHECKOUT = re.compile(
    r"(?<![\w.-])(?:/(?:(?:home|Users)/(?:runner/work|travis/build)|__w|builds)/[^/\s]+/[^/\s]+/|/github/workspace/"
    r"|[A-Z]:[/\\]a[/\\][^/\\\s]+[/\\][^/\\\s]+[/\\])"
)


def without_checkout(text: str) -> str:
    """Without the folders in which hosted runners put the repository."""
    return _CHECKOUT.sub("", text)


def is_foreign(path: str) -> bool:
    """Whether the path lies in an installed library or toolchain."""
    return bool(_FOREIGN.search(path.replace("\\", "/")))


class TrackedPaths:
    """A repository's paths, indexed once for many look-ups."""

    def __init__(self, paths: Collection[str]) -> None:
        self._paths = {unicodedata.normalize("NFC", path): path for path in paths}

    @cached_property
    def _backwards(self) -> list[str]:
        """Spelt backwards and sorted, the paths that share an ending lie side by side."""
        return sorted(f"{path[::-1]}/" for path in self._paths)

    def ending_in(self, ending: str) -> list[str]:
        """Those whose last folders and name are these."""
        # "0" is the character after the slash.
        start, end = (bisect_left(self._backwards, ending[::-1] + mark) for mark in "/0")
        return [self._paths[backwards[-2::-1]] for backwards in self._backwards[start:end]]

    def resolve(self, printed: str, directory: str = ".") -> str | None:
        """The one tracked path that `printed` means, if the tool ran in `directory`; None if none or several."""
        path = _normalised(printed)
        return self._absolute(path) if _ABSOLUTE.match(path) else self._relative(path, directory)

    def _absolute(self, path: str) -> str | None:
        """The checkout's place is unknown, so the longest tracked ending wins."""
        parts = path.split("/")
        for skipped in range(1, len(parts)):
            if (ending := "/".join(parts[skipped:])) in self._paths:
                return None if is_foreign("/".join(parts[:skipped]) + "/") else self._paths[ending]
        return None

    def _relative(self, path: str, directory: str) -> str | None:
        for exact in (posixpath.normpath(posixpath.join(directory, path)), path):
            if exact in self._paths:
                return self._paths[exact]
        matches, folder = self.ending_in(re.sub(r"^(?:\.\./)+", "", path)), posixpath.normpath(directory) + "/"
        inside = [known for known in matches if known.startswith(folder)]
        candidates = inside or matches
        return candidates[0] if len(candidates) == 1 else None


def _normalised(printed: str) -> str:
    if printed.startswith("file://"):
        printed = unquote(printed.removeprefix("file://"))
    return posixpath.normpath(unicodedata.normalize("NFC", printed).replace("\\", "/"))
