"""The incidents that a thread is about."""

from sqlalchemy import ColumnElement, or_, select
from sqlalchemy.orm import Session

from regreen_config.flows import Flow
from regreen_events.errands import errand_id
from regreen_events.threads import News, ThreadKind
from regreen_store.tables import FAILURE, IncidentRow, PullRow


def incidents_of(session: Session, news: News) -> list[IncidentRow]:
    """Newest first. Of the failures that are over, only the latest counts, and only while no other is open."""
    repo, thread = news.default.repo, news.thread
    ways: list[ColumnElement[bool]] = [
        IncidentRow.id.in_([errand_id(flow, repo, thread) for flow in Flow if flow is not Flow.COMMANDS])
    ]
    if thread.kind is ThreadKind.PULL_REQUEST:
        owner = select(PullRow.incident).filter_by(repo=repo.key, number=thread.number)
        ways += [IncidentRow.id.in_(owner), (IncidentRow.kind == FAILURE) & (IncidentRow.red_pull == thread.number)]
    else:
        ways.append((IncidentRow.kind == FAILURE) & (IncidentRow.record["issue_url"].as_string() == news.subject.url))
    query = select(IncidentRow).filter_by(repo=repo.key).where(or_(*ways)).order_by(IncidentRow.opened_at.desc())
    # An answer is public, and must not give away that triage takes an issue for a security or legal report.
    rows = [row for row in session.scalars(query) if not row.record.get("concern")]
    failures = [row for row in rows if row.kind == FAILURE]
    return ([row for row in failures if row.active] or failures[:1]) + [row for row in rows if row.kind != FAILURE]
