"""The parts of GitLab's API answers that we read."""

import re

from pydantic import AliasPath, AwareDatetime, Field, JsonValue

from regreen_events import threads
from regreen_events.forge import PullRequest, PullState
from regreen_providers.shapes import Id, Name, Sha, Shape
from regreen_providers.talk import MARK

DRAFT_PREFIX = re.compile(r"^(\s*(draft:|\[draft\]|\(draft\)))+\s*", re.IGNORECASE)
PULL_STATES = {"merged": PullState.MERGED, "closed": PullState.CLOSED}


class Identified(Shape):
    id: Id


class User(Identified):
    username: str
    bot: bool = False

    @property
    def is_bot(self) -> bool:
        """Of an author, only the name tells that it is a project's or a group's token."""
        return self.bot or bool(re.match(r"(project|group)_\d+_bot|service_account_", self.username))


class Milestone(Identified):
    title: str


class Named(Shape):
    name: str


class Project(Shape):
    path_with_namespace: Name
    default_branch: str | None = None
    ci_config_path: str | None = None
    forked_from_project: Identified | None = None


class Commit(Shape):
    id: Sha
    parent_ids: list[Sha] | None = None


class Branch(Shape):
    commit: Commit
    protected: bool = False


class MergeRequest(Shape):
    iid: Id
    web_url: str
    title: str
    description: str | None = None
    state: str
    source_branch: str
    target_branch: str
    source_project_id: Id | None = None
    """None once the fork has been deleted."""
    target_project_id: Id
    sha: Sha | None = None
    merge_commit_sha: Sha | None = None
    squash_commit_sha: Sha | None = None
    author: User | None = None
    reviewers: list[Identified] | None = None
    labels: tuple[str, ...] = ()
    created_at: AwareDatetime
    tested: Sha | None = Field(None, validation_alias=AliasPath("head_pipeline", "sha"))
    """Lists leave it out."""

    @property
    def from_fork(self) -> bool:
        return self.source_project_id != self.target_project_id

    def as_pull_request(self, account: Identified | None = None) -> PullRequest:
        state = PULL_STATES.get(self.state, PullState.OPEN)
        # A fast-forward merge makes no commit of its own.
        landed = self.merge_commit_sha or self.squash_commit_sha or self.sha
        return PullRequest(
            number=self.iid,
            url=self.web_url,
            title=DRAFT_PREFIX.sub("", self.title),
            description=self.description or "",
            state=state,
            draft=bool(DRAFT_PREFIX.match(self.title)),
            branch=self.source_branch,
            commit=self.sha or "",
            base=self.target_branch,
            ref=f"refs/merge-requests/{self.iid}/head",
            fork=self.from_fork,
            ours=account is not None and self.author is not None and self.author.id == account.id,
            merge_commit=landed if state is PullState.MERGED else None,
            author=self.author.username if self.author else "",
            labels=self.labels,
        )


class Pipeline(Shape):
    id: Id
    project_id: Id
    sha: Sha
    ref: str
    status: str
    source: str = "push"
    tag: bool = False
    web_url: str = ""
    created_at: AwareDatetime
    yaml_errors: str | None = None


class Downstream(Shape):
    id: Id
    project_id: Id | None = None


class PipelineJob(Shape):
    """A job that runs a script, or a trigger job, which the API calls a bridge."""

    id: Id
    name: str
    status: str
    allow_failure: bool = False
    failure_reason: str | None = None
    web_url: str = ""
    created_at: AwareDatetime
    duration: float | None = None
    downstream_pipeline: Downstream | None = None


class DeployingJob(Shape):
    id: Id
    name: str


class Deployment(Shape):
    environment: Named
    deployable: DeployingJob | None = None


class DeclaredJob(Shape):
    name: str
    environment: str | None = None


class Configuration(Shape):
    jobs: list[DeclaredJob] | None = None
    merged_yaml: str | None = None


class ReportedCase(Shape):
    status: str
    name: str | None = None
    classname: str | None = None
    file: str | None = None
    system_output: JsonValue = None
    stack_trace: str | None = None


class ReportedSuite(Shape):
    name: str | None = None
    test_cases: tuple[ReportedCase, ...] = ()


class Report(Shape):
    test_suites: tuple[ReportedSuite, ...] = ()


class Member(Shape):
    id: Id
    state: str = "active"
    access_level: int = 0


class CommitStatus(Shape):
    id: Id
    name: str
    status: str
    allow_failure: bool = False
    target_url: str | None = None


class LabelEvent(Shape):
    id: Id
    action: str
    user: User | None = None
    label: Named | None = None
    """None once it is deleted."""
    created_at: AwareDatetime


class Position(Shape):
    new_path: str | None = None
    old_path: str | None = None
    new_line: int | None = None
    old_line: int | None = None


class Note(Shape):
    id: Id
    body: str
    author: User | None = None
    system: bool = False
    internal: bool = False
    confidential: bool | None = None
    """What older servers call `internal`."""
    created_at: AwareDatetime
    updated_at: AwareDatetime
    position: Position | None = None
    resolvable: bool = False
    resolved: bool | None = None


class Discussion(Shape):
    id: str
    notes: tuple[Note, ...] = ()


class Issue(Shape):
    title: str
    iid: Id
    web_url: str
    description: str | None = None
    state: str
    confidential: bool = False
    author: User | None = None
    labels: tuple[str, ...] = ()
    assignees: tuple[User, ...] = ()
    milestone: Milestone | None = None
    duplicate_of: str | None = Field(None, validation_alias=AliasPath("_links", "closed_as_duplicate_of"))
    moved_to_id: Id | None = None
    created_at: AwareDatetime
    updated_at: AwareDatetime

    def translate(self) -> threads.Issue:
        return threads.Issue(
            number=self.iid,
            url=self.web_url,
            title=self.title,
            body=self.description or "",
            open=self.state != "closed",
            author=self.author.username if self.author else "",
            ours=(self.description or "").startswith(MARK),
            labels=self.labels,
            assignees=tuple(user.username for user in self.assignees),
            milestone=self.milestone.title if self.milestone else None,
            completed=self.state == "closed" and not (self.duplicate_of or self.moved_to_id),
            opened_at=self.created_at,
            changed_at=self.updated_at,
        )
