"""Triage a file of issues, with no forge and no chat model."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from regreen_config.flows.triage import Kind, Triage
from regreen_events.flows.triage import Concern
from regreen_triage.classifier import Classifier, Example, chosen_for
from regreen_triage.concerns import concern_of
from regreen_triage.duplicates import RELATED, SAME, Earlier, Match, difference
from regreen_triage.labels import sole_kind
from regreen_triage.meaning import Sense
from regreen_triage.rows import Row
from regreen_triage.text import Text


class Action(StrEnum):
    ESCALATE = "escalate"
    CLOSE = "close-duplicate"
    LINK = "link-duplicates"
    LABEL = "label"
    UNSURE = "needs-triage"


@dataclass(frozen=True)
class Verdict:
    repo: str
    number: int
    kind: Kind
    confidence: float
    action: Action
    label: str
    concern: Concern | None
    duplicates: list[Match]


@dataclass(frozen=True)
class Senses:
    of: dict[Text, Sense | None]
    unrelated: float = 0


class Batch:
    def __init__(self, history: Sequence[Row], senses: Senses, policy_for: Callable[[str], Triage]) -> None:
        self._senses, self._policy_for = senses, lru_cache(policy_for)
        self._earlier: dict[str, Earlier] = defaultdict(Earlier)
        self._rows: dict[tuple[str, int], Row] = {}
        self._concerns: dict[tuple[str, int], Concern | None] = {}
        self._examples: list[Example] = []
        for row in history:
            self._remember(row, concern_of(row.text, row.labels))
            if kind := sole_kind(row.labels, self._policy_for(row.repo).labels):
                self._examples.append(Example(row.key[0], row.text, senses.of.get(row.text), kind))
        self._classifiers: dict[str, Classifier] = {}
        self._fitted: dict[tuple[int, ...], Classifier] = {}

    def verdict(self, row: Row) -> Verdict:
        """The issue then counts as an earlier one."""
        repo, sense, policy = row.key[0], self._senses.of.get(row.text), self._policy_for(row.repo)
        concern = concern_of(row.text, row.labels)
        guess = self._classifier(repo).guess(repo, row.text, sense)
        matches = self._earlier[repo].like(row.number, row.text, sense, self._senses.unrelated)
        sure = guess.confidence >= policy.confidence and not concern
        # Whoever runs the command sees every match, but no issue would be pointed to a report.
        offered = [match for match in matches if not self._concerns[repo, match.number]]
        # Rows may come newest first, and it is the newer of two that is closed.
        originals = (
            self._rows[repo, match.number] for match in offered if match.score >= SAME and match.number < row.number
        )
        if concern:
            action = Action.ESCALATE
        elif policy.close_duplicates and any(each.open and not difference(row.text, each.text) for each in originals):
            action = Action.CLOSE
        elif offered and offered[0].score >= RELATED:
            action = Action.LINK
        else:
            action = Action.LABEL if sure else Action.UNSURE
        self._remember(row, concern)
        label = policy.labels.get(guess.kind, guess.kind) if sure else policy.unsure_label
        return Verdict(row.repo, row.number, guess.kind, guess.confidence, action, label, concern, matches)

    def _remember(self, row: Row, concern: Concern | None) -> None:
        self._rows[row.key], self._concerns[row.key] = row, concern
        self._earlier[row.key[0]].add(row.number, row.text, self._senses.of.get(row.text))

    def _classifier(self, repo: str) -> Classifier:
        if repo not in self._classifiers:
            chosen = chosen_for(repo, [example.repo for example in self._examples])
            if chosen not in self._fitted:
                self._fitted[chosen] = Classifier([self._examples[place] for place in chosen])
            self._classifiers[repo] = self._fitted[chosen]
        return self._classifiers[repo]
