"""The knowledge base, as the services and commands use it."""

import threading
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from regreen_config.settings import Settings
from regreen_events.cases import Case, Outcome, Signal
from regreen_events.forge import Repo
from regreen_knowledge import pruning, search, shelves
from regreen_knowledge.cases import clean_text
from regreen_knowledge.embedders import Embedder, LocalEmbedder, Unavailable, embedder_for
from regreen_knowledge.results import weighed
from regreen_knowledge.search import Meaning
from regreen_knowledge.shelves import Scope
from regreen_knowledge.similarity import Question, overlap
from regreen_logs.diagnosis import Category, Cause
from regreen_store.store import Store

if TYPE_CHECKING:
    from regreen_knowledge.meanings import Meanings

LOADING_SECONDS = 30
EMBEDDED_PER_UPKEEP = 1000
MIN_TYPED_SIMILARITY = 0.3
_SAME_EVIDENCE = 0.6
_QUESTION_CHARACTERS = 10_000
# A found case travels in events and prompts.
_CLIPPED_TO = {"summary": 300, "fix": 600, "cause": 600, "reason": 600, "evidence": 2000}
_KNOWN_CATEGORIES = frozenset(Category) - {Category.UNKNOWN}


@dataclass(frozen=True)
class Found:
    cases: tuple[Case, ...] = ()
    notes: tuple[str, ...] = ()
    """For a person: why the search was less than it could have been."""


@dataclass(frozen=True)
class Upkeep:
    pruned: int = 0
    embedded: int = 0
    notes: tuple[str, ...] = ()
    model_failed: bool = False


