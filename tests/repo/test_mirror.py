import os
import resource

import pytest

from regreen_repo.git import GitError
from regreen_repo.mirror import Mirror
from regreen_repo.remote import Remote
from tests.forges.repository import Repository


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
    mirror.require(commit)
    assert mirror.tree(commit)["large"].data == large
