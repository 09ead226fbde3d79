"""The planner's side of the triage flow: which news needs an assessment, and what follows from one."""

from datetime import timedelta

from sqlalchemy import func, select

from regreen_config.flows import Flow
from regreen_config.flows.triage import Kind
from regreen_config.policy import Mode
from regreen_events.catalog import PlanFinished
from regreen_events.flows.issues import BugFound
from regreen_events.flows.triage import Detail, IssueAssessed, IssueSeen
from regreen_events.incidents import State
from regreen_events.plans import CloseDuplicate, Label
from regreen_events.threads import Happening, Issue, News
from regreen_planner import records
from regreen_planner.flows.desk import Desk
from regreen_planner.flows.triage import deciding, words
from regreen_planner.flows.triage.record import TriageErrand
from regreen_planner.flows.triage.shipping import shipped_in
from regreen_store.dispatch import Handlers, Turn
from regreen_store.issue_tables import IssueMarkRow
from regreen_store.tables import now
from regreen_store.transaction import Transaction
from regreen_triage.concerns import concern_of
from regreen_triage.details import lacking
from regreen_triage.labels import concern_of_labels, is_turned_down, kind_of_label, kinds_of
from regreen_triage.text import Text

MOST_ASSESSMENTS = 5
"""For one issue, apart from those that a label calls for."""


class TriageDesk(Desk[TriageErrand]):
    flow, record = Flow.TRIAGE, TriageErrand

    def own_handlers(self) -> Handlers:
        return {IssueAssessed: self.assessed}

    def stirred(self, news: News, turn: Turn) -> None:
        if (issue := news.issue) is None:
            return
        if issue.ours:
            if news.what is Happening.OPENED:
                turn.skip(_subject(news), "it bears Regreen's own mark")
            return
        known = self.known(news)
        if news.what is Happening.REMARKED:
            if known and known.state is not State.CANCELLED and not known.concern:
                self._remarked(news, issue, known, turn)
        elif news.what is Happening.OPENED and known is None:
            self._opened(news, issue, turn)
        elif commit := self._shipped(news, issue, known):
            with self.on_news(news, turn) as (transaction, errand):
                _remember(transaction, news, issue)
                errand.base, errand.shipped_in = news.default, commit
                errand.say(words.comment(errand))
                errand.move(State.DONE, f"it shipped in {commit[:10]}")
        elif known and known.state is not State.CANCELLED:
            with self.on_news(news, turn) as (transaction, errand):
                _changed(transaction, errand, news, issue)
        else:
            with records.deciding(turn) as transaction:
                _remember(transaction, news, issue)

    def _opened(self, news: News, issue: Issue, turn: Turn) -> None:
        repo, most = news.default.repo, news.policy.triage.per_author
        theirs = select(func.count()).select_from(IssueMarkRow).filter_by(repo=repo.key, author=issue.author)
        with turn.store.reading() as session:
            today = session.scalar(theirs.where(IssueMarkRow.at > now() - timedelta(days=1))) or 0
        if today >= most and not news.can_write and not _is_report(issue):
            with records.deciding(turn) as transaction:
                _remember(transaction, news, issue)
                transaction.skip(repo.key, _subject(news), f"{issue.author} is over the limit of {most} issues a day")
            return
        with self.on_news(news, turn) as (transaction, errand):
            facts = {"author": issue.author, "at": now(), "unconfirmed": "", "reported": False}
            transaction.insert_new(IssueMarkRow, repo=repo.key, number=issue.number, **facts)
            errand.by_maintainer, errand.asked = news.can_write, 1
            errand.move(State.DIAGNOSED, "it is being assessed")
            transaction.emit(IssueSeen(repo=repo, news=news, assess=True, ask_model=True))

    def _remarked(self, news: News, issue: Issue, known: TriageErrand, turn: Turn) -> None:
        if (remark := news.remark) is None or remark.by_bot:
            return
        if news.actor != issue.author:
            if news.can_write and not known.attended:
                with self.on_news(news, turn) as (_, errand):
                    errand.attended = True
        elif told := set(Detail) - {*lacking(Text.of("", remark.body)), *known.supplied}:
            with self.on_news(news, turn) as (_, errand):
                errand.supplied = sorted({*errand.supplied, *told})
                if (found := errand.assessment) and found.lacks:
                    lacks = tuple(detail for detail in found.lacks if detail not in told)
                    errand.assessment = found.model_copy(update={"lacks": lacks})
                    deciding.speak(errand)

    def _shipped(self, news: News, issue: Issue, known: TriageErrand | None) -> str | None:
        if news.what is not Happening.CLOSED or not issue.completed or is_turned_down(issue.labels):
            return None
        if known and (known.concern or known.state is State.CANCELLED):
            return None
        is_feature = Kind.FEATURE in kinds_of(issue.labels, news.policy.triage.labels) or (known and known.is_feature)
        return shipped_in(self.forges, news) if is_feature and not concern_of_labels(issue.labels) else None

    def assessed(self, event: IssueAssessed, turn: Turn) -> None:
        news, found, issue = event.news, event.assessment, event.news.issue
        with self.on_errand(self.id_for(news), turn) as (transaction, errand):
            if errand.state is State.CANCELLED or errand.concern:
                return
            errand.base, errand.title = news.default, news.subject.title
            mark = transaction.session.get(IssueMarkRow, (event.repo.key, errand.thread.number))
            if found and issue and found.concern:
                is_sorted = news.can_write and bool(concern_of_labels(issue.labels))
                deciding.hand_over(errand, issue, found, found.concern, is_sorted)
                if issue.open and not issue.assignees and not deciding.contacts(errand.policy.triage, found.concern):
                    nobody = f"the report is assigned to nobody, since policy.triage.{found.concern}_contacts is empty"
                    transaction.skip(event.repo.key, _subject(news), nobody)
                if mark:
                    mark.reported = True
                return
            if not (found and issue and issue.open):
                if errand.state is State.DIAGNOSED:
                    errand.move(State.NOTED, "it was closed or deleted before it could be triaged")
                return
            if errand.closed_for:
                return
            for note in found.notes:
                transaction.skip(event.repo.key, _subject(news), note)
            before = len(errand.given)
            kind = deciding.act(errand, issue, found)
            if kind and not kinds_of([*issue.labels, *errand.given], errand.policy.triage.labels):
                missing = f"the repository has no label for a {kind} issue, and policy.triage.labels names none"
                transaction.skip(event.repo.key, _subject(news), missing)
            errand.is_feature = kind is Kind.FEATURE
            ours = [label for label in errand.given[before:] if kind_of_label(label, errand.policy.triage.labels)]
            if mark and ours and errand.policy.mode is not Mode.SHADOW:
                mark.unconfirmed = ours[0]
            is_new_bug = kind is Kind.BUG and not errand.bug_told and not deciding.repeated(found)
            if is_new_bug and Flow.ISSUES in errand.policy.flows:
                errand.bug_told = True
                # Whoever labelled or edited it has not asked for a fix.
                opening = {"what": Happening.OPENED, "actor": issue.author, "can_write": errand.by_maintainer}
                transaction.emit(BugFound(repo=event.repo, news=news.model_copy(update=opening | {"label": ""})))

    def answered(self, transaction: Transaction, errand: TriageErrand, event: PlanFinished) -> None:
        step, stop = event.result.plan.steps[0], event.result.stop
        if isinstance(step, Label) and not stop:
            errand.placed += step.add
        elif isinstance(step, CloseDuplicate) and errand.state is not State.CANCELLED:
            if stop:
                errand.closed_for = None
                errand.move(State.REPORTED, f"it repeats issue {step.original}, and was not closed: {stop.reason}")
                errand.say(words.comment(errand))
            else:
                deciding.closed_as_duplicate(errand)


