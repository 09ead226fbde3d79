"""Accounts, projects and their code."""

import re

from tests.forges.gitlab.documents import USERS, user
from tests.forges.records import BOT, OWNER, PERSON, READER, REVIEWER, STRANGER, TEAM, Dispatch
from tests.forges.repository import git
from tests.forges.server import Reply, route

GROUPS = {OWNER: {PERSON: 50, BOT: 30, READER: 20}, f"{OWNER}/{TEAM}": {REVIEWER: 30, STRANGER: 10}}


def missing(what):
    return Reply(404, {"message": f"404 {what} Not Found"})


class Handlers:
    def __init__(self, double):
        self.double, self.documents = double, double.documents

    def account(self, request):
        token = request.headers.get("private-token") or request.headers.get("authorization", "").removeprefix("Bearer ")
        account = self.double.account(token)
        if account is None:
            raise Reply(401, {"message": "401 Unauthorized"})
        if request.method != "GET" and account == READER:
            raise Reply(403, {"error": "insufficient_scope", "scope": "api"})
        self.double.actor = account
        return account

    def project(self, request, name):
        self.account(request)
        for project in self.double.projects.values():
            if name.lower() in (str(project.id), project.path.lower()):
                return project
        raise missing("Project")

    def page(self, request, items):
        return Reply(200, *self.double.server.page(request, list(items), default_size=20))


class Projects(Handlers):
    @route("GET", "/user")
    def current_user(self, request):
        return user(self.account(request))

    @route("GET", "/users")
    def users(self, request):
        self.account(request)
        name, address = request.query.get("username", "").lower(), request.query.get("search")
        return self.page(request, (user(each) for each in USERS if each == name or f"{each}@example.com" == address))

    @route("GET", "/groups/{name}/members")
    def members(self, request, name):
        self.account(request)
        if name not in GROUPS:
            raise missing("Group")
        return self.page(request, (user(each) | {"access_level": level} for each, level in GROUPS[name].items()))

    @route("GET", "/projects/{name}/members/all/{number:int}")
    def member(self, request, name, number):
        """Everyone is a member through a group, so there is no `members/{number}`."""
        self.project(request, name)
        for login, level in (GROUPS[OWNER] | GROUPS[f"{OWNER}/{TEAM}"]).items():
            if USERS[login] == number:
                return user(login) | {"access_level": level}
        raise missing("Member")

    @route("GET", "/projects/{name}/labels")
    def labels(self, request, name):
        return self.page(request, ({"name": label} for label in self.project(request, name).labels))

    @route("GET", "/projects/{name}/milestones")
    def milestones(self, request, name):
        project = self.project(request, name)
        titles = [title for title in project.milestones if request.query.get("title") in (None, title)]
        return self.page(request, (self.documents.milestone(project, title) for title in titles))

    @route("GET", "/projects/{name}/repository/commits/{sha}/statuses")
    def statuses(self, request, name, sha):
        project = self.project(request, name)
        runs = [run for run in self.double.pipelines(project).values() if (run.tested or run.commit) == sha]
        return self.page(request, (self.documents.job(project, run, job) for run in runs for job in run.jobs))

    @route("GET", "/projects/{name}/repository/commits/{sha}/merge_requests")
    def merge_requests_with(self, request, name, sha):
        project = self.project(request, name)
        return self.page(request, (self.documents.merge_request(project, p) for p in project.pulls if p.commit == sha))

    @route("POST", "/projects/{name}/pipeline")
    def start_pipeline(self, request, name):
        project, branch = self.project(request, name), request.json["ref"].removeprefix("refs/heads/")
        if (commit := project.git.refs("refs/heads/").get(branch)) is None:
            raise Reply(400, {"message": {"base": ["Reference not found"]}})
        expanded = {
            each["key"]: re.sub(r"\$(\$?)\w*", lambda found: found[0][1:] if found[1] else "", each["value"])
            for each in request.json.get("variables", [])
        }
        project.dispatches.append(Dispatch(None, branch, expanded))
        run = self.double.queue_run(project, branch, commit, trigger="manual")
        return Reply(201, run and self.documents.pipeline(project, run))

    @route("GET", "/projects")
    def projects(self, request):
        self.account(request)
        found = list(self.double.projects.values())
        if request.query.get("membership", "").lower() == "true":
            found = [project for project in found if not project.path.startswith(f"{STRANGER}/")]
        if request.query.get("archived", "").lower() == "false":
            found = [project for project in found if not project.archived]
        return self.page(request, map(self.documents.project, found))

    @route("GET", "/projects/{name}")
    def one_project(self, request, name):
        return self.documents.project(self.project(request, name))

    @route("GET", "/projects/{name}/repository/branches/{branch}")
    def branch(self, request, name, branch):
        project = self.project(request, name)
        commit = project.git.refs("refs/heads/").get(branch)
        if commit is None:
            raise missing("Branch")
        return {"name": branch, "commit": {"id": commit}, "protected": branch in project.protected}

    @route("GET", "/projects/{name}/repository/commits/{sha}")
    def commit(self, request, name, sha):
        folder = self.project(request, name).git.folder
        try:
            found, *parents = git(folder, "rev-list", "--parents", "--max-count=1", "--end-of-options", sha).split()
        except RuntimeError:
            raise missing("Commit") from None
        return {"id": found, "parent_ids": parents}
