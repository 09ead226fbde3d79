"""The parts of the two systems' JSON that are alike and that we use."""

from abc import abstractmethod
from datetime import datetime
from typing import Annotated, Any

from pydantic import AliasChoices, AwareDatetime, Field

from regreen_events.forge import Job, PullRequest, PullState, Status
from regreen_events.threads import Issue, Remark, RemarkKind
from regreen_providers.shapes import Id, Name, Sha, Shape
from regreen_providers.talk import DUPLICATE, MARK

RepositoryPath = Annotated[str, Field(pattern=r"^[\w.-]+/[\w.-]+$", max_length=256)]

CONCLUSIONS = {
    "success": Status.PASSED,
    "failure": Status.FAILED,
    "timed_out": Status.FAILED,
    "startup_failure": Status.FAILED,
    "action_required": Status.WAITING,
    "cancelled": Status.CANCELLED,
    "stale": Status.CANCELLED,
}


class User(Shape):
    login: str

    @property
    def is_bot(self) -> bool:
        return self.login.endswith("[bot]") or self.login == "gitea-actions"


class Label(Shape):
    id: Id
    name: str


class Milestone(Shape):
    key: Id = Field(validation_alias=AliasChoices("number", "id"))
    title: str


class Post(Shape):
    id: Id
    user: User | None = None
    """None once the account is deleted."""
    body: str | None = None
    html_url: str = ""

    @property
    def author(self) -> str:
        return self.user.login if self.user else ""

    @property
    def is_marked(self) -> bool:
        return (self.body or "").startswith(MARK)

    def _remark(self, kind: RemarkKind, at: datetime, **fields: Any) -> Remark:
        return Remark(
            id=remark_id(kind, self.id),
            kind=kind,
            author=self.author,
            body=self.body or "",
            url=self.html_url,
            at=at,
            ours=self.is_marked,
            by_bot=self.user is not None and self.user.is_bot,
            **fields,
        )


def remark_id(kind: RemarkKind, number: int) -> str:
    """Each kind is numbered by itself."""
    return f"{kind}-{number}"


class DatedPost(Post):
    created_at: AwareDatetime
    updated_at: AwareDatetime

    def as_comment(self) -> Remark:
        return self._remark(RemarkKind.COMMENT, self.created_at, edited=self.updated_at > self.created_at)

    def as_inline(self, review: "Review | None", **place: Any) -> Remark:
        """It counts from when its review was submitted, however long it was a draft."""
        at = max(self.created_at, (review and review.submitted_at) or self.created_at)
        return self._remark(RemarkKind.INLINE, at, edited=self.updated_at > at, **place)


class Review(Post):
    state: str
    submitted_at: AwareDatetime | None = None
    dismissed: bool = False
    comments_count: int = 0

    @property
    def is_submitted(self) -> bool:
        return self.state not in ("PENDING", "REQUEST_REVIEW")

    def as_remarks(self) -> list[Remark]:
        """None for one that only carries remarks on lines, such as each reply makes."""
        if not (self.is_submitted and self.submitted_at) or (self.state.startswith("COMMENT") and not self.body):
            return []
        dismissed = self.dismissed or self.state == "DISMISSED"
        asks = self.state in ("CHANGES_REQUESTED", "REQUEST_CHANGES") and not dismissed
        return [self._remark(RemarkKind.REVIEW, self.submitted_at, asks_for_changes=asks, resolved=dismissed)]


class IssuePost(DatedPost):
    title: str
    number: Id
    state: str
    state_reason: str | None = None
    labels: list[Label] | None = None
    assignees: list[User] | None = None
    milestone: Milestone | None = None
    pull_request: object = None

    def translate(self) -> Issue:
        labels = tuple(label.name for label in self.labels or [])
        reason = self.state_reason or (DUPLICATE if DUPLICATE in map(str.lower, labels) else "completed")
        return Issue(
            number=self.number,
            url=self.html_url,
            title=self.title,
            body=self.body or "",
            open=self.state == "open",
            author=self.author,
            ours=self.is_marked,
            labels=labels,
            assignees=tuple(user.login for user in self.assignees or []),
            milestone=self.milestone.title if self.milestone else None,
            completed=self.state != "open" and reason == "completed",
            opened_at=self.created_at,
            changed_at=self.updated_at,
        )


