"""When work on an issue starts, is picked up again, and ends."""

from collections.abc import Iterable

from regreen_config.flows import Flow
from regreen_config.globs import matches
from regreen_events.flows.issues import BugFound, IssueWorkDue
from regreen_events.forge import PullRequest, PullState
from regreen_events.incidents import State
from regreen_events.plans import Result
from regreen_events.steering import Cancel, Retry, Steering
from regreen_events.threads import Happening, Issue, News
from regreen_planner.editing.changing import ChangingDesk
from regreen_planner.flows.commands.parsing import Verb, commands_in
from regreen_planner.flows.issues import words
from regreen_planner.flows.issues.record import IssueErrand, IssueJob, Stage
from regreen_planner.flows.issues.worker import IssueWorker, stop
from regreen_planner.markup import link
from regreen_planner.sections import sentence
from regreen_store.dispatch import Handlers, Turn
from regreen_store.issue_tables import IssueMarkRow
from regreen_store.transaction import Transaction
from regreen_triage.concerns import concern_of
from regreen_triage.labels import concern_of_labels
from regreen_triage.text import Text

_NO_ANALYSIS = "it looks like a security or legal report, which gets no public analysis"
_OF_THE_PULL = {
    PullState.OPEN: "has the test and the fix.",
    PullState.MERGED: "with the fix has been merged.",
    PullState.CLOSED: "was closed by a person, so Regreen opens no other for this issue.",
}


