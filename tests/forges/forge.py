"""The driver through which tests and demos act as people and as the CI, the same for every system.

When one of its methods returns, the webhooks that it caused have been answered.
"""

from abc import ABC, abstractmethod

from tests.forges.hooks import Hooks
from tests.forges.records import OWNER, PERSON, REVIEWER


class Forge(ABC):
    host: str
    """The code host's instance name."""
    ci: str
    """The CI system's instance name."""
    can_rerun = True

    def __init__(self):
        self.hooks = Hooks()

    @abstractmethod
    def settings(self, write):
        """This system's part of regreen.yaml, with a token that can write or one that cannot."""

    # Webhooks

    def send_webhooks_to(self, base_url):
        self.hooks.base_url = base_url

    def hold_webhooks(self):
        """`with forge.hold_webhooks() as held:` collects deliveries in a list. Only `deliver` sends those."""
        return self.hooks.hold()

    def deliver(self, hook):
        """Gives the status of the answer."""
        return self.hooks.deliver(hook)

    # Code

    def create_repository(self, name, files, jobs):
        """Gives its path. `jobs` maps names to shell commands; one that writes `junit.xml` has it published.

        The first commit, on `main`, queues a run like any other.
        """
        path = f"{OWNER}/{name}"
        self._create(path, jobs)
        commit = self.repository(path).commit(None, self.ci_files(jobs) | files, "Start", PERSON)
        self._publish(path, "refs/heads/main", commit)
        return path

    def push(self, path, branch, files, message="Change", start="main"):
        """Commit as a person, and give the commit. A new branch begins at `start`; None deletes a file."""
        repository = self.repository(path)
        commit = repository.commit(repository.refs("refs/heads/").get(branch, start), files, message, PERSON)
        self._publish(path, f"refs/heads/{branch}", commit)
        return commit

    def tag(self, path, name, revision="main"):
        self._publish(path, f"refs/tags/{name}", self.repository(path).resolve(revision))

    def head(self, path, branch="main"):
        return self.repository(path).refs("refs/heads/").get(branch)

    def branches(self, path):
        return sorted(self.repository(path).refs("refs/heads/"))

    def read_file(self, path, revision, name):
        """None if there is no such file."""
        return self.repository(path).read_file(revision, name)

    @abstractmethod
    def protect(self, path, branch): ...

    @abstractmethod
    def repository(self, path):
        """A bare Repository with the present state."""

    @abstractmethod
    def ci_files(self, jobs):
        """The files that define `jobs` for this CI system."""

    # Pull requests and issues

    @abstractmethod
    def open_pull_request(self, path, branch, base="main", title="A change", body="", draft=False, by=PERSON):
        """Gives its number."""

    @abstractmethod
    def open_fork_pull_request(self, path, branch, files):
        """A stranger forks, commits `files` to `branch` there, and proposes that for `main`. Gives the number."""

    @abstractmethod
    def push_to_fork(self, path, branch, files):
        """The stranger adds a commit to their pull request. Gives the commit."""

    @abstractmethod
    def mark_ready(self, path, number): ...

    @abstractmethod
    def merge(self, path, number):
        """Gives the merge commit."""

    # These are on a pull request, unless `issue` is set: GitLab numbers the two separately.

    @abstractmethod
    def close(self, path, number, issue=False, by=PERSON): ...

    @abstractmethod
    def reopen(self, path, number, issue=False, by=PERSON): ...

    @abstractmethod
    def edit(self, path, number, title=None, body=None, issue=False, by=PERSON): ...

    @abstractmethod
    def label(self, path, number, *names, issue=False, by=PERSON):
        """Creates those that the repository lacks."""

    @abstractmethod
    def comment(self, path, number, body, issue=False, by=PERSON):
        """Gives its id."""

    def chatter(self, path, number, count):
        """That many comments, to fill pages."""
        for each in range(count):
            self.comment(path, number, f"Remark {each}")

    @abstractmethod
    def edit_comment(self, path, number, comment_id, body, issue=False): ...

    @abstractmethod
    def review(self, path, number, body="", lines=(), verdict="comment", by=REVIEWER):
        """`lines` are (file, line, text). `verdict` is `comment`, `approve` or `changes`."""

    @abstractmethod
    def line_remarks(self, path, number):
        """With their replies, oldest first."""

    @abstractmethod
    def open_issue(self, path, title, body="", by=PERSON, labels=()):
        """Gives its number. Gitea drops the labels of someone who cannot write."""

    @abstractmethod
    def add_labels(self, path, *names): ...

    @abstractmethod
    def add_milestone(self, path, title): ...

    @abstractmethod
    def token_of(self, person): ...

    @abstractmethod
    def pull_requests(self, path):
        """In any state, oldest first."""

    @abstractmethod
    def issues(self, path):
        """In any state, oldest first."""

    def comments(self, path, number, issue=False):
        threads = self.issues(path) if issue else self.pull_requests(path)
        return next(thread.comments for thread in threads if thread.number == number)

    # CI

    @abstractmethod
    def runs(self, path):
        """Every attempt, oldest first. Each push queues a run, and so does each new head of a pull request."""

    @abstractmethod
    def dispatches(self, path):
        """Oldest first. On GitHub and Gitea the workflow's file must be there: see `workflows.dispatchable`."""

    @abstractmethod
    def run_ci(self, path):
        """Really run all pending runs, and give them once they have ended."""

    @abstractmethod
    def _create(self, path, jobs): ...

    @abstractmethod
    def _publish(self, path, ref, commit):
        """Point `ref` at a commit of `repository(path)`, as a person's push does."""