class Repository(Shape):
    full_name: RepositoryPath
    archived: bool = False


class RepositoryDetails(Shape):
    default_branch: str


class Commit(Shape):
    sha: Sha = Field(validation_alias=AliasChoices("sha", "id"))


class BranchDetails(Shape):
    name: str
    commit: Commit
    protected: bool = False


class PullEnd(Shape):
    ref: str
    label: str | None = None
    sha: str = ""
    repo: Repository | None = None
    """None once a fork is deleted."""


class Pull(Shape):
    number: Id
    html_url: str
    title: str
    body: str | None = None
    state: str
    draft: bool = False
    user: User | None = None
    head: PullEnd
    base: PullEnd
    merged_at: AwareDatetime | None = None
    merge_commit_sha: str | None = None
    labels: list[Label] | None = None
    created_at: AwareDatetime
    updated_at: AwareDatetime

    @property
    def from_fork(self) -> bool:
        return self.head.repo is None or self.head.repo != self.base.repo

    def translate(self, account: str | None) -> PullRequest:
        state = PullState.MERGED if self.merged_at else PullState.OPEN if self.state == "open" else PullState.CLOSED
        return PullRequest(
            number=self.number,
            url=self.html_url,
            title=self.title,
            description=self.body or "",
            state=state,
            draft=self.draft,
            branch=self.head.ref,
            commit=self.head.sha,
            base=self.base.ref,
            ref=f"refs/pull/{self.number}/head",
            fork=self.from_fork,
            ours=self.user is not None and self.user.login == account,
            # Until the merge, GitHub puts its trial merge here.
            merge_commit=self.merge_commit_sha if self.merged_at else None,
            author=self.user.login if self.user else "",
            labels=tuple(label.name for label in self.labels or []),
        )


class Progress(Shape):
    """Of a run, a job or a step."""

    status: Name | None = None
    conclusion: Name | None = None

    @property
    def outcome(self) -> Status:
        if self.status in ("waiting", "action_required"):
            return Status.WAITING
        if self.status != "completed":
            return Status.RUNNING
        return CONCLUSIONS.get(self.conclusion or "", Status.SKIPPED)


class Step(Progress):
    name: str = ""


class WorkflowJob(Progress):
    id: Id
    name: str
    html_url: str | None = None
    created_at: AwareDatetime | None = None
    started_at: AwareDatetime | None = None
    completed_at: AwareDatetime | None = None
    steps: list[Step] | None = None

    @property
    def seconds(self) -> float | None:
        # Gitea writes "never" as the year 1 or 1970.
        if self.started_at and self.completed_at and self.started_at.year > 1970:
            return max(0, (self.completed_at - self.started_at).total_seconds())
        return None

    @property
    def failed_step(self) -> str | None:
        return next((step.name for step in self.steps or [] if step.outcome is Status.FAILED), None)

    def translate(self, run: Status) -> Job:
        return Job(
            id=str(self.id),
            name=self.name,
            status=self.outcome,
            url=self.html_url or "",
            # The API shows `continue-on-error` in no other way.
            tolerated=self.outcome is Status.FAILED and run is Status.PASSED,
            seconds=self.seconds,
            failed_step=self.failed_step,
            skipped_steps=tuple(step.name for step in self.steps or [] if step.conclusion == "skipped"),
            failure_reason="timed_out" if self.conclusion == "timed_out" else None,
        )


class CommitStatus(Shape):
    id: Id
    context: str
    state: str = Field(validation_alias=AliasChoices("state", "status"))
    target_url: str | None = None

    def translate(self) -> Job:
        known = {"pending": Status.RUNNING, "error": Status.FAILED, **CONCLUSIONS}
        status = known.get(self.state, Status.SKIPPED)
        return Job(id=str(self.id), name=self.context, status=status, url=self.target_url or "")


class RunSummary(Progress):
    """What both a webhook and the list of runs tell."""

    id: Id

    @property
    @abstractmethod
    def attempt(self) -> str: ...
