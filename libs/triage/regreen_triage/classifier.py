"""Tell an issue's kind: kernel ridge regression on labelled issues, joined with the written prior.

Ridge regression gives, in closed form, what it would have said of each labelled issue had it not seen it.
Those answers decide how much the regression and the prior are each to be believed, and so calibrate the confidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from regreen_config.flows.triage import Kind
from regreen_triage.arrays import Floats, Integers
from regreen_triage.cues import KINDS
from regreen_triage.features import Features
from regreen_triage.meaning import Sense
from regreen_triage.text import Text

MAX_EXAMPLES = 2000
_NOISE = 0.5
_SHARED = 0.55
"""How much of what another repository's issue teaches holds here too."""
_FEWEST_OF_A_KIND = 3
# How far the regression and the prior are believed before any evidence, and how far evidence may move that.
_TRUST, _LEEWAY = np.array([4.0, 0.6]), np.array([1.5, 0.3])
_CAUTION = 0.85
"""Confidence errs on the low side, as new issues are less like the examples than those are like each other."""


@dataclass(frozen=True)
class Example:
    repo: str
    text: Text
    sense: Sense | None
    kind: Kind


@dataclass(frozen=True)
class Guess:
    chances: tuple[float, ...]
    """Of each kind."""

    @property
    def kind(self) -> Kind:
        return KINDS[self.chances.index(max(self.chances))]

    @property
    def confidence(self) -> float:
        return min(round(max(self.chances), 3), 0.999)

    def with_witness(self, kind: Kind, reliability: float) -> "Guess":
        """By Bayes' rule, after one who is right this often has named the kind."""
        wrong = (1 - reliability) / (len(KINDS) - 1)
        odds = np.array(self.chances) * [reliability if each is kind else wrong for each in KINDS]
        return Guess(tuple((odds / odds.sum()).tolist()))


def chosen_for(repo: str, repos: Sequence[str]) -> tuple[int, ...]:
    """Which examples to learn from, given the repository of each, oldest first: its own newest, then others'."""
    return tuple(sorted(sorted(range(len(repos)), key=lambda place: repos[place] == repo)[-MAX_EXAMPLES:]))


class Classifier:
    def __init__(self, examples: Sequence[Example]) -> None:
        counts = np.array([sum(example.kind is kind for example in examples) for kind in KINDS])
        # Many projects have no label for questions or docs. Such issues still come, so the prior speaks for them.
        self._learnt = counts >= _FEWEST_OF_A_KIND
        kinds = [kind for kind, learnt in zip(KINDS, self._learnt, strict=True) if learnt]
        examples = [example for example in examples if example.kind in kinds and len(kinds) > 1]
        self._repos = np.array([example.repo for example in examples])
        if not examples:
            return
        self._features = Features.of([each.text for each in examples], [each.sense for each in examples])
        kernel = self._features.likeness(self._features).astype(np.float64)
        kernel *= np.where(self._repos[:, None] == self._repos, 1, _SHARED)
        self._familiar = np.quantile((kernel - np.diag(kernel.diagonal())).max(axis=1), 0.02)
        kernel[np.diag_indices_from(kernel)] += _NOISE
        inverse = np.linalg.inv(kernel)
        truth = np.array([kinds.index(example.kind) for example in examples])
        targets = np.eye(len(kinds))[truth] - 1 / len(kinds)
        self._weights = inverse @ targets
        unseen = targets - self._weights / inverse.diagonal()[:, None]
        self._trust = _calibrated(np.stack([unseen, self._features.prior[:, self._learnt]], axis=-1), truth)

    def guess(self, repo: str, text: Text, sense: Sense | None) -> Guess:
        features = Features.of([text], [sense])
        # The more examples there are without a kind, the plainer an issue must be to be called one.
        doubt = (1 + len(self._repos) / 100) ** -0.5
        chances = softmax((2 - doubt) * _TRUST[1] * features.prior[0])
        if len(self._repos):
            likeness = self._features.likeness(features)[:, 0] * np.where(self._repos == repo, 1, _SHARED)
            opinions = np.stack([likeness @ self._weights, features.prior[0, self._learnt]], axis=-1)
            # Of an issue unlike all the examples, as one in another language is, the prior knows as much as ever.
            strangeness = max(1 - likeness.max() / self._familiar, 0)
            trust = self._trust + np.array([0, strangeness * max(_TRUST[1] - self._trust[1], 0)])
            chances[self._learnt] = chances[self._learnt].sum() * softmax(_CAUTION * opinions @ trust)
            chances[~self._learnt] *= doubt
            chances /= chances.sum()
        return Guess(tuple(chances.tolist()))


def _calibrated(opinions: Floats, truth: Integers) -> Floats:
    def surprise(trust: Floats) -> float:
        chances = log_softmax(opinions @ trust, axis=1)[np.arange(len(truth)), truth]
        return float((((trust - _TRUST) / _LEEWAY) ** 2).sum() / 2 - chances.sum())

    trust: Floats = minimize(surprise, _TRUST, bounds=[(0, None)] * 2).x
    return trust