class KnowledgeBase:
    """Make one for the process, and share it between threads. Its calls may wait for a model: hold no transaction."""

    def __init__(self, store: Store, settings: Settings, embedder: Embedder | None = None) -> None:
        self._store, self._settings = store, settings.knowledge
        self._embedder = embedder or embedder_for(store, settings)
        self._lock = threading.Lock()
        self._may_add_index = True
        self._meanings: Meanings | None = None

    def find(self, repo: Repo, cause: Cause, *, is_open: bool) -> Found:
        """The past cases of this cause or of one much like it. `is_open` says that the rules did not settle it."""
        settings = self._settings
        with self._store.reading() as session:
            scope = shelves.seen_by(session, repo.key, settings.share)
            if not scope.entries:
                return Found()
            same = weighed(session, search.by_fingerprint(session, scope, cause.fingerprint), settings.half_life_days)
        summary = self._clean(cause.summary)
        evidence = self._clean("\n".join(evidence.text for evidence in cause.evidence))
        if is_open and not cause.findings:
            same = [case for case in same if _bears_out(evidence, case)]
        is_settled = not is_open or any(case.match and case.match.merges >= case.match.refusals for case in same)
        meaning, notes = (None, ()) if is_settled else self._meaning(scope, summary, evidence, not repo.is_local)
        cases = same
        if len(same) < settings.shown:
            with self._store.reading(in_transaction=True) as session:
                question, most = Question.of(summary, evidence), len(same) + 3 * settings.shown
                hits = search.similar(session, scope, question, meaning, settings.min_similarity, most).hits
                similar = weighed(session, hits, settings.half_life_days)
            cases = same + [case for case in similar if _may_be_alike(cause, case, is_open)]
        return Found(tuple(map(_clipped, _best(cases, settings.shown))), notes)

    def search(self, words: str, glob: str = "*", limit: int = 20, *, may_fetch: bool = True) -> Found:
        """For whoever runs the installation: the cases of these repositories, by words, fingerprint or id."""
        words = self._clean(words)
        question = Question.of(words, is_typed=True)
        with self._store.reading(in_transaction=True) as session:
            scope = shelves.matching(session, glob)
            hits = search.named(session, scope, words) if words else search.newest(session, scope, limit)
            is_settled = bool(hits) or not words or not scope.entries
            if not is_settled:
                similar = search.similar(session, scope, question, None, MIN_TYPED_SIMILARITY, limit)
                hits, is_settled = similar.hits, similar.some_has_every_term
        meaning, notes = (None, ()) if is_settled else self._meaning(scope, words, "", may_fetch)
        with self._store.reading(in_transaction=True) as session:
            if meaning:
                hits = search.similar(session, scope, question, meaning, MIN_TYPED_SIMILARITY, limit).hits
            return Found(tuple(weighed(session, hits, self._settings.half_life_days)[:limit]), notes)

    def upkeep(self) -> Upkeep:
        """Run this every few minutes. It loads no model: it embeds only once an open cause has called for one."""
        pruned = pruning.prune(self._store, pruning.untouched_for(self._settings.keep_days))
        done = self.embed_waiting(EMBEDDED_PER_UPKEEP) if self._meanings else Upkeep()
        return replace(done, pruned=pruned)

    def embed_waiting(self, most: float) -> Upkeep:
        from regreen_knowledge.nearest import add_index

        meanings, embedded, notes = self._loaded(), 0, []
        try:
            space = meanings.space()
            while embedded < most and (count := meanings.embed_waiting(space)):
                embedded += count
        except Unavailable as error:
            notes.append(f"Cases wait to be embedded: {error}")
        model_failed = bool(notes)
        # Afterwards, as an index is built far quicker than it is added to.
        if self._may_add_index and (reason := add_index(self._store)):
            self._may_add_index = False
            notes.append(f"Vectors are searched in memory, without pgvector: {reason}")
        return Upkeep(embedded=embedded, notes=tuple(notes), model_failed=model_failed)

    def _clean(self, text: str) -> str:
        return clean_text(text, self._store.redact)[:_QUESTION_CHARACTERS]

    def _loaded(self) -> "Meanings":
        from regreen_knowledge.meanings import Meanings

        with self._lock:
            self._meanings = self._meanings or Meanings(self._store, self._embedder)
            return self._meanings

    def _meaning(
        self, scope: Scope, summary: str, evidence: str, may_fetch: bool
    ) -> tuple[Meaning | None, tuple[str, ...]]:
        """Only a service may fetch a model unasked: a command would stall, and end before it has arrived."""
        if not self._settings.embeddings:
            return None, ()
        if not may_fetch and isinstance(self._embedder, LocalEmbedder) and self._embedder.needs_fetching():
            return None, ("Past cases were compared by words alone: `regreen kb embed` fetches the embedding model",)
        meanings = self._loaded()
        try:
            meaning = meanings.of_question(summary, evidence, LOADING_SECONDS)
            # A few cases need not wait for the upkeep, which a single command never runs.
            if meanings.embed_waiting(meaning.space, scope) and meanings.has_waiting(meaning.space, scope):
                return meaning, ("Some past cases have yet to be embedded, and were compared by words alone.",)
        except Unavailable as error:
            return None, (f"Past cases were compared by words alone: {error}",)
        return meaning, ()


def _bears_out(evidence: str, case: Case) -> bool:
    """Where the rules understood nothing, a fingerprint may be only that of `make: *** [test] Error 2`."""
    return case.outcome is Outcome.DOCUMENTED or overlap(evidence, case.evidence) >= _SAME_EVIDENCE


def _may_be_alike(cause: Cause, case: Case, is_open: bool) -> bool:
    if case.fingerprint and case.fingerprint == cause.fingerprint:
        return False  # It was judged by its fingerprint.
    # Two tools' complaints about one file share most of their words.
    both_known = not is_open and case.fingerprint and {cause.category, case.category} <= _KNOWN_CATEGORIES
    return not both_known or cause.category == case.category


def _best(cases: list[Case], most: int) -> list[Case]:
    """A refusal of a fix for this very failure has little weight, and is the last thing to leave out."""
    refused = [case for case in cases if case.match and case.match.refusals and Signal.FINGERPRINT in case.match.by]
    best = cases[:most]
    return [*best[:-1], refused[0]] if most > 1 and refused and refused[0] not in best else best


def _clipped(case: Case) -> Case:
    texts: dict[str, object] = {name: _clip(getattr(case, name), most) for name, most in _CLIPPED_TO.items()}
    if case.match:
        reasons = tuple(_clip(reason, _CLIPPED_TO["reason"]) for reason in case.match.reasons)
        texts["match"] = case.match.model_copy(update={"reasons": reasons})
    return case.model_copy(update=texts)


def _clip(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
