"""Somebody with an empty folder and the `regreen` command."""

import uuid
from contextlib import contextmanager

import yaml

from tests.checkouts import json_lines, run_regreen
from tests.samples import CLEAN, FORMAT, RUFF_SETTINGS
from tests.stories.installation import Process, wait_for


def web_url(forge):
    return forge.url if forge.host == "gitea" else forge.server.url


def new_repository(forge, files=None, jobs=None):
    """Its first run has passed."""
    files = {"maths.py": CLEAN, **RUFF_SETTINGS, **(files or {})}
    path = forge.create_repository(f"shop-{uuid.uuid4().hex[:6]}", files, jobs or {"style": FORMAT})
    forge.run_ci(path)
    return path


class Newcomer:
    def __init__(self, tmp_path, warm=True):
        self._process = Process([], tmp_path / "regreen", {})
        self._process.warm = warm
        self.folder, self.url = self._process.folder, self._process.url
        self.file, self.secrets = self.folder / "regreen.yaml", self.folder / "regreen-secrets"
        self.file.unlink()

    def __call__(self, *arguments, **variables):
        environment = self._process.environment | variables
        done = run_regreen(*arguments, environment=environment, cwd=self.folder, warm=self._process.warm)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def lines(self, *arguments, **variables):
        done = self(*arguments, "--json", **variables)
        return done.returncode, json_lines(done)

    def init(self, forge, path, *options, **variables):
        tokens = {"REGREEN_INIT_TOKEN": forge.write_token, "REGREEN_INIT_READ_TOKEN": forge.read_token}
        return self("init", f"{web_url(forge)}/{path}", *options, **tokens | variables)

    def configure(self, forge, path, write=True, **settings):
        self.file.write_text(yaml.safe_dump(forge.settings(write) | {"repositories": [path]} | settings))

    @contextmanager
    def serving(self):
        self._process.start()
        try:
            wait_for("Regreen to start", self._process.is_ready)
            yield self._process
        finally:
            self._process.stop()
