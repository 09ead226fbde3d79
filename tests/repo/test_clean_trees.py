import mmap
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from regreen_checks.clean_trees import clean_tree
from regreen_repo.mirror import Mirror
from regreen_repo.remote import Remote
from regreen_sandbox import folders
from regreen_sandbox.changes import LARGEST_COMPARED, Snapshot
from tests.forges.repository import Repository, git
from tests.repo.generating import random_files

FILES = {"top": "1\n", "src/one": "1\n", "src/deep/two": "2\n", "docs/one": "3\n", "left/alone": "4\n"}


@pytest.fixture
def origin(tmp_path):
    return Repository(tmp_path / "origin.git")


@pytest.fixture
def mirror(origin):
    return Mirror(origin.folder, Remote(origin.folder.as_uri()), {})


def everything_in(tree):
    paths = (path for path in [tree, *tree.rglob("*")] if path.relative_to(tree).parts[:1] != (".git",))
    return {
        str(path.relative_to(tree)): (path.lstat().st_mode, os.listxattr(path), path.is_file() and path.read_bytes())
        for path in paths
    }


def as_git_checks_out(origin, commit):
    (folder := origin.folder.with_name(commit)).mkdir()
    origin.check_out(commit, folder)
    return everything_in(folder)


@pytest.mark.parametrize(
    "script",
    [
        "cp -p top ../same; echo 9 > top; touch -r ../same top",
        "mkdir -p build/x src/.git; touch build/x/y src/.git/HEAD src/new; mkfifo src/pipe; chmod 0 build/x build",
        "mv src other; mv docs src; mv other docs",
        "mv src ../outside; ln -s ../outside src",
        "rm -r src top; touch src; mkdir top",
        "chmod +x top; chmod 0 src/deep; chmod 700 docs .",
        "ln top docs/second-name",
        "echo '* eol=crlf' > .gitattributes; rm top; git config core.autocrlf true; git rm -q docs/one",
        """python3 -c "import os; os.setxattr('src', 'user.overlay.opaque', b'y')" """,
    ],
)
def test_nothing_that_a_job_did_reaches_the_next(origin, mirror, script):
    commit = origin.commit(None, FILES, "Start", "alice")
    with clean_tree(mirror, commit) as tree:
        subprocess.run(["bash", "-ec", script], cwd=tree, check=True)

    with clean_tree(mirror, commit) as tree:
        assert everything_in(tree) == as_git_checks_out(origin, commit)
        assert git(tree, "status", "--porcelain") == ""


def test_it_follows_commits_and_writes_only_what_differs(origin, mirror):
    rng, written = random.Random(1), set()
    for _ in range(12):
        commit = origin.commit(None, FILES | random_files(rng), "Some", "alice")
        with clean_tree(mirror, commit) as tree:
            assert everything_in(tree) == as_git_checks_out(origin, commit)
            assert (git(tree, "log", "--format=%H"), git(tree, "status", "--porcelain")) == (commit, "")
            git(tree, "fsck")
            written.add((tree / "left/alone").stat().st_ctime_ns)
            subprocess.run(["rm", "-rf", rng.choice("abc")], cwd=tree, check=True)
    assert len(written) == 1


def test_new_attributes_apply_to_files_that_stay_the_same(origin, mirror):
    first = origin.commit(None, FILES, "Start", "alice")
    second = origin.commit(first, {"src/.gitattributes": "one eol=crlf\n"}, "Line ends", "alice")
    for commit, content in ((first, b"1\n"), (second, b"1\r\n"), (first, b"1\n")):
        with clean_tree(mirror, commit) as tree:
            assert (tree / "src/one").read_bytes() == content


def test_a_tree_whose_process_died_is_made_anew(origin, mirror):
    commit = origin.commit(None, FILES, "Start", "alice")
    with clean_tree(mirror, commit):
        pass
    if not (child := os.fork()):
        try:
            with clean_tree(mirror, commit) as tree:
                (tree / "left/behind").touch()
                os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0

    with clean_tree(mirror, commit) as tree:
        assert everything_in(tree) == as_git_checks_out(origin, commit)


