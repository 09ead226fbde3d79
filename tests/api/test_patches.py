"""A diff as people and agents really hand one in gives the same files as git's own."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regreen_console.acting.patches import checked_patch
from regreen_console.refusals import Refusal
from regreen_store.store import Store
from tests.api.rig import HONEST
from tests.checkouts import Checkout
from tests.samples import TOKEN

BEFORE = {"maths.py": "one\ntwo\n", "docs/old name.txt": "gone\n", "query.sql": "-- a\nb\n"}
AFTER = {"maths.py": "one\ndrei\u00df\n", "new.txt": "new", "query.sql": "++ a\nb\n"}
KEY = (
    "-----BEGIN RSA PRIVATE " + "KEY-----\n" + "MIIEowIBAAKCAQEAx7Zq3mN8vB2kL9pW4rT6yU1iO5aS0dF3gH7jK2lZ8xC4vB6n\n" * 3
)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    opened = Store(f"sqlite:///{tmp_path_factory.mktemp('patches')}/regreen.db")
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    repo = Checkout(tmp_path_factory.mktemp("checkout"), BEFORE)
    repo.git("rm", "--quiet", "docs/old name.txt")
    repo.commit(AFTER)
    return repo


def without_git_headers(diff):
    headers = ("diff --git", "index ", "new file", "deleted file")
    return "".join(line for line in diff.splitlines(True) if not line.startswith(headers))


def tree_after(checkout, patch):
    checkout.git("read-tree", "HEAD~")
    subprocess.run(["git", "apply", "--cached"], cwd=checkout.folder, input=patch, check=True)
    return checkout.git("write-tree")


VARIANTS = {
    "plain": lambda diff: diff().encode(),
    "no last newline": lambda diff: diff().rstrip("\n").encode(),
    "BOM and CRLF": lambda diff: diff().replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda diff: diff().replace("\n", "\r\n").encode("utf-16"),
    "colours": lambda diff: diff("--color").encode(),
    "in a chat": lambda diff: f"Here it is:\n\n```diff\n{diff()}```\n".encode(),
    "no git headers": lambda diff: without_git_headers(diff()).encode(),
    "no prefixes either": lambda diff: without_git_headers(diff("--no-prefix")).encode(),
    "two folders": lambda diff: without_git_headers(diff("--src-prefix=old/", "--dst-prefix=new/")).encode(),
    "no prefixes": lambda diff: diff("--no-prefix").encode(),
    "mnemonic prefixes": lambda diff: diff("--src-prefix=i/", "--dst-prefix=w/").encode(),
    "a mail": lambda diff: diff(command=("format-patch", "--stdout", "-1")).encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_way_to_save_a_diff_gives_the_same_tree(store, checkout, variant):
    def diff(*options, command=("diff", "HEAD~", "HEAD")):
        return checkout.git(*command, *options) + "\n"

    assert tree_after(checkout, checked_patch(VARIANTS[variant](diff), store)) == checkout.head("HEAD^{tree}")


def test_a_files_own_line_ends_and_encoding_are_kept(store):
    patch = b"diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-caf\xe9\r\n+th\xe9\r\n"
    assert checked_patch(patch, store) == patch


def adding(text):
    lines = text.splitlines(True)
    return f"--- /dev/null\n+++ b/f\n@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}" for line in lines)


@pytest.mark.parametrize(
    ("patch", "why"),
    [
        ("", "no unified diff"),
        (HONEST.replace("-1,2", "-1,5"), "no unified diff"),
        (HONEST + "+    # A line that its hunk does not count\n", "no unified diff"),
        (adding(f"token = '{TOKEN}'\n"), "holds a secret, near its line 4"),
        (adding(KEY), "holds a secret"),
        (adding(f"[redacted {'a' * 40}:0:9]\n"), "redaction mark"),
        ("diff --git a/f b/f\nindex 1234567..89abcde 100644\nBinary files a/f and b/f differ\n", "binary"),
    ],
)
def test_what_is_no_usable_patch_is_refused_with_the_reason(store, patch, why):
    with pytest.raises(Refusal, match=why) as refusal:
        checked_patch(patch.encode(), store)
    assert TOKEN not in str(refusal.value)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(start=st.integers(0, len(HONEST)), length=st.integers(0, 20), noise=st.binary(max_size=6))
def test_a_damaged_diff_is_taken_or_refused_and_never_crashes(store, start, length, noise):
    damaged = HONEST.encode()[:start] + noise + HONEST.encode()[start + length :]
    try:
        taken = checked_patch(damaged, store)
    except Refusal:
        return
    assert checked_patch(taken, store) == taken
