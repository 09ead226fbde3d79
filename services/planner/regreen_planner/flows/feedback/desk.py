"""When a batch of review feedback begins and ends."""

from datetime import datetime, timedelta

from regreen_config.flows import Flow
from regreen_events.catalog import IncidentDue, PlanFinished
from regreen_events.errands import Order
from regreen_events.flows.feedback import FeedbackWorkDue
from regreen_events.forge import PullRequest, PullState
from regreen_events.incidents import State
from regreen_events.plans import Push, Reply, Result
from regreen_events.steering import Cancel, Retry, Steering
from regreen_events.threads import Happening, News, Remark, RemarkKind
from regreen_planner.editing.changing import ChangingDesk
from regreen_planner.flows.commands.parsing import Verb, commands_in
from regreen_planner.flows.feedback import words
from regreen_planner.flows.feedback.owners import note_push
from regreen_planner.flows.feedback.record import Batch, FeedbackErrand, FeedbackJob, Standing
from regreen_planner.flows.feedback.sorting import is_small_talk
from regreen_planner.flows.feedback.worker import FeedbackWorker
from regreen_store import registrations
from regreen_store.dispatch import Turn
from regreen_store.tables import now
from regreen_store.transaction import Transaction


class FeedbackDesk(ChangingDesk[FeedbackErrand]):
    flow, record, due = Flow.FEEDBACK, FeedbackErrand, FeedbackWorkDue

    def worker(self, errand: FeedbackErrand) -> FeedbackWorker:
        if errand.job is None:
            raise LookupError(f"incident {errand.id} has no job")
        return FeedbackWorker(self.forges, self.store, self.models, errand, errand.job)

    def stirred(self, news: News, turn: Turn) -> None:
        if (pull := news.pull_request) is None:
            return
        known = self.known(news)
        asked = news.can_write and news.command is not None and news.command.verb == Verb.FIX
        subject = f"pull request {pull.number}"
        if pull.state is not PullState.OPEN:
            if known and known.active:
                with self.on_news(news, turn) as (_, errand):
                    _stop(errand, State.DONE, f"the pull request has been {pull.state}")
            elif asked:
                turn.skip(subject, f"it has been {pull.state}, so its feedback is not acted on")
        elif asked:
            self._add_to_batch(news, pull, turn, asked=True)
        elif news.what is Happening.PUSHED:
            if (
                known
                and known.state is not State.CANCELLED
                and any(one.wants_a_change for one in known.points.values())
            ):
                self._add_to_batch(news, pull, turn)
        elif (remark := news.remark) and not (news.command or commands_in(remark.body)):
            if reason := _why_unheard(news, remark):
                turn.skip(f"{subject}: remark {remark.id}", reason)
            elif known and known.state is State.CANCELLED:
                turn.skip(f"{subject}: remark {remark.id}", "a person has stopped the work on its feedback")
            elif known or remark.kind is RemarkKind.REVIEW or not is_small_talk(remark.body):
                self._add_to_batch(news, pull, turn)
            else:
                turn.skip(f"{subject}: remark {remark.id}", "it asks for nothing")

    def _add_to_batch(self, news: News, pull: PullRequest, turn: Turn, asked: bool = False) -> None:
        with self.on_news(news, turn) as (transaction, errand):
            errand.branch, errand.target = pull.branch, pull.base
            if news.command and news.remark and news.command not in commands_in(news.remark.body):
                errand.for_the_red_run.add(news.remark.id)
            self._extend(transaction, errand, asked)

    def _extend(self, transaction: Transaction, errand: FeedbackErrand, asked: bool) -> None:
        policy, batch = errand.policy.feedback, errand.batch or Batch(first_at=now(), due_at=now())
        batch.asked |= asked
        ceiling = batch.first_at + timedelta(seconds=policy.longest_wait_seconds)
        batch.due_at = now() if batch.asked else min(now() + timedelta(seconds=policy.quiet_seconds), ceiling)
        errand.batch = batch
        if errand.job is None:
            errand.settle(State.WAITING, "more remarks may be on their way")
        self.rang(transaction, errand)

    def rang(self, transaction: Transaction, errand: FeedbackErrand) -> None:
        if errand.job:
            return
        if held := errand.held:
            working = [
                row for row in registrations.on_branch(transaction.session, errand.repo, errand.branch) if row.active
            ]
            held.due_at = working[0].expires_at if working else now()
        waiting = [batch for batch in (errand.batch, held) if batch]
        if any(batch.due_at <= now() for batch in waiting):
            errand.job = FeedbackJob(asked=any(batch.asked for batch in waiting))
            errand.batch, errand.held, errand.batches = None, None, errand.batches + 1
            errand.settle(State.FIXING, f"batch {errand.batches} of its feedback is being worked on")
            self.work_on(transaction, errand)
        elif waiting:
            _wake_at(transaction, errand, min(batch.due_at for batch in waiting))

    def answered(self, transaction: Transaction, errand: FeedbackErrand, event: PlanFinished) -> None:
        """One reply that the forge refuses does not take the others with it."""
        super().answered(transaction, errand, event)
        plan, done = event.result.plan, event.result.steps_done
        if isinstance(plan.steps[0], Reply) and (rest := plan.steps[done + 1 :]):
            errand.orders.insert(0, Order(steps=rest, base=plan.base))

    def worked(self, transaction: Transaction, errand: FeedbackErrand) -> None:
        self.rang(transaction, errand)

    def steered(self, transaction: Transaction, errand: FeedbackErrand, steering: Steering) -> str | None:
        if isinstance(steering, Retry):
            # A retry may be meant for the pull request's red run, and is no request to work on its feedback.
            in_vain = any(one.standing is Standing.LEFT for one in errand.points.values())
            if not (in_vain or errand.state is State.CANCELLED or errand.reason == words.SPENT):
                return "no remark has been tried in vain; /regreen fix asks for a first try"
            errand.hint, errand.retries = steering.hint[:2000], errand.retries + 1
            self._extend(transaction, errand, asked=True)
        elif isinstance(steering, Cancel):
            _stop(errand, State.CANCELLED, "a person stopped it")
            if errand.said:
                errand.say(words.comment(errand, "Regreen has been stopped here. `/regreen fix` starts it again."))
        else:
            return super().steered(transaction, errand, steering)
        return None

    def pushed(self, transaction: Transaction, errand: FeedbackErrand, result: Result) -> None:
        push, pushed = result.plan.steps[0], result.pushed
        if not (pushed and isinstance(push, Push)):
            return
        if push.previous and pushed.branch == errand.branch:
            note_push(transaction, errand.repo, errand.thread.number, pushed.commit, errand.id)
            return
        errand.attempts += 1
        if pull := errand.pull if push.previous else result.pull_request:
            errand.pull = pull.model_copy(update={"commit": pushed.commit})

    def pull_ended(self, transaction: Transaction, errand: FeedbackErrand, pull: PullRequest) -> None:
        """A review goes on after one pull request against its branch is merged, so that is not the errand's end."""
        if errand.pull is None or errand.pull.number != pull.number or errand.pull.state is pull.state:
            return
        errand.pull = pull.model_copy(update={"commit": errand.pull.commit})
        if pull.state is PullState.MERGED:
            if errand.job is None:
                errand.settle(State.DONE, "its changes were merged into the branch")
            return
        _stop(errand, State.REJECTED, "a person closed its pull request without merging it")
        for point in errand.points.values():
            if point.standing is Standing.FIXED and pull.url in point.answer:
                point.standing, point.answer = Standing.LEFT, "Not changed: the pull request for it was closed."
        errand.outcome = ""
        errand.say(words.comment(errand))


def _why_unheard(news: News, remark: Remark) -> str | None:
    if news.policy.feedback.names(remark.author):
        return None
    if remark.by_bot:
        return f"{remark.author} is a bot that feedback.bots does not name, so its remark leads to no change"
    return None if news.can_write else f"{remark.author} has no write access, so the remark leads to no change"


def _stop(errand: FeedbackErrand, state: State, reason: str) -> None:
    errand.batch = errand.held = None
    errand.end_job(state, reason)


def _wake_at(transaction: Transaction, errand: FeedbackErrand, moment: datetime) -> None:
    timer = IncidentDue(repo=errand.repo, incident=errand.id)
    transaction.emit(timer, delay=(moment - now()).total_seconds())
