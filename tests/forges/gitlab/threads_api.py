"""Merge requests, issues and their notes."""

import re
from datetime import datetime

from tests.forges.double_threads import numbered
from tests.forges.gitlab import quick_actions
from tests.forges.gitlab.documents import USERS, api_time, user
from tests.forges.gitlab.projects_api import Handlers, missing
from tests.forges.records import Pull
from tests.forges.server import Reply, route

DRAFT = re.compile(r"(draft:|\[draft\]|\(draft\))\s*", re.IGNORECASE)
THREAD = "/projects/{name}/{kind}/{number:int}"


class Threads(Handlers):
    @route("GET", "/projects/{name}/merge_requests")
    def merge_requests(self, request, name):
        project = self.project(request, name)
        return self._list(request, [self.documents.merge_request(project, pull) for pull in project.pulls])

    @route("GET", "/projects/{name}/issues")
    def issues(self, request, name):
        project = self.project(request, name)
        return self._list(request, [self.documents.issue(project, issue) for issue in project.issues])

    @route("POST", "/projects/{name}/merge_requests")
    def propose(self, request, name):
        project, fields = self.project(request, name), request.json
        branch, base = fields["source_branch"], fields["target_branch"]
        if not {branch, base} <= project.git.refs("refs/heads/").keys():
            raise Reply(400, {"message": {"source_branch": ["does not exist"]}})
        for pull in project.pulls:
            if (pull.state, pull.branch, pull.base, pull.fork) == ("open", branch, base, None):
                text = f"Another open merge request already exists for this source branch: !{pull.number}"
                raise Reply(409, {"message": [text]})
        title, draft = _undrafted(_title(fields))
        text = {"title": title, "draft": draft, "body": quick_actions.extract(fields.get("description", ""))[0]}
        pull = self.double.add_pull(project, author=self.account(request), branch=branch, base=base, **text)
        return Reply(201, self._change(request, project, pull))

    @route("POST", "/projects/{name}/issues")
    def open_issue(self, request, name):
        project = self.project(request, name)
        body = quick_actions.extract(request.json.get("description", ""))[0]
        issue = self.double.add_issue(project, title=_title(request.json), body=body, author=self.account(request))
        return Reply(201, self._change(request, project, issue))

    @route("GET", "/projects/{name}/merge_requests/{number:int}")
    def merge_request(self, request, name, number):
        project, pull = self._thread(request, name, "merge_requests", number)
        run = next((run for run in reversed(project.runs) if run.pull is pull), None)
        pipeline = run and self.documents.pipeline(project, run)
        return self.documents.merge_request(project, pull) | {"head_pipeline": pipeline}

    @route("PUT", "/projects/{name}/merge_requests/{number:int}/merge")
    def merge(self, request, name, number):
        project, pull = self._thread(request, name, "merge_requests", number)
        if request.json.get("sha", pull.commit) != pull.commit:
            raise Reply(409, {"message": "SHA does not match HEAD of source branch"})
        if pull.state != "open" or pull.draft or not self.double.merge_pull(project, pull):
            raise Reply(405, {"message": "405 Method Not Allowed"})
        return self.documents.merge_request(project, pull)

    @route("GET", THREAD + "/resource_label_events")
    def label_events(self, request, name, kind, number):
        def event(put):
            who = {"user": user(put.author), "created_at": api_time(put.at)}
            return {"id": put.id, "action": "add", "label": {"name": put.body}, **who}

        return self.page(request, map(event, self._thread(request, name, kind, number)[1].labellings))

    @route("GET", THREAD + "/discussions")
    def discussions(self, request, name, kind, number):
        found = {}
        for discussion, note in self.documents.notes(self._thread(request, name, kind, number)[1]):
            found.setdefault(discussion, []).append(note)
        return self.page(request, ({"id": discussion, "notes": notes} for discussion, notes in found.items()))

    @route("POST", THREAD + "/discussions/d{first:int}/notes")
    def reply(self, request, name, kind, number, first):
        project, pull = self._thread(request, name, kind, number)
        to = next((each for each in pull.line_remarks if each.id == first), None)
        if to is None:
            raise missing("Discussion")
        body = self._obey(request, project, pull, request.json["body"])
        reply = self.double.add_comment(project, pull, body, path=to.path, line=to.line, reply_to=first)
        return Reply(201, self.documents.note(reply))

    @route("GET", "/projects/{name}/issues/{number:int}")
    def issue(self, request, name, number):
        return self.documents.issue(*self._thread(request, name, "issues", number))

    @route("PUT", THREAD)
    def edit(self, request, name, kind, number):
        return self._change(request, *self._thread(request, name, kind, number))

    @route("GET", THREAD + "/notes")
    def notes(self, request, name, kind, number):
        _, thread = self._thread(request, name, kind, number)
        return self._list(request, [note for _, note in self.documents.notes(thread)])

    @route("POST", THREAD + "/notes")
    def add_note(self, request, name, kind, number):
        project, thread = self._thread(request, name, kind, number)
        body = self._obey(request, project, thread, request.json["body"])
        if not body:
            return Reply(202, {"commands_changes": {}, "summary": ["Commands applied"]})
        return Reply(201, self.documents.note(self.double.add_comment(project, thread, body)))

    @route("PUT", THREAD + "/notes/{note:int}")
    def edit_note(self, request, name, kind, number, note):
        project, thread = self._thread(request, name, kind, number)
        comment = next((each for each in thread.comments if each.id == note), None)
        if comment is None:
            raise missing("Note")
        if comment.author != self.account(request):
            raise Reply(403, {"message": "403 Forbidden"})
        self.double.change_comment(project, thread, comment, self._obey(request, project, thread, request.json["body"]))
        return self.documents.note(comment)

    def _thread(self, request, name, kind, number):
        project = self.project(request, name)
        return project, numbered({"merge_requests": project.pulls, "issues": project.issues}.get(kind, []), number)

    def _list(self, request, found):
        query = {name: value for name, value in request.query.items() if (name, value) != ("state", "all")}
        for key in query.keys() & {"state", "source_branch", "target_branch"}:
            found = [each for each in found if each[key] == query[key]]
        if "updated_after" in query:
            since = datetime.fromisoformat(query["updated_after"])
            found = [each for each in found if datetime.fromisoformat(each["updated_at"]) >= since]
        if "author_id" in query:
            found = [each for each in found if each["author"]["id"] == int(query["author_id"])]
        return self.page(request, found if query.get("sort") == "asc" else reversed(found))

    def _change(self, request, project, thread):
        fields, is_pull = request.json, isinstance(thread, Pull)
        if "title" in fields:
            title, draft = _undrafted(_title(fields)) if is_pull else (_title(fields), None)
            self.double.set_text(project, thread, title=title)
            if is_pull:
                self.double.set_draft(project, thread, draft)
        if "description" in fields:
            self.double.set_text(project, thread, body=self._obey(request, project, thread, fields["description"]))
        names = {number: name for name, number in USERS.items()}
        for role in ("reviewer", "assignee"):
            if f"{role}_ids" in fields:
                setattr(thread, f"{role}s", [names[number] for number in fields[f"{role}_ids"] if number in names])
        if "milestone_id" in fields:
            thread.milestone = project.milestones[fields["milestone_id"] - 1]
        self.double.apply_labels(project, thread, fields.get("add_labels", "").split(","))
        thread.labels = [label for label in thread.labels if label not in fields.get("remove_labels", "").split(",")]
        if fields.get("state_event") == "close":
            self.double.set_state(project, thread, "closed")
        return (self.documents.merge_request if is_pull else self.documents.issue)(project, thread)

    def _obey(self, request, project, thread, text):
        text, commands = quick_actions.extract(text)
        for command, argument in commands:
            self.double.quick_actions.append((self.account(request), f"/{command} {argument}".strip()))
            if command in ("close", "duplicate"):
                thread.duplicate_of = int(argument[1:]) if command == "duplicate" else None
                self.double.set_state(project, thread, "closed")
            elif command == "label":
                self.double.apply_labels(project, thread, [each.lstrip("~") for each in argument.split()])
            elif command == "title":
                thread.title = argument
            elif command == "merge" and isinstance(thread, Pull) and thread.state == "open":
                self.double.merge_pull(project, thread)
        return text


def _title(fields):
    if not 0 < len(fields["title"]) <= 255:
        raise Reply(400, {"message": {"title": ["is too long (maximum is 255 characters), or blank"]}})
    return fields["title"]


def _undrafted(title):
    draft = DRAFT.match(title)
    return title[draft.end() if draft else 0 :], bool(draft)
