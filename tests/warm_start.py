"""Runs `regreen` in a process of its own, forked from one that has done the importing.

Importing takes a second, and three with a model, which is more than most commands take after it.
"""

import atexit
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
from contextlib import chdir
from functools import cache
from multiprocessing import connection, forkserver
from pathlib import Path

# Benchmarks and demos share the tests' kit, and must start it as a user does.
IS_WANTED = "PYTEST_VERSION" in os.environ
# Only one thread can read how a process ended.
_reaping = threading.Lock()


@cache
def _context():
    forkserver.set_forkserver_preload(["tests.warm_imports"])
    with chdir(Path(__file__).parent.parent):
        forkserver.ensure_running()
    return multiprocessing.get_context("forkserver")


class Forked:
    """The part of `subprocess.Popen` that tests use. Its three streams are paths."""

    def __init__(self, args, cwd, env, stdin, stdout, stderr):
        self.args = args
        cwd, *streams = map(os.path.abspath, (cwd, stdin, stdout, stderr))
        with _reaping:
            self._process = _context().Process(target=_main, args=(args, cwd, env, streams), daemon=True)
            self._process.start()
        self.pid = self._process.pid

    def poll(self):
        with _reaping:
            return self._process.exitcode

    def wait(self, timeout=None):
        if not connection.wait([self._process.sentinel], timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self._process.kill()


def run(args, cwd, env, input, timeout):
    """Like `subprocess.run`, with the output captured as text."""
    with tempfile.TemporaryDirectory(prefix="regreen-streams-") as folder:
        stdin, stdout, stderr = (Path(folder, name) for name in ("in", "out", "error"))
        stdin.write_text(input)
        child = Forked(args, cwd, env, stdin, stdout, stderr)
        try:
            return subprocess.CompletedProcess(args, child.wait(timeout), stdout.read_text(), stderr.read_text())
        finally:
            child.kill()


def _main(args, cwd, env, streams):
    from regreen.main import main

    for number, path in enumerate(streams):
        with Path(path).open("a" if number else "r") as file:
            os.dup2(file.fileno(), number)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    sys.argv = args
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    try:
        main()
    finally:
        atexit._run_exitfuncs()