def test_a_folder_that_a_job_emptied_goes_with_its_files(origin, mirror):
    first = origin.commit(None, {"top": "1\n", "old/deep/one": "1\n"}, "Start", "alice")
    second = origin.commit(first, {"old/deep/one": None}, "Remove a package", "alice")
    with clean_tree(mirror, first) as tree:
        subprocess.run(["rm", "-r", "old/deep"], cwd=tree, check=True)

    with clean_tree(mirror, second) as tree:
        assert everything_in(tree) == as_git_checks_out(origin, second)


def test_a_stale_generated_file_is_never_newer_than_its_source(origin, mirror):
    files = {".gitattributes": "* text=auto\n", "api.c": "stale\n", "dos": "1\r\n", "schema": "1\n"}
    first = origin.commit(None, files, "Start", "alice")
    second = origin.commit(first, {"api.c": "wrong\n", "api.h": "new\n", "a/b": "new\n"}, "No fix", "alice")
    seen = set()
    for commit in (first, first, second, first, second):
        with clean_tree(mirror, commit) as tree:
            made, source = ((tree / name).stat().st_mtime_ns for name in ("api.c", "schema"))
            seen.add((made, source))
            assert max(path.stat().st_mtime_ns for path in tree.glob("api.*")) <= source
            assert git(tree, "diff-files", "--name-only", "--", "a*") == ""
            (tree / "api.c").write_text("made again\n")
    assert len(seen) == 1


def test_a_removal_that_was_cut_short_leaves_no_tree(origin, mirror, monkeypatch):
    first = origin.commit(None, FILES, "Start", "alice")
    second = origin.commit(first, {".gitattributes": "top eol=crlf\n", "docs/one": None}, "Line ends", "alice")
    with clean_tree(mirror, first):
        pass

    def die_half_way(folder):
        subprocess.run(["rm", "-r", folder / "own"], check=True)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(folders, "remove", die_half_way)
        clean_tree(mirror, second).__enter__()

    with clean_tree(mirror, second) as tree:
        assert everything_in(tree) == as_git_checks_out(origin, second)
    assert not list(mirror.path.parent.glob("*discarded*"))


def test_a_write_through_a_memory_map_on_tmpfs_is_seen_and_undone():
    files = {"small": "1\n", "large": "1" * (LARGEST_COMPARED + 1), "alone": "1" * (LARGEST_COMPARED + 1)}
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        origin = Repository(Path(folder, "origin.git"))
        mirror = Mirror(origin.folder, Remote(origin.folder.as_uri()), {})
        commit = origin.commit(None, files, "Start", "alice")
        with clean_tree(mirror, commit):
            time.sleep(1)  # Git itself distrusts a file that is as new as its index.
        with clean_tree(mirror, commit) as tree:
            before = Snapshot(tree, ())
            for name in ("small", "large"):
                with (tree / name).open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
                    mapped[0] += 1
            changed = before.changes(4 * LARGEST_COMPARED).files
            assert {name: file.content[:1] for name, file in changed.items()} == {"small": b"2", "large": b"2"}

        with clean_tree(mirror, commit) as tree:
            assert {name: (tree / name).read_text()[0] for name in files} == dict.fromkeys(files, "1")


def test_uv_builds_a_local_package_again_though_its_manifest_is_the_same(origin, mirror, tmp_path):
    manifest = '[project]\nname = "part"\nversion = "1"\n'
    manifest += '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n'
    for number in "12":
        files = {"pyproject.toml": manifest, "requirements.txt": ".", "src/part/__init__.py": number}
        commit = origin.commit(None, files, "Some", "alice")
        with clean_tree(mirror, commit) as tree:
            places = ["--cache-dir", tmp_path / "uv", "--target", tmp_path / number, "--python", sys.executable]
            uv = Path(sys.executable).with_name("uv")
            command = [uv, "pip", "install", "--offline", "--no-config", *places, "-r", "requirements.txt"]
            subprocess.run(command, cwd=tree, check=True)

        assert (tmp_path / number / "part/__init__.py").read_text() == number
