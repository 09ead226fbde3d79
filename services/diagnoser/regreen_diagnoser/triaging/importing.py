"""Bring a repository's past issues and docs into the archive, and give them vectors a slice at a time."""

import json
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from itertools import islice

from regreen_config.flows.triage import Triage
from regreen_events.forge import Repo
from regreen_knowledge.embedders import StillLoading, Unavailable, embedder_for
from regreen_knowledge.meanings import Meanings
from regreen_providers.forges import Forges
from regreen_store.case_tables import NO_SPACE
from regreen_store.issue_tables import IssueImportRow
from regreen_store.store import Store
from regreen_store.tables import now
from regreen_triage.archive import Archive
from regreen_triage.docs import passages_of
from regreen_triage.meaning import Reader

SLICE = 100
"""The diagnoser does nothing else for the repository while it embeds this many."""
_PATIENCE_SECONDS = 30
_OVERLAP = timedelta(minutes=10)


@dataclass(frozen=True)
class Sight:
    """The embedding model as it is now."""

    space: int = NO_SPACE
    reader: Reader | None = None
    trouble: Unavailable | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"going by words alone: {self.trouble}",) if self.trouble else ()


@dataclass
class Importer:
    forges: Forges
    store: Store
    _meanings: Meanings = field(init=False)
    _readers: dict[int, Reader] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._meanings = Meanings(self.store, embedder_for(self.store, self.forges.settings))

    def sight(self) -> Sight:
        if not self.forges.settings.knowledge.embeddings:
            return Sight()
        try:
            space = self._meanings.space(_PATIENCE_SECONDS)
        except Unavailable as trouble:
            return Sight(trouble=trouble)
        return Sight(space, self._readers.setdefault(space, Reader(partial(self._meanings.embed_in, space))))

    def has_listed(self, repo: Repo) -> bool:
        with self.store.reading() as session:
            return session.get(IssueImportRow, repo.key) is not None

    def list_issues(self, repo: Repo, policy: Triage) -> None:
        """Those that have changed since the last whole listing. What an interrupted one has stored is kept."""
        began, terms, most = now(), json.dumps(policy.labels, sort_keys=True), self.forges.settings.triage.past_issues
        with self.store.reading() as session:
            last = session.get(IssueImportRow, repo.key)
        since = last.listed_at - _OVERLAP if last and last.terms == terms else None
        archive, issues = Archive(self.store, repo.key), islice(self.forges.talk(repo).issues(repo.path, since), most)
        while page := list(islice(issues, SLICE)):
            archive.keep(page, policy.labels)
        archive.prune(most)
        with self.store.transaction() as transaction:
            transaction.session.merge(IssueImportRow(repo=repo.key, listed_at=began, terms=terms))

    def read_docs(self, repo: Repo, policy: Triage) -> None:
        files = self.forges.default_files(repo)
        Archive(self.store, repo.key).keep_docs(passages_of(files, policy.docs) if files and policy.answers else ())

    def embed_some(self, repo: Repo) -> bool:
        """Tells whether more is waiting. Raises `Unavailable`."""
        sight, archive = self.sight(), Archive(self.store, repo.key)
        if isinstance(sight.trouble, StillLoading):
            return True
        if sight.trouble:
            raise sight.trouble
        if sight.reader is None:
            return False
        room = SLICE - archive.embed_issues(sight.reader, sight.space, SLICE)
        return archive.embed_docs(sight.reader, sight.space, room) == room