class IssuesDesk(ChangingDesk[IssueErrand]):
    flow, record, due = Flow.ISSUES, IssueErrand, IssueWorkDue

    def own_handlers(self) -> Handlers:
        return {**super().own_handlers(), BugFound: lambda event, turn: self.stirred(event.news, turn, is_bug=True)}

    def worker(self, errand: IssueErrand) -> IssueWorker:
        if errand.job is None or errand.issue is None:
            raise LookupError(f"incident {errand.id} has no job")
        return IssueWorker(self.forges, self.store, self.models, errand, errand.job, errand.issue)

    def stirred(self, news: News, turn: Turn, is_bug: bool = False) -> None:
        if (issue := news.issue) is None:
            return
        known = self.known(news)
        policy, labels = news.policy.issues, [news.label] if news.what is Happening.LABELLED else []
        by_maintainer = news.can_write and (bool(labels) or news.actor == issue.author)
        if news.command:
            asked = news.can_write and news.command.verb in (Verb.FIX, Verb.RETRY)
        else:
            asked = by_maintainer and _has(labels, policy.start_labels)
        trusts_label = by_maintainer or Flow.TRIAGE not in news.policy.flows
        is_bug = (is_bug or (trusts_label and _has(labels, policy.bug_labels))) and not issue.ours
        if known and not asked and _became_a_report(news, issue, known):
            self._withdraw(news, turn)
        elif not issue.open:
            self._closed(news, turn, known, asked)
        elif asked and issue.ours and not news.command:
            turn.skip(f"issue {issue.number}", "it is Regreen's own report, which has its incident already")
        elif asked:
            self._go_ahead(news, issue, turn, asked=True)
        elif is_bug and known and (known.vouched_for or not by_maintainer):
            return
        elif is_bug:
            self._found(news, issue, turn, by_maintainer)
        elif _has(labels, policy.start_labels):
            turn.skip(f"issue {issue.number}", f"{news.actor} has no write access, so the label starts nothing")
        elif known and known.vouched_for:
            self._heard(news, issue, turn, known)

    def _withdraw(self, news: News, turn: Turn) -> None:
        with self.on_news(news, turn) as (_, errand):
            errand.end_job(State.CANCELLED, _NO_ANALYSIS)
            errand.places = []
            errand.say("")

    def _found(self, news: News, issue: Issue, turn: Turn, by_maintainer: bool) -> None:
        with turn.store.reading() as session:
            mark = session.get(IssueMarkRow, (news.default.repo.key, issue.number))
        if (mark and mark.reported) or concern_of(Text.of(issue.title, issue.body), issue.labels):
            turn.skip(f"issue {issue.number}", _NO_ANALYSIS)
        elif by_maintainer:
            self._go_ahead(news, issue, turn, asked=news.actor != issue.author)
        else:
            with self.on_news(news, turn) as (transaction, errand):
                _take_up(errand, issue, news)
                errand.job = IssueJob(stage=Stage.LOCATING)
                self.work_on(transaction, errand)

    def _go_ahead(self, news: News, issue: Issue, turn: Turn, asked: bool) -> None:
        hint, is_retry = (news.command.words, news.command.verb == Verb.RETRY) if news.command else ("", False)
        with self.on_news(news, turn) as (transaction, errand):
            _take_up(errand, issue, news)
            if news.edited_since and not errand.vouched_for:
                reason: str | None = _ask_again(errand)
            else:
                reason = self._start(transaction, errand, hint, asked=asked, is_retry=is_retry)
            if reason:
                transaction.skip(errand.repo.key, f"issue {issue.number}", reason)

    def _closed(self, news: News, turn: Turn, known: IssueErrand | None, asked: bool) -> None:
        if known and (known.job or known.state is State.WAITING):
            with self.on_news(news, turn) as (_, errand):
                stop(errand, "the issue was closed")
        elif asked:
            turn.skip(f"issue {news.thread.number}", "it is closed, so no fix is tried")

    def _heard(self, news: News, issue: Issue, turn: Turn, known: IssueErrand) -> None:
        remark = news.remark
        is_answer = remark is not None and not (remark.by_bot or commands_in(remark.body))
        if news.what is Happening.EDITED and news.can_write:
            with self.on_news(news, turn) as (_, errand):
                errand.issue = issue
        elif news.what is Happening.EDITED:
            turn.skip(f"issue {issue.number}", "an outsider's edit after a maintainer's go-ahead is not taken up")
        elif remark and is_answer and known.state is State.WAITING and not news.can_write:
            turn.skip(f"issue {issue.number}", f"{news.actor} has no write access, so the issue still waits")
        elif remark and is_answer and known.state is State.WAITING:
            with self.on_news(news, turn) as (transaction, errand):
                if not errand.may_go_again:
                    errand.settle(State.REPORTED, errand.spent)
                    transaction.skip(errand.repo.key, f"issue {issue.number}", errand.reason)
                elif transaction.first_time(f"answer:{errand.id}:{remark.id}"):
                    self._start(transaction, errand, asked=True)

    def _start(
        self, transaction: Transaction, errand: IssueErrand, hint: str = "", *, asked: bool, is_retry: bool = False
    ) -> str | None:
        """Tells why not."""
        if hint and hint not in errand.hints:
            errand.hints.append(hint)
        if errand.pull:
            _tell_of_pull(errand, errand.pull)
            return f"its pull request is {errand.pull.state}, and an issue gets only one"
        if errand.job and errand.job.stage is not Stage.LOCATING:
            return "an attempt at it is under way"
        errand.vouched_for, errand.job, errand.retries = True, IssueJob(asked=asked), errand.retries + is_retry
        errand.settle(State.FIXING, "a maintainer has had it taken up")
        self.work_on(transaction, errand)
        return None

    def steered(self, transaction: Transaction, errand: IssueErrand, steering: Steering) -> str | None:
        if isinstance(steering, Retry):
            return self._start(transaction, errand, steering.hint, asked=True, is_retry=True)
        if isinstance(steering, Cancel):
            stop(errand, "a person stopped it")
            return None
        return super().steered(transaction, errand, steering)

    def pushed(self, transaction: Transaction, errand: IssueErrand, result: Result) -> None:
        errand.attempts += 1
        if result.pull_request and result.pushed:
            errand.pull = result.pull_request.model_copy(update={"commit": result.pushed.commit})

    def pull_ended(self, transaction: Transaction, errand: IssueErrand, pull: PullRequest) -> None:
        errand.end_job(errand.state, errand.reason)
        super().pull_ended(transaction, errand, pull)
        _tell_of_pull(errand, pull)


def _has(labels: Iterable[str], globs: Iterable[str]) -> bool:
    return any(matches(label, globs) for label in labels)


def _became_a_report(news: News, issue: Issue, known: IssueErrand) -> bool:
    """An outsider's edit ends no work that a maintainer has asked for."""
    if known.pull:
        return False
    if news.what is Happening.EDITED and not known.vouched_for:
        return concern_of(Text.of(issue.title, issue.body)) is not None
    return concern_of_labels([news.label]) is not None


def _take_up(errand: IssueErrand, issue: Issue, news: News) -> None:
    if not errand.vouched_for or (news.can_write and news.actor == issue.author):
        errand.issue = issue


def _ask_again(errand: IssueErrand) -> str:
    reason = "the report may have been edited since a maintainer's go-ahead, so no fix is tried yet"
    errand.end_job(State.NOTED, reason)
    errand.say(words.comment(errand, sentence(reason), words.how_to_ask(errand, "vouch for it as it stands")))
    return reason


def _tell_of_pull(errand: IssueErrand, pull: PullRequest) -> None:
    errand.say(words.comment(errand, f"{link('The pull request', pull.url)} {_OF_THE_PULL[pull.state]}"))
