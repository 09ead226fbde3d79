"""Say whose fault a cause is, with the evidence for it. With no evidence, nobody is blamed."""

from dataclasses import dataclass, replace

from regreen_diagnoser import flakes
from regreen_diagnoser.drift import upgrades
from regreen_diagnoser.mentions import cited, names_an_upgrade
from regreen_diagnoser.outliers import outliers
from regreen_diagnoser.suspects import Changes
from regreen_events.failures import Blame, Culprit, Failure, Fault
from regreen_logs.diagnosis import Category
from regreen_store.store import Store

STREAK_OF_NO_CHANCE = 3
# These fail with no commit at all: a package is withdrawn, a disk fills, a gate waits for a review.
_NEEDING_NO_COMMIT = (Category.DEPENDENCY, Category.RESOURCES, Category.POLICY)


@dataclass(frozen=True)
class Inquiry:
    failure: Failure
    changes: Changes | None
    store: Store

    def examine(self, fault: Fault) -> Fault:
        fault = self._compared_with_its_past(fault)
        with self.store.reading() as session:
            past = flakes.past_of(session, self.failure.run, fault)
        passed_here = past.passed_here
        if passed_here is None and self.changes and (blame := self.changes.new_unknown_host(fault)):
            return fault.model_copy(update={"blame": blame, "cause": replace(fault.cause, transient=False)})
        blame = self._infrastructure(fault) or self._flaky(fault, past)
        if blame is None and passed_here is not None:
            blame = Blame(culprit=Culprit.SURROUNDINGS, why="the same job passed on this very commit", url=passed_here)
        blame = blame or self._change(fault)
        is_flaky = blame is not None and blame.culprit is Culprit.FLAKY
        cause = replace(fault.cause, transient=True) if is_flaky else fault.cause
        return fault.model_copy(update={"blame": blame, "cause": cause})

    def _compared_with_its_past(self, fault: Fault) -> Fault:
        change, definition = self.failure.change, self.failure.run.definition
        drift = [f"the CI definition, {definition}"] if change and definition in change.paths else []
        odd, changed = [], dict(fault.jobs[0].job.upgrades)
        # Another leg of a matrix differs by design.
        failed = next((one for one in fault.jobs if one.greens and one.greens[0].name == one.job.name), None)
        if failed:
            log = self.store.blob(failed.log) if failed.log else b""
            past_logs = (self.store.blob(green.log) for green in failed.greens if green.log)
            if last_green := failed.greens[0].log:
                changed |= upgrades(self.store.blob(last_green), log, cited(fault.cause))
            odd = outliers(failed.job.seconds, [green.seconds for green in failed.greens], log, past_logs)
        drift += [f"{name}: {then} → {now}" for name, (then, now) in changed.items()]
        return fault.model_copy(update={"drift": tuple(drift), "upgrades": changed, "outliers": tuple(odd)})

    def _infrastructure(self, fault: Fault) -> Blame | None:
        if fault.jobs[0].job.infrastructure:
            return Blame(culprit=Culprit.INFRASTRUCTURE, why="the CI system itself says so")
        if fault.cause.transient and fault.cause.category in (Category.NETWORK, Category.RESOURCES):
            return Blame(culprit=Culprit.INFRASTRUCTURE, why="a remote service or the runner failed")
        return None

    def _flaky(self, fault: Fault, past: flakes.Past) -> Blame | None:
        if fault.cause.category is not Category.TEST or past.failed_since >= STREAK_OF_NO_CHANCE:
            return None
        if past.passed_here is not None and not fault.drift:
            return Blame(culprit=Culprit.FLAKY, why="the same job passed on this very commit", url=past.passed_here)
        if past.shown_flaky is None:
            return None
        if names_an_upgrade(fault) or (self.changes and self.changes.touches(fault)):
            return None
        nothing_changed = self.changes is not None and self.changes.is_only_prose and not fault.drift
        if past.in_a_row >= STREAK_OF_NO_CHANCE and not nothing_changed:
            return None
        return Blame(
            culprit=Culprit.FLAKY, why="it has failed and then passed on one commit before", url=past.shown_flaky
        )

    def _change(self, fault: Fault) -> Blame | None:
        if self.changes is None:
            return None
        if pointed_at := self.changes.blame(fault, self.failure.run.definition):
            return pointed_at
        cause = fault.cause
        shows_nothing = not (cause.evidence or cause.findings)
        if fault.drift or fault.is_outside or cause.transient or shows_nothing or cause.category in _NEEDING_NO_COMMIT:
            return None
        return self.changes.only_commit()
