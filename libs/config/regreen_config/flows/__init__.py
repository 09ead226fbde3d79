"""The maintainer's flows, and the part of the policy that each reads."""

from enum import StrEnum


class Flow(StrEnum):
    TRIAGE = "triage"
    ISSUES = "issues"
    """From an issue to a pull request."""
    REVIEW = "review"
    FEEDBACK = "feedback"
    COMMANDS = "commands"
    RULES = "rules"
