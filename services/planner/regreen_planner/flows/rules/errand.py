"""The rules' errand: a queue of firings on one thread or branch, of which one step runs at a time."""

from collections.abc import Callable

from regreen_events.errands import Errand
from regreen_events.incidents import State
from regreen_events.plans import Comment, RaiseIssue, Result, StopKind
from regreen_planner.flows.rules.firings import Firing, Outcome, Task
from regreen_planner.flows.rules.summaries import label_of, summary
from regreen_planner.markup import one_line, paragraphs
from regreen_planner.sections import verdict_of

NO_THREAD = 0
"""The thread's number, for a branch that has no pull request."""


class RulesErrand(Errand):
    firings: list[Firing] = []
    ended: dict[str, Firing] = {}
    """The last of each rule."""
    on_default_branch: bool = False

    @property
    def line(self) -> str:
        return f"branch {self.base.branch}" if self.thread.number == NO_THREAD else super().line

    def take(self, result: Result) -> None:
        """The operator's answer to the step that is running."""
        for task in self.firings[0].having(Outcome.RUNNING) if self.firings else ():
            if result.stop and result.stop.kind is StopKind.SUPERSEDED:
                self._drop(self.firings[0].having(Outcome.RUNNING, Outcome.WAITING), result.stop.reason)
            elif result.stop:
                task.end(Outcome.REFUSED, result.stop.reason)
            elif not result.runs:
                task.end(Outcome.STARTED, "")
            elif (run := result.runs[0]).passed and run.did_nothing:
                task.end(Outcome.REFUSED, f"it passed without checking anything: {run.did_nothing}")
            else:
                task.end(Outcome.PASSED if run.passed else Outcome.FAILED, run.setup_failure or verdict_of(run))
                task.log = None if run.passed else run.log

    def stop(self) -> None:
        """A step that the operator has already cannot be called back."""
        sent = self.plan is not None and self.orders[0].steps[0].step in ("run check", "start a workflow")
        for firing in self.firings:
            self._drop(firing.having(Outcome.WAITING, *([] if sent else [Outcome.RUNNING])), "a person stopped it")
        keep = int(self.plan is not None)
        self.orders[keep:] = [one for one in self.orders[keep:] if isinstance(one.steps[0], Comment | RaiseIssue)]

    @staticmethod
    def _drop(tasks: list[Task], reason: str) -> None:
        for task in tasks:
            task.end(Outcome.SKIPPED, reason)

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
        earlier, text = self.ended.get(firing.rule), summary(firing, read_blob)
        self.ended[firing.rule] = firing
        self.said = paragraphs(*(summary(one, read_blob) for one in self.ended.values()))
        troubles = [f"{task.step.name} {task.outcome}" for task in firing.having(Outcome.FAILED, Outcome.REFUSED)]
        self.move(State.REPORTED if troubles else State.DONE, ", ".join(troubles) or firing.note or "the steps have ended")
        if self.thread.number != NO_THREAD:
            section = f"rule{label_of(firing.rule)}"
            self.order(Comment(number=self.thread.number, on=self.thread.kind, section=section, body=text))
        elif self.on_default_branch:
            self._keep_issue(firing, earlier, text)

    def _keep_issue(self, firing: Firing, earlier: Firing | None, text: str) -> None:
        """One issue for each spell in which the rule fails."""
        failed, since = bool(firing.having(Outcome.FAILED)), earlier and earlier.red_since
        passed = not failed and bool(firing.having(Outcome.PASSED)) and not firing.having(Outcome.REFUSED)
        firing.red_since = None if passed else since or (firing.base.commit if failed else None)
        # With no lasting database nothing is known of earlier firings, and one of them may have opened an issue.
        if failed or (passed and (since or earlier is None)):
            topic = f"rule{label_of(firing.rule, firing.base.branch)}-{(since or firing.base.commit)[:12]}"
            title = one_line(f"Rule {firing.rule} fails on {firing.base.branch}", 200)
            self.order(RaiseIssue(topic=topic, title=title, body=text, resolved=passed))
