"""The driver for a real Gitea. Its webhooks pass through a relay, which lets us wait for them and hold them."""

import json
import sqlite3
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx

from tests.forges.gitea.people import People, wait_until
from tests.forges.gitea.runner import Runner
from tests.forges.gitea.server import PASSWORD, READ_SCOPES, WRITE_SCOPES, Account, gitea_server
from tests.forges.hooks import Hook
from tests.forges.records import BOT, OWNER, PERSON, READER, STRANGER, Comment, Dispatch, Issue, Job, Pull, Run
from tests.forges.repository import Repository, git
from tests.forges.server import Server
from tests.forges.workflows import write_workflow

EVENTS = ["push", "workflow_run", "workflow_job", "issues", "issue_label", "issue_comment", "pull_request"]
EVENTS += ["pull_request_sync", "pull_request_label", "pull_request_comment", "pull_request_review"]
STATUSES = {"success": "passed", "failure": "failed", "cancelled": "cancelled", "skipped": "skipped"}


@contextmanager
def real_gitea():
    with (
        tempfile.TemporaryDirectory(prefix="regreen-gitea-") as folder,
        Server() as relay,
        gitea_server(Path(folder, "server")) as url,
    ):
        forge = Gitea(url, relay, Path(folder))
        try:
            yield forge
        finally:
            forge.hooks.base_url = None
            forge.hooks.close()


