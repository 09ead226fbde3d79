"""The double's API for pull requests, issues and comments."""

import re

from tests.forges.github.access import refusal
from tests.forges.github.api import Handlers, found
from tests.forges.github.documents import stamp
from tests.forges.github.reviews_api import discussions
from tests.forges.records import OWNER, PERSON, REVIEWER, TEAM, WRITERS
from tests.forges.server import Reply, route

NO_DRAFTS = "Draft pull requests are not supported in this repository."


class Threads(Handlers):
    @route("GET", "/pulls")
    def pulls(self, request, **where):
        project = self.project(request, subject="pull_requests", **where)
        pulls = [
            pull
            for pull in _in_state(request, project.pulls)
            if request.query.get("head") in (None, f"{(pull.fork or project.path).partition('/')[0]}:{pull.branch}")
            and request.query.get("base") in (None, pull.base)
        ]
        if request.query.get("sort") == "updated":
            pulls.sort(key=lambda pull: pull.changed_at, reverse=True)
        return self.listing(request, pulls, lambda pull: self.documents.pull(project, pull))

    @route("POST", "/pulls")
    def open_pull(self, request, **where):
        project, asked = self.project(request, subject="pull_requests", **where), request.json
        head, base, branches = asked.get("head"), asked.get("base"), project.git.refs("refs/heads/")
        if head not in branches or base not in branches:
            raise _invalid("The head or the base is invalid")
        if any((p.state, p.branch, p.base, p.fork) == ("open", head, base, None) for p in project.pulls):
            raise _invalid(f"A pull request already exists for {OWNER}:{head}.")
        if project.git.is_ancestor(branches[head], branches[base]):
            raise _invalid(f"No commits between {base} and {head}")
        if asked.get("draft") and not self.double.has_drafts:
            raise _invalid(NO_DRAFTS)
        fields = {"branch": head, "base": base, "draft": asked.get("draft", False), "author": self._login(request)}
        return Reply(201, self.documents.pull(project, self.double.add_pull(project, **fields, **_text(request))))

    @route("GET", "/pulls/{number:int}")
    @route("PATCH", "/pulls/{number:int}")
    def pull(self, request, number, **where):
        project = self.project(request, subject="pull_requests", **where)
        pull = found(pull for pull in project.pulls if pull.number == number)
        self._edit(request, project, pull)
        return self.documents.pull(project, pull)

    @route("POST", "/pulls/{number:int}/requested_reviewers")
    def request_review(self, request, number, **where):
        project = self.project(request, subject="pull_requests", **where)
        pull = found(pull for pull in project.pulls if pull.number == number)
        names = request.json.get("reviewers", []) + [f"{OWNER}/{t}" for t in request.json.get("team_reviewers", [])]
        if not set(names) <= {PERSON, REVIEWER, f"{OWNER}/{TEAM}"} - {pull.author}:
            raise refusal(422, "Reviews may only be requested from collaborators.")
        pull.reviewers += [name for name in names if name not in pull.reviewers]
        return Reply(201, self.documents.pull(project, pull))

    @route("GET", "/issues")
    def issues(self, request, **where):
        project = self.project(request, subject="issues", **where)
        threads = _in_state(request, project.issues + project.pulls)
        threads = [thread for thread in threads if request.query.get("creator") in (None, thread.author)]
        threads = [thread for thread in threads if stamp(thread.changed_at) >= request.query.get("since", "")]
        return self.listing(request, threads, lambda thread: self.documents.issue(project, thread))

    @route("POST", "/issues")
    def open_issue(self, request, **where):
        project = self.project(request, subject="issues", **where)
        if not request.json.get("title"):
            raise _invalid("The title is missing")
        issue = self.double.add_issue(project, author=self._login(request), **_text(request))
        return Reply(201, self.documents.issue(project, issue))

    @route("GET", "/issues/{number:int}")
    @route("PATCH", "/issues/{number:int}")
    def issue(self, request, **where):
        project, thread = self._thread(request, **where)
        self._edit(request, project, thread)
        return self.documents.issue(project, thread)

    @route("POST", "/issues/{number:int}/labels")
    def add_labels(self, request, **where):
        project, thread = self._thread(request, **where)
        self.double.apply_labels(project, thread, request.json["labels"])
        return [self.documents.label(project, name) for name in thread.labels]

    @route("DELETE", "/issues/{number:int}/labels/{name}")
    def remove_label(self, request, name, **where):
        project, thread = self._thread(request, **where)
        thread.labels.remove(found(label for label in thread.labels if label == name))
        return [self.documents.label(project, name) for name in thread.labels]

    @route("GET", "/issues/{number:int}/events")
    def events(self, request, **where):
        project, thread = self._thread(request, **where)
        return self.listing(request, thread.labellings, lambda each: self.documents.labelling(project, each))

    @route("GET", "/labels")
    def labels(self, request, **where):
        project = self.project(request, subject="issues", **where)
        return self.listing(request, project.labels, lambda name: self.documents.label(project, name))

    @route("GET", "/milestones")
    def milestones(self, request, **where):
        project = self.project(request, subject="issues", **where)
        return self.listing(request, project.milestones, lambda title: self.documents.milestone(project, title))

    @route("POST", "/issues/{number:int}/assignees")
    def assign(self, request, **where):
        project, thread = self._thread(request, **where)
        thread.assignees += [who for who in request.json["assignees"] if who in set(WRITERS) - set(thread.assignees)]
        return Reply(201, self.documents.issue(project, thread))

    @route("GET", "/issues/{number:int}/comments")
    def comments(self, request, **where):
        project, thread = self._thread(request, **where)
        return self.listing(request, thread.comments, lambda comment: self.documents.comment(project, comment))

    @route("POST", "/issues/{number:int}/comments")
    def add_comment(self, request, **where):
        project, thread = self._thread(request, **where)
        comment = self.double.add_comment(project, thread, _text(request)["body"])
        return Reply(201, self.documents.comment(project, comment))

    @route("PATCH", "/issues/comments/{comment_id:int}")
    def edit_comment(self, request, comment_id, **where):
        project = self.project(request, subject="issues", **where)
        thread, comment = found(
            (t, c) for t in project.issues + project.pulls for c in t.comments if c.id == comment_id
        )
        self.double.change_comment(project, thread, comment, _text(request)["body"])
        return self.documents.comment(project, comment)

    def graphql(self, request):
        if "reviewThreads" in request.json["query"]:
            asked = request.json["variables"]
            project = self.project(request, asked["owner"], asked["name"], "pull_requests", only_reads=True)
            return discussions(found(pull for pull in project.pulls if pull.number == asked["number"]), asked["after"])
        _, owner, repo, _, number = request.json["variables"]["id"].split("/")
        project = self.project(request, owner, repo, "pull_requests")
        mutation = re.search(r"(\w+)\(input: \{pullRequestId: \$id\}\)", request.json["query"])[1]
        draft = {"convertPullRequestToDraft": True, "markPullRequestReadyForReview": False}[mutation]
        if draft and not self.double.has_drafts:
            return {"data": {mutation: None}, "errors": [{"type": "UNPROCESSABLE", "message": NO_DRAFTS}]}
        self.double.set_draft(project, found(pull for pull in project.pulls if pull.number == int(number)), draft)
        return {"data": {mutation: {"clientMutationId": None}}}

    def _login(self, request):
        return self.double.access.grant(request).login

    def _thread(self, request, number, **where):
        project = self.project(request, subject="issues", **where)
        return project, found(thread for thread in project.issues + project.pulls if thread.number == number)

    def _edit(self, request, project, thread):
        state = request.json.get("state", thread.state)
        if thread.state == "merged" != state:
            raise _invalid("The state cannot be changed. The pull request has been merged.")
        self.double.set_text(project, thread, **_text(request))
        if number := request.json.get("milestone"):
            thread.milestone = project.milestones[number - 1]
        if request.json.get("state_reason") == "duplicate" and thread.state != state:
            numbers = {self.documents.issue(project, issue)["id"]: issue.number for issue in project.issues}
            thread.duplicate_of = numbers[request.json["duplicate_issue_id"]]
        self.double.set_state(project, thread, state)


def _invalid(detail):
    return refusal(422, "Validation Failed", detail)


def _text(request):
    text = {name: value for name, value in request.json.items() if name in ("title", "body")}
    for name, limit in (("title", 256), ("body", 65536)):
        if len(text.get(name, "")) > limit:
            raise _invalid(f"{name} is too long (maximum is {limit} characters)")
    return text


def _in_state(request, threads):
    state = request.query.get("state", "open")
    chosen = [thread for thread in threads if state == "all" or (state == "open") == (thread.state == "open")]
    return sorted(chosen, key=lambda thread: -thread.number)
