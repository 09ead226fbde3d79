"""The events of the review flow."""

from regreen_config.flows.review import Review, Severity
from regreen_events.catalog import Event, Service
from regreen_events.forge import Job, PullRequest
from regreen_events.value import Value


class Finding(Value):
    rule: str
    severity: Severity
    path: str
    line: int
    removed: bool = False
    """The pull request takes the line away, so its number is that in the old file."""
    message: str
    """Outside text."""
    by_model: bool = False


Readings = dict[str, tuple[Finding, ...]]
"""What a model found in each piece of a diff, by a digest of all that it was shown and asked."""


class Gap(Value):
    """Files that were not reviewed, or not in full."""

    why: str
    count: int
    paths: tuple[str, ...]
    """The first few."""
    expected: bool = False
    """Nobody would review them."""


class Report(Value):
    commit: str
    since: str = ""
    """Where the branch left its base."""
    files: int = 0
    """How many were read."""
    findings: tuple[Finding, ...] = ()
    """The most severe first."""
    more: int = 0
    """How many more there are."""
    dropped: int = 0
    """A model's findings that were on no changed line, or of no rule."""
    gaps: tuple[Gap, ...] = ()
    not_run: tuple[str, ...] = ()
    why_not_run: str = ""
    problem: str | None = None
    """Why nothing could be read."""
    checks: tuple[Job, ...] | None = None
    """None if the forge would not tell."""

    @property
    def is_partial(self) -> bool:
        return bool(self.problem or self.not_run) or not all(gap.expected for gap in self.gaps)


class ReviewWanted(Event):
    type = "review.wanted"
    to = Service.DIAGNOSER

    incident: str
    round: int
    pull_request: PullRequest
    policy: Review
    default_commit: str
    """Where the repository says which of its files are generated."""
    asked: bool = False
    """By a person with write access."""
    known: Readings = {}


class ReviewMade(Event):
    type = "review.made"
    to = Service.PLANNER

    incident: str
    round: int
    pull_request: PullRequest
    """As it was when the review ended."""
    report: Report | None
    """None if the pull request has moved on."""
    readings: Readings = {}


class ChecksWanted(Event):
    """Checks were still running when the review was made."""

    type = "review.checks"
    to = Service.PLANNER

    incident: str
    commit: str
