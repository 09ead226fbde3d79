"""Keep secrets out of a stored patch without breaking it.

A formatter may rewrite a line that holds a secret. Such a secret is already in the repository, so the stored
patch only says where in which file to find it.
"""

import re
from collections.abc import Iterable

import pygit2

from regreen_checks.patched import SEAL
from regreen_guards import FileChange, secret_lines
from regreen_operator.stops import Declined


def seal(patch: bytes, changes: Iterable[FileChange], our_secrets: Iterable[str]) -> bytes:
    if SEAL.search(patch):
        raise Declined("the patch holds text that would be mistaken for a redaction mark")
    ours = {secret.encode() for secret in our_secrets}
    marks: dict[bytes, bytes] = {}
    for change in changes:
        before = change.before or b""
        for secret in secret_lines(before) | secret_lines(change.after or b"") | ours:
            if secret in patch and (offset := before.find(secret)) >= 0:
                marks[secret] = f"[redacted {pygit2.hash(before)}:{offset}:{len(secret)}]".encode()
    if not marks:
        return patch
    longest_first = sorted(marks, key=len, reverse=True)
    return re.sub(b"|".join(map(re.escape, longest_first)), lambda found: marks[found[0]], patch)
