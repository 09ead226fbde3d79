"""One repository on a forge that Regreen watches, in the words that stories use."""

import itertools

from regreen_events.catalog import Steered
from regreen_events.forge import Repo
from regreen_store.case_tables import CaseRow
from regreen_store.tables import IncidentRow, SkipRow
from tests.forges.records import BOT
from tests.samples import CLEAN, FORMAT, RUFF_SETTINGS

# A check that Regreen cannot run, for want of a program.
ONLY_IN_THE_CI = {".regreen.yml": f"checks:\n  style:\n    run: ci-only --prepare && {FORMAT}\n"}

_numbers = itertools.count(1)


class Project:
    """It starts green."""

    def __init__(self, regreen, files=None, jobs=None, name="shop"):
        self.regreen, self.forge = regreen, regreen.forge
        files = {"maths.py": CLEAN, **RUFF_SETTINGS, **(files or {})}
        self.path = self.forge.create_repository(f"{name}-{next(_numbers)}", files, jobs or {"style": FORMAT})
        self.run_ci()

    def run_ci(self):
        self.regreen.run_ci(self.path)

    def push(self, files, branch="main", message="Change"):
        """Commit as a person, let the CI run, and wait for all that Regreen does about it."""
        commit = self.forge.push(self.path, branch, files, message)
        self.run_ci()
        return commit

    def propose(self, files, branch="feature"):
        self.forge.push(self.path, branch, files)
        number = self.forge.open_pull_request(self.path, branch)
        self.run_ci()
        return number

    def script(self, *jobs, **run):
        ended = self.forge.script_run(self.path, jobs, **run)
        self.regreen.settle()
        return ended

    def merge(self, number):
        commit = self.forge.merge(self.path, number)
        self.regreen.settle()
        return commit

    def close(self, number):
        self.forge.close(self.path, number)
        self.regreen.settle()

    def steer(self, steering):
        incident = self.incidents[-1]
        with self.regreen.store.transaction() as transaction:
            order = Steered(repo=Repo.from_key(incident.repo), incident=incident.id, by="pat", steering=steering)
            transaction.emit(order)
        self.regreen.settle()
        return self.incidents[-1]

    def read(self, revision, name="maths.py"):
        return self.forge.read_file(self.path, revision, name)

    @property
    def fixes(self):
        return [pull for pull in self.forge.pull_requests(self.path) if pull.author == BOT]

    @property
    def issues(self):
        return self.forge.issues(self.path)

    @property
    def branches(self):
        return self.forge.branches(self.path)

    @property
    def pending_runs(self):
        return [run for run in self.forge.runs(self.path) if run.status == "pending"]

    def comments(self, number):
        return [comment.body for comment in self.forge.comments(self.path, number) if comment.author == BOT]

    @property
    def incidents(self):
        return sorted(self.regreen.rows(IncidentRow, self.path), key=lambda incident: incident.opened_at)

    @property
    def outcomes(self):
        return [case.outcome for case in self.regreen.rows(CaseRow, self.path)]

    @property
    def skips(self):
        return "\n".join(skip.reason for skip in self.regreen.rows(SkipRow, self.path))

    @property
    def is_untouched(self):
        return not (self.fixes or self.issues or any(name.startswith("autofix/") for name in self.branches))
