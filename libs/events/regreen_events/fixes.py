"""A patch in the making, and the ways in which each of its causes might be mended."""

from pydantic import BaseModel, ConfigDict

from regreen_events.cases import Case
from regreen_events.checks import Check
from regreen_events.failures import Fault
from regreen_events.forge import Run
from regreen_events.plans import Edit, Mending, Proof, RunFixer, TextEdit, Way, is_proven
from regreen_events.verdicts import Verdict
from regreen_logs.diagnosis import Cause


class Record(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Remedy(Record):
    """A cause that can be taken on, and the check that shows it."""

    cause: Cause
    check: Check
    ways: tuple[Way, ...]
    by_hand: str = ""
    upgrades: dict[str, tuple[str, str]] = {}
    known: Case | None = None
    unprovable: str | None = None
    """Why the real CI would not run its job on our branch."""
    workflow: str
    jobs: tuple[str, ...]


class Stand(Record):
    """How far a patch has got."""

    patch: str | None = None
    edits: list[Edit] = []
    verdicts: list[Verdict] = []
    proofs: list[Proof] = []
    left: list[Fault] = []
    """Why its checks still fail."""
    for_left: list[Remedy] = []
    tried: set[str] = set()
    """The causes whose fixers can add nothing to this patch."""
    touched: list[Check] = []
    """The checks for which a fixer has changed something."""

    def proof_of(self, check: Check) -> Proof | None:
        return next((proof for proof in self.proofs if proof.after.check == check), None)

    def mends(self, check: Check) -> bool:
        proof = self.proof_of(check)
        return proof is not None and proof.holds

    @property
    def ways(self) -> set[Way]:
        return {edit.way for edit in self.edits}


class Guess(Record):
    """A try at a check by a way other than a fixer. Unless the check then passes, it is taken back."""

    remedy: Remedy
    way: Way
    fallback: Stand | None = None
    """Only while it is being tried."""
    edits: tuple[TextEdit, ...] = ()
    outcome: str = ""


class Fix(Stand):
    run: Run
    """The red run, on whose commit the patch is."""
    targets: list[Remedy]
    """The causes that it set out to fix."""
    todo: list[Mending] = []
    checks: list[Check] = []
    rounds: int = 0
    guesses: list[Guess] = []
    flaky: list[Check] = []
    """They have passed without any change, so no guess at them can be proven."""
    half_done: set[str] = set()
    """The targets that it helps with, though their checks still fail."""
    notes: list[str] = []
    refusals: list[str] = []
    models_agree: bool = False
    cautions: list[str] = []
    """Why it stays a draft, however well it is proven."""
    held_for: str = ""
    """What a guard says of it, if only a person's approval stands between it and a push."""
    approval: str | None = None

    @property
    def proven(self) -> bool:
        return is_proven(self.proofs) and all(self.mends(target.check) for target in self.targets)

    @property
    def obstacle(self) -> str | None:
        return next(filter(None, (target.check.obstacle for target in self.targets)), None)

    @property
    def fingerprints(self) -> set[str]:
        return {target.cause.fingerprint for target in self.targets}

    @property
    def settled(self) -> set[str]:
        """The causes that need nobody once it is merged. A revert only buys time."""
        return set() if Way.REVERT in self.ways else self.fingerprints - self.half_done

    @property
    def causes(self) -> list[Cause]:
        """Its targets, and those that turned up on the way. A formatter's run on a model's edits has none."""
        causes = [*(target.cause for target in self.targets), *(one.cause for one in [*self.edits, *self.todo])]
        return list({cause.fingerprint: cause for cause in causes if cause.fingerprint}.values())

    @property
    def guess(self) -> Guess | None:
        return self.guesses[-1] if self.guesses and self.guesses[-1].fallback else None

    @property
    def awaits_edits(self) -> bool:
        return self.guess is not None and self.guess.way is Way.MODEL and not self.guess.edits

    def take_on(self, remedies: list[Remedy]) -> None:
        """The next round runs the fixers of these remedies. With no fixer among them, it only runs their checks."""
        fixable = [remedy for remedy in remedies if Way.FIXER in remedy.ways]
        self.todo = [RunFixer(check=one.check, cause=one.cause, upgrades=one.upgrades) for one in fixable]
        for remedy in fixable or remedies:
            if remedy.check not in self.checks and not remedy.check.obstacle:
                self.checks.append(remedy.check)

    def stand(self) -> Stand:
        return Stand(**{name: getattr(self, name) for name in Stand.model_fields}).model_copy(deep=True)

    def go_back_to(self, stand: Stand) -> None:
        for name, value in stand:
            setattr(self, name, value)
