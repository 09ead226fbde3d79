"""A patch on a branch's head, and the commits to test with it and without."""

import re
from collections.abc import Callable

from regreen_events.forge import Revision
from regreen_repo.building import merged_tree, scratch_commit, with_patch
from regreen_repo.mirror import Mirror

SEAL = re.compile(rb"\[redacted ([0-9a-f]{40}):(\d+):(\d+)\]")
"""Stands in a stored patch for a secret that the repository holds: its blob, offset and length."""


def unseal(patch: bytes, read_blob: Callable[[str], bytes]) -> bytes:
    return SEAL.sub(lambda mark: read_blob(mark[1].decode())[int(mark[2]) :][: int(mark[3])], patch)


class Patched:
    """The patch is always against the branch's head. Where the CI tested a merge, so do we."""

    def __init__(self, mirror: Mirror, base: Revision, sealed_patch: bytes | None) -> None:
        self.mirror, self.base = mirror, base
        self.base_tree = self.tree = mirror.commit(base.commit).tree
        if sealed_patch:
            self.tree = with_patch(mirror, base.commit, unseal(sealed_patch, mirror.blob))

    @property
    def is_changed(self) -> bool:
        return self.tree != self.base_tree

    def before(self) -> str:
        return self._as_tested(self.base.commit)

    def after(self) -> str:
        if not self.is_changed:
            return self.before()
        return self._as_tested(scratch_commit(self.mirror, self.tree, self.base.commit))

    def _as_tested(self, commit: str) -> str:
        if (target := self.base.merged_with) is None:
            return commit
        return scratch_commit(self.mirror, merged_tree(self.mirror, commit, target), target, commit)
