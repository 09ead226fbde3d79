"""The double's API for reviews, checks, merging, and who may."""

from tests.forges.github.access import refusal
from tests.forges.github.api import Handlers, found
from tests.forges.records import PERSON, READER, STRANGER, WRITERS, Dispatch
from tests.forges.server import Reply, route


class Reviews(Handlers):
    @route("GET", "/pulls/{number:int}/reviews")
    def reviews(self, request, **where):
        project, pull = self._pull(request, **where)
        return self.listing(request, pull.reviews, lambda review: self.documents.review(project, pull, review))

    @route("GET", "/pulls/{number:int}/comments")
    def line_remarks(self, request, **where):
        project, pull = self._pull(request, **where)
        return self.listing(request, pull.line_remarks, lambda each: self.documents.line_remark(project, pull, each))

    @route("POST", "/pulls/{number:int}/comments/{first:int}/replies")
    def reply(self, request, first, **where):
        project, pull = self._pull(request, **where)
        to = found(each for each in pull.line_remarks if each.id == first and not each.reply_to)
        review = self.double.add_review(project, pull, "", "comment")
        place = {"path": to.path, "line": to.line, "reply_to": first, "review": review.id}
        reply = self.double.add_comment(project, pull, request.json["body"], **place)
        return Reply(201, self.documents.line_remark(project, pull, reply))

    @route("PUT", "/pulls/{number:int}/merge")
    def merge(self, request, **where):
        project, pull = self._pull(request, subject="contents", **where)
        if request.json.get("sha", pull.commit) != pull.commit:
            raise refusal(409, "Head branch was modified. Review and try the merge again.")
        if pull.state != "open" or pull.draft or not self.double.merge_pull(project, pull):
            raise refusal(405, "Pull Request is not mergeable")
        return {"merged": True, "message": "Pull Request successfully merged", "sha": pull.merge_commit}

    @route("GET", "/collaborators/{login}/permission")
    def permission(self, request, login, **where):
        self.project(request, subject="metadata", **where)
        levels = dict.fromkeys(WRITERS, "write") | {PERSON: "admin", STRANGER: "read", READER: "read"}
        level = found(level for name, level in levels.items() if name == login.lower())
        return {"permission": level, "role_name": level, "user": None}

    @route("GET", "/commits/{commit}/check-runs")
    def check_runs(self, request, commit, **where):
        project = self.project(request, subject="checks", **where)
        latest = {run.id: run for run in project.runs if run.commit == commit}.values()
        jobs = [(run, job) for run in latest for job in run.jobs]
        return self.listing(request, jobs, lambda pair: self.documents.check_run(project, *pair), "check_runs")

    @route("GET", "/commits/{commit}/status")
    def status(self, request, commit, **where):
        repository = self.documents.repository(self.project(request, subject="statuses", **where))
        links = {"url": repository["url"], "commit_url": repository["url"], "repository": repository}
        return {"state": "pending", "sha": commit, "total_count": 0, "statuses": [], **links}

    @route("POST", "/actions/workflows/{file}/dispatches")
    def dispatch(self, request, file, **where):
        project = self.project(request, subject="actions", **where)
        branch = request.json["ref"].removeprefix("refs/heads/")
        if "workflow_dispatch" not in (project.git.read_file(branch, f".github/workflows/{file}") or ""):
            raise refusal(404, "Not Found")
        project.dispatches.append(Dispatch(file, branch, request.json.get("inputs", {})))
        return Reply(204)

    def _pull(self, request, number, subject="pull_requests", **where):
        project = self.project(request, subject=subject, **where)
        return project, found(pull for pull in project.pulls if pull.number == number)


def discussions(pull, after):
    firsts, start = [remark for remark in pull.line_remarks if not remark.reply_to], int(after or 0)
    nodes = [{"isResolved": each.resolved, "comments": {"nodes": [{"databaseId": each.id}]}} for each in firsts]
    page = {"hasNextPage": start + 100 < len(nodes), "endCursor": str(start + 100)}
    threads = {"pageInfo": page, "nodes": nodes[start : start + 100]}
    return {"data": {"repository": {"pullRequest": {"reviewThreads": threads}}}}
