"""Read issues, notes and people. What GitLab keeps from the public is left out, since we answer in public."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from regreen_events.forge import Job
from regreen_events.threads import Issue, Remark, RemarkKind, Thread, ThreadKind
from regreen_providers.errors import NotFound
from regreen_providers.gitlab import shapes
from regreen_providers.gitlab.host import GitLabHost
from regreen_providers.gitlab.statuses import status_of
from regreen_providers.gitlab.transport import FULL_PAGES, thread_at
from regreen_providers.http import Api, personal, token_header
from regreen_providers.talk import MARK, Labelling, OpenPull

DEVELOPER = 30
VERDICTS = {"approved this merge request": False, "requested changes": True}
"""A review's verdict shows only as one of GitLab's own notes. Whether it asks for changes, by that note's words."""


class TalkingHost(GitLabHost):
    def issue(self, path: str, number: int) -> Issue:
        issue = self.api.at("projects", path, "issues", number).get(shapes.Issue)
        if issue.confidential:
            raise NotFound(f"issue {number} of {path} is confidential")
        return issue.translate()

    def issues(self, path: str, changed_since: datetime | None = None) -> Iterator[Issue]:
        since = {"updated_after": changed_since.isoformat()} if changed_since else {}
        query = {"order_by": "created_at", "sort": "desc", **since, **FULL_PAGES}
        found = self.api.at("projects", path, "issues").items(shapes.Issue, query)
        return (issue.translate() for issue in found if not issue.confidential)

    def open_pull_requests(self, path: str, changed_since: datetime) -> Iterator[OpenPull]:
        query = {"state": "opened", "updated_after": changed_since.isoformat(), **FULL_PAGES}
        for request in self.api.at("projects", path, "merge_requests").items(shapes.MergeRequest, query):
            yield OpenPull(request.as_pull_request(self.account), request.created_at)

    def conversation(self, thread: Thread, wanted: str | None = None) -> list[Remark]:
        kind = "issues" if thread.kind is ThreadKind.ISSUE else "merge_requests"
        page = f"{self.web_url}/{thread.path}/-/{kind}/{thread.number}"
        remarks = [
            _remark(note, discussion, page)
            for discussion in thread_at(self.api, thread).at("discussions").items(shapes.Discussion, FULL_PAGES)
            for note in discussion.notes
            if not (note.internal or note.confidential) and (not note.system or note.body in VERDICTS)
        ]
        return sorted(remarks, key=lambda remark: (remark.at, int(remark.id)))

    def labellings(self, thread: Thread) -> list[Labelling]:
        events = thread_at(self.api, thread).at("resource_label_events").items(shapes.LabelEvent, FULL_PAGES)
        return [
            Labelling(str(event.id), event.label.name, event.user.username if event.user else "", event.created_at)
            for event in sorted(events, key=lambda event: event.id)
            if event.label and event.action == "add"
        ]

    def labels(self, path: str) -> list[str]:
        return [label.name for label in self.api.at("projects", path, "labels").items(shapes.Named, FULL_PAGES)]

    def checks(self, path: str, commit: str) -> list[Job]:
        project = self.api.at("projects", path)
        statuses = [
            status
            for tested in (commit, *_merges_of(project, commit))
            for status in project.at("repository", "commits", tested, "statuses").items(shapes.CommitStatus, FULL_PAGES)
        ]
        latest = {status.name: status for status in sorted(statuses, key=lambda status: status.id)}
        return [
            Job(
                id=str(each.id),
                name=each.name,
                status=status_of(each.status),
                url=each.target_url or f"{self.web_url}/{path}/-/jobs/{each.id}",
                tolerated=each.allow_failure,
            )
            for each in latest.values()
        ]

    def can_write(self, path: str, login: str) -> bool:
        user = user_id(self.api, login)
        try:
            # Without `all`, those who are members through a group are missed.
            member = user and self.api.at("projects", path, "members", "all", user).get(shapes.Member)
        except NotFound:
            return False
        return bool(member and member.state == "active" and member.access_level >= DEVELOPER)

    def owner_of(self, token: str) -> str:
        theirs = replace(self.api, credentials=token_header("PRIVATE-TOKEN", personal(token)))
        return theirs.at("user").get(shapes.User).username


def user_id(api: Api, login: str) -> int | None:
    found = api.at("users").get(list[shapes.User], {"username": login}) if login else []
    return next((user.id for user in found if user.username.lower() == login.lower()), None)


def _merges_of(project: Api, commit: str) -> Iterator[str]:
    """A merged-results pipeline reports on a commit that is on no branch."""
    commits = project.at("repository", "commits")
    for listed in commits.at(commit, "merge_requests").items(shapes.MergeRequest, FULL_PAGES):
        if listed.sha == commit:
            tested = project.at("merge_requests", listed.iid).get(shapes.MergeRequest).tested
            if tested and tested != commit and commit in (commits.at(tested).get(shapes.Commit).parent_ids or []):
                yield tested


def _remark(note: shapes.Note, discussion: shapes.Discussion, page: str) -> Remark:
    place = discussion.notes[0].position
    return Remark(
        id=str(note.id),
        kind=RemarkKind.REVIEW if note.system else RemarkKind.INLINE if place else RemarkKind.COMMENT,
        author=note.author.username if note.author else "",
        body="" if note.system else note.body,
        url=f"{page}#note_{note.id}",
        at=note.created_at,
        ours=note.body.startswith(MARK),
        by_bot=note.author is not None and note.author.is_bot,
        # Resolving a note, or a push that moves its line, changes its time too.
        edited=not note.resolvable and (note.updated_at - note.created_at).total_seconds() >= 1,
        asks_for_changes=note.system and VERDICTS[note.body],
        path=(place.new_path or place.old_path) if place else None,
        line=(place.new_line or place.old_line) if place else None,
        discussion=discussion.id if place else None,
        resolved=bool(note.resolved),
    )
