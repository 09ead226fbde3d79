"""The handlers that take a fix from one round to the next."""

from dataclasses import dataclass

from regreen_config.policy import Mode
from regreen_events.catalog import EditsWanted, PlanFinished
from regreen_events.fixes import Fix
from regreen_events.forge import Run
from regreen_events.incidents import Incident, State
from regreen_events.plans import Mending, Result, StopKind, Way, is_proven
from regreen_planner import ladder, records, sending
from regreen_planner.advancing import Advancer
from regreen_planner.concluding import READY, conclude
from regreen_planner.editing.conversing import NoEdits
from regreen_planner.editing.editor import Editor
from regreen_planner.remedies import Dispensary, with_upgrades
from regreen_planner.results import give_up
from regreen_planner.trust import lost_trust
from regreen_providers.forges import Forges
from regreen_repo.building import Conflict
from regreen_repo.mirror import MissingCommit
from regreen_store.dispatch import Turn
from regreen_store.transaction import Transaction


def _under_way(incident: Incident) -> Fix | None:
    return incident.fix if incident.state is State.FIXING else None


def _try_another_way(transaction: Transaction, incident: Incident, fix: Fix, reason: str) -> None:
    ladder.abandon(fix, reason)
    if not ladder.climb(incident, fix):
        conclude(incident, fix, lost_trust(transaction.session, incident.repo))


@dataclass(frozen=True)
class Rounds:
    forges: Forges
    advance: Advancer
    editor: Editor

    def finished(self, event: PlanFinished, turn: Turn, asked: Incident) -> None:
        result = event.result
        if asked.plan != result.plan.id:
            return
        patch = turn.store.blob(result.patch) if result.patch else None
        faults = with_upgrades(event.faults, asked.faults)
        remedies = (
            Dispensary(self.forges, run, patch).remedies(faults) if isinstance(run := result.plan.base, Run) else []
        )
        agreed = patch is not None and self._second_opinion(asked, result, patch)
        with records.deciding(turn) as transaction:
            incident = records.load(transaction.session, result.plan.incident)
            if incident.plan != result.plan.id:
                return
            incident.plan = None
            sending.record_stop(transaction, result)
            if (fix := _under_way(incident)) and fix.run == result.plan.base:
                fix.notes, fix.models_agree = list(dict.fromkeys([*fix.notes, *result.notes])), agreed
                if result.stop and (result.stop.kind is not StopKind.REFUSED or not fix.guess):
                    give_up(incident, result.stop)
                elif result.stop:
                    _try_another_way(transaction, incident, fix, result.stop.reason)
                elif not ladder.after_round(incident, fix, result, faults, remedies):
                    conclude(incident, fix, lost_trust(transaction.session, event.repo))
            self.advance(transaction, incident)

    def edits_wanted(self, event: EditsWanted, turn: Turn) -> None:
        with turn.store.reading() as session:
            asked = records.load(session, event.incident)
        steps, excuse = self._propose(asked, turn.last_try) if asked.plan == event.plan else ([], "")
        with records.deciding(turn) as transaction:
            incident = records.load(transaction.session, event.incident)
            if incident.plan != event.plan:
                return
            incident.plan = None
            if (fix := _under_way(incident)) and fix == asked.fix and fix.guess:
                if steps:
                    incident.model_edits[fix.guess.remedy.cause.fingerprint] = steps
                    ladder.try_edits(fix, steps)
                else:
                    _try_another_way(transaction, incident, fix, excuse)
            self.advance(transaction, incident)

    def _propose(self, incident: Incident, last_try: bool) -> tuple[list[Mending], str]:
        fix = _under_way(incident)
        if not (fix and fix.guess):
            return [], ""
        try:
            return self.editor.propose(incident, fix, fix.guess), ""
        except (NoEdits, Conflict, MissingCommit) as reason:
            return [], str(reason)
        except Exception as error:
            # The incident waits for an answer, so the last try gives one whatever went wrong.
            if not last_try:
                raise
            return [], self.editor.store.redact(f"Regreen could not ask the model for a fix: {error}")

    def _second_opinion(self, incident: Incident, result: Result, patch: bytes) -> bool:
        """Only asked where it decides between a draft and a pull request."""
        by_model = Way.MODEL in {*result.plan.ways, *(edit.way for edit in result.edits)}
        if not by_model or result.verdicts or not is_proven(result.proofs) or result.stop:
            return False
        if (fix := _under_way(incident)) is None or (fix.verdicts and not result.edits):
            return False
        is_sure = all(fault.cause.confidence >= READY for fault in incident.faults)
        return is_sure and incident.failure.policy.mode is Mode.FIX and self.editor.voters_agree(incident, patch)
