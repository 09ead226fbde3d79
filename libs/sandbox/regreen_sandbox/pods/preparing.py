"""The pod's init container: lay out the volume, so that a step's image needs nothing but a shell."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from regreen_sandbox.pods import layout
from regreen_sandbox.pods.layout import LENT, STEP

# It is its container's first process, so when it exits the kernel ends the rest. The agent holds the turn's other
# end for as long as it lives, and so a command ends soon after the operator has gone.
_WAIT = f"""
exec 3<{STEP / layout.TURN}
read -r _ <&3 || exit 1
(read -r _ <&3; [ $$ = 1 ] && kill -9 -1) &
exec 3<&- >{STEP / layout.OUTPUT} 2>&1
. {STEP / layout.LAUNCHER}
"""


def prepare(steps: int) -> None:
    for folder in (layout.TREE, layout.HOME, layout.DOWNLOADS, layout.TEMPORARY, LENT / "bin", LENT / "lib"):
        folder.mkdir(parents=True)
    for number in range(steps):
        (folder := layout.STEPS / str(number)).mkdir(parents=True)
        (folder / layout.WAIT).write_text(_WAIT)
        os.mkfifo(folder / layout.TURN)
        os.mkfifo(folder / layout.OUTPUT)
    for program in ("/bin/bash", "/usr/bin/env"):
        _lend(Path(program))


def _lend(program: Path) -> None:
    """With its own loader and libraries, it runs on any Linux."""
    needs = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
    loader = re.findall(r"(?m)^\s*(/\S+)", needs)[0]
    for file in (program, *map(Path, re.findall(r"\s(/\S+)", needs))):
        shutil.copy(file, LENT / "lib" / file.name)
    lib, wrapper = LENT / "lib", LENT / "bin" / program.name
    start = f"{lib / Path(loader).name} --library-path {lib} {lib / program.name}"
    wrapper.write_text(f'#!/bin/sh\nexec {start} "$@"\n')
    wrapper.chmod(0o755)
