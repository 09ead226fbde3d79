"""A repository with no server beside it, where each event is a CI job that runs `regreen ci`."""

import io
import itertools
import json
import logging
import os
from contextlib import redirect_stdout
from unittest import mock

from regreen.main import app
from tests.flows.automated import files_with, our_comment
from tests.forges.github.access import Grant
from tests.forges.records import BOT, PERSON
from tests.samples import CLEAN, FORMAT, RUFF_SETTINGS

ACTIONS_BOT, JOB_TOKEN = "github-actions[bot]", "ghs_" + "0fTheJ0b" * 5
# As in templates/regreen.github.yml, but for starting workflows.
PERMISSIONS = dict.fromkeys(("contents", "checks", "metadata"), "read") | dict.fromkeys(
    ("actions", "issues", "pull_requests"), "write"
)

_numbers = itertools.count(1)


class Serverless:
    def __init__(self, forge, folder, *rules, **variables):
        self.forge, self.folder, self.host = forge, folder, forge.host
        files = {"maths.py": CLEAN, **RUFF_SETTINGS, **files_with(forge, *rules)}
        self.path = forge.create_repository(f"lone-{next(_numbers)}", files, {"style": FORMAT})
        forge.run_ci(self.path)
        connection = forge.settings(write=True)[self.host]
        self.author = ACTIONS_BOT if self.host == "github" else BOT
        if self.host == "gitlab":
            job = {"GITLAB_CI": "true", "CI_PROJECT_PATH": self.path, "CI_API_V4_URL": connection["api_url"]}
        else:
            job = {"GITHUB_ACTIONS": "true", "GITHUB_REPOSITORY": self.path, "GITHUB_API_URL": connection["api_url"]}
        if self.host == "github":
            forge.access.grants[JOB_TOKEN] = Grant(ACTIONS_BOT, PERMISSIONS)
            job["GITHUB_TOKEN"] = JOB_TOKEN
        else:
            job[f"REGREEN_{self.host.upper()}__TOKEN"] = connection["token"]
        others = dict.fromkeys(("GITLAB_CI", "GITHUB_ACTIONS", "GITHUB_TOKEN"), "")
        others["GITEA_ACTIONS"] = "true" if self.host == "gitea" else ""
        self.variables = others | job | {"REGREEN_HOME": str(folder / "state")} | variables

    def job(self, *arguments, code=0, **variables):
        """What it prints, as `kind: text` lines. It runs in this process, to save importing it for each job."""
        printed = io.StringIO()
        with mock.patch.dict(os.environ, self.variables | variables), redirect_stdout(printed):
            try:
                assert app(["ci", "--json", *arguments], standalone_mode=False) == code, printed.getvalue()
            finally:
                logging.disable(logging.NOTSET)
        return "\n".join("{kind}: {text}".format_map(json.loads(line)) for line in printed.getvalue().splitlines())

    def event(self, name, **fields):
        """The variables of a job for the forge's latest event of this name whose payload has these fields."""
        self.forge.hooks.wait()
        for hook in reversed(self.forge.hooks.emitted):
            if hook.headers[f"x-{self.host}-event"] == name and fields.items() <= json.loads(hook.body).items():
                (self.folder / "event.json").write_bytes(hook.body)
                return {"GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(self.folder / "event.json")}
        raise AssertionError(f"there was no {name} event")

    def hold_open(self, run):
        """The run as a last job of its own sees it. Gives that job's variables."""
        run.status = "pending"
        run.jobs.append(type(run.jobs[0])("regreen", id=next(self.forge.ids), native={"allow_failure": True}))
        if self.host == "github":
            return {"GITHUB_RUN_ID": str(run.id)}
        variables = {"CI_PIPELINE_ID": str(run.id), "CI_COMMIT_SHA": run.commit, "GITLAB_USER_LOGIN": PERSON}
        if run.trigger == "push":
            return variables | {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": run.branch}
        request = {"CI_MERGE_REQUEST_IID": str(run.pull.number), "CI_MERGE_REQUEST_PROJECT_PATH": self.path}
        return variables | request | {"CI_PIPELINE_SOURCE": "merge_request_event"}

    def run_ci(self):
        """Gives the variables of the job that follows the last run."""
        run = self.forge.run_ci(self.path)[-1]
        if self.host != "gitlab":
            return self.event("workflow_run", action="completed")
        variables = self.hold_open(run)
        # It must not be run again with the next commit's.
        run.status = "running"
        return variables

    def push(self, files, branch="main"):
        self.forge.push(self.path, branch, files)
        return self.run_ci()

    def said(self, number, issue=False):
        return our_comment(self.forge, self.path, number, issue, self.author)

    @property
    def issues(self):
        return self.forge.issues(self.path)
