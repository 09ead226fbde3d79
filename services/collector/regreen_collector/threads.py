"""On `thread.touched` and `issue.asked`: read the thread back, and tell each flow that is on what is new."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeVar

from sqlalchemy.orm import Session

from regreen_collector.enrolment import enrolled_at
from regreen_collector.sightings import ASPECTS, REMEMBERED, Sightings, Subject, aspects_of, is_open, thread_key
from regreen_config.documents import InvalidSettings
from regreen_config.flows import Flow
from regreen_events.catalog import IssueAsked, ThreadStirred, ThreadTouched
from regreen_events.forge import BRANCH_PREFIX, PullRequest, Repo
from regreen_events.later import Later
from regreen_events.threads import Command, Happening, Issue, News, Remark, RemarkKind, Thread, ThreadKind
from regreen_providers.errors import NotFound, Refused
from regreen_providers.forges import Forges
from regreen_providers.talk import OUR_OWN
from regreen_repo.mirror import TooLarge
from regreen_store.accounts import is_our_account, is_our_deed
from regreen_store.dispatch import Turn
from regreen_store.tables import now
from regreen_store.transaction import Transaction

NO_FLOW = "no flow is on for the repository"
MAX_TEXT = 20_000
LAG_SECONDS = 15
WHOLE_SECOND = timedelta(seconds=1)
ONE_SITTING = timedelta(minutes=10)
"""How far back a delivery that names no remark or label reaches."""

V = TypeVar("V", Issue, PullRequest, Remark)


class NoNews(Exception):
    pass


@dataclass(frozen=True)
class ThreadCollector:
    forges: Forges

    def touched(self, event: ThreadTouched, turn: Turn) -> None:
        name = f"{event.thread.kind} {event.thread.number}: {event.what}"
        try:
            subject = self._subject(event.repo, event.thread, turn)
            if event.what is Happening.REMARKED:
                self._remarked(event, subject, turn)
            elif event.what is Happening.LABELLED:
                self._labelled(event, subject, turn)
            else:
                self._changed(event, subject, turn)
        except (NoNews, NotFound, InvalidSettings, TooLarge) as reason:
            turn.skip(name, str(reason))

    def asked(self, event: IssueAsked, turn: Turn) -> None:
        thread = Thread(event.repo.path, ThreadKind.ISSUE, event.number)
        try:
            if not self.forges.settings.allows(event.repo.key):
                raise NoNews("the repository is not on the allow-list")
            issue = self._subject(event.repo, thread, turn)
            facts = {"what": Happening.REMARKED, "actor": event.by, "can_write": True, "command": Command(verb="fix")}
            news = self._news(event.repo, thread, issue, turn, **facts)
            if Flow.ISSUES not in news.policy.flows:
                raise NoNews("the issues flow is not on for the repository")
        except (NoNews, NotFound, InvalidSettings, TooLarge) as reason:
            turn.skip(f"issue {event.number}: asked for by {event.by}", str(reason))
            return
        with turn.finish() as transaction:
            transaction.emit(ThreadStirred(repo=event.repo, flow=Flow.ISSUES, news=news))

    def _changed(self, event: ThreadTouched, subject: Subject, turn: Turn) -> None:
        actor = subject.author if event.what is Happening.OPENED else event.actor
        ours = self._is_ours(event, subject, actor, turn)
        why_not = OUR_OWN if ours else _overtaken(event, subject)
        news = None
        if why_not is None:
            facts = {"what": event.what, "actor": actor, "can_write": self._can_write(event.repo, actor, turn)}
            news = self._news(event.repo, event.thread, subject, turn, **facts)
        with turn.finish() as transaction:
            is_new = _note(transaction, event, subject)
            if news and is_new:
                _stir(transaction, news, key="opened" if event.what is Happening.OPENED else None)
                if event.what is Happening.OPENED:
                    # Gitea sends nothing for the labels that a thread is opened with.
                    for label in news.subject.labels:
                        transaction.emit(event.model_copy(update={"what": Happening.LABELLED, "label": label}))
            elif why_not:
                transaction.skip(event.repo.key, f"{event.thread.kind} {event.thread.number}: {event.what}", why_not)

    def _remarked(self, event: ThreadTouched, subject: Subject, turn: Turn) -> None:
        with turn.store.reading() as session:
            since = max(enrolled_at(session, event.repo), now() - REMEMBERED)
        meant = _meant(event, self.forges.talk(event.repo).conversation(event.thread, event.remark), turn.envelope.time)
        remarks = [remark for remark in meant if not remark.ours and remark.at >= since]
        if not remarks:
            absent = "the remark is gone, says nothing, or is from before the enrolment"
            raise NoNews(OUR_OWN if any(remark.ours for remark in meant) else absent)
        author = remarks[0].author
        facts = {"what": event.what, "actor": author, "can_write": self._can_write(event.repo, author, turn)}
        facts["edited_since"] = facts["can_write"] and self._edited_since(event, subject, author, remarks[0].at, turn)
        news = self._news(event.repo, event.thread, subject, turn, **facts)
        told = [_cleaned(remark, turn.store.redact, "body", "path") for remark in remarks]
        with turn.finish() as transaction:
            for remark in told:
                _stir(transaction, news.model_copy(update={"remark": remark}), key=f"remark:{remark.id}")

    def _labelled(self, event: ThreadTouched, subject: Subject, turn: Turn) -> None:
        """Who put a label on decides what it may start, so that too is read back."""
        redact, history = turn.store.redact, self.forges.talk(event.repo).labellings(event.thread)
        latest = {redact(each.label): each for each in history if each.label in subject.labels}
        if event.label in map(redact, subject.labels) and event.label not in latest and turn.age_seconds < LAG_SECONDS:
            raise Later("the thread's history does not show the label yet", 3)
        recent = turn.envelope.time - ONE_SITTING
        meant = [each for label, each in latest.items() if (label == event.label if event.label else each.at >= recent)]
        with turn.store.reading() as session:
            since = max(enrolled_at(session, event.repo), now() - REMEMBERED)
            theirs = [each for each in meant if not _did_we(session, event, subject, each.actor, each.label)]
        told = {}
        for each in theirs:
            if each.at >= since:
                facts = {"what": event.what, "actor": each.actor, "label": redact(each.label)}
                can_write = self._can_write(event.repo, each.actor, turn)
                edited = can_write and self._edited_since(event, subject, each.actor, each.at, turn)
                told[each.id] = self._news(
                    event.repo, event.thread, subject, turn, **facts, can_write=can_write, edited_since=edited
                )
        if not told:
            raise NoNews(OUR_OWN if meant and not theirs else "no label is newly on")
        with turn.finish() as transaction:
            for name, news in told.items():
                _stir(transaction, news, key=f"label:{name}")

    def _edited_since(self, event: ThreadTouched, issue: Subject, actor: str, at: datetime, turn: Turn) -> bool:
        """Not every forge tells when a text was edited. It is old enough if we saw it by then, or nothing followed."""
        if not isinstance(issue, Issue) or issue.author == actor:
            return False
        seen, text = Sightings(event.repo, event.thread), aspects_of(issue)["text"]
        with turn.transaction() as transaction:
            seen_at = seen.since(transaction.session, "text", text)
            if not seen.knows(transaction.session, "text"):
                seen.note(transaction, "text", text)
        is_old = any(moment <= at + WHOLE_SECOND for moment in (seen_at, issue.changed_at) if moment)
        return not (is_old or self._can_write(event.repo, issue.author, turn))

    def _subject(self, repo: Repo, thread: Thread, turn: Turn) -> Subject:
        subject: Subject = (
            self.forges.talk(repo).issue(repo.path, thread.number)
            if thread.kind is ThreadKind.ISSUE
            else self.forges.host(repo).pull_request(repo.path, thread.number)
        )
        if isinstance(subject, Issue):
            return subject
        with turn.store.reading() as session:
            by_us = is_our_account(session, repo.host, subject.author)
        # The token may be a maintainer's own, whose other pull requests are news like anyone's.
        ours = (by_us or subject.ours) and subject.branch.startswith(BRANCH_PREFIX) and not subject.fork
        return subject.model_copy(update={"ours": ours})

    def _is_ours(self, event: ThreadTouched, subject: Subject, actor: str, turn: Turn) -> bool:
        if event.what is Happening.OPENED:
            return subject.ours
        # We push to and edit only what we opened. A poll does not know who did.
        if event.what in (Happening.PUSHED, Happening.EDITED, Happening.READY):
            return subject.ours and actor in ("", subject.author)
        with turn.store.reading() as session:
            return _did_we(session, event, subject, actor)

    def _can_write(self, repo: Repo, login: str, turn: Turn) -> bool:
        try:
            return bool(login) and self.forges.talk(repo).can_write(repo.path, login)
        except Refused as refusal:
            with turn.transaction() as transaction:
                transaction.skip(repo.key, f"the access of {login}", f"taken to be none: {refusal}")
            return False

    def _news(self, repo: Repo, thread: Thread, subject: Subject, turn: Turn, **facts: Any) -> News:
        if (default := self.forges.default_head(repo)) is None:
            raise NoNews("the repository has no default branch")
        policy = self.forges.policy(repo, default)
        if not policy.flows:
            raise NoNews(NO_FLOW)
        redact = turn.store.redact
        subject = subject.model_copy(update={"labels": tuple(map(redact, subject.labels))})
        if isinstance(subject, Issue):
            facts["issue"] = _cleaned(subject, redact, "title", "body", "milestone")
        else:
            facts["pull_request"] = _cleaned(subject.redacted(redact), str, "title", "description")
        return News(thread=thread, default=default, policy=policy, **facts)


def _did_we(session: Session, event: ThreadTouched, subject: Subject, actor: str, label: str = "") -> bool:
    return is_our_account(session, event.repo.host, actor) and (
        subject.ours or is_our_deed(session, event.repo, event.thread, event.what, label)
    )


def _cleaned(value: V, redact: Callable[[str], str], *fields: str) -> V:
    """Redacted before it is cut, since half a secret is not recognised. PostgreSQL stores no NUL."""
    texts = {name: text for name in fields if (text := getattr(value, name))}
    return value.model_copy(update={name: redact(text.replace("\0", ""))[:MAX_TEXT] for name, text in texts.items()})


def _overtaken(event: ThreadTouched, subject: Subject) -> str | None:
    match event.what:
        case Happening.CLOSED if is_open(subject):
            return "it is open again"
        case Happening.REOPENED if not is_open(subject):
            return "it is closed again"
        case Happening.READY if isinstance(subject, PullRequest) and subject.draft:
            return "it is a draft again"
    return None


def _note(transaction: Transaction, event: ThreadTouched, subject: Subject) -> bool:
    """Tells whether what the hint is about has changed. Other changes are left for their own hints."""
    seen, aspects = Sightings(event.repo, event.thread), aspects_of(subject)
    if event.what is Happening.OPENED:
        aspects["open"] = True
    elif event.what is Happening.CLOSED:
        # So that a reopening is news, however soon it follows.
        aspects["open"] = False
    told = ASPECTS.get(event.what)
    is_new = told not in aspects or seen.note(transaction, told, aspects[told])
    for aspect, value in aspects.items():
        if (aspect, value) == ("draft", True) or (
            event.what is Happening.OPENED and not seen.knows(transaction.session, aspect)
        ):
            seen.note(transaction, aspect, value)
    return is_new


def _meant(event: ThreadTouched, conversation: list[Remark], told_at: datetime) -> list[Remark]:
    if event.remark:
        return [remark for remark in conversation if remark.id == event.remark]
    theirs = [each for each in conversation if each.author == event.actor and each.kind is not RemarkKind.COMMENT]
    return [remark for remark in theirs if remark.at >= min(theirs[-1].at, told_at) - ONE_SITTING]


def _stir(transaction: Transaction, news: News, key: str | None) -> None:
    repo = news.default.repo
    for flow in dict.fromkeys(news.policy.flows):
        once = key and f"{thread_key(repo, news.thread)}:{key}:{flow}"
        transaction.emit(ThreadStirred(repo=repo, flow=flow, news=news), key=once)
