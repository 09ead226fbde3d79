"""Since when each repository has been ours to watch."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, select, union, update
from sqlalchemy.orm import Session

from regreen_config.flows import Flow
from regreen_config.globs import matches_repository
from regreen_config.settings import Settings
from regreen_events.forge import Repo
from regreen_store.issue_tables import IssueImportRow, IssueMarkRow, PassageRow, PastIssueRow
from regreen_store.tables import AllowedRow, now
from regreen_store.transaction import Transaction

_ALLOWED = select(AllowedRow.glob, AllowedRow.since)


def enrol(transaction: Transaction, allow_list: Sequence[str]) -> None:
    transaction.lock("enrol")
    transaction.session.execute(delete(AllowedRow).where(AllowedRow.glob.not_in(allow_list)))
    for glob in allow_list:
        # CI systems give times in whole seconds.
        transaction.insert_new(AllowedRow, glob=glob, since=now().replace(microsecond=0))


def drop_untriaged(transaction: Transaction, settings: Settings) -> None:
    """Our copy of the issues and docs of each repository that has left the allow-list, or whose triage is off."""
    session, copies = transaction.session, (PastIssueRow, PassageRow, IssueImportRow)
    for repo in session.scalars(union(*(select(table.repo) for table in copies))).all():
        if not (settings.allows(repo) and Flow.TRIAGE in settings.policy_for(repo).flows):
            for table in copies:
                session.execute(delete(table).filter_by(repo=repo))
            # Should it come back, only the marks tell which labels were ours, and which reports a model noticed.
            session.execute(update(IssueMarkRow).filter_by(repo=repo).values(author=""))
            transaction.skip(repo, "past issues and docs", "removed, since the repository is no longer triaged")


def enrolled_at(session: Session, repo: Repo) -> datetime:
    allowed = session.connection().execute(_ALLOWED)
    return min((row.since for row in allowed if matches_repository(repo.key, [row.glob])), default=now())
