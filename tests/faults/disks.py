"""Small disks that can be filled."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

VARIABLE = "SMALL_DISKS"


def small_disks(module, **megabytes):
    """Their folders by name. To have them, the module runs itself again inside bubblewrap, and exits as that does."""
    if root := os.environ.get(VARIABLE):
        return {name: Path(root, name) for name in megabytes}
    with tempfile.TemporaryDirectory() as root:
        box = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--setenv", VARIABLE, root]
        for name, size in megabytes.items():
            box += ["--size", str(int(size) << 20), "--tmpfs", f"{root}/{name}"]
        sys.exit(subprocess.run([*box, sys.executable, "-m", module, *sys.argv[1:]]).returncode)


def keep_full(disk, seconds):
    """What others free meanwhile is taken too."""
    with (disk / "filler").open("wb", buffering=0) as filler:
        until = None
        while until is None or time.monotonic() < until:
            with suppress(OSError):
                while filler.write(bytes(1 << 20)):
                    pass
            until = until or time.monotonic() + seconds
            time.sleep(0.02)
    (disk / "filler").unlink()
