"""What would have become of a run."""

from dataclasses import dataclass, field
from enum import StrEnum

from regreen_events.forge import Run
from regreen_llm.calls import Spend
from regreen_logs.diagnosis import Diagnosis


class Action(StrEnum):
    FIX = "fix"
    DRAFT = "draft"
    RERUN = "rerun"
    REPORT = "report"
    NOTE = "note"
    """It is diagnosed, and there is nobody to tell."""
    SKIP = "skip"
    ERROR = "error"


@dataclass(frozen=True)
class Outcome:
    run: Run
    action: Action
    reason: str
    diagnosis: Diagnosis | None = None
    proven: bool = False
    patch: str | None = None
    message: str | None = None
    """The text of the pull request, comment or issue."""
    seconds: float = 0
    spent: Spend = field(default_factory=Spend)
