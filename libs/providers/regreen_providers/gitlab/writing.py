"""Write merge requests, issues and notes, and retry jobs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import structlog

from regreen_config.connections import GitLab, Network
from regreen_events.forge import PullRequest, Run
from regreen_events.threads import Issue, Remark, Thread
from regreen_providers.errors import ProviderError, Refused
from regreen_providers.gitlab import shapes
from regreen_providers.gitlab.host import GitLabHost, merge_requests_from
from regreen_providers.gitlab.pipelines import read_family
from regreen_providers.gitlab.talk import DEVELOPER, user_id
from regreen_providers.gitlab.transport import FULL_PAGES, thread_at
from regreen_providers.http import Api
from regreen_providers.writing import Comment, Proposal, Writers
from regreen_repo.remote import Remote

MAX_TITLE = 255
MAX_FROM_GROUP = 5
"""GitLab cannot ask a group for a review, only its members one by one."""

log = structlog.get_logger()


def connect(name: str, settings: GitLab, network: Network) -> Writers:
    host = GitLabHost.of(settings, network)
    return Writers(reruns=GitLabRerunner(host.api), host=GitLabWriter(host.api, host))


@dataclass(frozen=True)
class GitLabRerunner:
    api: Api

    def rerun(self, run: Run) -> None:
        """Job by job: retrying a whole pipeline misses its children, and restarts cancelled and tolerated jobs."""
        project = self.api.at("projects", run.ref.project)
        members = list(read_family(project, run.ref.id).members())
        bridges = {str(bridge.id): bridge for member in members for bridge in member.bridges}
        for bridge in bridges.values():
            if bridge.status == "skipped":
                raise Refused(f"A retry would start the trigger job {bridge.name}, whose pipeline may deploy")
        failed = [job.id for job in run.failed_jobs if job.id and job.id not in bridges]
        if not failed:
            raise Refused(f"Pipeline {run.ref.id} has no failed job to retry")
        # One that is no longer its job's latest try has been retried, perhaps by us before a crash.
        latest = {str(build.id) for member in members for build in member.builds}
        for job_id in failed:
            if job_id in latest:
                project.at("jobs", job_id, "retry").send("POST")


@dataclass(frozen=True)
class GitLabWriter:
    api: Api
    host: GitLabHost

    @cached_property
    def _account(self) -> shapes.User:
        return self.api.at("user").get(shapes.User)

    def account(self) -> str:
        return self._account.username

    def remote(self, path: str) -> Remote:
        return self.host.remote(path)

    def open_pull_request(self, path: str, branch: str, base: str, proposal: Proposal) -> PullRequest:
        project = self.api.at("projects", path)
        fields = {"source_branch": branch, "target_branch": base, **_described(proposal)}
        account = self._account
        try:
            return project.at("merge_requests").send("POST", fields).read(shapes.MergeRequest).as_pull_request(account)
        except Refused as error:
            for existing in merge_requests_from(project, branch, state="opened") if error.status == 409 else []:
                if existing.target_branch == base:
                    return existing.as_pull_request(account)
            raise

    def update_pull_request(self, path: str, number: int, proposal: Proposal) -> PullRequest:
        request = self.api.at("projects", path, "merge_requests", number)
        return request.send("PUT", _described(proposal)).read(shapes.MergeRequest).as_pull_request(self._account)

    def request_review(self, path: str, number: int, owners: Sequence[str]) -> None:
        request = self.api.at("projects", path, "merge_requests", number)
        try:
            wanted = [user for owner in owners for user in self._users(owner) if user != self._account.id]
            present = [user.id for user in request.get(shapes.MergeRequest).reviewers or []]
            # The list replaces the old one, and the free tier keeps only its first.
            if set(wanted) - set(present):
                request.send("PUT", {"reviewer_ids": list(dict.fromkeys(present + wanted))})
        except ProviderError as error:
            log.warning("review not requested", merge_request=f"{path}!{number}", reason=str(error))

    def add_labels(self, thread: Thread, labels: Sequence[str]) -> None:
        if labels:
            thread_at(self.api, thread).send("PUT", {"add_labels": ",".join(labels)})

    def close(self, thread: Thread) -> None:
        thread_at(self.api, thread).send("PUT", {"state_event": "close"})

    def own_comments(self, thread: Thread) -> Iterator[Comment]:
        query = {"order_by": "created_at", "sort": "asc", **FULL_PAGES}
        for note in thread_at(self.api, thread).at("notes").items(shapes.Note, query):
            if note.author and note.author.id == self._account.id and not note.system:
                yield Comment(note.id, note.body)

    def add_comment(self, thread: Thread, body: str) -> None:
        thread_at(self.api, thread).at("notes").send("POST", {"body": body})

    def edit_comment(self, thread: Thread, comment_id: int, body: str) -> None:
        thread_at(self.api, thread).at("notes", comment_id).send("PUT", {"body": body})

    def own_issues(self, path: str) -> Iterator[Issue]:
        query = {"author_id": str(self._account.id), "order_by": "created_at", "sort": "desc", **FULL_PAGES}
        return map(shapes.Issue.translate, self.api.at("projects", path, "issues").items(shapes.Issue, query))

    def open_issue(self, path: str, title: str, body: str) -> Issue:
        issues = self.api.at("projects", path, "issues")
        return issues.send("POST", {"title": title[:MAX_TITLE], "description": body}).read(shapes.Issue).translate()

    def edit_issue(self, path: str, number: int, title: str, body: str) -> None:
        self.api.at("projects", path, "issues", number).send("PUT", {"title": title[:MAX_TITLE], "description": body})

    def remove_labels(self, thread: Thread, labels: Sequence[str]) -> None:
        if labels:
            thread_at(self.api, thread).send("PUT", {"remove_labels": ",".join(labels)})

    def assign(self, path: str, number: int, logins: Sequence[str]) -> None:
        issue = self.api.at("projects", path, "issues", number)
        wanted = [user for login in logins if (user := user_id(self.api, login))]
        present = [user.id for user in issue.get(shapes.Issue).assignees]
        if set(wanted) - set(present):
            issue.send("PUT", {"assignee_ids": list(dict.fromkeys(present + wanted))})

    def set_milestone(self, path: str, number: int, title: str) -> None:
        project, query = self.api.at("projects", path), {"title": title, "state": "active", "include_ancestors": "true"}
        for milestone in project.at("milestones").items(shapes.Milestone, query):
            if milestone.title == title:
                project.at("issues", number).send("PUT", {"milestone_id": milestone.id})
                return
        raise Refused(f"{path} has no open milestone {title!r}")

    def close_as_duplicate(self, path: str, number: int, original: int) -> None:
        """Only a quick action can."""
        issue = self.api.at("projects", path, "issues", number)
        if issue.get(shapes.Issue).state != "closed":
            issue.at("notes").send("POST", {"body": f"/duplicate #{original:d}"})

    def reply(self, path: str, number: int, to: Remark, body: str) -> None:
        discussion = self.api.at("projects", path, "merge_requests", number, "discussions", to.discussion or "")
        discussion.at("notes").send("POST", {"body": body})

    def merge(self, path: str, number: int, commit: str) -> None:
        api = self.api.at("projects", path, "merge_requests", number)
        request = api.get(shapes.MergeRequest)
        if request.sha != commit:
            raise Refused(f"The head of merge request {number} is no longer {commit}", 409)
        if request.state != "merged":
            api.at("merge").send("PUT", {"sha": commit, "should_remove_source_branch": False})

    def start_workflow(self, path: str, workflow: str, branch: str, inputs: Mapping[str, str]) -> None:
        # GitLab would put the value of another variable, which may be a secret, in the place of `$NAME`.
        variables = [{"key": name, "value": value.replace("$", "$$")} for name, value in inputs.items()]
        self.api.at("projects", path, "pipeline").send("POST", {"ref": f"refs/heads/{branch}", "variables": variables})

    def _users(self, owner: str) -> list[int]:
        """`@name` is a user or else a group. An e-mail address finds only a user who has made it public."""
        name = owner.removeprefix("@")
        try:
            if name == owner:
                found = self.api.at("users").get(list[shapes.Member], {"search": owner})
                return [each.id for each in found if len(found) == 1]
            if "/" not in name and (user := user_id(self.api, name)):
                return [user]
            members = self.api.at("groups", name, "members").get(list[shapes.Member], FULL_PAGES)
        except Refused as error:
            log.warning("reviewer left out", owner=owner, reason=str(error))
            return []
        able = [member.id for member in members if member.state == "active" and member.access_level >= DEVELOPER]
        return able[:MAX_FROM_GROUP]


def _described(proposal: Proposal) -> dict[str, str]:
    title = f"Draft: {proposal.title}" if proposal.draft else proposal.title
    return {"title": title[:MAX_TITLE], "description": proposal.body}
