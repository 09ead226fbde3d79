"""What every flow does with its errands: open and save them, send their plans in order, and take the answers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from sqlalchemy.orm import Session

from regreen_config.flows import Flow
from regreen_config.policy import Mode
from regreen_events.catalog import ApprovalDecided, IncidentDue, PlanFinished
from regreen_events.errands import Errand, errand_id
from regreen_events.forge import PullRequest, PullState
from regreen_events.incidents import State
from regreen_events.plans import DeleteBranch, Mending, Merge, Plan, Prove, RunCheck, StopKind
from regreen_events.steering import Cancel, Steering
from regreen_events.threads import News
from regreen_llm.client import ModelClient
from regreen_planner import approving, records, sending
from regreen_providers.forges import Forges
from regreen_store.approval_tables import ApprovalRow
from regreen_store.dispatch import Handlers, Turn
from regreen_store.store import Store
from regreen_store.tables import now
from regreen_store.transaction import Transaction

E = TypeVar("E", bound=Errand)


@dataclass(frozen=True)
class Desk(ABC, Generic[E]):
    flow: ClassVar[Flow]
    record: ClassVar[type[Errand]]

    forges: Forges
    store: Store
    models: ModelClient

    @abstractmethod
    def stirred(self, news: News, turn: Turn) -> None:
        """Every piece of news comes to every flow that is on. Most is none of its business."""

    def own_handlers(self) -> Handlers:
        """For the events that only this flow has."""
        return {}

    def answered(self, transaction: Transaction, errand: E, event: PlanFinished) -> None:
        """The operator has carried out the errand's first order, or stopped short."""

    def rang(self, transaction: Transaction, errand: E) -> None:
        """An `incident.due` has come, which may be another's timer or an early one."""

    def steered(self, transaction: Transaction, errand: E, steering: Steering) -> str | None:
        """Tells why not, if the errand cannot be steered so."""
        if not isinstance(steering, Cancel):
            return f"a {self.flow} incident has nothing to {steering.order}"
        errand.drop_orders()
        if errand.can_move(State.CANCELLED):
            errand.move(State.CANCELLED, "a person stopped it")
        return None

    def pull_ended(self, transaction: Transaction, errand: E, pull: PullRequest) -> None:
        """The errand's own pull request has been merged or closed."""
        errand.pull = pull.model_copy(update={"commit": (errand.pull or pull).commit})
        errand.drop_orders()
        if pull.state is PullState.MERGED:
            errand.move(State.MERGED, "the pull request was merged")
        elif errand.can_move(State.REJECTED):
            errand.move(State.REJECTED, "a person closed the pull request without merging it")

    def find(self, session: Session, incident: str) -> E | None:
        record = records.stored(session, incident)
        return self.record.model_validate(record) if record else None  # type: ignore[return-value]

    def id_for(self, news: News) -> str:
        return errand_id(self.flow, news.default.repo, news.thread)

    def known(self, news: News) -> E | None:
        """The thread's errand as it is now, to look at before the turn's transaction."""
        with self.store.reading() as session:
            return self.find(session, self.id_for(news))

    @contextmanager
    def on_news(self, news: News, turn: Turn) -> Iterator[tuple[Transaction, E]]:
        """Finish the turn by changing the thread's errand, which is opened if there is none."""
        facts = {"title": news.subject.title, "url": news.subject.url, "policy": news.policy}
        with records.deciding(turn) as transaction:
            name = self.id_for(news)
            errand: E = self.find(transaction.session, name) or self.record(  # type: ignore[assignment]
                id=name, opened_at=now(), flow=self.flow, thread=news.thread, base=news.revision, **facts
            )
            errand = errand.model_copy(update=facts)
            transaction.record(name, "news", **news.model_dump(mode="json", exclude={"policy"}, exclude_defaults=True))
            yield transaction, errand
            self.advance(transaction, errand)

    @contextmanager
    def on_errand(self, incident: str, turn: Turn) -> Iterator[tuple[Transaction, E]]:
        """Finish the turn by changing an errand that is there."""
        with records.deciding(turn) as transaction, self._changing(transaction, incident) as errand:
            yield transaction, errand

    @contextmanager
    def _changing(self, transaction: Transaction, incident: str) -> Iterator[E]:
        if (errand := self.find(transaction.session, incident)) is None:
            raise LookupError(f"there is no incident {incident}")
        yield errand
        self.advance(transaction, errand)

    def incident_due(self, transaction: Transaction, event: IncidentDue) -> None:
        with self._changing(transaction, event.incident) as errand:
            self.rang(transaction, errand)

    def approval_decided(self, transaction: Transaction, event: ApprovalDecided) -> None:
        with self._changing(transaction, event.incident) as errand:
            if step := approving.step_for(transaction.session.get_one(ApprovalRow, event.approval)):
                errand.order(step)

    def plan_finished(self, transaction: Transaction, event: PlanFinished) -> None:
        result = event.result
        with self._changing(transaction, result.plan.incident) as errand:
            if errand.plan != result.plan.id:
                return
            errand.plan = None
            if result.stop and result.stop.kind is StopKind.HELD:
                return
            del errand.orders[0]
            sending.record_stop(transaction, result)
            approving.note_failure(transaction, result)
            if not isinstance(result.plan.steps[0], Merge | DeleteBranch):
                self.answered(transaction, errand, event)

    def advance(self, transaction: Transaction, errand: E) -> None:
        sending.record_decision(transaction, errand)
        if errand.pull:
            approving.drop_unfit(transaction, errand.id, errand.pull)
        while errand.plan is None and errand.orders:
            order = errand.orders[0]
            writes = not all(isinstance(step, Mending | Prove | RunCheck) for step in order.steps)
            if writes and errand.policy.mode is Mode.SHADOW:
                transaction.record(errand.id, "left unsent in shadow mode", steps=errand.orders.pop(0).steps)
            elif writes and sending.is_braked(transaction, errand, errand.repo, self.forges.settings.writes_per_hour):
                break
            else:
                name = errand.next_plan()
                facts = {"incident": errand.id, "made_at": now(), "occasion": name, "rules": errand.policy.rules}
                sending.send(transaction, Plan(id=name, **facts, **dict(order)))
        if errand.plan is None:
            sending.seal(transaction, errand, errand.repo)
        records.save_errand(transaction, errand)
