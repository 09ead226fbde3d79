"""A full disk is our own outage. `python -m tests.faults.full_disk` strikes every program, and this only some."""

import subprocess
import sys
from pathlib import Path

from scripts.programs import tool_path

ROOT = Path(__file__).parents[2]
# It says nothing of why it fails, and frees the room before it ends.
HOG = """
from regreen_sandbox.host import host_sandbox
from regreen_sandbox.interface import Command, Job
from tests.faults.disks import small_disks

disk = small_disks("hog", state=8)["state"]
(disk / "tree").mkdir()
script = "cat /dev/zero > junk 2> /dev/null || sleep 20; rm junk; exit 1"
host_sandbox(disk / "cache").run(Job(tree=disk / "tree", scope="shop", commands=(Command(script),)))
"""


def run(*arguments, **options):
    return subprocess.run([sys.executable, "-m", *arguments], cwd=ROOT, capture_output=True, text=True, **options)


def test_a_fix_is_proven_though_the_disk_was_full_while_a_check_ran_or_the_patch_was_applied():
    done = run("tests.faults.full_disk", "--as-pid-1", "git apply")

    assert done.returncode == 0, done.stdout + done.stderr
    assert (done.stdout.count("bwrap"), " 0 wrong" in done.stdout) == (3, True)


def test_a_command_that_runs_while_the_disk_is_full_has_no_result(tmp_path):
    (tmp_path / "hog.py").write_text(HOG)

    done = run("hog", env={"PATH": tool_path("bubblewrap"), "PYTHONPATH": str(tmp_path)})

    assert "SandboxLost: its own disk is full" in done.stderr
