"""The rules' errand: a queue of firings on one thread or branch, of which one step runs at a time."""

from collections.abc import Callable

from regreen_config.flows.rules import When
from regreen_events.checks import CheckRun
from regreen_events.errands import Errand
from regreen_events.fixes import Record
from regreen_events.incidents import State
from regreen_events.plans import Comment, RaiseIssue, Result, RunCheck, StartWorkflow, hollowness
from regreen_planner.flows.rules.firings import Firing, Outcome
from regreen_planner.flows.rules.summaries import label_of, summary
from regreen_planner.markup import one_line, paragraphs

NO_THREAD = 0
"""The thread's number, for a branch that has no pull request."""


class Spell(Record):
    """A time in which a rule fails on the default branch. It has one issue."""

    since: str
    red: set[str] = set()


class RulesErrand(Errand):
    firings: list[Firing] = []
    ended: dict[str, Firing] = {}
    """The last of each rule."""
    on_default_branch: bool = False
    spells: dict[str, Spell] = {}

    @property
    def line(self) -> str:
        return f"branch {self.base.branch}" if self.thread.number == NO_THREAD else super().line

    def latest(self, rule: str) -> Firing | None:
        return next((one for one in reversed(self.firings) if one.rule == rule), self.ended.get(rule))

    def take(self, result: Result) -> None:
        """The operator's answer to the step that is running."""
        [task] = self.firings[0].having(Outcome.RUNNING)
        if result.stop:
            task.end(Outcome.REFUSED, result.stop.reason)
        elif not result.runs:
            task.end(Outcome.STARTED, "")
        else:
            task.end(*_verdict(run := result.runs[0]))
            task.log = None if run.passed else run.log

    def stop(self) -> None:
        """A step that the operator has already cannot be called back."""
        sent = self.plan is not None and not isinstance(self.orders[0].steps[0], Comment | RaiseIssue)
        self.drop_orders(RunCheck)
        self.drop_orders(StartWorkflow)
        for firing in self.firings:
            firing.stopped = True
            for task in firing.having(Outcome.WAITING, *([] if sent else [Outcome.RUNNING])):
                task.end(Outcome.SKIPPED, "a person stopped it")
        self.move(State.CANCELLED, "a person stopped it")

    def go_on(self, read_blob: Callable[[str], bytes]) -> None:
        """Order the next step, and the summary of each firing that has none left."""
        while self.firings and not (firing := self.firings[0]).having(Outcome.RUNNING):
            self.base = firing.base
            if task := firing.next_task():
                task.outcome = Outcome.RUNNING
                self.order(task.planned(firing.asked_by))
                self.move(State.FIXING, f"step {task.step.name} is running")
            else:
                self._report(self.firings.pop(0), read_blob)

    def _report(self, firing: Firing, read_blob: Callable[[str], bytes]) -> None:
        is_first, text = firing.rule not in self.ended, summary(firing, read_blob)
        self.ended[firing.rule] = firing
        self.said = paragraphs(*(summary(one, read_blob) for one in self.ended.values()))
        troubles = [f"{task.step.name}: {task.outcome}" for task in firing.having(Outcome.FAILED, Outcome.REFUSED)]
        if not firing.stopped:
            reason = ", ".join(troubles) or firing.note or "the steps have ended"
            self.move(State.REPORTED if troubles else State.DONE, reason)
        if self.thread.number != NO_THREAD:
            # Each rule has a section of its own, so that one run with no memory of the others leaves theirs alone.
            section = f"rule{label_of(firing.rule)}"
            self.order(Comment(number=self.thread.number, on=self.thread.kind, section=section, body=text))
        elif self.on_default_branch:
            self._keep_issue(firing, is_first, text)

    def _keep_issue(self, firing: Firing, is_first: bool, text: str) -> None:
        failed, passed = ({task.step.name for task in firing.having(one)} for one in (Outcome.FAILED, Outcome.PASSED))
        earlier = self.spells.pop(firing.rule, None)
        spell = earlier or Spell(since=firing.base.commit)
        spell.red = (spell.red - passed) | failed
        if spell.red:
            self.spells[firing.rule] = spell
        checks = {task.step.check for task in firing.tasks if task.step.check and task.step.when is not When.FAILED}
        # With no lasting database every firing is the first, and an earlier one may have opened an issue.
        if failed or (not spell.red and (earlier or (is_first and checks and checks <= passed))):
            topic = f"rule{label_of(firing.rule, firing.base.branch)}-{spell.since[:12]}"
            title = one_line(f"Rule {firing.rule} fails on {firing.base.branch}", 200)
            self.order(RaiseIssue(topic=topic, title=title, body=text, resolved=not failed))


def _verdict(run: CheckRun) -> tuple[Outcome, str]:
    if not run.passed:
        return Outcome.FAILED, run.setup_failure or run.cut_short or f"exit code {run.exit_code}"
    if hollow := hollowness(None, run.tests, run.did_nothing):
        return Outcome.REFUSED, f"it {hollow}"
    return Outcome.PASSED, f"{run.tests} tests" if run.tests else ""
