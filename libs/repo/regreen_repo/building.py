"""Build trees and commits in a mirror. No repository's hook, filter or setting runs here."""

import os
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from regreen_repo.files import paths_named
from regreen_repo.git import GitError, git, settings
from regreen_repo.mirror import Mirror


class Conflict(RuntimeError):
    pass


@dataclass(frozen=True)
class NewFile:
    content: bytes
    executable: bool = False


@dataclass(frozen=True)
class Author:
    name: str
    email: str
    signing_key: Path | None = None


def commit_tree(mirror: Mirror, tree: str, parents: Sequence[str], message: str, author: Author, at: datetime) -> str:
    facts = {"NAME": author.name, "EMAIL": author.email, "DATE": f"@{int(at.timestamp())} +0000"}
    environment = {f"GIT_{role}_{fact}": value for role in ("AUTHOR", "COMMITTER") for fact, value in facts.items()}
    options = [option for parent in parents for option in ("-p", parent)]
    if author.signing_key:
        options.append(f"--gpg-sign={author.signing_key.absolute()}")
        environment |= settings({"gpg.format": "ssh"})
    return mirror.git("commit-tree", *options, tree, stdin=message.encode(), environment=environment).decode().strip()


def scratch_commit(mirror: Mirror, tree: str, *parents: str) -> str:
    """A commit to check out and never to push. The same tree and parents give the same one."""
    author = Author("Regreen", "regreen@localhost")
    return commit_tree(mirror, tree, parents, "Try a fix", author, datetime(2020, 1, 1, tzinfo=UTC))


@contextmanager
def _staging(mirror: Mirror, start: str) -> Iterator[tuple[Path, dict[str, str]]]:
    with tempfile.TemporaryDirectory(dir=mirror.path) as scratch:
        folder = Path(scratch, "files")
        folder.mkdir()
        environment = {"GIT_DIR": str(mirror.path), "GIT_WORK_TREE": str(folder), "GIT_INDEX_FILE": f"{scratch}/index"}
        git("read-tree", start, cwd=folder, environment=environment)
        yield folder, environment


def with_files(mirror: Mirror, start: str, files: Mapping[str, NewFile | None]) -> str:
    """The tree of `start` with these files written, or for None deleted.

    Git stages them, so that line ends are stored as the repository's attributes ask.
    """
    with _staging(mirror, start) as (folder, environment):
        for path, file in files.items():
            if not (folder / path).resolve().is_relative_to(folder.resolve()):
                raise Conflict(f"{path} is outside the repository")
            if file:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(file.content)
                (folder / path).chmod(0o755 if file.executable else 0o644)
        with_modes = environment | settings({"core.fileMode": "true"})
        listed = b"".join(os.fsencode(path) + b"\0" for path in files)
        git("update-index", "--add", "--remove", "-z", "--stdin", cwd=folder, stdin=listed, environment=with_modes)
        return git("write-tree", cwd=folder, environment=environment).decode().strip()


def not_ignored(mirror: Mirror, start: str, paths: Collection[str]) -> set[str]:
    """Those of the paths that `git add --all` would take."""
    files = mirror.files(start)
    if not (untracked := {path for path in paths if files.read(path) is None}):
        return set(paths)
    with _staging(mirror, start) as (folder, environment):
        for path in {*untracked, *paths_named(files, ".gitignore")}:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(files.read(path) or b"")
        new = git("ls-files", "-z", "--others", "--exclude-standard", cwd=folder, environment=environment)
    return (set(paths) - untracked) | set(os.fsdecode(new).split("\0")[:-1])


def with_patch(mirror: Mirror, start: str, patch: bytes) -> str:
    with _staging(mirror, start) as (folder, environment):
        apply = partial(
            git, "apply", "--cached", "--whitespace=nowarn", cwd=folder, stdin=patch, environment=environment
        )
        try:
            apply()
        except GitError:
            try:
                apply("--check")  # This writes nothing, so it does not blame the patch for a full disk.
            except GitError as error:
                raise Conflict(str(error)) from None
            raise
        return git("write-tree", cwd=folder, environment=environment).decode().strip()


def merged_tree(mirror: Mirror, ours: str, theirs: str, ancestor: str | None = None) -> str:
    """Merge two commits, or with `ancestor` any two trees."""
    if ancestor and mirror.tree(ancestor).id == mirror.tree(ours).id:
        return str(mirror.tree(theirs).id)
    if ancestor:
        index = mirror.objects.merge_trees(mirror.tree(ancestor), mirror.tree(ours), mirror.tree(theirs))
    else:
        index = mirror.objects.merge_commits(mirror.objects[ours].id, mirror.objects[theirs].id)
    if index.conflicts is not None:
        raise Conflict(f"{next(filter(None, next(iter(index.conflicts)))).path} has conflicting changes")
    return str(index.write_tree(mirror.objects))