def _is_report(issue: Issue) -> bool:
    """No limit keeps one from a person. It costs no model call, and gets no comment."""
    return concern_of(Text.of(issue.title, issue.body), issue.labels) is not None


def _subject(news: News) -> str:
    return f"issue {news.thread.number}: triage"


def _changed(transaction: Transaction, errand: TriageErrand, news: News, issue: Issue) -> None:
    assess = False
    if news.what is Happening.LABELLED:
        telling = kind_of_label(news.label, news.policy.triage.labels) and news.label not in errand.given
        assess = bool(telling or concern_of_labels([news.label]))
    elif news.what is Happening.REOPENED and (errand.closed_for or errand.shipped_in):
        deciding.reopened(errand, issue)
        assess = errand.assessment is not None
    elif news.what is Happening.EDITED and issue.open:
        errand.asked += 1
        if not (assess := errand.asked <= MOST_ASSESSMENTS or _is_report(issue)):
            transaction.skip(errand.repo.key, _subject(news), f"it has been assessed {MOST_ASSESSMENTS} times")
    elif news.what is Happening.CLOSED and errand.state is State.REPORTED:
        errand.move(State.DONE, "a person closed it")
    _remember(transaction, news, issue, assess=assess and not errand.concern)


def _remember(transaction: Transaction, news: News, issue: Issue, *, assess: bool = False) -> None:
    repo = news.default.repo
    if news.can_write and (mark := transaction.session.get(IssueMarkRow, (repo.key, issue.number))):
        is_put_on = news.what is Happening.LABELLED and news.label == mark.unconfirmed
        is_seen_through = news.what is Happening.CLOSED and issue.completed and not is_turned_down(issue.labels)
        if is_put_on or is_seen_through:
            mark.unconfirmed = ""
    transaction.emit(IssueSeen(repo=repo, news=news, assess=assess))
