"""The parts of Gitea's JSON that are its own."""

from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime

from regreen_events.forge import PullRequest
from regreen_providers.github_style.payloads import Pull, RunSummary, WorkflowJob
from regreen_providers.github_style.touches import ANY_DRAFT_PREFIX
from regreen_providers.shapes import Sha

DRAFT_PREFIX = "WIP: "

Moment = Annotated[AwareDatetime | None, AfterValidator(lambda time: time if time and time.year > 1970 else None)]
"""Gitea writes "not yet" as the year 1 or 1970."""


class GiteaPull(Pull):
    def translate(self, account: str | None) -> PullRequest:
        # Once the branch is deleted, `ref` is the pull request's own ref and only `label` still names it.
        own = {"branch": self.head.label or self.head.ref, "title": ANY_DRAFT_PREFIX.sub("", self.title)}
        return super().translate(account).model_copy(update=own)

    @property
    def from_fork(self) -> bool:
        # Anyone who can read may open one by pushing to `refs/for/`. It then has no branch, and so no label.
        return super().from_fork or not self.head.label


class GiteaJob(WorkflowJob):
    @property
    def failed_step(self) -> str | None:
        # Some versions give every step the conclusion of its job.
        conclusions = {step.conclusion for step in self.steps or []}
        return super().failed_step if len(conclusions) > 1 else None


class GiteaRunSummary(RunSummary):
    started_at: Moment = None
    completed_at: Moment = None

    @property
    def attempt(self) -> str:
        """When it ended, since `run_attempt` is always 0."""
        return str(int(self.ended_at.timestamp()) if self.ended_at else 0)

    @property
    def ended_at(self) -> datetime | None:
        return self.completed_at if self.status == "completed" else None

    @property
    def known_since(self) -> datetime | None:
        return self.started_at or self.completed_at


class WorkflowRun(GiteaRunSummary):
    path: str
    """The workflow's file name and the ref, as in `ci.yml@refs/pull/1/head`."""
    event: str
    html_url: str = ""
    head_sha: Sha
