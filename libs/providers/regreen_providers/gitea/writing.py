"""Writing to Gitea, and re-running its workflows."""

from collections.abc import Iterator, Mapping, Sequence

from regreen_config.connections import Gitea, Network
from regreen_events.forge import PullRequest, Run
from regreen_events.threads import Remark, Thread, ThreadKind
from regreen_providers.errors import NotFound, Refused, Unavailable
from regreen_providers.gitea.payloads import DRAFT_PREFIX, GiteaPull, GiteaRunSummary
from regreen_providers.gitea.session import GiteaSession
from regreen_providers.github_style.payloads import IssuePost, Label, User
from regreen_providers.github_style.writing import Writer
from regreen_providers.http import Api
from regreen_providers.shapes import Shape
from regreen_providers.talk import DUPLICATE
from regreen_providers.writing import Proposal, Writers

LABEL_COLOUR = "#2da44e"


class MergeWays(Shape):
    default_merge_style: str = "merge"


class GiteaWriter(Writer):
    def update_pull_request(self, path: str, number: int, proposal: Proposal) -> PullRequest:
        answer = self._session.repository(path).at("pulls", number).send("PATCH", self._proposed(proposal))
        return answer.read(GiteaPull).translate(self.account())

    def add_labels(self, thread: Thread, labels: Sequence[str]) -> None:
        if not labels:
            return
        # Gitea applies the names that the repository or its organisation has, and drops the others without a word.
        applied = self._issue(thread).at("labels")
        known = {label.name for label in applied.send("POST", {"labels": list(labels)}).read(list[Label])}
        defined = self._session.repository(thread.path).at("labels")
        created = [
            defined.send("POST", {"name": name, "color": LABEL_COLOUR}).read(Label).id
            for name in dict.fromkeys(labels)
            if name not in known
        ]
        if created:
            applied.send("POST", {"labels": created})

    def remove_labels(self, thread: Thread, labels: Sequence[str]) -> None:
        applied = self._issue(thread).at("labels")
        for label in applied.get(list[Label]) if labels else []:
            if label.name in labels:
                applied.at(label.id).send("DELETE")

    def assign(self, path: str, number: int, logins: Sequence[str]) -> None:
        """The list replaces the old one, and one name that cannot be assigned fails it all."""
        repository, wanted = self._session.repository(path), {login.lower() for login in logins}
        able = [user.login for user in repository.at("assignees").get(list[User]) if user.login.lower() in wanted]
        issue = repository.at("issues", number)
        present = issue.get(IssuePost).translate().assignees
        if set(able) - set(present):
            issue.send("PATCH", {"assignees": list(dict.fromkeys([*present, *able]))})

    def close_as_duplicate(self, path: str, number: int, original: int) -> None:
        thread = Thread(path, ThreadKind.ISSUE, number)
        self.add_labels(thread, [DUPLICATE])
        self.close(thread)

    def reply(self, path: str, number: int, to: Remark, body: str) -> None:
        """A review with one remark on the same line, since the API has no replies."""
        if to.discussion is None:
            raise NotFound(f"remark {to.id} is on no line")
        side = "old_position" if to.discussion.startswith("-") else "new_position"
        review = {"event": "COMMENT", "comments": [{"path": to.path, side: to.line, "body": body}]}
        self._session.repository(path).at("pulls", number, "reviews").send("POST", review)

    def _merge(self, path: str, api: Api, commit: str) -> None:
        style = self._session.repository(path).get(MergeWays).default_merge_style
        try:
            api.send("POST", {"Do": style, "head_commit_id": commit, "delete_branch_after_merge": False})
        except Refused as refusal:
            if "try again later" in str(refusal):
                raise Unavailable("Gitea has not yet found that the pull request is free of conflicts") from None
            raise

    def _create_pull(self, path: str, ends: Mapping[str, str], proposal: Proposal) -> GiteaPull:
        pulls = self._session.repository(path).at("pulls")
        return pulls.send("POST", {**ends, **self._proposed(proposal)}).read(GiteaPull)

    def _open_pulls(self, path: str, branch: str, base: str) -> Iterator[GiteaPull]:
        return self._session.items(self._session.repository(path).at("pulls"), GiteaPull, state="open")

    def _issues_by(self, login: str) -> Mapping[str, str]:
        return {"created_by": login, "type": "issues"}

    def _proposed(self, proposal: Proposal) -> dict[str, object]:
        return self._text(DRAFT_PREFIX + proposal.title if proposal.draft else proposal.title, proposal.body)


class GiteaReruns:
    def __init__(self, session: GiteaSession) -> None:
        self._session = session

    def rerun(self, run: Run) -> None:
        """Does nothing if this attempt has been re-run already, by a person or by us before a crash."""
        api = self._session.repository(run.ref.project).at("actions", "runs", run.ref.id)
        if api.get(GiteaRunSummary).attempt != run.ref.attempt:
            return
        try:
            api.at("rerun-failed-jobs").send("POST")
        except NotFound:
            raise Refused("This Gitea cannot re-run through its API: that needs version 1.26") from None


def connect(name: str, settings: Gitea, network: Network) -> Writers:
    session = GiteaSession(settings, network)
    return Writers(reruns=GiteaReruns(session), host=GiteaWriter(session))
