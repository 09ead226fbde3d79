"""What the stories of commands and rules share."""

import yaml

from tests.forges.records import BOT, PERSON
from tests.forges.workflows import dispatchable
from tests.stories.project import Project

CHECKS = {
    "greeting": {"run": "grep -q hello greeting.txt || { echo 'no greeting here'; exit 3; }", "setup": []},
    "spelling": {"run": "test -f maths.py", "setup": []},
}


def workflow_of(forge):
    return ".gitlab-ci.yml" if forge.host == "gitlab" else "nightly.yml"


def files_with(forge, *rules, **policy):
    workflows = {} if forge.host == "gitlab" else {f".{forge.host}/workflows/nightly.yml": dispatchable("depth")}
    written = yaml.safe_dump({"checks": CHECKS, "event_rules": list(rules), **policy})
    return {".regreen.yml": written, "greeting.txt": "hello\n", **workflows}


def our_comment(forge, path, number, issue=False, author=BOT):
    """Empty if there is none. There is never more than one."""
    ours = [comment.body for comment in forge.comments(path, number, issue) if comment.author == author]
    assert len(ours) <= 1, ours
    return "".join(ours)


class Shop(Project):
    def __init__(self, regreen, *rules, name="shop", **policy):
        super().__init__(regreen, files_with(regreen.forge, *rules, **policy), name=name)

    def said(self, number, issue=False):
        self.regreen.settle()
        return our_comment(self.forge, self.path, number, issue)

    def command(self, number, text, by=PERSON, issue=False):
        """Gives our comment as it stands afterwards."""
        self.forge.comment(self.path, number, text, issue=issue, by=by)
        return self.said(number, issue)

    def open(self, files, branch="feature"):
        """A pull request on which no CI has run."""
        self.forge.push(self.path, branch, files)
        return self.forge.open_pull_request(self.path, branch)

    @property
    def started(self):
        self.regreen.settle()
        return [(one.branch, one.inputs) for one in self.forge.dispatches(self.path)]
