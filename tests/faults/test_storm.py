"""A short storm. `make faults` runs the long one."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(("layout", "runs"), [("one", 8), ("mesh", 12)])
def test_every_acknowledged_run_has_exactly_one_outcome_whatever_strikes(layout, runs):
    command = [sys.executable, "-m", "tests.faults.storm", layout, "--runs", str(runs), "--seed", "1"]

    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert all(words in done.stdout for words in (f"{runs} red runs", " 0 wrong", "kill -9", "fill the disk"))
