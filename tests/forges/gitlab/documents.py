"""The double's records as GitLab's JSON."""

import re
from dataclasses import dataclass, field
from xml.etree import ElementTree

from tests.forges.records import BOT, PERSON, READER, REVIEWER, STRANGER, Comment

USERS = {name: number for number, name in enumerate([PERSON, REVIEWER, STRANGER, BOT, READER], 11)}
STATUSES = {"passed": "success", "cancelled": "canceled", "waiting": "manual"}
VERDICTS = {"approve": "approved this merge request", "changes": "requested changes"}
SOURCES = {
    "tag": "push",
    "pull_request": "merge_request_event",
    "merge_queue": "merge_request_event",
    "manual": "web",
}


@dataclass
class Bridge:
    id: int
    name: str
    status: str | None
    """None if it mirrors its child's."""
    native: dict = field(default_factory=dict)
    child: int | None = None


def api_time(moment):
    return moment and f"{moment:%Y-%m-%dT%H:%M:%S}.000Z"


def hook_time(moment):
    return moment and f"{moment:%Y-%m-%d %H:%M:%S} UTC"


def user(name):
    return {"id": USERS[name], "username": name, "name": name.title(), "state": "active"}


class Documents:
    def __init__(self, double):
        self.double = double

    def web_url(self, project, *rest):
        return "/-/".join([f"{self.double.server.url}/{project.path}", *rest])

    def project(self, project):
        origin = self.double.forked_from.get(project.path)
        return {
            "id": project.id,
            "name": project.path.rpartition("/")[2].title(),
            "path_with_namespace": project.path,
            "default_branch": "main" if project.known_refs else None,
            "archived": project.archived,
            "ci_config_path": "",
            "web_url": self.web_url(project),
            "http_url_to_repo": f"{self.web_url(project)}.git",
        } | ({"forked_from_project": {"id": self.double.projects[origin].id}} if origin else {})

    def issue(self, project, issue, kind="issues"):
        return {
            "id": project.id * 1000 + issue.number,
            "iid": issue.number,
            "project_id": project.id,
            "title": issue.title,
            "description": issue.body or None,
            "state": "opened" if issue.state == "open" else issue.state,
            "author": user(issue.author),
            "labels": issue.labels,
            "assignees": [user(name) for name in issue.assignees],
            "milestone": issue.milestone and self.milestone(project, issue.milestone),
            "confidential": issue.confidential,
            "created_at": api_time(issue.opened_at),
            "updated_at": api_time(issue.changed_at),
            "_links": {"closed_as_duplicate_of": issue.duplicate_of and self.web_url(project, str(issue.duplicate_of))},
            "web_url": self.web_url(project, f"{kind}/{issue.number}"),
        }

    def merge_request(self, project, pull):
        return self.issue(project, pull, "merge_requests") | {
            "title": f"Draft: {pull.title}" if pull.draft else pull.title,
            "draft": pull.draft,
            "source_branch": pull.branch,
            "target_branch": pull.base,
            "source_project_id": self.double.projects[pull.fork or project.path].id,
            "target_project_id": project.id,
            "sha": pull.commit,
            "merge_commit_sha": pull.merge_commit,
            "squash_commit_sha": None,
            "reviewers": [user(name) for name in pull.reviewers],
        }

    def note(self, comment):
        place = {"new_path": comment.path, "old_path": comment.path, "new_line": comment.line, "old_line": None}
        return {
            "id": comment.id,
            "body": comment.body,
            "author": user(comment.author),
            "system": False,
            "internal": comment.internal,
            "created_at": api_time(comment.at),
            "updated_at": api_time(comment.edited_at or comment.at),
            "resolvable": bool(comment.path),
        } | ({"position": place, "resolved": comment.resolved} if comment.path else {})

    def notes(self, thread):
        """Oldest first, each with the id of its discussion."""
        # What an account does to a thread shows as a note by that account.
        system = [Comment(1, thread.author, "changed the description", at=thread.opened_at)]
        for review in getattr(thread, "reviews", []):
            if words := VERDICTS.get(review.verdict):
                system.append(Comment(review.id, review.author, words, at=review.at))
        notes = sorted(system + thread.comments + getattr(thread, "line_remarks", []), key=lambda note: note.id)
        return [(f"d{note.reply_to or note.id}", self.note(note) | {"system": note in system}) for note in notes]

    def milestone(self, project, title):
        return {"id": project.milestones.index(title) + 1, "title": title, "state": "active"}

    def pipeline(self, project, run):
        ref = run.branch
        if run.pull:
            kind = "train" if run.trigger == "merge_queue" else "merge" if run.tested else "head"
            ref = f"refs/merge-requests/{run.pull.number}/{kind}"
        return {
            "id": run.id,
            "project_id": project.id,
            "sha": run.tested or run.commit,
            "ref": ref,
            "tag": run.trigger == "tag",
            "status": STATUSES.get(run.status, run.status),
            "source": "parent_pipeline" if run.id in self.double.parents else SOURCES.get(run.trigger, run.trigger),
            "created_at": api_time(run.created_at),
            "updated_at": api_time(run.ended_at or run.started_at),
            "finished_at": api_time(run.ended_at),
            "yaml_errors": None,
            "web_url": self.web_url(project, f"pipelines/{run.id}"),
        } | run.native

    def listed_pipeline(self, project, run):
        whole = self.pipeline(project, run)
        return {name: value for name, value in whole.items() if name not in ("tag", "finished_at", "yaml_errors")}

    def job(self, project, run, job):
        """`run` is the first attempt that has it."""
        return {
            "id": job.id,
            "name": job.name,
            "stage": "test",
            "status": STATUSES.get(job.status, job.status),
            "allow_failure": False,
            "created_at": api_time(run.started_at),
            "pipeline": {"id": run.id, "project_id": project.id},
            "web_url": self.web_url(project, f"jobs/{job.id}"),
            **({"failure_reason": "script_failure"} if job.status == "failed" else {}),
            **{name: value for name, value in job.native.items() if name != "environment"},
        }

    def bridge(self, project, run, bridge):
        child = self.double.pipelines(project).get(bridge.child)
        status = bridge.status or child.status
        return self.job(project, run, bridge) | {
            "status": STATUSES.get(status, status),
            "downstream_pipeline": child and self.listed_pipeline(project, child),
            **({"failure_reason": "unknown_failure"} if status == "failed" else {}),
            **bridge.native,
        }

    def suite(self, job):
        """The parts of a parallel job, `test 1/2`, share one."""
        name = re.sub(r" \d+/\d+$", "", job.name)
        return {"name": name, "test_cases": list(map(_case, ElementTree.fromstring(job.junit).iter("testcase")))}


def _case(element):
    statuses = {"failure": "failed", "error": "error", "skipped": "skipped"}
    result = next((each for each in element if each.tag in statuses), None)
    found = {name: element.get(name) for name in ("name", "classname", "file")} | {"stack_trace": None}
    if result is None:
        return found | {"status": "success", "system_output": None}
    # GitLab drops an element's attributes if it has text.
    return found | {"status": statuses[result.tag], "system_output": result.text or result.attrib}
