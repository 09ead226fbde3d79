"""A rule that has matched, compiled to the steps of ordinary plans, and how far they have come."""

from collections.abc import Iterable
from enum import StrEnum

from regreen_config.flows.rules import RuleStep, When
from regreen_config.policy import Mode, Policy
from regreen_events.checks import Check
from regreen_events.fixes import Record
from regreen_events.forge import Revision
from regreen_events.plans import RunCheck, StartWorkflow
from regreen_planner.flows.rules.matching import judge
from regreen_planner.flows.rules.occasions import Occasion


class Outcome(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    PASSED = "passed"
    STARTED = "started"
    FAILED = "failed"
    REFUSED = "refused"
    """It should have run and could not, so the steps that rest on it do not run either."""
    SKIPPED = "skipped"


class Task(Record):
    step: RuleStep
    check: Check | None = None
    outcome: Outcome = Outcome.WAITING
    note: str = ""
    log: str | None = None
    """The blob of a failed check's output."""
    barred: bool = False
    """It was ruled out before any step ran, so a retry does not bring it back."""

    def end(self, outcome: Outcome, note: str) -> None:
        self.outcome, self.note = outcome, note

    def bar(self, outcome: Outcome, note: str) -> None:
        self.outcome, self.note, self.barred = outcome, note, True

    def planned(self, asked_by: str | None) -> RunCheck | StartWorkflow:
        if self.check:
            return RunCheck(check=self.check, asked_by=asked_by)
        return StartWorkflow(workflow=self.step.name, inputs=self.step.inputs, asked_by=asked_by)


class Firing(Record):
    rule: str
    """Empty for a request that no rule matches."""
    cause: str
    base: Revision
    tasks: list[Task] = []
    asked_by: str | None = None
    """The person who asked for this very rule."""
    note: str = ""
    stopped: bool = False

    def having(self, *outcomes: Outcome) -> list[Task]:
        return [task for task in self.tasks if task.outcome in outcomes]

    @property
    def can_be_retried(self) -> bool:
        return self.stopped or any(not task.barred for task in self.having(Outcome.FAILED, Outcome.REFUSED))

    def again(self) -> "Firing":
        """What has passed or started stays so. Whoever retries has not asked for the rule by name."""
        tasks = [
            task
            if task.barred or task.outcome in (Outcome.PASSED, Outcome.STARTED)
            else Task(step=task.step, check=task.check)
            for task in self.tasks
        ]
        return Firing(rule=self.rule, cause="tried again", base=self.base, tasks=tasks, note=self.note)

    def next_task(self) -> Task | None:
        """The first that is waiting and whose `when` is met. Those before it are skipped."""
        for position, task in enumerate(self.tasks):
            if task.outcome is not Outcome.WAITING:
                continue
            earlier = {one.outcome for one in self.tasks[:position]}
            if task.step.when is When.PASSED and earlier & {Outcome.FAILED, Outcome.REFUSED}:
                task.end(Outcome.SKIPPED, "an earlier step did not pass")
            elif task.step.when is When.FAILED and Outcome.FAILED not in earlier:
                task.end(Outcome.SKIPPED, "it is for when an earlier step fails")
            else:
                return task
        return None


def tasks_for(steps: Iterable[RuleStep], occasion: Occasion, policy: Policy) -> list[Task]:
    tasks = [Task(step=step) for step in steps]
    for task in tasks:
        if not (finding := judge(task.step.condition, occasion.facts)).holds:
            task.bar(Outcome.SKIPPED, finding.why)
        elif refusal := _refusal(task.step, occasion, policy):
            task.bar(Outcome.REFUSED, refusal)
        elif task.step.workflow and policy.mode is not Mode.FIX:
            task.bar(Outcome.SKIPPED, f"{policy.mode} mode starts no workflow")
    return tasks


def _refusal(step: RuleStep, occasion: Occasion, policy: Policy) -> str | None:
    if occasion.is_on_a_fork:
        return "code from a fork is not run"
    if step.check and step.check not in policy.checks:
        return f"the policy's 'checks' has none named {step.check}"
    if step.workflow and occasion.doubt:
        return f"no workflow is started, since {occasion.doubt}"
    return None
