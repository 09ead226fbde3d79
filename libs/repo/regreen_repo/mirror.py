"""A bare copy of a repository. It holds nothing that cannot be fetched or built again."""

import re
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pygit2
from filelock import FileLock
from pygit2.enums import RepositoryOpenFlag

from regreen_repo.git import GitError, access_to, git
from regreen_repo.remote import Remote
from regreen_repo.sizes import excess_of
from regreen_repo.trees import TreeFiles, changed_paths

MAX_FETCH_GIB = 10
REFUSAL_SECONDS = 3600
"""For so long, a fetch that passed the limit is not tried again."""

_JUST_THIS_FOLDER = RepositoryOpenFlag.NO_SEARCH | RepositoryOpenFlag.BARE | RepositoryOpenFlag.NO_DOTGIT


class MissingCommit(LookupError):
    pass


class TooLarge(MissingCommit):
    """It is as little use as one that is missing."""


class PushRefused(RuntimeError):
    pass


@dataclass(frozen=True)
class Commit:
    id: str
    tree: str
    parents: tuple[str, ...]
    message: str
    author_email: str


class Mirror:
    def __init__(self, path: Path, remote: Remote, network: Mapping[str, str]) -> None:
        self.path = path
        self._remote = remote
        self._environment = {"GIT_DIR": str(path), **network, **access_to(remote)}
        if not path.exists():
            with self._turn():
                self._create()
        self.objects = pygit2.Repository(str(path), _JUST_THIS_FOLDER)
        # They point back at it, so its memory and its folder's lock would be held until a full garbage collection.
        del self.objects.branches, self.objects.references, self.objects.remotes, self.objects.submodules

    def _turn(self) -> FileLock:
        return FileLock(self.path.with_suffix(".lock"))

    def _create(self) -> None:
        if self.path.exists():
            return
        unfinished = self.path.with_suffix(".new")
        shutil.rmtree(unfinished, ignore_errors=True)
        git("init", "--bare", "--template=", unfinished, cwd=self.path.parent)
        if local := self._remote.git_folder:
            # Borrowing a local repository's objects costs nothing, however long its history is.
            (unfinished / "objects/info/alternates").write_bytes(bytes(local / "objects") + b"\n")
            if (local / "shallow").exists():
                shutil.copy(local / "shallow", unfinished)
        unfinished.rename(self.path)

    def git(self, *arguments: str | Path, stdin: bytes = b"", environment: Mapping[str, str] = {}) -> bytes:
        return git(*arguments, cwd=self.path, stdin=stdin, environment={**self._environment, **environment})

    def require(self, *commits: str | None, ref: str | None = None) -> None:
        """Fetch the commits that are not here yet. `ref` is where to look for one that is on no branch."""
        wanted = [commit for commit in commits if commit]
        if not all(map(self.has, wanted)):
            self._bring(wanted, ref)
        # A checkout on this machine has shown that it fits, and may lack the files of old commits.
        for commit in () if self._remote.git_folder else wanted:
            if excess := excess_of(self.objects, self.tree(commit)):
                raise TooLarge(f"commit {commit[:12]} is too large for Regreen: it has {excess}")

    def _bring(self, wanted: list[str], ref: str | None) -> None:
        with self._turn():
            if not all(map(self.has, wanted)):
                self._fetch("--prune", "+refs/heads/*:refs/heads/*")
            if ref and not all(map(self.has, wanted)):
                self._fetch(f"+{ref}:refs/borrowed/{ref}")
        if missing := [commit for commit in wanted if not self.has(commit)]:
            raise MissingCommit(f"commit {missing[0][:12]} is no longer in the repository")

    def _fetch(self, *what: str) -> None:
        refused, limit = self.path / "too-large", int(MAX_FETCH_GIB * 2**30)
        excess = TooLarge(f"the repository is too large for Regreen: one fetch brings more than {MAX_FETCH_GIB} GiB")
        if refused.exists() and time.time() - refused.stat().st_mtime < REFUSAL_SECONDS:
            raise excess
        try:
            options = ("--quiet", "--no-tags", "--no-write-fetch-head", self._remote.url, *what)
            git("fetch", *options, cwd=self.path, environment=self._environment, largest_file=limit)
        except GitError:
            # Git leaves an unfinished pack for two weeks, and each try would add one.
            unfinished = {pack: pack.stat().st_size for pack in self.path.glob("objects/pack/tmp_pack_*")}
            for pack in unfinished:
                pack.unlink()
            if max(unfinished.values(), default=0) >= limit:
                refused.touch()
                raise excess from None
            raise

    def has(self, commit: str) -> bool:
        try:
            return commit in self.objects
        except ValueError:
            return False

    def remote_branches(self, prefix: str) -> dict[str, str]:
        """The head of each branch whose name starts so, as the remote has it now."""
        listing = self.git("ls-remote", "--heads", self._remote.url, f"refs/heads/{prefix}*")
        lines = (line.split("\t") for line in listing.decode(errors="replace").split("\n") if line)
        return {ref.removeprefix("refs/heads/"): commit for commit, ref in lines}

    def push(self, commit: str, branch: str, expected: str | None, via: Remote) -> bool:
        """Create the branch, or advance it from `expected`. False if the branch is somewhere else."""
        if expected and not self.contains(commit, expected):
            raise PushRefused("that would drop commits from the branch")
        return self._update(commit, branch, expected, via)

    def delete(self, branch: str, expected: str, via: Remote) -> bool:
        """False if the branch is somewhere else."""
        return self._update("", branch, expected, via)

    def _update(self, commit: str, branch: str, expected: str | None, via: Remote) -> bool:
        ref = f"refs/heads/{branch}"
        lease = f"--force-with-lease={ref}:{expected or ''}"
        try:
            self.git("push", "--porcelain", lease, via.url, f"{commit}:{ref}", environment=access_to(via))
        except GitError as error:
            if "(stale info)" in error.output:
                return False
            if "rejected]" in error.output or "error: 403" in str(error):
                raise PushRefused(" ".join(f"{error} {error.output}".split())) from None
            raise
        return True

    def commit(self, commit: str) -> Commit:
        return _described(self.objects[commit].peel(pygit2.Commit))

    def blob(self, blob_id: str) -> bytes:
        return self.objects[blob_id].read_raw()

    def tree(self, commit_or_tree: str) -> pygit2.Tree:
        return self.objects[commit_or_tree].peel(pygit2.Tree)

    def files(self, commit_or_tree: str) -> TreeFiles:
        return TreeFiles(self.tree(commit_or_tree))

    def contains(self, commit: str, ancestor: str) -> bool:
        return commit == ancestor or self.objects.descendant_of(commit, ancestor)

    def fork_point(self, one: str, other: str) -> str | None:
        base = self.objects.merge_base(one, other)
        return str(base) if base else None

    def history(self, commit: str, since: str, limit: int) -> Iterator[Commit]:
        """The commits after `since`, newest first."""
        walker = self.objects.walk(commit)
        walker.hide(since)
        return map(_described, islice(walker, limit))

    def first_parents(self, commit: str, since: str, limit: int) -> list[str]:
        """The branch's own last commits after `since`, oldest first."""
        return self.git("rev-list", "--first-parent", "--reverse", f"-{limit}", f"{since}..{commit}").decode().split()

    def grep(self, commit: str, text: str, limit: int) -> list[tuple[str, int, str]]:
        """The path, number and text of lines that hold `text`."""
        try:
            found = self.git("grep", "-z", "-n", "-I", "-F", "--max-count=5", "-e", text, commit)
        except GitError:
            return []
        hits = re.finditer(r"[0-9a-f]+:([^\0]*)\0(\d+)\0(.*)\n", found.decode(errors="replace"))
        return [(hit[1], int(hit[2]), hit[3]) for hit in islice(hits, limit)]

    def last_to_touch(self, commit: str, since: str, path: str, line: int) -> str | None:
        """The commit after `since` that wrote this line, if one did."""
        try:
            blamed = self.git("blame", "--porcelain", f"-L{line},{line}", f"{since}..{commit}", "--", path)
        except GitError:
            return None
        return None if b"\nboundary\n" in blamed else blamed.split()[0].decode()

    def commits_touching(self, commit: str, since: str, path: str) -> list[str]:
        """Newest first."""
        return self.git("rev-list", "--no-merges", f"{since}..{commit}", "--", path).decode().split()

    def changed_paths(self, old: str, new: str) -> list[str]:
        return sorted(changed_paths(self.tree(old), self.tree(new)))

    def diff(self, old: str, new: str, paths: Iterable[str] = ()) -> bytes:
        return self.git("diff-tree", "--patch", "--binary", "--no-renames", old, new, "--", *paths)

    def start_of_diff(self, old: str, new: str, limit: int) -> str:
        """Whole lines, to be read. A binary file is only named, since no secret in it would be recognised."""
        with tempfile.NamedTemporaryFile(dir=self.path) as whole:
            options = ("--patch", "--no-renames", f"--output={whole.name}")
            self.git("-c", "core.bigFileThreshold=64m", "diff-tree", *options, old, new)
            return whole.read(limit).rpartition(b"\n")[0].decode(errors="replace")


def _described(commit: pygit2.Commit) -> Commit:
    message = commit.raw_message.decode(errors="replace")
    email = commit.author.raw_email.decode(errors="replace")
    return Commit(str(commit.id), str(commit.tree_id), tuple(map(str, commit.parent_ids)), message, email)
