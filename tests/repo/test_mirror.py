import os
import random
import resource

import pytest

from regreen_repo.git import GitError
from regreen_repo.mirror import Mirror, TooLarge
from regreen_repo.remote import Remote
from tests.forges.repository import Repository
from tests.repo.generating import random_files


def test_a_fetch_that_the_disk_cuts_short_leaves_no_commit_without_its_files(tmp_path):
    large = os.urandom(4 << 20)
    origin = Repository(tmp_path / "origin.git")
    origin.set_ref("refs/heads/main", commit := origin.commit(None, {"large": large}, "Start", "alice"))
    mirror = Mirror(tmp_path / "mirror.git", Remote(origin.folder.as_uri()), {})
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)

    resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, usual[1]))
    try:
        with pytest.raises(GitError):
            mirror.require(commit)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    assert not mirror.has(commit)
    assert list(mirror.path.glob("objects/pack/*")) == []
    mirror.require(commit)
    assert mirror.tree(commit)["large"].data == large


def test_a_fetch_past_the_limit_is_ended_and_not_soon_tried_again(tmp_path, monkeypatch):
    monkeypatch.setattr("regreen_repo.mirror.MAX_FETCH_GIB", 1 / 1024)
    origin = Repository(tmp_path / "origin.git")
    origin.set_ref("refs/heads/main", commit := origin.commit(None, {"large": os.urandom(4 << 20)}, "Start", "alice"))
    mirror = Mirror(tmp_path / "mirror.git", Remote(origin.folder.as_uri()), {})

    with pytest.raises(TooLarge, match="one fetch brings more than"):
        mirror.require(commit)
    assert list(mirror.path.glob("objects/pack/*")) == []

    origin.set_ref("refs/heads/main", small := origin.commit(None, {"small": "1"}, "Start again", "alice"))
    with pytest.raises(TooLarge):
        mirror.require(small)
    os.utime(mirror.path / "too-large", (0, 0))
    mirror.require(small)


@pytest.mark.parametrize("seed", range(10))
def test_changed_paths_are_those_that_git_names(tmp_path, seed):
    rng, origin = random.Random(seed), Repository(tmp_path / "origin.git")
    old, new = (origin.commit(None, random_files(rng), "Some", "alice") for _ in range(2))
    mirror = Mirror(origin.folder, Remote(origin.folder.as_uri()), {})

    named = mirror.git("diff-tree", "-r", "--name-only", old, new).decode().split()
    assert mirror.changed_paths(old, new) == sorted(named)
