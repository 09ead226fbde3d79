"""What happens on the doubles' issues and pull requests, whether a test or the API asks for it."""

from abc import abstractmethod
from contextlib import contextmanager
from datetime import timedelta

from tests.forges.forge import Forge
from tests.forges.records import PERSON, REVIEWER, Comment, Issue, Review, now
from tests.forges.server import Reply


class ThreadKeeper(Forge):
    actor = PERSON
    """Who is acting: set by whoever holds the server's lock."""

    @abstractmethod
    def announce_thread(self, project, thread, action, detail):
        """`action` and its detail: `opened`, `reopened`, `closed`, `pushed`, `edited` (the fields as they were),
        `ready` or `drafted`, `labelled` (the new names), `commented` or `recommented` (the Comment), `reviewed`."""

    def announce(self, project, thread, action, detail=None):
        thread.changed_at = now()
        self.announce_thread(project, thread, action, detail)

    # Changes of state. The caller holds the server's lock.

    def add_issue(self, project, **fields):
        issue = Issue(number=self.next_number(project, Issue), **fields)
        issue.labellings = [Comment(next(self.ids), issue.author, name) for name in issue.labels]
        project.issues.append(issue)
        self.announce(project, issue, "opened")
        return issue

    def add_comment(self, project, thread, body, **fields):
        comment = Comment(next(self.ids), self.actor, body, **fields)
        (thread.line_remarks if comment.path else thread.comments).append(comment)
        self.announce(project, thread, "commented", comment)
        return comment

    def change_comment(self, project, thread, comment, body):
        comment.body, comment.edited_at = body, max(now(), comment.at + timedelta(seconds=1))
        self.announce(project, thread, "recommented", comment)

    def add_review(self, project, pull, body, verdict):
        pull.reviews.append(Review(next(self.ids), self.actor, body, verdict))
        self.announce(project, pull, "reviewed", pull.reviews[-1])
        return pull.reviews[-1]

    def set_state(self, project, thread, state):
        if thread.state not in (state, "merged"):
            thread.state = state
            self.announce(project, thread, "reopened" if state == "open" else "closed")

    def set_text(self, project, thread, title=None, body=None):
        new = {name: text for name, text in [("title", title), ("body", body)] if text is not None}
        if old := {name: getattr(thread, name) for name in new if new[name] != getattr(thread, name)}:
            vars(thread).update(new)
            self.announce(project, thread, "edited", old)

    def set_draft(self, project, pull, draft):
        if pull.draft != draft:
            pull.draft = draft
            self.announce(project, pull, "drafted" if draft else "ready")

    def apply_labels(self, project, thread, names):
        if new := [name for name in dict.fromkeys(names) if name and name not in thread.labels]:
            project.labels += [name for name in new if name not in project.labels]
            thread.labels += new
            thread.labellings += [Comment(next(self.ids), self.actor, name) for name in new]
            self.announce(project, thread, "labelled", new)

    # The driver

    @contextmanager
    def acting(self, path, by=PERSON):
        with self.server.lock:
            self.actor = by
            yield self.projects[path]
        self.hooks.wait()

    @contextmanager
    def acting_on(self, path, number, issue=False, by=PERSON):
        with self.acting(path, by) as project:
            yield project, numbered(project.issues if issue else project.pulls, number)

    def token_of(self, person):
        return f"double-token-of-{person}"

    def open_issue(self, path, title, body="", by=PERSON, labels=()):
        with self.acting(path, by) as project:
            self.add_labels(path, *labels)
            return self.add_issue(project, title=title, body=body, author=by, labels=list(labels)).number

    def close(self, path, number, issue=False, by=PERSON):
        with self.acting_on(path, number, issue, by) as where:
            self.set_state(*where, "closed")

    def reopen(self, path, number, issue=False, by=PERSON):
        with self.acting_on(path, number, issue, by) as where:
            self.set_state(*where, "open")

    def edit(self, path, number, title=None, body=None, issue=False, by=PERSON):
        with self.acting_on(path, number, issue, by) as where:
            self.set_text(*where, title, body)

    def label(self, path, number, *names, issue=False, by=PERSON):
        with self.acting_on(path, number, issue, by) as where:
            self.apply_labels(*where, names)

    def mark_ready(self, path, number):
        with self.acting_on(path, number) as where:
            self.set_draft(*where, False)

    def comment(self, path, number, body, issue=False, by=PERSON):
        with self.acting_on(path, number, issue, by) as where:
            return self.add_comment(*where, body).id

    def edit_comment(self, path, number, comment_id, body, issue=False):
        with self.acting_on(path, number, issue) as (project, thread):
            [comment] = [each for each in thread.comments if each.id == comment_id]
            self.change_comment(project, thread, comment, body)

    def review(self, path, number, body="", lines=(), verdict="comment", by=REVIEWER):
        with self.acting_on(path, number, by=by) as where:
            review = self.add_review(*where, body, verdict)
            for file, line, text in lines:
                self.add_comment(*where, text, path=file, line=line, review=review.id)

    def resolve(self, path, number, remark_id):
        """The discussion that this remark on a line begins. Gitea's API cannot."""
        with self.acting_on(path, number) as (_, pull):
            for remark in pull.line_remarks:
                remark.resolved |= remark_id in (remark.id, remark.reply_to)

    def line_remarks(self, path, number):
        return list(numbered(self.pull_requests(path), number).line_remarks)

    def add_labels(self, path, *names):
        self.projects[path].labels += [name for name in names if name not in self.projects[path].labels]

    def add_milestone(self, path, title):
        self.projects[path].milestones.append(title)

    def pull_requests(self, path):
        with self.server.lock:
            return list(self.projects[path].pulls)

    def issues(self, path):
        with self.server.lock:
            return list(self.projects[path].issues)


def numbered(threads, number):
    for thread in threads:
        if thread.number == number:
            return thread
    raise Reply(404, {"message": "Not Found"})
