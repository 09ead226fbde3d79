"""What Regreen may do in a repository. The server grants; the repository can only narrow."""

from enum import StrEnum
from typing import Annotated

from pydantic import BeforeValidator, Field, ValidationError
from pydantic_settings import NoDecode

from regreen_config.checks import StatedCheck
from regreen_config.connections import Names, Section, split_commas
from regreen_config.documents import explain, fold_case, parse_document
from regreen_config.flows import Flow
from regreen_config.flows.feedback import Feedback
from regreen_config.flows.issues import Issues
from regreen_config.flows.review import Review
from regreen_config.flows.rules import EventRules
from regreen_config.flows.triage import Triage
from regreen_config.images import Image
from regreen_config.rules import Rules

POLICY_FILE = ".regreen.yml"


class Mode(StrEnum):
    """From the least allowed to the most."""

    SHADOW = "shadow"
    OBSERVE = "observe"
    FIX = "fix"


class JobKind(StrEnum):
    CHECK = "check"
    GATE = "gate"
    RELEASE = "release"
    HOUSEKEEPING = "housekeeping"


class Policy(Section):
    mode: Annotated[Mode, BeforeValidator(fold_case)] = Mode.OBSERVE
    """`shadow` writes nothing, `observe` only reports, `fix` also re-runs and opens pull requests."""
    attempts: int = Field(default=3, ge=0)
    """The CI runs that one incident may cause: pushes and re-runs together."""
    reruns: int = Field(default=2, ge=0)
    """How many of those may be re-runs."""
    labels: Names = ("auto-fix",)
    """Put on each of our pull requests."""
    jobs: dict[JobKind, Names] = Field(default_factory=dict)
    """Globs of job or workflow names for each kind, where the built-in guess is wrong."""
    reverts: bool = True
    """For a red default or protected branch with no other fix, propose the culprit commit's revert as a draft."""
    protected: Names = ()
    """Globs of paths whose change is only shown as a diff, like a CI definition's."""
    guidance: str = ""
    """What a model that writes a fix should know of the repository."""
    checks: dict[str, StatedCheck] = Field(default_factory=dict)
    """By name: the command and set-up that stand for a job, in place of what Regreen would work out."""
    image: Image = ""
    """On Kubernetes, the image that checks run in, in place of each job's own. The server must allow it."""
    rules: Rules = ()
    """The team's own rules for reading logs. The first that matches a line decides."""
    merges: bool = False
    """Let a person's approval merge a pull request of ours."""
    flows: Annotated[
        tuple[Annotated[Flow, BeforeValidator(fold_case)], ...], NoDecode, BeforeValidator(split_commas)
    ] = ()
    """Which are on, of `triage`, `issues`, `review`, `feedback`, `commands` and `rules`."""
    triage: Triage = Field(default_factory=Triage)
    issues: Issues = Field(default_factory=Issues)
    review: Review = Field(default_factory=Review)
    feedback: Feedback = Field(default_factory=Feedback)
    event_rules: EventRules = ()
    """Rules that map an event to a plan."""

    def changed_by(self, other: "Policy") -> "Policy":
        """This policy with the settings that `other` states."""
        return self.model_copy(update={name: getattr(other, name) for name in other.model_fields_set & _SETTINGS})

    def narrowed_by(self, policy_file: bytes | None) -> "Policy":
        try:
            asked = self.changed_by(Policy.model_validate(parse_document(policy_file or b"", POLICY_FILE)))
        except ValidationError as error:
            raise explain(error, POLICY_FILE, Policy) from None
        # Calling a job a check lets us run it, so only the server may.
        jobs = {kind: tuple(dict.fromkeys(self.jobs.get(kind, ()) + asked.jobs.get(kind, ()))) for kind in JobKind}
        return Policy(
            mode=min(self.mode, asked.mode, key=list(Mode).index),
            attempts=min(self.attempts, asked.attempts),
            reruns=min(self.reruns, asked.reruns),
            labels=asked.labels,
            checks=self.checks | asked.checks | self.checks,
            image=self.image or asked.image,
            guidance=asked.guidance,
            reverts=self.reverts and asked.reverts,
            protected=tuple(dict.fromkeys(self.protected + asked.protected)),
            rules=tuple(dict.fromkeys(self.rules + asked.rules)),
            merges=self.merges and asked.merges,
            flows=tuple(flow for flow in self.flows if flow in asked.flows),
            triage=self.triage.narrowed_by(asked.triage),
            issues=self.issues.narrowed_by(asked.issues),
            review=self.review.narrowed_by(asked.review),
            feedback=self.feedback.narrowed_by(asked.feedback),
            event_rules=(*self.event_rules, *(rule for rule in asked.event_rules if rule not in self.event_rules)),
            jobs=jobs | {JobKind.CHECK: self.jobs.get(JobKind.CHECK, ())},
        )


_SETTINGS = frozenset(Policy.model_fields)


class PolicyRule(Policy):
    match: Names
    """The repositories that this rule is for."""
