"""The events of the triage flow."""

from enum import StrEnum

from regreen_config.flows.triage import Kind
from regreen_events.catalog import Event, Service
from regreen_events.threads import News
from regreen_events.value import Value


class Concern(StrEnum):
    """Why only a person may handle an issue."""

    SECURITY = "security"
    LEGAL = "legal"


class Detail(StrEnum):
    """What a bug report should give."""

    STEPS = "steps"
    OUTCOME = "outcome"
    VERSION = "version"


class Lookalike(Value):
    number: int
    url: str
    title: str
    open: bool
    score: float
    difference: str | None
    """Why it is not surely the same. None if the score and the second check both say that it is."""


class Source(Value):
    """A passage of the docs, or a maintainer's reply on a closed issue."""

    title: str
    prose: str
    code: str
    url: str = ""
    """A reply's."""
    issue: int | None = None
    path: str = ""
    """A passage's."""
    anchor: str = ""


class Assessment(Value):
    kind: Kind | None = None
    """None for a report with a concern, which is not analysed."""
    confidence: float = 0
    by: str = ""
    """Who says so: a label, the classifier or a model."""
    concern: Concern | None = None
    lookalikes: tuple[Lookalike, ...] = ()
    sources: tuple[Source, ...] = ()
    lacks: tuple[Detail, ...] = ()
    owners: tuple[str, ...] = ()
    """Those of the files that it names."""
    labels: tuple[str, ...] = ()
    """All that the repository has."""
    notes: tuple[str, ...] = ()


class IssueSeen(Event):
    """Keep the issue for comparing and learning, and if `assess` is set, say what it is."""

    type = "issue.seen"
    to = Service.DIAGNOSER

    news: News
    assess: bool = False
    ask_model: bool = False


class IssueAssessed(Event):
    type = "issue.assessed"
    to = Service.PLANNER

    news: News
    """With the issue as it was when the assessment began."""
    assessment: Assessment | None
    """None if the issue is gone."""


class ImportDue(Event):
    """Bring the repository's past issues and docs up to date, a slice at a time."""

    type = "issues.import_due"
    to = Service.DIAGNOSER

    goes_on: bool = False
    """They are listed, and only vectors are left to make."""
