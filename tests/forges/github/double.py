"""A stateful GitHub Enterprise Server with Actions."""

import hmac
import json
import uuid
from urllib.parse import urlencode

from tests.forges.double import NO_COMMIT, Double
from tests.forges.github.access import APP_ID, Access
from tests.forges.github.actions_api import Actions, Store
from tests.forges.github.api import Code
from tests.forges.github.documents import WORKFLOW, Documents
from tests.forges.github.logs import job_log
from tests.forges.github.reviews_api import Reviews
from tests.forges.github.threads_api import Threads
from tests.forges.hooks import Hook
from tests.forges.records import PERSON, Pull
from tests.forges.server import Server
from tests.forges.workflows import read_workflow, write_workflow

ACTIONS = {"pushed": "synchronize", "ready": "ready_for_review", "drafted": "converted_to_draft"}


class GitHubDouble(Double):
    host = ci = "github"
    tests_merges = True
    has_drafts = True
    sends_forms = False

    def __init__(self, tls=None):
        super().__init__(tls)
        self.api_url = f"{self.server.url}/api/v3"
        self.base_commits = {}
        self.documents, self.access = Documents(self), Access(self)
        self.store_server = self.cleanup.enter_context(Server(tls=tls))
        self.store = Store(self.store_server)
        self.server.mount(self.access, "/api/v3")
        for handlers in (Code, Actions, Threads, Reviews):
            self.server.mount(handlers(self), "/api/v3/repos/{owner}/{repo}")
        self.server.add("POST", "/api/graphql", Threads(self).graphql)

    def settings(self, write):
        token = self.write_token if write else self.read_token
        return {"github": {"api_url": self.api_url, "token": token, "webhook_secret": self.webhook_secret}}

    def app_settings(self):
        key = self.folder / "app.pem"
        key.write_bytes(self.access.private_key())
        app = {"app_id": APP_ID, "private_key_file": str(key)}
        return {"github": {"api_url": self.api_url, "webhook_secret": self.webhook_secret, **app}}

    def ci_files(self, jobs):
        return {WORKFLOW: write_workflow(jobs)} if jobs else {}

    def jobs_at(self, project, commit):
        text = project.git.read_file(commit, WORKFLOW)
        return read_workflow(text) if text else {}

    def account(self, token):
        return self.access.grants[token].login

    def git_access(self, token, project):
        grant = self.access.grants.get(token)
        level = grant and grant.level(project, "contents")
        return None if level == "none" else level

    def format_log(self, project, run, job):
        return job_log(project, run, job)

    def announce_push(self, project, ref, before, after):
        head = None if after == NO_COMMIT else self.documents.short_commit(project, after)
        flags = {"created": before == NO_COMMIT, "deleted": head is None, "forced": False}
        commits = {"before": before, "after": after, "head_commit": head, "commits": [head] if head else []}
        origin = {"base_ref": None, "compare": self.server.url, "pusher": {"name": PERSON}}
        self._send("push", project, ref=ref, **flags, **commits, **origin)

    def announce_thread(self, project, thread, action, detail):
        is_pull, documents = isinstance(thread, Pull), self.documents
        if is_pull and action in ("opened", "pushed"):
            self.base_commits[project.path, thread.number] = project.git.resolve(thread.base)
        as_issue = {"issue": documents.issue(project, thread)}
        as_pull = {"pull_request": documents.pull(project, thread)} if is_pull else None
        event, subject = ("pull_request", as_pull | {"number": thread.number}) if is_pull else ("issues", as_issue)
        if action in ("commented", "recommented"):
            fields = {"action": "created"} if action == "commented" else {"action": "edited", "changes": {}}
            if detail.path:
                remark = documents.line_remark(project, thread, detail)
                self._send("pull_request_review_comment", project, **fields, comment=remark, **as_pull)
            else:
                self._send("issue_comment", project, **fields, comment=documents.comment(project, detail), **as_issue)
        elif action == "reviewed":
            review = documents.review(project, thread, detail)
            self._send("pull_request_review", project, action="submitted", review=review, **as_pull)
        elif action != "labelled":
            fields = {"before": NO_COMMIT, "after": thread.commit} if action == "pushed" else {}
            fields |= {"changes": {name: {"from": old} for name, old in detail.items()}} if detail else {}
            self._send(event, project, action=ACTIONS.get(action, action), **fields, **subject)
        for name in detail if action == "labelled" else thread.labels if action == "opened" else []:
            self._send(event, project, action="labeled", label=documents.label(project, name), **subject)

    def announce_run(self, project, run):
        action = "requested" if run.status == "pending" else "completed"
        for job in run.jobs if action == "completed" else []:
            if job.status not in ("pending", "waiting"):
                self._send("workflow_job", project, action=action, workflow_job=self.documents.job(project, run, job))
        documents = {"workflow": self.documents.workflow(project), "workflow_run": self.documents.run(project, run)}
        self._send("workflow_run", project, action=action, **documents)

    def _send(self, event, project, **fields):
        context = {"repository": self.documents.repository(project), "sender": self.documents.user(self.actor)}
        payload = json.dumps(fields | context)
        body = (urlencode({"payload": payload}) if self.sends_forms else payload).encode()
        headers = {
            "content-type": "application/x-www-form-urlencoded" if self.sends_forms else "application/json",
            "x-github-event": event,
            "x-github-delivery": str(uuid.uuid4()),
            "x-hub-signature-256": "sha256=" + hmac.new(self.webhook_secret.encode(), body, "sha256").hexdigest(),
        }
        self.hooks.emit(Hook("github", headers, body))
