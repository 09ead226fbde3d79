"""Repositories and diffs past their limits."""

import os

import pygit2
import pytest

from regreen_repo.files import FOLDER, PLAIN
from regreen_repo.mirror import Mirror, TooLarge
from regreen_repo.remote import Remote
from tests.forges.repository import Repository


@pytest.fixture
def origin(tmp_path):
    return Repository(tmp_path / "origin.git")


def mirror_with(origin, commit):
    origin.set_ref("refs/heads/main", commit)
    mirror = Mirror(origin.folder.with_name("mirror.git"), Remote(str(origin.folder)), {})
    mirror.require(commit)
    return mirror


def nested(origin, width, depth, content=b"x"):
    """A commit of `width` to the power of `depth` files, in `depth` trees."""
    objects = pygit2.Repository(origin.folder)
    inner, mode = objects.create_blob(content), PLAIN
    for _ in range(depth):
        tree = objects.TreeBuilder()
        for number in range(width):
            tree.insert(str(number), inner, mode)
        inner, mode = tree.write(), FOLDER
    person = pygit2.Signature("Alice", "alice@example.com")
    return str(objects.create_commit(None, person, person, "Grow", inner, []))


@pytest.mark.parametrize(
    ("shape", "cause"),
    [((10, 10), "1,000,000 files"), ((10, 5, b"x" * 200_000), "16 GiB"), ((1, 102), "100 deep"), ((1, 1500), "deep")],
    ids=["files", "bytes", "deep", "deeper than the stack"],
)
def test_a_commit_past_a_limit_is_refused_before_it_is_listed(origin, shape, cause):
    with pytest.raises(TooLarge, match=cause):
        mirror_with(origin, nested(origin, *shape))


@pytest.mark.parametrize(("width", "depth"), [(10, 5), (1, 101)])
def test_a_commit_within_the_limits_is_read(origin, width, depth):
    commit = nested(origin, width, depth)

    assert mirror_with(origin, commit).files(commit).read("/".join("0" * depth)) == b"x"


def test_the_start_of_a_diff_has_whole_lines_and_no_binary_content(origin):
    old = origin.commit(None, {"a": ""}, "Start", "alice")
    new = origin.commit(old, {"keys.p12": b"\0" + os.urandom(5000), "notes": "a line\n" * 5000}, "Add", "alice")

    start = mirror_with(origin, new).start_of_diff(old, new, 1000)

    assert "Binary files /dev/null and b/keys.p12 differ" in start
    assert (start.rpartition("\n")[2], 990 < len(start) < 1000) == ("+a line", True)
