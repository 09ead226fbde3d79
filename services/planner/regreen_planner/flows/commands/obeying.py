"""Where each command goes."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy.orm import Session

from regreen_config.flows import Flow
from regreen_config.settings import Settings
from regreen_events.catalog import Steered, ThreadStirred
from regreen_events.chains import Entry
from regreen_events.flows.commands import Answer
from regreen_events.incidents import Incident, State
from regreen_events.steering import Accept, Cancel, Reject, Retry, Steering
from regreen_events.threads import Command, News
from regreen_planner.flows.commands import approving, explaining
from regreen_planner.flows.commands.concerns import incidents_of
from regreen_planner.flows.commands.parsing import Verb, no_such_command
from regreen_planner.flows.review.desk import ReviewErrand
from regreen_planner.markup import code
from regreen_store import ledger
from regreen_store.tables import FAILURE, IncidentRow
from regreen_store.transaction import Transaction


class Refusal(Exception):
    """The message is for the person who asked."""


def steerings_by(session: Session, incident: str, by: str) -> list[Entry]:
    return [entry for entry in ledger.read(session, incident) if entry.kind == "steered" and entry.data["by"] == by]


def _may_go_on(row: IncidentRow) -> bool:
    """A review and its feedback are idle between one push or remark and the next."""
    return row.active or (row.kind in (Flow.REVIEW, Flow.FEEDBACK) and row.state != State.CANCELLED)


def _is_a_whole_review(row: IncidentRow) -> bool:
    report = ReviewErrand.model_validate(row.record).report if row.kind == Flow.REVIEW else None
    return row.state == State.REPORTED and report is not None and not report.is_partial


@dataclass(frozen=True)
class Obeying:
    """For the commands of one comment, whose writer has write access."""

    transaction: Transaction
    settings: Settings
    news: News
    written: datetime
    heads: dict[str, str]
    _sent: Counter[str] = field(default_factory=Counter)

    def __call__(self, command: Command) -> Answer | None:
        """None where the rules flow gives the answer. Raises Refusal or NotApprovable."""
        session = self.transaction.session
        rows = incidents_of(session, self.news)
        match command.verb:
            case Verb.HELP:
                return Answer(text=explaining.help_text(self.news.policy))
            case Verb.EXPLAIN:
                return Answer(text=explaining.explanation(session, self.news))
            case Verb.FIX | Verb.RETRY:
                return self._try(command, rows)
            case Verb.REVIEW:
                if self.news.pull_request is None:
                    raise Refusal("only a pull request can be reviewed")
                return Answer(text=self._forward(command, Flow.REVIEW))
            case Verb.APPROVE:
                row = approving.approve(
                    self.transaction, self.settings, self.news, command.words, self.written, self.heads
                )
                return Answer(text=f"Approved ({row.action}) at commit {code(row.commit[:10])}: {code(row.why)}")
            case Verb.STOP:
                return Answer(steered=self._steer(command, list(filter(_may_go_on, rows)), Cancel()))
            case Verb.ACCEPT | Verb.REJECT:
                return self._judge(command, rows)
        if Flow.RULES not in self.news.policy.flows:
            raise Refusal(f"{no_such_command(command)}; the rules flow, which takes other requests, is off")
        self._forward(command, Flow.RULES)
        return None

    def _try(self, command: Command, rows: list[IncidentRow]) -> Answer:
        """Both verbs may steer incidents, start a flow, or do both."""
        failures = [row for row in rows if row.kind == FAILURE]
        flow: Flow | None
        passed_on = command
        if self.news.pull_request is None:
            # The issue that tells of a failure is none of the issues flow's business.
            is_begun = any(row.kind == Flow.ISSUES and row.record["vouched_for"] for row in rows)
            rows = failures or [row for row in rows if row.kind == Flow.RULES and command.verb == Verb.RETRY]
            flow = None if failures or (command.verb == Verb.RETRY and not is_begun) else Flow.ISSUES
        elif command.verb == Verb.FIX:
            flow = Flow.FEEDBACK
            rows = [row for row in failures if row.active and row.red_pull == self.news.thread.number]
            # Words that both acted on would lead to two pull requests for one thing.
            if any(Incident.model_validate(row.record).obstacle_to(Verb.RETRY) is None for row in rows):
                passed_on = command.model_copy(update={"words": ""})
        else:
            flow, rows = None, [row for row in rows if not _is_a_whole_review(row)]
        text = self._forward(passed_on, flow) if flow and (flow in self.news.policy.flows or not rows) else ""
        return Answer(
            text=text, steered=self._steer(command, rows, Retry(hint=command.words)) if rows or not text else {}
        )

    def _judge(self, command: Command, rows: list[IncidentRow]) -> Answer:
        if command.verb == Verb.REJECT and not command.words:
            raise Refusal("give the reason after 'reject', so that Regreen can learn from it")
        steering = Reject(reason=command.words) if command.verb == Verb.REJECT else Accept()
        return Answer(steered=self._steer(command, rows, steering))

    def _forward(self, command: Command, flow: Flow) -> str:
        if flow not in self.news.policy.flows:
            raise Refusal(f"the {flow} flow is off for this repository; the policy's 'flows' turns it on")
        news = self.news.model_copy(update={"command": command})
        self.transaction.emit(ThreadStirred(repo=news.default.repo, flow=flow, news=news))
        return f"Passed on to the {flow} flow."

    def _steer(self, command: Command, rows: list[IncidentRow], steering: Steering) -> dict[str, int]:
        if not rows:
            raise Refusal(f"there is nothing here to {command.verb}")
        session, by = self.transaction.session, self.news.actor
        for row in rows:
            self.transaction.emit(Steered(repo=self.news.default.repo, incident=row.id, by=by, steering=steering))
            self._sent[row.id] += 1
        return {row.id: len(steerings_by(session, row.id, by)) + self._sent[row.id] for row in rows}
