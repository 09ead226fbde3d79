"""What people do on a real Gitea's issues and pull requests."""

import time
import uuid
from contextlib import contextmanager
from functools import cache

from tests.forges.forge import Forge
from tests.forges.gitea.server import Account
from tests.forges.records import PERSON, REVIEWER, Comment

VERDICTS = {"comment": "COMMENT", "approve": "APPROVED", "changes": "REQUEST_CHANGES"}
_account = cache(Account)


class People(Forge):
    url: str
    api: Account
    events: list
    """The body of every delivery so far."""

    def account(self, person):
        return _account(self.url, person)

    def token_of(self, person):
        return self.account(person).new_token(uuid.uuid4().hex, ["read:user"])

    @contextmanager
    def announced(self, path, action, number=None, by=None):
        """Waits for the delivery that the block causes."""
        known = len(self.events)
        yield

        def is_it(event):
            subject = event.get("issue") or event.get("pull_request") or {}
            same = (event["repository"]["full_name"], event.get("action")) == (path, action)
            return same and number in (None, subject.get("number")) and by in (None, event["sender"]["login"])

        wait_until(lambda: any(map(is_it, self.events[known:])), f"the webhook {action}")
        self.hooks.wait()

    def open_issue(self, path, title, body="", by=PERSON, labels=()):
        fields = {"title": title, "body": body, "labels": self.add_labels(path, *labels)}
        return self._do(by, "opened", path, None, "POST", "issues", fields)["number"]

    def close(self, path, number, issue=False, by=PERSON):
        self._change(by, "closed", path, number, issue, {"state": "closed"})

    def reopen(self, path, number, issue=False, by=PERSON):
        self._change(by, "reopened", path, number, issue, {"state": "open"})

    def edit(self, path, number, title=None, body=None, issue=False, by=PERSON):
        if title is not None:
            draft = not issue and self.api("GET", f"/repos/{path}/pulls/{number}")["draft"]
            self._change(by, "edited", path, number, issue, {"title": f"WIP: {title}" if draft else title})
        if body is not None:
            self._change(by, "edited", path, number, issue, {"body": body})

    def mark_ready(self, path, number):
        title = self.api("GET", f"/repos/{path}/pulls/{number}")["title"]
        self._change(PERSON, "edited", path, number, False, {"title": title.removeprefix("WIP: ")})

    def label(self, path, number, *names, issue=False, by=PERSON):
        fields = {"labels": self.add_labels(path, *names)}
        self._do(by, "label_updated", path, number, "POST", f"issues/{number}/labels", fields)

    def comment(self, path, number, body, issue=False, by=PERSON):
        return self._do(by, "created", path, number, "POST", f"issues/{number}/comments", {"body": body})["id"]

    def edit_comment(self, path, number, comment_id, body, issue=False):
        self._do(PERSON, "edited", path, number, "PATCH", f"issues/comments/{comment_id}", {"body": body})

    def review(self, path, number, body="", lines=(), verdict="comment", by=REVIEWER):
        """Gitea wants a `body` with `changes`, and takes no verdict from the author."""
        comments = [{"path": file, "new_position": line, "body": text} for file, line, text in lines]
        fields = {"event": VERDICTS[verdict], "body": body, "comments": comments}
        self._do(by, "reviewed", path, number, "POST", f"pulls/{number}/reviews", fields)

    def line_remarks(self, path, number):
        reviews = f"/repos/{path}/pulls/{number}/reviews"
        found = [each for one in self.api.all(reviews) for each in self.api("GET", f"{reviews}/{one['id']}/comments")]
        return [
            Comment(each["id"], each["user"]["login"], each["body"], each["path"], each["position"])
            for each in sorted(found, key=lambda each: each["id"])
        ]

    def add_labels(self, path, *names):
        """Gives their ids."""
        route = f"/repos/{path}/labels"
        known = {label["name"]: label for label in self.api.all(route)} if names else {}
        return [
            (known.get(name) or self.api("POST", route, {"name": name, "color": "#ededed"}))["id"] for name in names
        ]

    def add_milestone(self, path, title):
        self.api("POST", f"/repos/{path}/milestones", {"title": title})

    def _change(self, by, action, path, number, issue, fields):
        self._do(by, action, path, number, "PATCH", f"{'issues' if issue else 'pulls'}/{number}", fields)

    def _do(self, by, action, path, number, method, route, fields):
        with self.announced(path, action, number, by):
            return self.account(by)(method, f"/repos/{path}/{route}", fields)


def wait_until(condition, what):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, f"Gitea: gave up waiting for {what}"
        time.sleep(0.05)
