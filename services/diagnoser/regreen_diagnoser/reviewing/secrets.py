"""Secrets on added lines. The redactor hides whatever might be one; a review names only what is likely to be."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from regreen_config.flows.review import BuiltIn, Severity
from regreen_diagnoser.reviewing.diffs import ChangedFile
from regreen_events.flows.review import Finding
from regreen_guards.roles import SNAPSHOT, Language
from regreen_logs.redaction import PRIVATE_KEY, named_secrets
from regreen_logs.secret_kinds import BY_CONTEXT

_EXAMPLES = re.compile(
    r"(?i)(?:^|[/._-])(?:examples?|samples?|demos?|docs?|fixtures?|mocks?|templates?|bench\w*)[/._-]"
)
_MADE_UP = re.compile(
    rb"(?i)example|sample|dummy|fake|placeholder|changeme|secret|passw|redacted|xxxx|0000|12345|abcde"
)
_WAIVED = re.compile(r"gitleaks:allow|pragma: allowlist secret|trufflehog:ignore")
SHORTEST = 8
LEAST_BITS = 2.9
"""For each character."""


def added_secrets(files: Sequence[ChangedFile]) -> Iterator[Finding]:
    before = {value for file in files for _, value, _ in _secrets_in(file.old)}
    for file in files:
        found: dict[int, str] = {}
        for kind, value, line in sorted(_secrets_in(file.new), key=lambda each: each[0] in BY_CONTEXT):
            if line in file.added and value not in before and _is_likely(kind, value, file):
                found.setdefault(line, kind)
        for line, kind in found.items():
            if not _WAIVED.search(file.new[line - 1]) and not kind == found.get(line - 1) == PRIVATE_KEY:
                yield _finding(file, line, kind)


def _secrets_in(lines: list[str]) -> Iterator[tuple[str, bytes, int]]:
    """The kind, the value and the line of each."""
    data = "\n".join(lines).encode()
    spans = list(named_secrets(data))
    ends = [found.start() for found in re.finditer(b"\n", data)] if spans else []
    return ((kind, data[start:end], bisect_left(ends, start) + 1) for kind, (start, end) in spans)


def _is_for_show(file: ChangedFile) -> bool:
    is_prose = file.edit.language is Language.PROSE
    return file.edit.is_test or is_prose or bool(_EXAMPLES.search(f"{file.path}.") or SNAPSHOT.search(file.path))


def _is_likely(kind: str, value: bytes, file: ChangedFile) -> bool:
    if kind == PRIVATE_KEY:
        return True
    if kind in BY_CONTEXT and (
        _is_for_show(file) or not re.search(rb"\d", value) or not re.search(rb"[A-Za-z]", value)
    ):
        return False
    bits = -sum(count / len(value) * math.log2(count / len(value)) for count in Counter(value).values())
    counts_up = sum(0 <= after - before <= 1 for before, after in pairwise(value)) > len(value) / 2
    return len(value) >= SHORTEST and bits >= LEAST_BITS and not counts_up and not _MADE_UP.search(value)


def _finding(file: ChangedFile, line: int, kind: str) -> Finding:
    severity = Severity.MEDIUM if kind in BY_CONTEXT else Severity.HIGH
    if _is_for_show(file):
        # Tests of TLS and signatures carry keys of their own.
        severity = Severity.LOW if kind == PRIVATE_KEY else Severity.MEDIUM
    return Finding(
        rule=BuiltIn.SECRETS,
        severity=severity,
        path=file.path,
        line=line,
        message=f"This looks like a secret ({kind}). If it is real, revoke it: it stays in the branch's history.",
    )
