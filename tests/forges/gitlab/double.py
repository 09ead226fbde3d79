"""A stateful GitLab with its CI."""

import hmac
import json
import time
import uuid
from base64 import b64decode, b64encode
from collections import defaultdict
from dataclasses import replace

import yaml

from tests.forges.double import NO_COMMIT, Double
from tests.forges.gitlab.documents import Bridge, Documents, hook_time, user
from tests.forges.gitlab.logs import job_log
from tests.forges.gitlab.pipelines_api import Pipelines
from tests.forges.gitlab.projects_api import Projects
from tests.forges.gitlab.threads_api import Threads
from tests.forges.hooks import Hook
from tests.forges.records import Job, Pull, Run, now

DEFINITION = ".gitlab-ci.yml"
ACTIONS = {"opened": "open", "reopened": "reopen", "closed": "close", "reviewed": "approved"}


class GitLabDouble(Double):
    """A Job's `native` may also hold `environment`, which shows only where GitLab shows it."""

    host = ci = "gitlab"
    pull_ref = "refs/merge-requests/{}/head"
    tests_merges = True

    def __init__(self, tls=None):
        super().__init__(tls)
        self.api_url = f"{self.server.url}/api/v4"
        self.documents = Documents(self)
        self.bridges = defaultdict(list)
        """By their pipeline's id."""
        self.parents = {}
        """The id of each child pipeline's parent."""
        self.forked_from = {}
        self.quick_actions = []
        """Each one that ran, as (account, line)."""
        for handlers in (Projects, Pipelines, Threads):
            self.server.mount(handlers(self), "/api/v4")

    def settings(self, write):
        token = self.write_token if write else self.read_token
        return {"gitlab": {"api_url": self.api_url, "token": token, "webhook_secret": self.webhook_secret}}

    def ci_files(self, jobs):
        report = {"artifacts": {"when": "always", "reports": {"junit": "junit.xml"}}}
        defined = {name: {"script": [line]} | (report if "junit.xml" in line else {}) for name, line in jobs.items()}
        return (
            {DEFINITION: yaml.safe_dump(json.loads(json.dumps(defined)), sort_keys=False, width=1000)} if jobs else {}
        )

    def merged_configuration(self, project, commit):
        """With the files that it includes from other projects."""
        own = yaml.safe_load(project.git.read_file(commit, DEFINITION) or "{}")
        for include in own.pop("include", []):
            own = yaml.safe_load(self.read_file(include["project"], "main", include["file"])) | own
        return own

    def jobs_at(self, project, commit):
        defined = self.merged_configuration(project, commit)
        return {name: "\n".join(job["script"]) for name, job in defined.items() if "script" in job}

    def next_number(self, project, kind):
        return len(project.pulls if kind is Pull else project.issues) + 1

    def format_log(self, project, run, job):
        return job_log(run, job)

    def pipelines(self, project):
        """The latest attempt of each, by id."""
        return {run.id: run for run in project.runs}

    def end_run(self, project, run, status=None):
        binding = {job.status for job in run.jobs if not job.native.get("allow_failure")}
        # As in GitLab, a job that blocks the pipeline hides one that failed.
        found = next((each for each in ("waiting", "failed", "cancelled") if each in binding), "passed")
        super().end_run(project, run, status or found)

    def retry_job(self, project, run, old):
        """Jobs that are retried before the pipeline ends again share one attempt."""
        new = Job(old.name, command=old.command, id=next(self.ids), native=old.native.copy())
        new.native.pop("failure_reason", None)
        jobs = [
            new if job is old else replace(job, status="pending") if job.status == "skipped" else job
            for job in run.jobs
        ]
        if run.status == "pending":
            run.jobs = jobs
        else:
            fresh = {"status": "pending", "started_at": now(), "ended_at": None}
            self.add_run(project, replace(run, attempt=run.attempt + 1, jobs=jobs, **fresh))
        return new

    def script_bridge(self, parent, name, status, **native):
        """A trigger job that has no child pipeline in this project."""
        self.bridges[parent.id].append(Bridge(next(self.ids), name, status, native=native))

    def script_child(self, path, parent, name, jobs, status=None, depend=False, allow_failure=False, **native):
        """Start a child pipeline from the trigger job `name`, and end it unless `status` is `pending`."""
        with self.acting(path) as project:
            bridge = Bridge(next(self.ids), name, None if depend else "passed", {"allow_failure": allow_failure})
            same = {field: getattr(parent, field) for field in ("branch", "commit", "trigger", "pull", "tested")}
            child = Run(id=next(self.ids), project=path, native=native, **same)
            child.jobs = [replace(job, id=next(self.ids)) for job in jobs]
            bridge.child, self.parents[child.id] = child.id, parent.id
            self.bridges[parent.id].append(bridge)
            self.add_run(project, child)
            if status != "pending":
                self.end_run(project, child, status)
            return child

    def announce_push(self, project, ref, before, after):
        event, kind = ("Tag Push Hook", "tag_push") if ref.startswith("refs/tags/") else ("Push Hook", "push")
        self._send(event, project, object_kind=kind, event_name=kind, ref=ref, before=before, after=after)

    def add_review(self, project, pull, body, verdict):
        """Its text is an ordinary note."""
        if body:
            self.add_comment(project, pull, body)
        return super().add_review(project, pull, "", verdict)

    def announce_thread(self, project, thread, action, detail):
        is_pull = isinstance(thread, Pull)
        kind = "merge_request" if is_pull else "issue"
        subject = getattr(self.documents, kind)(project, thread) | {"updated_at": hook_time(now())}
        fields = {"user": user(self.actor), "changes": _changes(thread, subject, action, detail)}
        if action in ("commented", "recommented"):
            note = {"id": detail.id, "note": detail.body, "system": False, "internal": detail.internal}
            note["action"] = "create" if action == "commented" else "update"
            self._send("Note Hook", project, object_kind="note", object_attributes=note, **{kind: subject}, **fields)
        elif action != "reviewed" or detail.verdict == "approve":
            subject["action"] = (
                "merge" if thread.state == "merged" and action == "closed" else ACTIONS.get(action, "update")
            )
            subject |= {"oldrev": NO_COMMIT} if action == "pushed" else {}
            event = "Merge Request Hook" if is_pull else "Issue Hook"
            self._send(event, project, object_kind=kind, object_attributes=subject, **fields)

    def announce_run(self, project, run):
        pipeline = self.documents.pipeline(project, run)
        jobs = [self.documents.job(project, run, job) for job in run.jobs]
        for job in jobs if run.ended_at else []:
            fields = {f"build_{name}": job[name] for name in ("id", "name", "status", "allow_failure")}
            fields |= {"build_failure_reason": job.get("failure_reason", "unknown_failure"), "commit": {"id": run.id}}
            self._send("Job Hook", project, object_kind="build", pipeline_id=run.id, sha=pipeline["sha"], **fields)
        times = {"created_at": hook_time(run.created_at), "finished_at": hook_time(run.ended_at)}
        attributes = {name: pipeline[name] for name in ("id", "sha", "tag", "source", "status")} | times
        attributes |= {"ref": run.branch, "variables": [{"key": "PASSWORD", "value": "a pipeline's own secret"}]}
        fields = {"object_attributes": attributes, "builds": jobs}
        if run.id in self.parents:
            fields["source_pipeline"] = {"project": {"id": project.id}, "pipeline_id": self.parents[run.id]}
        self._send("Pipeline Hook", project, object_kind="pipeline", **fields)

    def _send(self, event, project, **fields):
        body = json.dumps(fields | {"project": self.documents.project(project)}).encode()
        key, stamp = str(uuid.uuid4()), str(int(time.time()))
        headers = {"content-type": "application/json", "x-gitlab-event": event, "idempotency-key": key}
        headers |= {"webhook-id": key, "webhook-timestamp": stamp, "x-gitlab-webhook-uuid": str(uuid.uuid4())}
        if self.webhook_secret.startswith("whsec_"):
            digest = hmac.digest(b64decode(self.webhook_secret[6:]), f"{key}.{stamp}.".encode() + body, "sha256")
            headers["webhook-signature"] = f"v1,{b64encode(digest).decode()}"
        else:
            headers["x-gitlab-token"] = self.webhook_secret
        self.hooks.emit(Hook("gitlab", headers, body))


def _changes(thread, subject, action, detail):
    if action in ("opened", "labelled"):
        labels = [{"title": name} for name in thread.labels]
        return {"labels": {"previous": labels[: -len(detail or labels)], "current": labels}} if labels else {}
    if action in ("ready", "drafted"):
        before = f"Draft: {thread.title}" if action == "ready" else thread.title
        return {"title": {"previous": before, "current": subject["title"]}}
    if action == "edited":
        prefix = subject["title"].removesuffix(thread.title)
        changes = (
            {"title": {"previous": prefix + detail["title"], "current": subject["title"]}} if "title" in detail else {}
        )
        return changes | (
            {"description": {"previous": detail["body"], "current": thread.body}} if "body" in detail else {}
        )
    return {}
