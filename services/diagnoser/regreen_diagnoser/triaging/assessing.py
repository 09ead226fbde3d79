"""Say what one issue is: its kind, what it repeats, what answers it, what it lacks and whose files it names."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from regreen_config.flows import Flow
from regreen_config.flows.triage import Kind, Triage
from regreen_diagnoser.triaging import answering, asking
from regreen_diagnoser.triaging.importing import SLICE, Importer, Sight
from regreen_events.catalog import Service
from regreen_events.errands import errand_id
from regreen_events.flows.triage import Assessment, Concern, Lookalike, Source
from regreen_events.forge import Repo
from regreen_events.threads import Issue, News
from regreen_knowledge.embedders import Unavailable
from regreen_llm.calls import Failed, Payer
from regreen_llm.client import ModelClient
from regreen_providers.errors import NotFound
from regreen_repo.owners import owners_of
from regreen_store.issue_tables import IssueMarkRow
from regreen_triage.archive import Archive, text_of
from regreen_triage.classifier import Guess
from regreen_triage.concerns import concern_of
from regreen_triage.details import lacking
from regreen_triage.duplicates import RELATED, SAME, Match, difference
from regreen_triage.labels import sole_kind
from regreen_triage.meaning import Sense
from regreen_triage.memory import Memory
from regreen_triage.text import Text

MOST_LOOKALIKES = 3
_FILE = re.compile(r"(?<![\w.-])[\w.-]{1,100}(?:/[\w.-]{1,100}){0,20}\.[A-Za-z]\w{0,7}\b", re.ASCII)


@dataclass
class Assessor:
    importer: Importer
    models: ModelClient
    sight: Sight
    memory: Memory
    news: News
    issue: Issue
    _notes: list[str] = field(default_factory=list)
    _sense: Sense | None = None
    _unrelated: float = 0

    def __post_init__(self) -> None:
        self._repo: Repo = self.news.default.repo
        self._policy: Triage = self.news.policy.triage
        self._store, self._forges = self.importer.store, self.importer.forges
        self._talk, self._archive = self._forges.talk(self._repo), Archive(self._store, self._repo.key)
        self._text: Text = text_of(self.issue, self._store.redact)

    def assessment(self, ask_model: bool) -> Assessment:
        labels = tuple(name for name in self._talk.labels(self._repo.path) if self._store.redact(name) == name)
        if concern := concern_of(self._text, self.issue.labels):
            return Assessment(concern=concern, labels=labels)
        self._read()
        self.memory.catch_up()
        found = self._kind(ask_model)
        if found.concern:
            self._archive.withhold(self.issue.number)
            return found.model_copy(update={"labels": labels})
        guessed = found.kind if found.confidence >= self._policy.confidence else None
        # A label that we gave it before an edit still stands.
        kind = sole_kind(self.issue.labels, self._policy.labels) or guessed
        facts = {
            "labels": labels,
            "lookalikes": self._lookalikes(),
            "sources": self._sources() if kind is Kind.QUESTION and self._policy.answers else (),
            "lacks": lacking(self._text) if kind is Kind.BUG else (),
            "owners": self._owners(),
        }
        return found.model_copy(update=facts | {"notes": (*self.sight.notes, *self._notes)})

    def _read(self) -> None:
        if reader := self.sight.reader:
            try:
                self._archive.embed_issues(reader, self.sight.space, SLICE)
                [self._sense], self._unrelated = reader.senses([self._text]), reader.unrelated
            except Unavailable as trouble:
                self.sight = Sight(trouble=trouble)

    def _kind(self, ask_model: bool) -> Assessment:
        with self._store.reading() as session:
            mark = session.get(IssueMarkRow, (self._repo.key, self.issue.number))
        if kind := sole_kind(set(self.issue.labels) - {mark.unconfirmed if mark else ""}, self._policy.labels):
            return Assessment(kind=kind, confidence=1, by="a label")
        guess = self.memory.classifier().guess(self._repo.key, self._text, self._sense)
        if guess.confidence < self._policy.confidence and ask_model and (answered := self._asked(guess)):
            return answered
        return Assessment(kind=guess.kind, confidence=guess.confidence, by="the classifier")

    def _asked(self, guess: Guess) -> Assessment | None:
        if (model := asking.model_of(self._forges.settings)) is None:
            self._notes.append("the classifier is unsure, and there is no model to ask")
            return None
        incident = errand_id(Flow.TRIAGE, self._repo, self.news.thread)
        payer = Payer(incident, self._repo.key, incident, Service.DIAGNOSER)
        result = self.models.ask(model, asking.messages(self._text), asking.Opinion, payer, prompt=asking.PROMPT)
        if isinstance(result, Failed):
            self._notes.append(f"the classifier is unsure, and {model.name} gave no answer: {result.reason}")
            return None
        if result.reply.concern != "none":
            return Assessment(concern=Concern(result.reply.concern), by=model.name)
        if result.reply.sure:
            guess = guess.with_witness(result.reply.kind, asking.RELIABILITY)
        return Assessment(kind=guess.kind, confidence=guess.confidence, by=f"the classifier and {model.name}")

    def _as_they_are_now(self, matches: Iterable[Match]) -> Iterator[tuple[Match, Issue, Text]]:
        """One may have been deleted, or have turned out to be a security report, with no word to us."""
        for match in matches:
            try:
                issue = self._talk.issue(self._repo.path, match.number)
            except NotFound:
                self._archive.withhold(match.number)
                continue
            self._archive.keep([issue], self._policy.labels)
            if not self._archive.is_withheld(match.number):
                yield match, issue, text_of(issue, self._store.redact)

    def _lookalikes(self) -> tuple[Lookalike, ...]:
        matches = self.memory.earlier.like(self.issue.number, self._text, self._sense, self._unrelated)
        earlier = (match for match in matches if match.score >= RELATED and match.number < self.issue.number)
        return tuple(
            Lookalike(
                **issue.model_dump(include={"number", "url", "open"}),
                title=text.title,
                score=match.score,
                difference=difference(self._text, text) if match.score >= SAME else f"the score is under {SAME}",
            )
            for match, issue, text in islice(self._as_they_are_now(earlier), MOST_LOOKALIKES)
        )

    def _sources(self) -> tuple[Source, ...]:
        self.importer.read_docs(self._repo, self._policy)
        try:
            if self.sight.reader:
                self._archive.embed_docs(self.sight.reader, self.sight.space, SLICE)
        except Unavailable as trouble:
            self._notes.append(f"some docs were searched by words alone: {trouble}")
        passages = answering.from_docs(self._archive, self._text, self._sense, self.sight.space, self._unrelated)
        solved = self.memory.earlier.answering(self._text, self._sense, self._unrelated, self.memory.solved)
        closed = (issue for _, issue, _ in self._as_they_are_now(solved[:MOST_LOOKALIKES]) if issue.completed)
        replies = (answering.from_replies(self._talk, self._repo.path, issue, self._archive) for issue in closed)
        return (*passages, *islice(filter(None, replies), answering.MOST))

    def _owners(self) -> tuple[str, ...]:
        named = set(_FILE.findall(f"{self._text.title}\n{self._text.written}".replace("\\", "/")))
        if not named:
            return ()
        files = self._forges.mirror_with(self.news.default).files(self.news.default.commit)
        names = {name.rpartition("/")[2] for name in named}
        paths = [path for path in files.paths() if path.rpartition("/")[2] in names]
        fitting = ([path for path in paths if _is_named(path, name)] for name in sorted(named))
        owners = owners_of(files, [found[0] for found in fitting if len(found) == 1])
        # A team or an address cannot be assigned.
        return tuple(owner[1:] for owner in owners if owner.startswith("@") and "/" not in owner)


def _is_named(path: str, name: str) -> bool:
    """People leave out a path's start, and a traceback adds to it."""
    return f"/{path}".endswith(f"/{name}") or ("/" in path and name.endswith(f"/{path}"))
