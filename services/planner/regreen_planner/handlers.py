"""Hand each of the planner's events to whoever looks after that kind of incident."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy.orm import Session

from regreen_events import catalog
from regreen_events.incidents import Incident
from regreen_events.plans import Mending, Prove
from regreen_events.steering import Cancel
from regreen_llm.client import ModelClient
from regreen_planner import approving, records, sending
from regreen_planner.advancing import Advancer
from regreen_planner.editing.editor import Editor
from regreen_planner.flows.commands.desk import CommandsDesk
from regreen_planner.flows.desk import Desk
from regreen_planner.flows.feedback.desk import FeedbackDesk
from regreen_planner.flows.issues.desk import IssuesDesk
from regreen_planner.flows.review.desk import ReviewDesk
from regreen_planner.flows.rules.desk import RulesDesk
from regreen_planner.flows.triage.desk import TriageDesk
from regreen_planner.red_runs import Planner
from regreen_planner.rounds import Rounds
from regreen_planner.steering import Helm
from regreen_providers.forges import Forges
from regreen_store.dispatch import Handlers, Turn
from regreen_store.store import Store
from regreen_store.tables import FAILURE, PullRow

DESKS = (TriageDesk, IssuesDesk, ReviewDesk, FeedbackDesk, CommandsDesk, RulesDesk)


@dataclass(frozen=True)
class _Router:
    failures: Planner
    rounds: Rounds
    desks: Mapping[str, Desk[Any]]

    def stirred(self, event: catalog.ThreadStirred, turn: Turn) -> None:
        self.desks[event.flow].stirred(event.news, turn)

    def plan_finished(self, event: catalog.PlanFinished, turn: Turn) -> None:
        plan = event.result.plan
        if isinstance(plan.steps[0], Mending | Prove) and (incident := self._failure(plan.incident, turn)):
            self.rounds.finished(event, turn, incident)
            return
        with records.deciding(turn) as transaction:
            self._keeper(transaction.session, plan.incident).plan_finished(transaction, event)

    def incident_due(self, event: catalog.IncidentDue, turn: Turn) -> None:
        with records.deciding(turn) as transaction:
            self._keeper(transaction.session, event.incident).incident_due(transaction, event)

    def approval_decided(self, event: catalog.ApprovalDecided, turn: Turn) -> None:
        with records.deciding(turn) as transaction:
            self._keeper(transaction.session, event.incident).approval_decided(transaction, event)

    def steered(self, event: catalog.Steered, turn: Turn) -> None:
        with turn.store.reading() as session:
            keeper = self._keeper(session, event.incident)
        if isinstance(keeper, Planner):
            Helm(keeper.forges, keeper.advance)(event, turn)
            return
        with keeper.on_errand(event.incident, turn) as (transaction, errand):
            refusal = keeper.steered(transaction, errand, event.steering)
            sending.record_steering(transaction, event, refusal)
            if isinstance(event.steering, Cancel) and not refusal:
                approving.drop_all(transaction, errand.id, f"{event.by} stopped the work on this")

    def pull_ended(self, event: catalog.PullMerged | catalog.PullClosed, turn: Turn) -> None:
        with records.deciding(turn) as transaction:
            ours = transaction.session.get(PullRow, (event.repo.key, event.pull_request.number))
            if ours and (desk := self.desks.get(records.kind_of(transaction.session, ours.incident))):
                errand = desk.find(transaction.session, ours.incident)
                desk.pull_ended(transaction, errand, event.pull_request)
                desk.advance(transaction, errand)
            self.failures.pull_ended(transaction, event)

    def _keeper(self, session: Session, incident: str) -> Desk[Any] | Planner:
        return self.desks.get(records.kind_of(session, incident), self.failures)

    def _failure(self, incident: str, turn: Turn) -> Incident | None:
        with turn.store.reading() as session:
            return records.load(session, incident) if records.kind_of(session, incident) == FAILURE else None


def handlers(forges: Forges, store: Store) -> Handlers:
    settings = forges.settings
    advance, models = Advancer(settings, store), ModelClient(store, settings.models, settings.network)
    rounds = Rounds(forges, advance, Editor(forges, store, models))
    failures = Planner(forges, advance)
    router = _Router(failures, rounds, {desk.flow: desk(forges, store, models) for desk in DESKS})
    return {
        catalog.DiagnosisMade: failures.diagnosis_made,
        catalog.RunPassed: failures.run_passed,
        catalog.EditsWanted: rounds.edits_wanted,
        catalog.BranchGone: failures.branch_gone,
        catalog.PullReverted: failures.pull_reverted,
        catalog.PlanFinished: router.plan_finished,
        catalog.IncidentDue: router.incident_due,
        catalog.PullMerged: router.pull_ended,
        catalog.PullClosed: router.pull_ended,
        catalog.Steered: router.steered,
        catalog.ApprovalDecided: router.approval_decided,
        catalog.ThreadStirred: router.stirred,
        **{kind: handler for desk in router.desks.values() for kind, handler in desk.own_handlers().items()},
    }
