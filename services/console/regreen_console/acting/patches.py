"""A patch from outside, as git takes it, or the reason why it is none."""

import codecs
import re
from pathlib import Path

from regreen_console.refusals import Invalid, TooLarge
from regreen_logs.terminal import without_escapes
from regreen_store.store import Store

MAX_PATCH_BYTES = 500 << 10

_FILE_START = re.compile(rb"^(diff --git |--- ).*", re.MULTILINE)
_NAME_LINES = re.compile(rb"^--- ([^\t\n]++).*+\n\+\+\+ ([^\t\n]++).*+\n(?=@@ )", re.MULTILINE)
_SAME_NAMES = re.compile(rb"^diff --git (.{1,1000}) \1$", re.MULTILINE)
_MAIL_SIGNATURE = re.compile(rb"^-- \n\d.*+\n*+\Z", re.MULTILINE)
_NO_FILE = b"/dev/null"
_HOW = "`git diff` at the top of the repository prints one"


def checked_patch(given: bytes, store: Store) -> bytes:
    from regreen_checks.patched import SEAL

    if len(given) > MAX_PATCH_BYTES:
        raise TooLarge(f"the patch is larger than {MAX_PATCH_BYTES >> 10} KiB")
    patch = _as_git_writes_it(given)
    _require_whole(patch, store)
    if SEAL.search(patch):
        raise Invalid("the patch holds a redaction mark in place of the real text")
    text = patch.decode(errors="replace")
    # A key's lines are only seen as one without the marks that a diff puts before them.
    for form in (text, re.sub(r"(?m)^[-+ ]", "", text)):
        for number, (line, redacted) in enumerate(zip(form.split("\n"), store.redact(form).split("\n"), strict=False)):
            if line != redacted:
                raise Invalid(f"the patch holds a secret, near its line {number + 1}")
    return patch


def _require_whole(patch: bytes, store: Store) -> None:
    """The git that will apply it reads it, in a process of its own: libgit2's parser can crash."""
    from regreen_repo.git import GitError, git

    try:
        # Below the top of a checkout, git would leave out the files that are elsewhere.
        counts = [line.split(b"\t")[:2] for line in git("apply", "--numstat", cwd=Path("/"), stdin=patch).splitlines()]
    except GitError as error:
        raise Invalid(f"the patch is no unified diff ({store.redact(str(error))[:200]}); {_HOW}") from None
    if any(b"-" in pair for pair in counts):
        raise Invalid("the patch changes a binary file, which no guard can read")
    changed = [int(added) + int(removed) for added, removed in counts]
    # Git drops the lines that a hunk's count leaves over, and says nothing.
    if len(re.findall(rb"(?m)^[-+]", patch)) > sum(lines + 2 for lines in changed if lines):
        raise Invalid(f"the patch is no unified diff (a hunk has more lines than its @@ line says); {_HOW}")


def _as_git_writes_it(patch: bytes) -> bytes:
    """Undo what shells, editors and chat windows do to a diff."""
    if patch.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        patch = patch.decode("utf-16", errors="replace").encode()
    patch = patch.removeprefix(codecs.BOM_UTF8)
    if patch.startswith(b"\x1b["):
        patch = without_escapes(patch)
    if (first := _FILE_START.search(patch)) is None:
        raise Invalid(f"the patch is no unified diff; {_HOW}")
    patch = patch[first.start() :]
    # Git ends its own lines with LF even where the file's end with CRLF.
    if first[0].endswith(b"\r"):
        patch = patch.replace(b"\r\n", b"\n")
    patch = _MAIL_SIGNATURE.sub(b"", patch)
    if _lacks_prefixes(patch):
        patch = _NAME_LINES.sub(_prefixed, _SAME_NAMES.sub(rb"diff --git a/\1 b/\1", patch))
    return patch if patch.endswith(b"\n") else patch + b"\n"


def _lacks_prefixes(patch: bytes) -> bool:
    """Git takes the first folder off every name, which is wrong unless that is such as `a/` and `b/`."""
    if patch.startswith(b"diff --git "):
        return _SAME_NAMES.match(patch) is not None
    pairs = [(old.partition(b"/"), new.partition(b"/")) for old, new in _NAME_LINES.findall(patch)]
    return not any(
        old[0] == b"a" or new[0] == b"b" or (old[0] != new[0] and old[2] == new[2] != b"") for old, new in pairs
    )


def _prefixed(names: re.Match[bytes]) -> bytes:
    old, new = (name.removeprefix(b"./") for name in names.groups())
    before = old if old == _NO_FILE else b"a/" + (old if new == _NO_FILE else new)
    return b"--- %b\t\n+++ %b\t\n" % (before, new if new == _NO_FILE else b"b/" + new)
