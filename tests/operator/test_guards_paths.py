import pygit2
import pytest

from regreen_events.verdicts import Level
from regreen_guards import FileChange, path_objection, review
from regreen_repo.files import EXECUTABLE, SYMLINK
from regreen_repo.trees import TreeFiles
from tests.checkouts import Checkout


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("paths"))
    (checkout.folder / "link").symlink_to("src")
    checkout.commit({"src/a.py": "a = 1\n", "run.sh": "#!/bin/sh\n"})
    checkout.git("update-index", "--add", "--cacheinfo", f"160000,{checkout.head()},vendor/lib")
    return TreeFiles(pygit2.Repository(checkout.folder)[checkout.git("write-tree")])


@pytest.mark.parametrize(
    ("reason", "paths"),
    [
        ("outside the tree", ["../a", "src/../../a", "/a", "C:\\a", "..\\a", "\\\\host\\a", "~/a", ".. /a"]),
        ("into .git", [".git/config", ".GIT/x", "src/.Git", "git~1/x", ".git. /x", ".git::$INDEX_ALLOCATION/x"]),
        ("into .git", [".g\u200cit/x", "\ufeff.git/x", "src\\.git\\x"]),
        ("control character", ["a\nb", "a\0", "a\x1b[0m", "a\u202eb", "a\udcff"]),
        ("plain form", ["", "./a", "src//a.py", "src/", "src\\a.py"]),
        ("too long", ["a" * 256, "a/" * 600 + "a"]),
        ("onto a symbolic link", ["link"]),
        ("through a symbolic link", ["link/a.py", "link/new/b.py"]),
        ("onto a submodule", ["vendor/lib"]),
        ("through a submodule", ["vendor/lib/a.py"]),
        ("in place of a folder", ["src"]),
        ("a file for a folder", ["src/a.py/b"]),
    ],
)
def test_a_bad_path_gets_its_reason(files, reason, paths):
    assert [path for path in paths if reason not in (path_objection(path, files) or "")] == []


@pytest.mark.parametrize("path", ["src/a.py", "new/b.py", ".gitignore", ".github/x", "a..b", "vendor/é ü.py", "linked"])
def test_a_plain_path_may_be_written(files, path):
    assert path_objection(path, files) is None


@pytest.mark.parametrize(
    ("change", "guard"),
    [
        (FileChange("new", None, b"src", after_mode=SYMLINK), "symlink"),
        (FileChange("link", b"src", b"..", SYMLINK, SYMLINK), "symlink"),
        (FileChange("link/b.py", None, b""), "bad-path"),
        (FileChange("LINK/b.py", None, b""), "bad-path"),
    ],
)
def test_a_patch_leaves_links_alone(files, change, guard):
    [verdict] = review([change], by_tool=True, files=files)
    assert (verdict.level, verdict.guard) == (Level.REFUSE, guard)


def test_a_script_may_get_its_run_bit(files):
    change = FileChange("run.sh", b"#!/bin/sh\n", b"#!/bin/sh\n", after_mode=EXECUTABLE)
    assert review([change], by_tool=False, files=files) == []


def test_a_change_is_read_from_two_trees_with_its_modes(files):
    assert FileChange.between(files, files, "link") == FileChange("link", b"src", b"src", SYMLINK, SYMLINK)
