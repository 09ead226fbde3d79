"""The planner's side of the rules flow: hear of an event, admit the rules that match, and see their steps through."""

from datetime import timedelta

from sqlalchemy import func, select

from regreen_config.documents import InvalidSettings
from regreen_config.flows import Flow
from regreen_config.flows.rules_fields import NEW_CODE, Fact, On
from regreen_events.catalog import PlanFinished
from regreen_events.flows.rules import PushSeen, RunSeen
from regreen_events.plans import RunCheck, StartWorkflow
from regreen_events.steering import Cancel, Retry, Steering
from regreen_events.threads import News
from regreen_planner import records
from regreen_planner.editing.conversing import payer_for
from regreen_planner.flows.desk import Desk
from regreen_planner.flows.rules.choosing import Chooser
from regreen_planner.flows.rules.compiling import Compiler
from regreen_planner.flows.rules.errand import RulesErrand
from regreen_planner.flows.rules.firings import Firing, Outcome
from regreen_planner.flows.rules.hearing import Heard, Hearing
from regreen_repo.mirror import MissingCommit
from regreen_store.dispatch import Handlers, Turn
from regreen_store.tables import OnceRow, now
from regreen_store.transaction import Transaction

FIRINGS_AN_HOUR = 100
OUTSIDERS_FIRINGS_AN_HOUR = 10


class RulesDesk(Desk[RulesErrand]):
    flow, record = Flow.RULES, RulesErrand

    def own_handlers(self) -> Handlers:
        return {RunSeen: self._hear, PushSeen: self._hear}

    def stirred(self, news: News, turn: Turn) -> None:
        self._hear(news, turn)

    def answered(self, transaction: Transaction, errand: RulesErrand, event: PlanFinished) -> None:
        if isinstance(event.result.plan.steps[0], RunCheck | StartWorkflow):
            errand.take(event.result)
            errand.go_on(self.store.blob)

    def steered(self, transaction: Transaction, errand: RulesErrand, steering: Steering) -> str | None:
        if isinstance(steering, Cancel):
            errand.stop()
        elif not isinstance(steering, Retry):
            return super().steered(transaction, errand, steering)
        elif errand.firings:
            return "its steps are still running"
        else:
            errand.firings = [one.again() for one in errand.ended.values() if one.can_be_retried]
            if not errand.firings:
                return "none of its steps has failed"
        errand.go_on(self.store.blob)
        return None

    def _hear(self, source: News | RunSeen | PushSeen, turn: Turn) -> None:
        try:
            if (heard := Hearing(self.forges, self.store.redact).of(source)) is None:
                return
            repo, name = heard.base.repo, heard.errand
            choose = Chooser(self.models, self.forges.settings.models, payer_for(name, repo), heard.policy)
            firings = Compiler(self.forges, choose, heard.policy, heard.occasion, heard.base).firings()
        except (InvalidSettings, MissingCommit) as error:
            turn.skip("event rules", str(error))
            return
        with records.deciding(turn) as transaction:
            errand = self._errand(transaction, heard)
            if not firings:
                transaction.skip(repo.key, f"{heard.occasion.event} of {heard.url or heard.title}", "no rule matches")
            if not (firings := [firing for firing in firings if _admit(transaction, errand, heard, firing)]):
                return
            for firing in firings:
                facts = {"rule": firing.rule, "commit": firing.base.commit, "actor": heard.occasion.one(Fact.ACTOR)}
                transaction.record(name, "rule matched", what=heard.occasion.event, reason=firing.note, **facts)
            errand.firings += firings
            errand.go_on(self.store.blob)
            self.advance(transaction, errand)

    def _errand(self, transaction: Transaction, heard: Heard) -> RulesErrand:
        on_default = heard.occasion.one(Fact.DEFAULT_BRANCH) == "true"
        facts = {"title": heard.title, "url": heard.url, "policy": heard.policy, "on_default_branch": on_default}
        if errand := self.find(transaction.session, heard.errand):
            return errand.model_copy(update=facts)
        return RulesErrand.model_validate(
            {"id": heard.errand, "opened_at": now(), "flow": self.flow, "thread": heard.thread, "base": heard.base}
            | facts
        )


def _admit(transaction: Transaction, errand: RulesErrand, heard: Heard, firing: Firing) -> bool:
    """A person who asked is always answered. Otherwise a rule that can do nothing says nothing."""
    occasion, latest = heard.occasion, errand.latest(firing.rule)
    # Both of two quick pushes are read back with the head of the second.
    is_repeat = occasion.event is On.PULL_PUSHED and latest is not None and latest.cause in NEW_CODE
    reason: str | None
    if (is_repeat and latest and latest.base.commit == firing.base.commit) or (
        heard.key and not transaction.first_time(f"rule:{errand.id}:{firing.rule}:{heard.key}")
    ):
        reason = "the rule has run for this already"
    elif occasion.asked_by:
        reason = None
    elif not firing.having(Outcome.WAITING):
        reason = "; ".join(dict.fromkeys(task.note for task in firing.tasks))
    else:
        reason = _over_the_limit(transaction, errand.repo.key, bool(occasion.doubt), f"{errand.id}:{firing.rule}")
    if reason:
        transaction.skip(errand.repo.key, f"rule {firing.rule} on {heard.url or heard.title}", reason)
    return not reason


def _over_the_limit(transaction: Transaction, repo: str, outside: bool, what: str) -> str | None:
    """Counts the firing if it is not. Outsiders have a limit of their own, so they cannot use up the team's."""
    most, whose = (OUTSIDERS_FIRINGS_AN_HOUR, "outsiders and bots") if outside else (FIRINGS_AN_HOUR, "the team")
    prefix = f"fired:{repo}:{whose}:"
    lately = select(func.count()).where(
        OnceRow.key.startswith(prefix, autoescape=True), OnceRow.at > now() - timedelta(hours=1)
    )
    if transaction.session.execute(lately).scalar_one() >= most:
        return f"rules have run {most} times within an hour for events of {whose}, which is the limit"
    transaction.first_time(f"{prefix}{now().isoformat()}:{what}")
    return None
