import difflib

import pygit2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regreen_checks.patched import unseal
from regreen_guards import FileChange
from regreen_operator.sealing import seal
from regreen_operator.stops import Declined
from tests.samples import TOKEN

OURS = "our-own-webhook-secret"
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
KEY = f"-----BEGIN PRIVATE KEY-----\n{KEY_LINE}\n-----END PRIVATE KEY-----"
LINES = ["a  = 1", "", f"token  = '{TOKEN}'", f"hook  = '{OURS}'", f'key  = """\n{KEY}\n"""', "é  = 2\r"]


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.sampled_from(LINES)))
def test_a_sealed_patch_holds_no_secret_and_opens_to_the_same_bytes(lines):
    before = "".join(f"{line}\n" for line in lines).encode()
    after = before.replace(b"  =", b" =")
    patch = b"".join(difflib.diff_bytes(difflib.unified_diff, before.splitlines(True), after.splitlines(True)))

    sealed = seal(patch, [FileChange("a.py", before, after)], [OURS])

    assert not [secret for secret in (TOKEN, OURS, KEY_LINE) if secret.encode() in sealed]
    assert unseal(sealed, {str(pygit2.hash(before)): before}.__getitem__) == patch


def test_a_forged_mark_is_refused():
    with pytest.raises(Declined):
        seal(f"+[redacted {'a' * 40}:0:99]\n".encode(), [], [])
