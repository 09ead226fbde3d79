"""A past failure: its cause, its fix, and what became of the fix."""

from datetime import datetime
from enum import StrEnum

from regreen_events.value import Value

CORRECTED = "-corrected"
"""Ends the name of a case that is a person's correction, which a later fix of its incident must not replace."""


class Outcome(StrEnum):
    """What became of a fix. A later one replaces an earlier one, never the other way round."""

    DOCUMENTED = "documented"
    """It comes from a post-mortem or ticket that does not say."""
    GREEN = "green"
    REJECTED = "rejected"
    MERGED = "merged"
    REVERTED = "reverted"


class Signal(StrEnum):
    FINGERPRINT = "fingerprint"
    WORDS = "words"
    MEANING = "meaning"


class Match(Value):
    """Why a search returned a case."""

    by: tuple[Signal, ...]
    similarity: float
    """From 0 to 1. The same fingerprint gives 1."""
    weight: float
    """From 0 to 1: how far to trust the fix, by its outcomes and their age."""
    merges: int = 0
    """How often this fix for this failure was merged and stayed."""
    refusals: int = 0
    """How often it was rejected or reverted."""
    reasons: tuple[str, ...] = ()
    """The reasons that people gave for that, newest first."""


class Case(Value):
    incident: str
    """The incident's id, or an imported document's."""
    fingerprint: str
    category: str
    summary: str
    fix: str
    patch: str | None
    url: str
    outcome: Outcome
    evidence: str = ""
    """The log lines that show the failure, or a document's account of it."""
    cause: str = ""
    """Why it failed, where a person or a model said more than the summary."""
    reason: str = ""
    """What a person gave as the reason for rejecting or reverting the fix."""
    repo: str = ""
    """The key of the repository that it comes from. The knowledge base fills it in."""
    at: datetime | None = None
    """When the outcome came about. Without one, when it is stored."""
    match: Match | None = None
    """Only on the result of a search."""
