"""What the flows that change code share: slow steps between their plans, and the way in which a job ends."""

from abc import abstractmethod
from typing import ClassVar, TypeVar

from regreen_events.catalog import PlanFinished
from regreen_events.flows.feedback import FeedbackWorkDue
from regreen_events.flows.issues import IssueWorkDue
from regreen_events.incidents import State
from regreen_events.later import Later
from regreen_events.plans import Mending, Push, Result, RunCheck
from regreen_planner.editing.conversing import NoEdits
from regreen_planner.editing.jobs import Changing
from regreen_planner.editing.worker import Worker
from regreen_planner.flows.desk import Desk
from regreen_providers.errors import Refused
from regreen_repo.building import Conflict
from regreen_repo.mirror import MissingCommit
from regreen_store.dispatch import Handlers, Turn
from regreen_store.transaction import Transaction

C = TypeVar("C", bound=Changing)
WorkDue = IssueWorkDue | FeedbackWorkDue
_OF_A_JOB = Mending | RunCheck | Push


class ChangingDesk(Desk[C]):
    due: ClassVar[type[WorkDue]]

    @abstractmethod
    def worker(self, errand: C) -> Worker: ...

    @abstractmethod
    def pushed(self, transaction: Transaction, errand: C, result: Result) -> None:
        """Called even if the job has been stopped meanwhile."""

    def worked(self, transaction: Transaction, errand: C) -> None:
        """A slow step's outcome has been taken over."""

    def own_handlers(self) -> Handlers:
        return {self.due: self._work}

    def work_on(self, transaction: Transaction, errand: C) -> None:
        errand.round += 1
        event = self.due(repo=errand.repo, incident=errand.id, round=errand.round)
        transaction.emit(event, key=f"{errand.id}:{errand.round}")

    def answered(self, transaction: Transaction, errand: C, event: PlanFinished) -> None:
        result, job = event.result, errand.job
        if result.pushed:
            self.pushed(transaction, errand, result)
        if job and job.awaited and all(getattr(result.plan, name) == value for name, value in job.awaited):
            job.awaited, job.result = None, result
            self.work_on(transaction, errand)

    def advance(self, transaction: Transaction, errand: C) -> None:
        sent, awaited = int(errand.plan is not None), errand.job.awaited if errand.job else None
        errand.orders[sent:] = [
            order for order in errand.orders[sent:] if order == awaited or not isinstance(order.steps[0], _OF_A_JOB)
        ]
        super().advance(transaction, errand)

    def _work(self, event: WorkDue, turn: Turn) -> None:
        """A worker changes a copy of the errand. What it changed is taken over, unless the job has been ended."""
        with turn.store.reading() as session:
            asked = self.find(session, event.incident)
        if asked is None or asked.job is None or asked.round != event.round:
            return
        asked.orders, asked.plan = [], None
        copy = asked.model_copy(deep=True)
        self._step(self.worker(copy), turn.last_try)
        with self.on_errand(event.incident, turn) as (transaction, errand):
            if errand.round != event.round:
                return
            errand.orders += copy.orders
            for name, value in copy:
                if name != "orders" and value != getattr(asked, name):
                    setattr(errand, name, value)
            if errand.job is None and errand.state in (State.REPORTED, State.WAITING):
                transaction.skip(errand.repo.key, f"{errand.thread.kind} {errand.thread.number}", errand.reason)
            self.worked(transaction, errand)

    def _step(self, worker: Worker, last_try: bool) -> None:
        try:
            worker.go_on()
        except (NoEdits, Conflict, MissingCommit, Refused) as reason:
            worker.give_up(self.store.redact(str(reason)))
        except Exception as error:
            # People wait for an answer, so the last try gives one whatever went wrong.
            if isinstance(error, Later) or not last_try:
                raise
            worker.give_up(self.store.redact(f"Regreen could not go on: {error}"))
