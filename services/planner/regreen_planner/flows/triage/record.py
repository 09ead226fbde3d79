"""What triage has found and done on one issue."""

from regreen_events.errands import Errand
from regreen_events.flows.triage import Assessment, Concern, Detail, Lookalike


class TriageErrand(Errand):
    by_maintainer: bool = False
    asked: int = 0
    """How many assessments have been asked for."""
    assessment: Assessment | None = None
    concern: Concern | None = None
    """Once raised, it stays."""
    supplied: list[Detail] = []
    """What its author has told in comments."""
    attended: bool = False
    """Another person with write access has replied."""
    given: list[str] = []
    """The labels that we have ordered. None is put on twice, so one that a person takes off stays off."""
    placed: list[str] = []
    """Those that the operator has put on."""
    removed: list[str] = []
    assigned: bool = False
    scheduled: bool = False
    is_feature: bool = False
    bug_told: bool = False
    closed_for: Lookalike | None = None
    shipped_in: str = ""
