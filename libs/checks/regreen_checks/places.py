"""The repository's files that a cause names."""

import re

from regreen_logs.diagnosis import Cause
from regreen_logs.paths import TrackedPaths
from regreen_repo.files import Files, once_per_files

MAX_PLACES = 50
_PLACE = re.compile(r"""((?:[\w@~.+-]+[/\\])*[\w@+.-]+\.[A-Za-z]\w{0,9})(?:(?:", line |[:(]\[?)(\d{1,7}))?""")


@once_per_files
def tracked_paths(files: Files) -> TrackedPaths:
    return TrackedPaths(files.paths())


def places_in(text: str) -> list[tuple[str, int]]:
    """All that looks like a path, as printed, with a line or with 0."""
    return [(path, int(number or 0)) for line in text.split("\n") for path, number in _PLACE.findall(line[:500])]


def places_of(cause: Cause, tracked: TrackedPaths, directory: str) -> list[tuple[str, int]]:
    """Each with a line, or with 0."""
    named = [(finding.path, finding.line or 0) for finding in cause.findings if finding.path]
    cited = [place for evidence in cause.evidence for place in places_in(evidence.text)]
    printed = dict.fromkeys([*named[:MAX_PLACES], *cited[:MAX_PLACES]])
    return [(path, line) for name, line in printed if (path := tracked.resolve(name, directory))]
