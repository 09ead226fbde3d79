"""A patch from outside, as git takes it, or the reason why it is none."""

import codecs
import re

from regreen_console.refusals import Invalid, TooLarge
from regreen_logs.terminal import without_escapes
from regreen_store.store import Store

MAX_PATCH_BYTES = 500 << 10

_FILE_START = re.compile(rb"^(diff --git |--- ).*", re.MULTILINE)
_NAMES = re.compile(rb"--- (?:a/)?([^\t\n]+).*\n\+\+\+ (?:b/)?([^\t\n]+).*\n(?=@@ )")
_PLAIN_HEADER = re.compile(rb"^(?:diff .*\n)?" + _NAMES.pattern, re.MULTILINE)
_NO_FILE = b"/dev/null"
_HOW = "`git diff` at the top of the repository prints one"


def checked_patch(given: bytes, store: Store) -> bytes:
    import pygit2

    from regreen_checks.patched import SEAL

    if len(given) > MAX_PATCH_BYTES:
        raise TooLarge(f"the patch is larger than {MAX_PATCH_BYTES >> 10} KiB")
    patch = _as_git_writes_it(given)
    try:
        diff = pygit2.Diff.parse_diff(patch)
    except (pygit2.GitError, KeyError, ValueError) as error:
        raise Invalid(f"the patch is no unified diff ({store.redact(str(error))[:200]}); {_HOW}") from None
    if not len(diff):
        raise Invalid(f"the patch changes no file; {_HOW}")
    if re.search(rb"^(GIT binary patch|Binary files .* differ)$", patch, re.MULTILINE):
        raise Invalid("the patch changes a binary file, which no guard can read")
    if SEAL.search(patch):
        raise Invalid("the patch holds a redaction mark in place of the real text")
    text = patch.decode(errors="replace")
    # A key's lines are only seen as one without the marks that a diff puts before them.
    for form in (text, re.sub(r"(?m)^[-+ ]", "", text)):
        for number, (line, redacted) in enumerate(zip(form.split("\n"), store.redact(form).split("\n"), strict=False)):
            if line != redacted:
                raise Invalid(f"the patch holds a secret, near its line {number + 1}")
    return patch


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
    if first[1] != b"diff --git ":
        patch = _PLAIN_HEADER.sub(_git_header, patch)
    return patch if patch.endswith(b"\n") else patch + b"\n"


def _git_header(names: re.Match[bytes]) -> bytes:
    old, new = names.groups()
    path = (old if new == _NO_FILE else new).removeprefix(b"./")
    mode = b"new file mode 100644\n" if old == _NO_FILE else b"deleted file mode 100644\n" if new == _NO_FILE else b""
    before, after = (_NO_FILE if name == _NO_FILE else side + path for name, side in ((old, b"a/"), (new, b"b/")))
    return b"diff --git a/%b b/%b\n%b--- %b\n+++ %b\n" % (path, path, mode, before, after)
