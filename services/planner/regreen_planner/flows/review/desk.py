"""The planner's side of the review flow: when to review, and what to publish. The diagnoser does the reading."""

from datetime import datetime, timedelta

from regreen_config.flows import Flow
from regreen_events.catalog import IncidentDue, PlanFinished
from regreen_events.errands import Errand
from regreen_events.flows.review import ChecksWanted, Readings, Report, ReviewMade, ReviewWanted
from regreen_events.forge import PullRequest, PullState, Status
from regreen_events.incidents import State
from regreen_events.plans import StopKind
from regreen_events.steering import Retry, Steering
from regreen_events.threads import Happening, News
from regreen_planner.flows.desk import Desk
from regreen_planner.flows.review import words
from regreen_store.dispatch import Handlers, Turn
from regreen_store.tables import now
from regreen_store.transaction import Transaction

OCCASIONS = (Happening.OPENED, Happening.REOPENED, Happening.PUSHED, Happening.READY)
MOST_LOOKS = 7
LOOKS_FOR_A_START = 2
"""How often checks are looked for when there are none yet."""


class ReviewErrand(Errand):
    round: int = 0
    """Only the latest one's answer counts."""
    default_commit: str = ""
    asked: bool = False
    readings: Readings = {}
    report: Report | None = None
    """Of the commit in `base`."""
    looks: int = 0
    look_at: datetime | None = None
    """When the checks are to be read again."""

    def is_on(self, pull: PullRequest) -> bool:
        pinned = self.base.pull_request
        return pinned is not None and (pinned.commit, pinned.base) == (pull.commit, pull.base)


class ReviewDesk(Desk[ReviewErrand]):
    flow, record = Flow.REVIEW, ReviewErrand

    def own_handlers(self) -> Handlers:
        return {ReviewMade: self._made, ChecksWanted: self._read_checks}

    def stirred(self, news: News, turn: Turn) -> None:
        if (pull := news.pull_request) is None:
            return
        known = self.known(news)
        asked = news.command is not None
        has_new_base = news.what is Happening.EDITED and known is not None and not known.is_on(pull)
        if not (asked or has_new_base or news.what in OCCASIONS):
            return
        if why_not := _why_not(news, pull, known):
            turn.skip(f"review of pull request {pull.number}", why_not)
            return
        with self.on_news(news, turn) as (transaction, errand):
            errand.default_commit = news.default.commit
            if asked or not (errand.is_on(pull) and errand.round and errand.state is State.DIAGNOSED):
                self._ask(transaction, errand, pull, asked)

    def steered(self, transaction: Transaction, errand: ReviewErrand, steering: Steering) -> str | None:
        if isinstance(steering, Retry) and errand.base.pull_request:
            self._ask(transaction, errand, errand.base.pull_request, asked=True)
            return None
        return super().steered(transaction, errand, steering)

    def answered(self, transaction: Transaction, errand: ReviewErrand, event: PlanFinished) -> None:
        stop = event.result.stop
        if stop and errand.state is State.REPORTED and not errand.orders:
            errand.move(State.SUPERSEDED if stop.kind is StopKind.SUPERSEDED else State.NOTED, stop.reason)

    def rang(self, transaction: Transaction, errand: ReviewErrand) -> None:
        if errand.state is State.REPORTED and errand.look_at and errand.look_at <= now():
            errand.look_at = None
            transaction.emit(ChecksWanted(repo=errand.repo, incident=errand.id, commit=errand.base.commit))

    def _ask(self, transaction: Transaction, errand: ReviewErrand, pull: PullRequest, asked: bool) -> None:
        """A person who asks gets a fresh reading."""
        errand.base = errand.base.model_copy(update={"commit": pull.commit, "pull_request": pull})
        errand.round, errand.asked, errand.report, errand.looks, errand.look_at = errand.round + 1, asked, None, 0, None
        errand.drop_orders()
        errand.move(State.DIAGNOSED, f"commit {pull.commit[:10]} is being reviewed")
        transaction.emit(
            ReviewWanted(
                repo=errand.repo,
                incident=errand.id,
                round=errand.round,
                pull_request=pull,
                policy=errand.policy.review,
                default_commit=errand.default_commit,
                asked=asked,
                known={} if asked else errand.readings,
            )
        )

    def _made(self, event: ReviewMade, turn: Turn) -> None:
        pull, subject = event.pull_request, f"review of pull request {event.pull_request.number}"
        with self.on_errand(event.incident, turn) as (transaction, errand):
            errand.readings = event.readings
            if event.round != errand.round or errand.state is not State.DIAGNOSED:
                transaction.skip(event.repo.key, subject, "it was stopped, or a later review has begun")
            elif event.report:
                if event.report.not_run:
                    transaction.skip(event.repo.key, subject, f"some rules did not run: {event.report.why_not_run}")
                self._publish(transaction, errand, event.report)
            elif pull.state is PullState.OPEN and (not pull.draft or errand.policy.review.drafts or errand.asked):
                # The push's own webhook may never come.
                self._ask(transaction, errand, pull, errand.asked)
            else:
                errand.move(State.SUPERSEDED, "the pull request was closed, or changed as a draft, during the review")
                transaction.skip(event.repo.key, subject, errand.reason)

    def _read_checks(self, event: ChecksWanted, turn: Turn) -> None:
        checks = self.forges.checks(event.repo, event.commit, self.store.redact)
        with self.on_errand(event.incident, turn) as (transaction, errand):
            if (report := errand.report) and report.commit == event.commit and errand.state is State.REPORTED:
                latest = report if checks is None else report.model_copy(update={"checks": checks})
                self._publish(transaction, errand, latest)

    def _publish(self, transaction: Transaction, errand: ReviewErrand, report: Report) -> None:
        text = words.comment(report, errand)
        if errand.report is None or text != errand.said:
            errand.say(text, head=report.commit)
        errand.report = report
        errand.move(State.REPORTED, words.verdict(report))
        is_running = any(job.status in (Status.RUNNING, Status.WAITING) for job in report.checks or ())
        if errand.looks < (MOST_LOOKS if is_running else 0 if report.checks or report.problem else LOOKS_FOR_A_START):
            seconds = errand.policy.review.checks_seconds * 2**errand.looks
            errand.looks, errand.look_at = errand.looks + 1, now() + timedelta(seconds=seconds)
            transaction.emit(IncidentDue(repo=errand.repo, incident=errand.id), delay=seconds)


def _why_not(news: News, pull: PullRequest, known: ReviewErrand | None) -> str | None:
    if pull.state is not PullState.OPEN:
        return f"it is {pull.state}"
    if news.command:
        return None
    if known and known.state is State.CANCELLED:
        return "a person stopped its reviews; /regreen review starts them again"
    if pull.draft and not news.policy.review.drafts:
        return "it is a draft, and is reviewed once it is ready"
    return None
