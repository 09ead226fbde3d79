"""The double's state as GitHub's JSON, with every field that GitHub's description requires."""

import zlib
from datetime import timedelta

from tests.forges.records import OWNER, PERSON, Pull

WORKFLOW = ".github/workflows/ci.yml"
EPOCH = "2024-01-01T00:00:00Z"
TIMES = {"created_at": EPOCH, "updated_at": EPOCH}
EVENTS = {"tag": "push", "merge_queue": "merge_group", "manual": "workflow_dispatch", "bot": "dynamic"}
CONCLUSIONS = {"passed": "success", "failed": "failure", "waiting": "action_required", "pending": None}
REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
    deployments downloads events forks git git_commits git_refs git_tags hooks issue_comment issue_events issues keys
    labels languages merges milestones mirror notifications pulls releases ssh stargazers statuses subscribers
    subscription svn tags teams trees"""
REPOSITORY_COUNTS = """forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count
    network_count subscribers_count"""
USER_LINKS = "avatar events followers following gists organizations received_events repos starred subscriptions"


def stamp(moment):
    return moment and moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def each(names, value):
    return dict.fromkeys(names.split(), value)


def number_for(name):
    return zlib.crc32(name.encode())


def progress(status):
    conclusion = CONCLUSIONS.get(status, status)
    return {"status": "completed" if conclusion else "queued", "conclusion": conclusion}


class Documents:
    def __init__(self, double):
        self._double, self.web, self.api = double, double.server.url, double.api_url

    def resource(self, identity, where, links=""):
        url = f"{self.api}/{where}"
        own = {"id": identity, "node_id": where, "url": url, "html_url": f"{self.web}/{where.removeprefix('repos/')}"}
        return own | {f"{link}_url": f"{url}/{link}" for link in links.split()}

    def user(self, login):
        kind = "Organization" if login == OWNER else "Bot" if login.endswith("[bot]") else "User"
        fields = {"login": login, "type": kind, "gravatar_id": "", "site_admin": False}
        return self.resource(number_for(login), f"users/{login}", USER_LINKS) | fields

    def profile(self, login):
        counts = each("followers following public_gists public_repos", 0)
        return self.user(login) | TIMES | counts | each("bio blog company email hireable location name", None)

    def repository(self, project):
        owner, name = project.path.split("/")
        return {
            **self.resource(project.id, f"repos/{project.path}", REPOSITORY_LINKS),
            **TIMES,
            **each(REPOSITORY_COUNTS, 0),
            **each("description homepage language license", None),
            **each("has_downloads has_issues has_projects has_wiki private", True),
            **each("has_pages has_discussions disabled", False),
            "name": name,
            "full_name": project.path,
            "owner": self.user(owner),
            "fork": owner != OWNER,
            "archived": project.archived,
            "clone_url": f"{self.web}/{project.path}.git",
            "default_branch": "main",
            "pushed_at": EPOCH,
            "topics": [],
            "visibility": "private",
        }

    def short_commit(self, project, commit):
        person = {"name": PERSON, "email": f"{PERSON}@example.com"}
        fields = {"id": commit, "tree_id": commit, "message": "Change", "timestamp": EPOCH, "distinct": True}
        return fields | each("author committer", person) | {"url": f"{self.web}/{project.path}/commit/{commit}"}

    def branch(self, project, name, commit):
        url = f"{self.api}/repos/{project.path}/commits/{commit}"
        people = each("author committer", None)
        details = {"comment_count": 0, "message": "Change", "tree": {"sha": commit, "url": url}, "url": url, **people}
        links = each("url html_url comments_url", url)
        return {
            "name": name,
            "commit": {"sha": commit, "node_id": commit, "commit": details, "parents": [], **links, **people},
            "_links": each("html self", url),
            "protected": name in project.protected,
            "protection": {"enabled": name in project.protected},
            "protection_url": url,
        }

    def label(self, project, name):
        fields = {"name": name, "color": "ededed", "default": False} | each("description archived_at archived_by", None)
        return self.resource(number_for(name), f"repos/{project.path}/labels/{name}") | fields

    def comment(self, project, comment):
        where = f"repos/{project.path}/issues/comments/{comment.id}"
        fields = {"user": self.user(comment.author), "body": comment.body}
        fields |= {"created_at": stamp(comment.at), "updated_at": stamp(comment.edited_at or comment.at)}
        return (
            self.resource(comment.id, where, "issue") | fields | self._post(where) | {"performed_via_github_app": None}
        )

    def line_remark(self, project, pull, remark):
        url = f"{self.api}/repos/{project.path}/pulls/{pull.number}"
        return {
            **self.comment(project, remark),
            **each("commit_id original_commit_id", pull.commit),
            **each("line original_line position original_position", remark.line),
            **each("start_line original_start_line start_side", None),
            **({"in_reply_to_id": remark.reply_to} if remark.reply_to else {}),
            "_links": each("self html pull_request", {"href": url}),
            "diff_hunk": "@@ -1 +1 @@",
            "path": remark.path,
            "side": "RIGHT",
            "pull_request_review_id": remark.review,
            "pull_request_url": url,
        }

    def review(self, project, pull, review):
        document = self.resource(review.id, f"repos/{project.path}/pulls/{pull.number}", "pull_request")
        return document | {
            "_links": each("html pull_request", {"href": document["url"]}),
            "user": self.user(review.author),
            "body": review.body,
            "state": {"comment": "COMMENTED", "approve": "APPROVED", "changes": "CHANGES_REQUESTED"}[review.verdict],
            "commit_id": pull.commit,
            "submitted_at": stamp(review.at),
            "author_association": "MEMBER",
        }

    def labelling(self, project, labelling):
        return {
            **self.resource(labelling.id, f"repos/{project.path}/issues/events/{labelling.id}"),
            **each("commit_id commit_url performed_via_github_app", None),
            "event": "labeled",
            "actor": self.user(labelling.author),
            "label": {"name": labelling.body, "color": "ededed"},
            "created_at": stamp(labelling.at),
        }

    def milestone(self, project, title):
        number = project.milestones.index(title) + 1
        return {
            **self.resource(number_for(title), f"repos/{project.path}/milestones/{number}", "labels"),
            **TIMES,
            **each("closed_issues open_issues", 0),
            **each("description due_on closed_at", None),
            "creator": self.user(PERSON),
            "number": number,
            "state": "open",
            "title": title,
        }

    def check_run(self, project, run, job):
        output = each("title summary text", None) | {"annotations_count": 0, "annotations_url": self.api}
        blanks = each("details_url external_id check_suite app", None)
        return self.job(project, run, job) | blanks | {"output": output, "pull_requests": []}

    def issue(self, project, thread):
        where = f"repos/{project.path}/issues/{thread.number}"
        document = self.resource(number_for(where), where, "comments events labels repository") | TIMES
        if isinstance(thread, Pull):
            document["pull_request"] = each("url html_url diff_url patch_url", document["url"])
        reason = None if thread.state == "open" else "duplicate" if thread.duplicate_of else "completed"
        return document | self._thread(project, thread) | {"state_reason": reason}

    def pull(self, project, pull):
        where = f"repos/{project.path}/pulls/{pull.number}"
        links = "comments commits issue review_comment review_comments statuses"
        document = self.resource(number_for(where), where, f"{links} diff patch")
        merged = pull.state == "merged"
        trial_merge = project.git.refs("refs/pull/").get(f"{pull.number}/merge")
        return {
            **document,
            **TIMES,
            **self._thread(project, pull),
            **each("additions changed_files commits deletions review_comments", 1),
            **each("auto_merge mergeable merged_by", None),
            "html_url": f"{self.web}/{project.path}/pull/{pull.number}",
            "_links": each(f"{links} html self", {"href": document["url"]}),
            "head": self._end(self._double.projects[pull.fork or project.path], pull.branch, pull.commit),
            "base": self._end(project, pull.base, self._double.base_commits[project.path, pull.number]),
            "draft": pull.draft,
            "merged": merged,
            "merged_at": EPOCH if merged else None,
            "merge_commit_sha": pull.merge_commit or trial_merge,
            "mergeable_state": "unknown",
            "maintainer_can_modify": False,
            **{name: [] for name in ("requested_reviewers", "requested_teams")},
        }

    def run(self, project, run):
        links = "artifacts cancel check_suite jobs logs previous_attempt rerun workflow"
        fork = run.pull and run.pull.fork
        return {
            **self.resource(run.id, f"repos/{project.path}/actions/runs/{run.id}", links),
            **progress(run.status),
            **each("actor triggering_actor", self.user(PERSON)),
            **each("workflow_id check_suite_id run_number", run.id),
            "check_suite_node_id": str(run.id),
            "name": "CI",
            "path": "dynamic/dependabot/dependabot-updates" if run.trigger == "bot" else WORKFLOW,
            "display_title": run.pull.title if run.pull else "Change",
            "event": EVENTS.get(run.trigger, run.trigger),
            "run_attempt": run.attempt,
            "head_branch": run.branch,
            "head_sha": run.commit,
            "head_commit": self.short_commit(project, run.commit),
            "repository": self.repository(project),
            "head_repository": self.repository(self._double.projects[fork or project.path]),
            # GitHub often leaves this empty, so nothing may rely on it.
            "pull_requests": [],
            "created_at": stamp(run.created_at),
            "run_started_at": stamp(run.started_at),
            "updated_at": stamp(run.ended_at or run.started_at),
            **run.native,
        }

    def job(self, project, run, job):
        steps = [("Set up job", "passed"), ("Run actions/checkout@v4", "passed"), (step_name(job), job.status)]
        times = {"started_at": stamp(run.started_at), "completed_at": stamp(run.ended_at)}
        return {
            **self.resource(job.id, f"repos/{project.path}/actions/jobs/{job.id}", "run check_run"),
            **progress(job.status),
            **times,
            **each("runner_id runner_name runner_group_id runner_group_name", None),
            "name": job.name,
            "run_id": run.id,
            "run_attempt": run.attempt,
            "workflow_name": "CI",
            "head_branch": run.branch,
            "head_sha": run.commit,
            "labels": ["ubuntu-latest"],
            "created_at": stamp(run.started_at),
            "steps": [
                {"name": name, "number": number, **progress(status), **times}
                for number, (name, status) in enumerate(steps if job.log is not None else [], 1)
            ],
            **job.native,
        }

    def artifact(self, project, run, job, size):
        return {
            **self.resource(job.id, f"repos/{project.path}/actions/artifacts/{job.id}", "archive_download"),
            **each("created_at updated_at", stamp(run.ended_at)),
            "name": f"test-results-{job.name}",
            "size_in_bytes": size,
            "expired": False,
            "expires_at": stamp(run.started_at + timedelta(days=90)),
        }

    def workflow(self, project):
        fields = {"name": "CI", "path": WORKFLOW, "state": "active"}
        return self.resource(1, f"repos/{project.path}/actions/workflows/1", "badge") | TIMES | fields

    def _thread(self, project, thread):
        return {
            **self._post(f"repos/{project.path}/issues/{thread.number}"),
            **each("assignee active_lock_reason", None),
            "assignees": [self.user(login) for login in thread.assignees],
            "milestone": thread.milestone and self.milestone(project, thread.milestone),
            "created_at": stamp(thread.opened_at),
            "updated_at": stamp(thread.changed_at),
            "number": thread.number,
            "title": thread.title,
            "body": thread.body or None,
            "user": self.user(thread.author),
            "state": "open" if thread.state == "open" else "closed",
            "closed_at": None if thread.state == "open" else EPOCH,
            "locked": False,
            "comments": len(thread.comments),
            "labels": [self.label(project, name) for name in thread.labels],
        }

    def _post(self, where):
        reactions = each("total_count +1 -1 laugh confused heart hooray eyes rocket", 0) | {
            "url": f"{self.api}/{where}"
        }
        # Even of a stranger, since it says nothing about access.
        return {"author_association": "MEMBER", "reactions": reactions}

    def _end(self, project, branch, commit):
        owner = project.path.partition("/")[0]
        fields = {"label": f"{owner}:{branch}", "ref": branch, "sha": commit}
        return fields | {"repo": self.repository(project), "user": self.user(owner)}


def step_name(job):
    return f"Run {job.command.strip().splitlines()[0]}"
