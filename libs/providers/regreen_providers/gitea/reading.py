"""Reading Gitea and Gitea Actions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from regreen_events.forge import Repo, Run, RunRef, Status
from regreen_providers.errors import NotFound, Refused
from regreen_providers.gitea.payloads import GiteaJob, GiteaPull, GiteaRunSummary, WorkflowRun
from regreen_providers.github_style.reading import Actions
from regreen_providers.http import Api

WORKFLOW_FOLDERS = (".gitea", ".github")
PULL_REF = re.compile(r"refs/pull/(\d+)/head")


class GiteaActions(Actions):
    def run(self, ref: RunRef) -> Run:
        """Always the latest attempt: Gitea keeps no earlier ones."""
        repository = self._session.repository(ref.project)
        api = repository.at("actions", "runs", ref.id)
        run = api.get(WorkflowRun)
        jobs = self._session.counted(api.at("jobs"), GiteaJob)
        file, git_ref = re.split(r"@(?=refs/)|@(?!.*@refs/)|$", run.path, maxsplit=1)
        number = PULL_REF.fullmatch(git_ref)
        pull = repository.at("pulls", number[1]).get(GiteaPull).translate(self._session.account) if number else None
        queued_at = min((job.created_at for job in jobs if job.created_at), default=None)
        return Run(
            ref=ref.model_copy(update={"attempt": run.attempt}),
            repo=Repo(host=ref.ci, path=ref.project),
            workflow=file,
            definition=_definition(repository, file, run.head_sha),
            trigger=_trigger(run.event, git_ref),
            # A run that awaits approval says that it is queued; only its jobs tell.
            status=Status.WAITING if {job.outcome for job in jobs} == {Status.WAITING} else run.outcome,
            branch=pull.branch if pull else re.sub(r"^refs/(heads|tags)/", "", git_ref),
            commit=run.head_sha,
            pull_request=pull,
            fork=pull is not None and pull.fork,
            url=run.html_url,
            started_at=run.started_at or queued_at or run.completed_at or datetime.now(UTC),
            jobs=tuple(job.translate(run.outcome) for job in jobs),
        )

    def _newest_runs(self, path: str) -> Iterator[list[GiteaRunSummary]]:
        try:
            yield from self._session.counted_pages(
                self._session.repository(path).at("actions", "runs"), GiteaRunSummary
            )
        except Refused as refusal:
            if refusal.status != 403:
                raise
            raise Refused(f"Polling Gitea needs a token of an owner of {path}. {refusal}", 403) from None


def _trigger(event: str, git_ref: str) -> str:
    if git_ref.startswith("refs/tags/"):
        return "tag"
    return {"pull_request_sync": "pull_request", "workflow_dispatch": "manual"}.get(event, event)


def _definition(repository: Api, file: str, commit: str) -> str | None:
    """A run names its workflow's file, but not which of the two folders holds it."""
    for folder in WORKFLOW_FOLDERS:
        with suppress(NotFound):
            repository.at("contents", folder, "workflows", *file.split("/")).send("GET", query={"ref": commit})
            return f"{folder}/workflows/{file}"
    return None
