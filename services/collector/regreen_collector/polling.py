"""On `poll.due`: look for runs, merges, reverts, deletions and talk whose webhook never came."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import cast

from sqlalchemy import select
from sqlalchemy.orm import Session

from regreen_collector.enrolment import enrolled_at
from regreen_collector.pulls import revertible
from regreen_collector.sightings import REMEMBERED, hint_key
from regreen_collector.thread_polling import missed_hints
from regreen_config.flows import Flow
from regreen_events.catalog import BranchGone, BranchMoved, Event, PollDue, PullEnded, RunEnded
from regreen_events.flows.triage import ImportDue
from regreen_events.forge import PullState, Repo, RunRef
from regreen_providers.errors import ProviderError, RateLimited
from regreen_providers.forges import Forges
from regreen_providers.reading import RemoteHost
from regreen_providers.talk import Talk
from regreen_store.dispatch import Turn
from regreen_store.retention import expire
from regreen_store.runs import is_known, red_incidents
from regreen_store.tables import FAILURE, IncidentRow, OnceRow, PullRow, RepositoryRow, now
from regreen_store.tidying import tidy
from regreen_store.transaction import Transaction

# A run can show in a list some time after it has ended, and clocks differ.
OVERLAP = timedelta(minutes=2)
# Red pull requests and branches can be many, and each question is a request against the forge's quota.
POLLS_TO_A_ROLL_CALL = 10
IMPORT_SECONDS = 3600


def pull_questions(session: Session, repo: Repo) -> Iterator[Event]:
    """Events that find out what became of our pull requests."""
    for number in session.scalars(select(PullRow.number).filter_by(repo=repo.key, state=PullState.OPEN)):
        yield PullEnded(repo=repo, number=number)
    for base in {pull.base for pull in session.scalars(revertible(repo))}:
        yield BranchMoved(repo=repo, branch=base)


def _roll_call(session: Session, repo: Repo) -> Iterator[tuple[str, Event]]:
    """Events that find out whether what is red is still there, each with a name."""
    for incident in session.scalars(red_incidents(repo)).all():
        if number := incident.red_pull:
            yield str(number), PullEnded(repo=repo, number=number)
        else:
            yield incident.line, BranchMoved(repo=repo, branch=incident.line)


@dataclass(frozen=True)
class Poller:
    forges: Forges

    def start(self, transaction: Transaction) -> None:
        for name, provider in self.forges.providers.items():
            if provider.host:
                self._schedule(transaction, Repo(host=name, path=""), periods_ahead=0)
                self._schedule(transaction, Repo(host=name, path=""), periods_ahead=1)

    def __call__(self, event: PollDue, turn: Turn) -> None:
        if event.repo.host not in self.forges.providers:
            turn.skip("poll", f"{event.repo.host} is no longer configured")
            return
        try:
            (self._poll_repository if event.repo.path else self._poll_host)(event.repo, turn)
        except (ProviderError, RateLimited) as error:
            turn.skip("poll", f"{error}; the next poll will catch up")

    def _schedule(self, transaction: Transaction, repo: Repo, periods_ahead: int) -> None:
        transaction.emit_periodic(PollDue(repo=repo), self.forges.settings.poll_seconds, periods_ahead)

    def _poll_host(self, host: Repo, turn: Turn) -> None:
        with turn.transaction() as transaction:
            self._schedule(transaction, host, periods_ahead=1)
            tidy(transaction)
            expire(transaction, self.forges.settings.retention_days)
        repos = [Repo(host=host.host, path=path) for path in self.forges.host(host).repositories()]
        renamed = list(self._renamed(host, repos, turn))
        with turn.finish() as transaction:
            for news in renamed:
                transaction.emit(news)
            for repo in repos:
                if self.forges.settings.allows(repo.key):
                    self._schedule(transaction, repo, periods_ahead=0)

    def _renamed(self, host: Repo, listed: list[Repo], turn: Turn) -> Iterator[BranchGone]:
        """No run or poll comes under a repository's old name, so nothing else would end its incidents."""
        red = select(IncidentRow.repo, IncidentRow.line).filter_by(active=True, kind=FAILURE).distinct()
        with turn.store.reading() as session:
            lines = session.execute(red.where(IncidentRow.repo.startswith(host.key, autoescape=True))).all()
        for repo in {Repo.from_key(key) for key, _ in lines} - set(listed):
            with suppress(ProviderError):
                if (path := cast("RemoteHost", self.forges.host(host)).proper_path(repo.path)) != repo.path:
                    yield from (
                        BranchGone(repo=repo, branch=line, moved_to=path) for key, line in lines if key == repo.key
                    )

    def _poll_repository(self, repo: Repo, turn: Turn) -> None:
        began = now()
        with turn.store.reading() as session:
            known = session.get(RepositoryRow, repo.key)
            # A repository that we were only just let into brings none of its past with it.
            last_look = known.polled_at if known else began - timedelta(seconds=self.forges.settings.poll_seconds)
            since = max(last_look - OVERLAP, enrolled_at(session, repo))
        ended, problems = self._ended_runs(repo, since)
        try:
            self._poll_threads(repo, turn)
        except ProviderError as error:
            with turn.transaction() as transaction:
                transaction.skip(repo.key, "poll of issues and pull requests", f"{error}; the next poll will catch up")
        with turn.finish() as transaction:
            for ref in ended:
                if not is_known(transaction.session, ref):
                    transaction.emit(RunEnded(repo=repo, run=ref))
            for question in list(pull_questions(transaction.session, repo)):
                transaction.emit(question)
            period = began.timestamp() // (POLLS_TO_A_ROLL_CALL * self.forges.settings.poll_seconds)
            for name, question in _roll_call(transaction.session, repo):
                transaction.emit(question, key=f"{repo.key}:{name}:{period}")
            if Flow.TRIAGE in self.forges.settings.policy_for(repo.key).flows:
                transaction.emit_periodic(ImportDue(repo=repo), IMPORT_SECONDS, periods_ahead=0)
            for problem in problems:
                transaction.skip(repo.key, "poll", f"{problem}; the next poll will catch up")
            transaction.lock(f"poll:{repo.key}")
            transaction.session.merge(RepositoryRow(key=repo.key, polled_at=last_look if problems else began))

    def _poll_threads(self, repo: Repo, turn: Turn) -> None:
        """With a time of its own, so that what was said while no flow was on is never acted on."""
        host, began, mark = self.forges.host(repo), now(), f"threads polled:{repo.key}"
        with turn.store.reading() as session:
            known, enrolled = session.get(OnceRow, mark), enrolled_at(session, repo)
        if not (self.forges.settings.policy_for(repo.key).flows and isinstance(host, Talk)):
            if known:
                with turn.transaction() as transaction:
                    transaction.never_happened(mark)
            return
        last_look = known.at if known else began - timedelta(seconds=self.forges.settings.poll_seconds)
        since = max(last_look - OVERLAP, enrolled, began - REMEMBERED)
        hints = list(missed_hints(host, turn.store, repo, since.replace(microsecond=0)))
        with turn.transaction() as transaction:
            for hint in hints:
                transaction.emit(hint, key=hint_key(hint, began.isoformat()))
            transaction.lock(f"poll:{repo.key}")
            transaction.session.merge(OnceRow(key=mark, at=began))

    def _ended_runs(self, repo: Repo, since: datetime) -> tuple[list[RunRef], list[ProviderError]]:
        ended: list[RunRef] = []
        problems = []
        for name, provider in self.forges.providers.items():
            if name == repo.host or provider.host is None:
                try:
                    ended += provider.ci.finished_runs(repo, since)
                except ProviderError as error:
                    problems.append(error)
        return ended, problems
