"""Writing to Gitea, and re-running its workflows."""

from collections.abc import Iterator, Mapping, Sequence

from regreen_config.connections import Gitea, Network
from regreen_events.forge import PullRequest, Run
from regreen_events.threads import Thread
from regreen_providers.errors import NotFound, Refused
from regreen_providers.gitea.payloads import DRAFT_PREFIX, GiteaPull, GiteaRunSummary
from regreen_providers.gitea.session import GiteaSession
from regreen_providers.github_style.writing import Writer
from regreen_providers.shapes import Id, Shape
from regreen_providers.writing import Proposal, Writers

LABEL_COLOUR = "#2da44e"


class Label(Shape):
    id: Id
    name: str


class GiteaWriter(Writer):
    def update_pull_request(self, path: str, number: int, proposal: Proposal) -> PullRequest:
        answer = self._session.repository(path).at("pulls", number).send("PATCH", self._proposed(proposal))
        return answer.read(GiteaPull).translate(self._account())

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
