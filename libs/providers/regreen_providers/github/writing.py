"""Writing to GitHub, and re-running its workflows."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from regreen_config.connections import GitHub, Network
from regreen_events.forge import PullRequest, Run
from regreen_events.threads import Remark, Thread
from regreen_providers.errors import NotFound, Refused
from regreen_providers.github import graphql
from regreen_providers.github.bodies import fit
from regreen_providers.github.payloads import GitHubRunSummary, attempt_number
from regreen_providers.github.session import GitHubSession, open_session
from regreen_providers.github_style.payloads import IssuePost, Pull
from regreen_providers.github_style.session import owner_and_name
from regreen_providers.github_style.writing import Writer
from regreen_providers.http import Api
from regreen_providers.shapes import Shape
from regreen_providers.writing import Proposal, Writers

PERMISSIONS = {
    **dict.fromkeys(("actions", "contents", "issues", "pull_requests", "workflows"), "write"),
    "members": "read",
}


class EditedPull(Pull):
    node_id: str


class MergeWays(Shape):
    allow_merge_commit: bool = True
    allow_squash_merge: bool = True

    @property
    def first(self) -> str:
        return "merge" if self.allow_merge_commit else "squash" if self.allow_squash_merge else "rebase"


class GitHubWriter(Writer):
    _session: GitHubSession

    def update_pull_request(self, path: str, number: int, proposal: Proposal) -> PullRequest:
        api = self._session.repository(path).at("pulls", number)
        pull = api.send("PATCH", self._text(proposal.title, proposal.body)).read(EditedPull)
        if pull.state == "open" and pull.draft != proposal.draft:
            if proposal.draft:
                with suppress(Refused):  # Not every repository has drafts.
                    self._mutate(path, "convertPullRequestToDraft", pull.node_id)
            else:
                self._mutate(path, "markPullRequestReadyForReview", pull.node_id)
            pull = api.get(EditedPull)
        return pull.translate(self.account())

    def add_labels(self, thread: Thread, labels: Sequence[str]) -> None:
        if labels:
            self._issue(thread).at("labels").send("POST", {"labels": list(labels)})

    def remove_labels(self, thread: Thread, labels: Sequence[str]) -> None:
        for label in labels:
            with suppress(NotFound):
                self._issue(thread).at("labels", label).send("DELETE")

    def assign(self, path: str, number: int, logins: Sequence[str]) -> None:
        if logins:
            self._session.repository(path).at("issues", number, "assignees").send("POST", {"assignees": list(logins)})

    def close_as_duplicate(self, path: str, number: int, original: int) -> None:
        issues = self._session.repository(path).at("issues")
        closing = {"state": "closed", "state_reason": "duplicate"}
        issues.at(number).send("PATCH", {**closing, "duplicate_issue_id": issues.at(original).get(IssuePost).id})

    def reply(self, path: str, number: int, to: Remark, body: str) -> None:
        replies = self._session.repository(path).at("pulls", number, "comments", to.discussion or "", "replies")
        replies.send("POST", {"body": self._fit(body)})

    def _merge(self, path: str, api: Api, commit: str) -> None:
        api.send("PUT", {"sha": commit, "merge_method": self._session.repository(path).get(MergeWays).first})

    def _create_pull(self, path: str, ends: Mapping[str, str], proposal: Proposal) -> Pull:
        pulls = self._session.repository(path).at("pulls")
        fields = {**ends, **self._text(proposal.title, proposal.body)}
        if proposal.draft:
            try:
                return pulls.send("POST", {**fields, "draft": True}).read(Pull)
            except Refused as refusal:
                if refusal.status != 422:
                    raise
        return pulls.send("POST", fields).read(Pull)

    def _open_pulls(self, path: str, branch: str, base: str) -> Iterator[Pull]:
        head = f"{owner_and_name(path)[0]}:{branch}"
        return self._session.items(self._session.repository(path).at("pulls"), Pull, head=head, base=base)

    def _issues_by(self, login: str) -> Mapping[str, str]:
        return {"creator": login}

    def _fit(self, body: str) -> str:
        return fit(body)

    def _mutate(self, path: str, mutation: str, node_id: str) -> None:
        """REST cannot change whether a pull request is a draft."""
        query = f"mutation($id: ID!) {{ {mutation}(input: {{pullRequestId: $id}}) {{ clientMutationId }} }}"
        graphql.ask(self._session.graphql(path), mutation, query, {"id": node_id}, Shape)


class GitHubReruns:
    def __init__(self, session: GitHubSession) -> None:
        self._session = session

    def rerun(self, run: Run) -> None:
        """Does nothing if this attempt has been re-run already, by a person or by us before a crash."""
        api = self._session.repository(run.ref.project).at("actions", "runs", run.ref.id)
        if str(api.get(GitHubRunSummary).run_attempt) == attempt_number(run.ref.attempt):
            api.at("rerun-failed-jobs").send("POST")


def connect(name: str, settings: GitHub, network: Network) -> Writers:
    session = open_session(settings, network, PERMISSIONS)
    return Writers(reruns=GitHubReruns(session), host=GitHubWriter(session))
