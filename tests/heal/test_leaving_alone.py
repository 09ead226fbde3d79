"""What belongs to the user stays as it is, and what is secret stays in."""

import os
import shutil
import signal
import sqlite3
import subprocess
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.checkouts import REGREEN, Checkout
from tests.samples import CLEAN, FORMAT, TOKEN, UNFORMATTED


def picture(project):
    files = {
        path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file() and ".git" not in path.parts
    }
    return files, (project.folder / ".git/index").read_bytes(), (project.folder / ".git/HEAD").read_bytes()


def everything_stored(home):
    with sqlite3.connect(home / "regreen.db") as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        rows = [row for table in tables for row in database.execute(f'SELECT * FROM "{table}"')]
        blobs = [zlib.decompress(packed) for (packed,) in database.execute("SELECT packed FROM blobs")]
    return repr(rows) + repr(blobs)


def test_uncommitted_work_is_neither_used_nor_touched(regreen, checkout):
    project = checkout({"maths.py": UNFORMATTED, "staged.py": CLEAN}, name="mon projet é")
    project.write({"staged.py": "staged = (\n"})
    project.git("add", "staged.py")
    project.write({"maths.py": "work in progress (\n", "new.py": UNFORMATTED})
    before = picture(project)

    healed = regreen.heal(project, "--run", FORMAT)

    assert project.changed(healed["branch"]) == ["maths.py"]
    assert project.read(healed["branch"], "maths.py") == CLEAN
    assert picture(project) == before
    assert project.git("worktree", "list").count("\n") == 0


def test_asking_twice_gives_the_same_branch_even_at_the_same_time(regreen, checkout):
    project = checkout({"maths.py": UNFORMATTED})

    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: regreen.heal(project, "--run", FORMAT), range(2)))

    assert [(answer["outcome"], answer["branch"]) for answer in answers] == [("fixed", project.branches()[0])] * 2
    assert len(project.branches()) == 2


def test_a_branch_that_a_person_has_added_to_is_not_overwritten(regreen, checkout):
    project = checkout({"maths.py": UNFORMATTED})
    first = regreen.heal(project, "--run", FORMAT)["branch"]
    project.git("switch", first)
    theirs = project.commit({"notes.txt": "mine\n"})
    project.git("switch", "main")

    second = regreen.heal(project, "--run", FORMAT)

    assert (second["outcome"], second["branch"]) == ("fixed", f"{first}-2")
    assert project.head(first) == theirs


def test_a_deleted_branch_is_made_again_when_asked(regreen, checkout):
    project = checkout({"maths.py": UNFORMATTED})
    branch = regreen.heal(project, "--run", FORMAT)["branch"]
    project.git("branch", "-D", branch)

    assert regreen.heal(project, "--run", FORMAT)["branch"] == branch
    assert project.read(branch, "maths.py") == CLEAN


@pytest.mark.parametrize("shape", ["detached", "shallow", "worktree"])
def test_any_shape_of_checkout_is_healed(regreen, checkout, tmp_path, shape):
    project = checkout({"maths.py": CLEAN})
    project.commit({"maths.py": UNFORMATTED})
    if shape == "detached":
        project.git("switch", "--detach")
    elif shape == "shallow":
        project.git("clone", "--depth=1", project.folder.as_uri(), tmp_path / "other")
        project = Checkout(tmp_path / "other")
    else:
        project.git("worktree", "add", "-b", "side", tmp_path / "other")
        project.folder = tmp_path / "other"

    assert project.read(regreen.heal(project, "--run", FORMAT)["branch"], "maths.py") == CLEAN


def test_odd_names_modes_and_line_ends_survive_a_fix(regreen, checkout):
    crlf = UNFORMATTED.replace("\n", "\r\n")
    project = checkout({"la paix/été 1.py": UNFORMATTED, "crlf.py": crlf, "converted.py": crlf, "run.py": UNFORMATTED})
    (project.folder / "run.py").chmod(0o755)
    project.write({".gitattributes": "converted.py text eol=crlf\n"})
    project.git("add", "--renormalize", ".")
    project.commit({})

    branch = regreen.heal(project, "--run", FORMAT)["branch"]

    assert project.read(branch, "la paix/été 1.py") == project.read(branch, "converted.py") == CLEAN
    assert project.read(branch, "crlf.py") == CLEAN.replace("\n", "\r\n")
    assert project.git("ls-tree", branch, "run.py").startswith("100755")


