"""The state and behaviour that all doubles share. A subclass adds its system's API, webhooks and log format."""

import itertools
import subprocess
import tempfile
from abc import abstractmethod
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from tests.forges.double_threads import ThreadKeeper
from tests.forges.records import BOT, PERSON, READER, REVIEWER, STRANGER, Job, Pull, Run, now
from tests.forges.repository import Repository, git, git_environment
from tests.forges.server import Reply, Server

NO_COMMIT = "0" * 40


@dataclass
class Project:
    id: int
    path: str
    git: Repository
    jobs: dict
    archived: bool = False
    protected: set = field(default_factory=set)
    labels: list = field(default_factory=list)
    milestones: list = field(default_factory=list)
    dispatches: list = field(default_factory=list)
    pulls: list = field(default_factory=list)
    issues: list = field(default_factory=list)
    runs: list = field(default_factory=list)
    known_refs: dict = field(default_factory=dict)


class Double(ThreadKeeper):
    """A context manager. `server.requests` and `server.fail_next` show and disturb its traffic."""

    read_token = "double-read-token"
    write_token = "double-write-token"
    webhook_secret = "double-webhook-secret"
    pull_ref = "refs/pull/{}/head"
    tests_merges = False
    """Whether a pull request's run checks out its merge with the base."""

    def __init__(self, tls=None):
        super().__init__()
        self.server = Server(tls=tls)
        self.projects = {}
        self.ids = itertools.count(1001)
        self.cleanup = ExitStack()
        for method in ("GET", "POST"):
            self.server.add(method, "/{path:path}.git/{rest:path}", self._serve_git)

    def __enter__(self):
        self.folder = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="regreen-forge-")))
        self.cleanup.callback(self.hooks.close)
        self.cleanup.enter_context(self.server)
        return self

    def __exit__(self, *_):
        self.cleanup.close()

    # What each system does in its own way

    @abstractmethod
    def format_log(self, project, run, job):
        """The bytes of an ended job's log."""

    @abstractmethod
    def announce_push(self, project, ref, before, after):
        """Emit the webhooks for it, with `self.hooks.emit`."""

    @abstractmethod
    def announce_run(self, project, run):
        """Called when it is queued, with the status `pending`, and when it has ended or begun to wait."""

    def jobs_at(self, project, commit):
        """Names and commands. With none, no run is queued."""
        return project.jobs

    def next_number(self, project, kind):
        """`kind` is Pull or Issue."""
        return len(project.pulls) + len(project.issues) + 1

    def account(self, token):
        people = {self.token_of(person): person for person in (PERSON, REVIEWER, STRANGER)}
        return ({self.read_token: READER, self.write_token: BOT} | people).get(token)

    def git_access(self, token, project):
        """`write`, `read` or None."""
        return {self.read_token: "read", self.write_token: "write"}.get(token)

    # Changes of state, for API handlers and the driver alike. The caller holds the server's lock.

    def add_pull(self, project, **fields):
        pull = Pull(number=self.next_number(project, Pull), **fields)
        project.pulls.append(pull)
        self._follow_head(project, pull, "opened")
        return pull

    def merge_pull(self, project, pull):
        """Gives None if it conflicts with its base."""
        message = f"Merge {pull.branch} (#{pull.number})"
        pull.merge_commit = project.git.merge(pull.base, pull.commit, message, self.actor)
        if pull.merge_commit:
            project.git.set_ref(f"refs/heads/{pull.base}", pull.merge_commit)
            self.set_state(project, pull, "merged")
            self.notice_pushes(project)
        return pull.merge_commit

    def queue_run(self, project, branch, commit, **fields):
        commands = self.jobs_at(project, fields.get("tested") or commit)
        if not commands:
            return None
        jobs = [Job(name, command=command, id=next(self.ids)) for name, command in commands.items()]
        run = Run(id=next(self.ids), project=project.path, branch=branch, commit=commit, jobs=jobs, **fields)
        return self.add_run(project, run)

    def queue_rerun(self, project, run):
        """A new attempt, in which the jobs that did not pass run again."""
        jobs = [
            job if job.status == "passed" else Job(job.name, command=job.command, id=next(self.ids)) for job in run.jobs
        ]
        fresh = {"status": "pending", "started_at": now(), "ended_at": None, "native": {}}
        return self.add_run(project, replace(run, attempt=run.attempt + 1, jobs=jobs, **fresh))

    def add_run(self, project, run):
        project.runs.append(run)
        self.announce_run(project, run)
        return run

    def end_run(self, project, run, status=None):
        for job in run.jobs:
            if job.log is None and job.status in ("passed", "failed", "cancelled"):
                job.log = self.format_log(project, run, job)
        statuses = {job.status for job in run.jobs}
        run.status = status or next((each for each in ("failed", "cancelled", "waiting") if each in statuses), "passed")
        run.ended_at = now()
        self.announce_run(project, run)

    def notice_pushes(self, project):
        refs = {ref: commit for ref, commit in project.git.refs().items() if ref.split("/")[1] in ("heads", "tags")}
        known, project.known_refs = project.known_refs, refs
        for ref in sorted({ref for ref, _ in known.items() ^ refs.items()}):
            self.announce_push(project, ref, known.get(ref, NO_COMMIT), refs.get(ref, NO_COMMIT))
            _, kind, name = ref.split("/", 2)
            if ref in refs:
                self.queue_run(project, name, refs[ref], trigger="tag" if kind == "tags" else "push")
        for target in self.projects.values():
            for pull in target.pulls:
                if pull.state == "open" and (pull.fork or target.path) == project.path:
                    self._follow_head(target, pull, "pushed")

    def _follow_head(self, project, pull, action):
        source = self.projects[pull.fork] if pull.fork else project
        commit = source.git.refs("refs/heads/").get(pull.branch)
        if commit is None:
            self.set_state(project, pull, "closed")
        if commit in (None, pull.commit):
            return
        pull.commit = commit
        git(project.git.folder, "fetch", source.git.folder, f"+{commit}:{self.pull_ref.format(pull.number)}")
        self.announce(project, pull, action)
        merge = {}
        if self.tests_merges:
            base = project.git.resolve(pull.base)
            merge = {"merged_with": base, "tested": project.git.merge(base, commit, f"Merge {commit} into {base}", BOT)}
            if merge["tested"] is None:
                return
            project.git.set_ref(self.pull_ref.format(pull.number).replace("/head", "/merge"), merge["tested"])
        self.queue_run(project, pull.branch, commit, trigger="pull_request", pull=pull, **merge)

    def _serve_git(self, request, path, rest):
        project = self.projects.get(path)
        access = project and self.git_access(request.basic_auth[1], project)
        if not access:
            return Reply(401, b"Authentication failed\n", {"WWW-Authenticate": 'Basic realm="git"'})
        pushing = "git-receive-pack" in (rest, request.query.get("service"))
        if pushing and access != "write":
            return Reply(403, b"Write access to repository not granted.\n", {"Content-Type": "text/plain"})
        reply = project.git.serve(request, rest)
        if pushing:
            self.actor = self.account(request.basic_auth[1])
            self.notice_pushes(project)
        return reply

    # The driver

    def repository(self, path):
        return self.projects[path].git

    def protect(self, path, branch):
        self.projects[path].protected.add(branch)

    def open_pull_request(self, path, branch, base="main", title="A change", body="", draft=False, by=PERSON):
        with self.acting(path, by) as project:
            fields = {"title": title, "body": body, "draft": draft, "author": by}
            return self.add_pull(project, branch=branch, base=base, **fields).number

    def open_fork_pull_request(self, path, branch, files):
        with self.acting(path, STRANGER) as project:
            fork = self.projects.get(_fork_of(path)) or self._create(_fork_of(path), project.jobs)
            git(fork.git.folder, "fetch", project.git.folder, "+main:main")
            fork.git.set_ref(f"refs/heads/{branch}", fork.git.commit("main", files, "Change", STRANGER))
            fields = {"title": "A change", "author": STRANGER, "branch": branch, "base": "main", "fork": fork.path}
            return self.add_pull(project, **fields).number

    def push_to_fork(self, path, branch, files):
        with self.acting(path, STRANGER) as project:
            fork = self.projects[_fork_of(path)]
            commit = fork.git.commit(branch, files, "Change", STRANGER)
            fork.git.set_ref(f"refs/heads/{branch}", commit)
            for pull in project.pulls:
                if (pull.state, pull.fork) == ("open", fork.path):
                    self._follow_head(project, pull, "pushed")
            return commit

    def merge(self, path, number):
        with self.acting_on(path, number) as (project, pull):
            assert pull.state == "open", f"it is {pull.state}"
            assert self.merge_pull(project, pull), "it conflicts with its base"
            return pull.merge_commit

    def dispatches(self, path):
        with self.server.lock:
            return list(self.projects[path].dispatches)

    def runs(self, path):
        with self.server.lock:
            return list(self.projects[path].runs)

    def run_ci(self, path):
        pending = [run for run in self.runs(path) if run.status == "pending"]
        for run in pending:
            for job in run.jobs:
                if job.status == "pending":
                    _execute(job, self.repository(path), run.tested or run.commit)
            with self.acting(path) as project:
                self.end_run(project, run)
        return pending

    def script_run(self, path, jobs, branch="main", trigger="push", status=None, **native):
        """End a run with these Jobs, running nothing: the newest pending one of its kind, or else a new one.

        The status follows from the jobs' unless it is given. `native` replaces fields of the system's own JSON.
        """
        with self.acting(path) as project:
            pending = [r for r in project.runs if (r.status, r.branch, r.trigger) == ("pending", branch, trigger)]
            if pending:
                run = pending[-1]
            else:
                pull = next((p for p in project.pulls if trigger == "pull_request" and p.branch == branch), None)
                commit = pull.commit if pull else project.git.resolve(branch)
                run = self.queue_run(project, branch, commit, trigger=trigger, pull=pull)
            commands = {job.name: job.command for job in run.jobs}
            run.jobs = [replace(job, id=next(self.ids), command=commands.get(job.name, job.command)) for job in jobs]
            run.native = native
            self.end_run(project, run, status)
            return run

    def _create(self, path, jobs):
        with self.server.lock:
            assert path not in self.projects, f"{path} exists"
            self.projects[path] = Project(next(self.ids), path, Repository(self.folder / f"{path}.git"), jobs)
            return self.projects[path]

    def _publish(self, path, ref, commit):
        with self.acting(path) as project:
            project.git.set_ref(ref, commit)
            self.notice_pushes(project)


def _fork_of(path):
    return f"{STRANGER}/{path.rpartition('/')[2]}"


def _execute(job, repository, commit):
    with tempfile.TemporaryDirectory(prefix="regreen-job-") as folder:
        repository.check_out(commit, folder)
        done = subprocess.run(
            ["bash", "-e", "-c", job.command],
            cwd=folder,
            env=git_environment() | {"CI": "true"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=240,
        )
        report = Path(folder, "junit.xml")
        job.junit = report.read_text() if report.exists() else None
    job.output, job.exit_code = done.stdout.decode(errors="replace"), done.returncode
    job.status = "failed" if done.returncode else "passed"
