"""Reading GitHub and GitHub Actions."""

import re
from collections.abc import Iterator

from regreen_events.forge import Job, Repo, Run, RunRef, Status
from regreen_providers.errors import NotFound, Refused
from regreen_providers.github.payloads import Annotation, ListedRun, Pointer, WorkflowRun, attempt_number
from regreen_providers.github_style.payloads import Pull, WorkflowJob
from regreen_providers.github_style.reading import Actions
from regreen_providers.github_style.session import Session, owner_and_name
from regreen_providers.http import Api

WORKFLOWS = ".github/workflows/"
TRIGGERS = {"merge_group": "merge_queue", "dynamic": "bot", "workflow_dispatch": "manual"}
QUEUE_BRANCH = re.compile(r"gh-readonly-queue/.+/pr-(?P<number>\d{1,9})-[0-9a-f]+")
RUNNER_TROUBLE = re.compile(
    r"lost communication with the server|received a shutdown signal|not acquired by Runner|an internal error"
)
MAX_EXPLAINED_JOBS = 50


class GitHubActions(Actions):
    def run(self, ref: RunRef) -> Run:
        repository = self._session.repository(ref.project)
        api = repository.at("actions", "runs", ref.id)
        run = (api.at("attempts", attempt_number(ref.attempt)) if ref.attempt else api).get(WorkflowRun)
        jobs = self._session.counted(api.at("attempts", run.run_attempt, "jobs"), WorkflowJob)
        trigger = _trigger(repository, run)
        pull = self._pull_of(ref.project, run)
        file = run.path.partition("@")[0]
        return Run(
            ref=ref.model_copy(update={"attempt": run.attempt}),
            repo=Repo(host=ref.ci, path=ref.project),
            # A workflow's name is not unique, and `run-name` changes it from run to run.
            workflow=file.removeprefix(WORKFLOWS),
            definition=file if file.startswith(WORKFLOWS) else None,
            trigger=trigger,
            status=run.outcome,
            branch=run.head_branch or "",
            commit=run.head_sha,
            merged_with=pull.base.sha if pull and trigger == "pull_request" else None,
            pull_request=pull and pull.translate(self._session.account),
            fork=run.from_fork or (pull is not None and pull.from_fork),
            url=run.html_url,
            started_at=run.run_started_at or run.created_at,
            jobs=_explained(repository, [job.translate(run.outcome) for job in jobs]),
        )

    def _newest_runs(self, path: str) -> Iterator[list[ListedRun]]:
        # With a filter, even by date, the list would end after 1,000 runs.
        runs = self._session.repository(path).at("actions", "runs")
        return self._session.counted_pages(runs, ListedRun, exclude_pull_requests="true")

    def _pull_of(self, path: str, run: WorkflowRun) -> Pull | None:
        """The run's own `pull_requests` is empty for forks and closed ones, and may name the wrong one."""
        if queued := QUEUE_BRANCH.fullmatch(run.head_branch or ""):
            try:
                return None if run.from_fork else self._session.repository(path).at("pulls", queued[1]).get(Pull)
            except NotFound:
                return None
        if not (run.event.startswith("pull_request") and run.head_repository and run.head_branch):
            return None
        source = run.head_repository.full_name
        return max(
            (
                pull
                for pull in pulls_with_head(self._session, path, source, run.head_branch)
                if pull.head.repo and pull.head.repo.full_name == source
            ),
            # A run is named after its pull request, which tells apart two from one branch to different bases.
            key=lambda pull: (pull.head.sha == run.head_sha, pull.state == "open", pull.title == run.display_title),
            default=None,
        )


def pulls_with_head(session: Session, path: str, source: str, branch: str) -> Iterator[Pull]:
    head = f"{owner_and_name(source)[0]}:{branch}"
    return session.items(session.repository(path).at("pulls"), Pull, head=head, state="all")


def _trigger(repository: Api, run: WorkflowRun) -> str:
    if run.event in ("dynamic", "merge_group", "schedule") or run.event.startswith("pull_request"):
        return TRIGGERS.get(run.event, run.event)
    if QUEUE_BRANCH.fullmatch(run.head_branch or ""):
        return "merge_queue"
    if run.event == "release" or (run.head_branch and _is_on_tag(repository, run.head_branch, run.head_sha)):
        return "tag"
    return TRIGGERS.get(run.event, run.event)


def _is_on_tag(repository: Api, name: str, commit: str) -> bool:
    """GitHub gives a tag's name as the run's branch, and a branch may have that name too."""
    tag = _pointer(repository.at("git", "ref", "tags", *name.split("/")))
    if tag is None:
        return False
    if _pointer(repository.at("git", "ref", "heads", *name.split("/"))) is None:
        return True
    if tag.object.type == "tag":
        tag = repository.at("git", "tags", tag.object.sha).get(Pointer)
    return tag.object.sha == commit


def _pointer(ref: Api) -> Pointer | None:
    try:
        return ref.get(Pointer)
    except NotFound:
        return None


def _explained(repository: Api, jobs: list[Job]) -> tuple[Job, ...]:
    """A job that failed outside its steps often has no log, and GitHub's reason is then only in an annotation."""
    reasons = {}
    unexplained = [job for job in jobs if job.status is Status.FAILED and not (job.failed_step or job.failure_reason)]
    for job in unexplained[:MAX_EXPLAINED_JOBS]:
        try:
            notes = repository.at("check-runs", job.id, "annotations").get(list[Annotation])
        except Refused:
            break  # The Checks permission is optional.
        if reason := next((note.message for note in notes if note.annotation_level == "failure"), None):
            reasons[job.id] = {"failure_reason": reason, "infrastructure": bool(RUNNER_TROUBLE.search(reason))}
    return tuple(job.model_copy(update=reasons.get(job.id)) for job in jobs)