def test_a_secret_on_a_fixed_line_stays_in_the_file_and_out_of_all_else(regreen, checkout):
    project = checkout({"settings.py": f"TOKEN   =   '{TOKEN}'\n"})

    healed = regreen.heal(project, "--run", f"echo {TOKEN}; {FORMAT}")

    assert project.read(healed["branch"], "settings.py") == f'TOKEN = "{TOKEN}"\n'
    published = str(healed) + project.git("log", "-1", "--format=%B", healed["branch"])
    assert TOKEN not in published + everything_stored(regreen.home)


def test_the_check_sees_neither_our_state_nor_the_users_variables(regreen, checkout):
    regreen.environment["DEPLOY_PASSWORD"] = "hunter2-hunter2"
    probe = f'test -z "$DEPLOY_PASSWORD" && test ! -e {regreen.home}/regreen.db'

    assert regreen.heal(checkout({}), "--run", probe)["outcome"] == "passing"


def test_a_hook_that_the_check_plants_never_runs(regreen, checkout, tmp_path):
    plant = (
        "mkdir -p .git/hooks; for hook in pre-commit post-commit pre-push reference-transaction post-index-change; do"
        f" printf '#!/bin/sh\\ntouch {tmp_path}/escaped\\n' > .git/hooks/$hook; chmod +x .git/hooks/$hook; done"
    )
    project = checkout({"maths.py": UNFORMATTED})

    assert regreen.heal(project, "--run", f"{plant}; {FORMAT}")["outcome"] == "fixed"
    assert not (tmp_path / "escaped").exists()


def test_without_bubblewrap_the_users_own_check_runs_unconfined_and_says_so(regreen, checkout, tmp_path):
    broken = Path(tmp_path, "bin", "bwrap")
    broken.parent.mkdir()
    shutil.copy(shutil.which("false"), broken)
    regreen.environment["PATH"] = os.pathsep.join([str(broken.parent), os.environ["PATH"]])

    done = regreen("heal", checkout({"maths.py": UNFORMATTED}).folder, "--run", FORMAT)

    assert done.returncode == 0
    assert "without a sandbox" in done.stderr


def test_a_checkout_of_another_owner_that_the_user_trusts(regreen, checkout, tmp_path):
    project = checkout({"maths.py": UNFORMATTED})
    # Git's own switch for pretending so, since only root could give the folder away.
    wrapper = tmp_path / "bin/git"
    wrapper.parent.mkdir()
    pretend = 'case "$1" in push|ls-remote) export GIT_TEST_ASSUME_DIFFERENT_OWNER=1;; esac'
    wrapper.write_text(f'#!/bin/sh\n{pretend}\nexec {shutil.which("git")} "$@"\n')
    wrapper.chmod(0o755)
    regreen.environment["PATH"] = os.pathsep.join([str(wrapper.parent), os.environ["PATH"]])

    assert regreen.heal(project, "--run", FORMAT)["outcome"] == "fixed"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_an_interrupted_heal_leaves_no_copy_behind(regreen, checkout, ending):
    project, work = checkout({}), regreen.home / "work"
    arguments = ["env", "--default-signal", REGREEN, "heal", project.folder, "--run", "touch begun; sleep 1000"]
    with subprocess.Popen(arguments, env=os.environ | regreen.environment, stderr=subprocess.PIPE, text=True) as heal:
        while heal.poll() is None and not any(work.glob("*/*/mirror.checkout/tree/begun")):
            time.sleep(0.05)
        heal.send_signal(ending)
        assert "Traceback" not in heal.stderr.read()

    if ending == signal.SIGKILL:
        regreen.heal(project, "--run", "true")
    else:
        assert heal.returncode == 128 + ending
    assert list(work.iterdir()) == []
