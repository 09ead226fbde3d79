"""Real git checkouts, and the real command run on them."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

from tests import warm_start

REGREEN = str(Path(sysconfig.get_path("scripts"), "regreen"))
_GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "Contributor" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "contributor@example.com" for role in ("AUTHOR", "COMMITTER")},
}


class Checkout:
    def __init__(self, folder, files=None):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main")
        if files is not None:
            self.commit(files)

    def git(self, *arguments):
        done = subprocess.run(
            ["git", *arguments], cwd=self.folder, env=os.environ | _GIT_ENVIRONMENT, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().removesuffix("\n")

    def write(self, files):
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.head()

    def head(self, revision="HEAD"):
        return self.git("rev-parse", revision)

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:short)", "refs/heads").split("\n")

    def read(self, revision, name):
        return self.git("show", f"{revision}:{name}") + "\n"

    def changed(self, branch):
        return self.git("diff", "--name-only", "-z", f"HEAD...{branch}").strip("\0").split("\0")


def run_regreen(*arguments, environment, cwd=".", input=None, timeout=None, warm=warm_start.IS_WANTED):
    command = [REGREEN, *map(str, arguments)]
    options = {"cwd": cwd, "env": os.environ | environment, "input": input or "", "timeout": timeout}
    if warm:
        return warm_start.run(command, **options)
    return subprocess.run(command, capture_output=True, text=True, **options)


def json_lines(done):
    assert "Traceback" not in done.stderr, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]
