"""Run the user's own job where nothing can confine it. The environment, limits and clean-up still apply."""

import os
import subprocess
import sys
from pathlib import Path

from regreen_sandbox import folders
from regreen_sandbox.cache import JobCache, Product
from regreen_sandbox.interface import Command, Job
from regreen_sandbox.launch import Places
from regreen_sandbox.watch import Running
from regreen_sandbox.workplace import Machine, Workplace

SUPERVISOR = Path(__file__).with_name("supervisor.py")


class Unconfined(Workplace):
    cache_label = "unconfined"

    def __init__(self, job: Job, machine: Machine, cache: JobCache) -> None:
        super().__init__(job, machine, cache)
        for place, real in self.borrowed.items():
            if place.name == "node_modules":  # Tools write their caches there, and it is the user's.
                folders.copy(real, self.tree / place)
            else:
                (self.tree / place).parent.mkdir(parents=True, exist_ok=True)
                (self.tree / place).symlink_to(real)

    def can_reuse(self, product: Product) -> bool:
        # A virtual environment works only at the path where it was made, and the next tree may lie elsewhere.
        return not any(os.path.lexists(self.tree / keep / "pyvenv.cfg") for keep in product.keeps)

    def start(self, command: Command, is_setup: bool) -> Running:
        path = [self._in_tree(entry) or entry for entry in self.machine.tools.path]
        places = Places(self.tree, self.home, self.temporary, self.cache.downloads, path)
        launcher = self.cache.scratch / "launch"
        self.write_launcher(launcher, command, places, self._python_variables())
        process = subprocess.Popen(
            [sys.executable, "-I", "-S", SUPERVISOR, "/bin/sh", launcher],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        assert process.stdin
        return Running(process, end=process.stdin.close)

    def _in_tree(self, path: Path) -> Path | None:
        real = path.parent.resolve() / path.name
        if self.checkout and real.is_relative_to(self.checkout):
            return self.tree / real.relative_to(self.checkout)
        return None

    def _python_variables(self) -> dict[str, str]:
        """An editable install of the checkout must find the tree's code, and the checkout must get no bytecode."""
        if self.checkout is None:
            return {}
        sources = [str(moved) for source in self.machine.tools.sources if (moved := self._in_tree(source))]
        return {"PYTHONDONTWRITEBYTECODE": "1"} | ({"PYTHONPATH": os.pathsep.join(sources)} if sources else {})