class Gitea(People):
    host = ci = "gitea"
    can_rerun = False
    webhook_secret = "gitea-webhook-secret"

    def __init__(self, url, relay, folder):
        super().__init__()
        self.url, self._relay, self._folder = url, relay, folder
        self.api = Account(url, PERSON)
        self.read_token = Account(url, READER).new_token("regreen", READ_SCOPES)
        self.write_token = Account(url, BOT).new_token("regreen", WRITE_SCOPES)
        self._runners, self.events = {}, []
        relay.add("POST", "/", self._receive)

    def settings(self, write):
        token = self.write_token if write else self.read_token
        return {"gitea": {"api_url": f"{self.url}/api/v1", "token": token, "webhook_secret": self.webhook_secret}}

    def ci_files(self, jobs):
        return {".gitea/workflows/ci.yml": write_workflow(jobs)} if jobs else {}

    def repository(self, path):
        mirror = Repository(self._folder / "mirrors" / path)
        original = Repository(self._stored(path))
        if mirror.refs() != original.refs():
            git(mirror.folder, "fetch", "--prune", original.folder, "+refs/*:refs/*")
        return mirror

    def protect(self, path, branch):
        self.api("POST", f"/repos/{path}/branch_protections", {"rule_name": branch, "enable_push": True})

    def open_pull_request(self, path, branch, base="main", title="A change", body="", draft=False, by=PERSON):
        text = {"title": f"WIP: {title}" if draft else title, "body": body}
        return self._propose(self.account(by), path, {"head": branch, "base": base, **text})

    def open_fork_pull_request(self, path, branch, files):
        stranger = Account(self.url, STRANGER)
        fork = stranger("POST", f"/repos/{path}/forks", {})["full_name"]
        repository = self.repository(path)
        commit = repository.commit("main", files, "Change", STRANGER)
        git(repository.folder, "push", self._git_url(fork, STRANGER), f"+{commit}:refs/heads/{branch}")
        return self._propose(stranger, path, {"head": f"{STRANGER}:{branch}", "base": "main", "title": "A change"})

    def push_to_fork(self, path, branch, files):
        fork, repository = f"{STRANGER}/{path.partition('/')[2]}", self.repository(path)
        [pull] = [p for p in self.pull_requests(path) if (p.fork, p.branch, p.state) == (fork, branch, "open")]
        commit = repository.commit(pull.commit, files, "Change", STRANGER)
        with self.announced(path, "synchronized", pull.number):
            git(repository.folder, "push", self._git_url(fork, STRANGER), f"{commit}:refs/heads/{branch}")
        return commit

    def merge(self, path, number):
        def merged():
            try:
                self.api("POST", f"/repos/{path}/pulls/{number}/merge", {"Do": "merge"})
            except httpx.HTTPStatusError as error:
                if "try again later" not in str(error):
                    raise
                return False
            return True

        wait_until(merged, "the check for conflicts")
        pull = self.api("GET", f"/repos/{path}/pulls/{number}")
        self._await_event(path, action="closed", number=number)
        self._await_push(path, f"refs/heads/{pull['base']['ref']}", pull["merge_commit_sha"])
        return pull["merge_commit_sha"]

    def dispatches(self, path):
        # The API does not tell a run's inputs.
        asked = "select workflow_id, ref, event_payload from action_run where id = ?"
        started = [run["id"] for run in self._raw_runs(path) if run["event"] == "workflow_dispatch"]
        with closing(sqlite3.connect(f"file:{self._folder}/server/gitea.db?mode=ro", uri=True)) as database:
            rows = [database.execute(asked, [run]).fetchone() for run in started]
        return [
            Dispatch(file, ref.split("/", 2)[2], json.loads(event).get("inputs") or {}) for file, ref, event in rows
        ]

    def pull_requests(self, path):
        # The list leaves out the teams that were asked for a review.
        numbers = sorted(pull["number"] for pull in self.api.all(f"/repos/{path}/pulls", state="all"))
        return [
            Pull(
                **self._thread(path, pull) | ({"state": "merged"} if pull["merged"] else {}),
                branch=pull["head"]["label"],
                base=pull["base"]["ref"],
                commit=pull["head"]["sha"],
                draft=pull["draft"],
                reviewers=[user["login"] for user in pull.get("requested_reviewers") or []]
                + [f"{OWNER}/{team['name']}" for team in pull.get("requested_reviewers_teams") or []],
                fork=None if pull["head"]["repo"]["full_name"] == path else pull["head"]["repo"]["full_name"],
                merge_commit=pull["merge_commit_sha"],
            )
            for pull in (self.api("GET", f"/repos/{path}/pulls/{number}") for number in numbers)
        ]

    def issues(self, path):
        issues = self.api.all(f"/repos/{path}/issues", state="all", type="issues")
        return sorted((Issue(**self._thread(path, issue)) for issue in issues), key=lambda issue: issue.number)

    def runs(self, path):
        pulls = {f"refs/pull/{pull.number}/head": pull for pull in self.pull_requests(path)}
        runs = []
        for run in self._raw_runs(path):
            ref = run["path"].partition("@")[2]
            pull = pulls.get(ref)
            jobs = self.api.all(f"/repos/{path}/actions/runs/{run['id']}/jobs", "jobs")
            runs.append(
                Run(
                    id=run["id"],
                    project=path,
                    branch=pull.branch if pull else ref.split("/", 2)[2],
                    commit=run["head_sha"],
                    trigger="pull_request" if pull else "tag" if ref.startswith("refs/tags/") else "push",
                    # A stranger's run awaits an approval that only the web pages can give.
                    status="waiting" if {_status(job) for job in jobs} == {"waiting"} else _status(run),
                    jobs=[Job(job["name"], _status(job), id=job["id"]) for job in jobs],
                    pull=pull,
                )
            )
        return runs

    def run_ci(self, path):
        # Gitea queues runs in the background, also for pushes and pull requests that we did not make.
        for branch, commit in self.repository(path).refs("refs/heads/").items():
            self._await_run(path, f"refs/heads/{branch}", commit)
        self._await_pull_runs(path)
        pending = {run.id for run in self.runs(path) if run.status == "pending"}
        while self._runners[path].run_next(self.repository(path)):
            pass
        for run in pending:
            wait_until(lambda run=run: self._has_announced_end(run), f"the end of run {run}")
        self.hooks.wait()
        return [run for run in self.runs(path) if run.id in pending]

    def _create(self, path, jobs):
        fields = {"name": path.partition("/")[2], "private": True, "default_branch": "main"}
        self.api("POST", f"/orgs/{OWNER}/repos", fields)
        _spare_idle_hooks(self._stored(path) / "hooks")
        config = {"url": self._relay.url + "/", "content_type": "json", "secret": self.webhook_secret}
        self.api("POST", f"/repos/{path}/hooks", {"type": "gitea", "active": True, "events": EVENTS, "config": config})
        token = self.api("POST", f"/repos/{path}/actions/runners/registration-token")["token"]
        self._runners[path] = Runner(self.url, token)

    def _publish(self, path, ref, commit):
        with ExitStack() as pulls:
            for pull in [] if ref == "refs/heads/main" else self.api.all(f"/repos/{path}/pulls", state="open"):
                if (pull["head"]["repo"]["full_name"], f"refs/heads/{pull['head']['label']}") == (path, ref):
                    pulls.enter_context(self.announced(path, "synchronized", pull["number"]))
            git(self._folder / "mirrors" / path, "push", self._git_url(path), f"{commit}:{ref}")
        self._await_push(path, ref, commit)

    def _stored(self, path):
        return self._folder / "server/data/gitea-repositories" / f"{path}.git"

    def _git_url(self, path, user=PERSON):
        return f"{self.url}/{path}.git".replace("//", f"//{user}:{PASSWORD}@")

    def _propose(self, account, path, fields):
        number = account("POST", f"/repos/{path}/pulls", fields)["number"]
        self._await_pull_runs(path)
        self._await_event(path, action="opened", number=number)
        return number

    def _thread(self, path, thread):
        comments = self.api("GET", f"/repos/{path}/issues/{thread['number']}/comments")
        return {name: thread[name] for name in ("number", "body", "state")} | {
            "title": thread["title"].removeprefix("WIP: "),
            "author": thread["user"]["login"],
            "labels": [label["name"] for label in thread["labels"]],
            "assignees": [user["login"] for user in thread["assignees"] or []],
            "milestone": thread["milestone"] and thread["milestone"]["title"],
            "comments": [Comment(each["id"], each["user"]["login"], each["body"]) for each in comments],
        }

    def _raw_runs(self, path):
        return sorted(self.api.all(f"/repos/{path}/actions/runs", "workflow_runs"), key=lambda run: run["id"])

    def _receive(self, request):
        headers = {name: value for name, value in request.headers.items() if name.startswith(("x-", "content-type"))}
        self.hooks.emit(Hook("gitea", headers, request.body))
        self.events.append(json.loads(request.body))

    def _has_announced_end(self, run):
        return any(e.get("action") == "completed" and e.get("workflow_run", {}).get("id") == run for e in self.events)

    def _await_event(self, path, **fields):
        def arrived():
            return any(e["repository"]["full_name"] == path and fields.items() <= e.items() for e in self.events)

        wait_until(arrived, f"a webhook with {fields}")
        self.hooks.wait()

    def _await_push(self, path, ref, commit):
        self._await_run(path, ref, commit)
        self._await_pull_runs(path)
        self._await_event(path, ref=ref, after=commit)

    def _await_pull_runs(self, path):
        for pull in self.api.all(f"/repos/{path}/pulls", state="open"):
            self._await_run(path, f"refs/pull/{pull['number']}/head", pull["head"]["sha"])

    def _await_run(self, path, ref, commit):
        def queued():
            return any(run["head_sha"] == commit and run["path"].endswith(f"@{ref}") for run in self._raw_runs(path))

        if not queued() and self.read_file(path, commit, ".gitea/workflows/ci.yml"):
            wait_until(queued, f"a run for {ref}")


def _spare_idle_hooks(folder):
    """Each starts Gitea anew, which does nothing for `update`, or for a push that Gitea itself makes."""
    (folder / "update").unlink()
    for hook in (folder / "pre-receive", folder / "post-receive"):
        hook.write_text(hook.read_text().replace("\n", '\n[ "$GITEA_INTERNAL_PUSH" = true ] && exit 0\n', 1))


def _status(run_or_job):
    return STATUSES.get(run_or_job.get("conclusion"), "waiting" if run_or_job["status"] == "waiting" else "pending")
