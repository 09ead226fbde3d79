"""Earned trust: a kind of fix that a repository's people keep turning down drops to a draft, then to a report."""

from collections import defaultdict
from datetime import timedelta
from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.orm import Session

from regreen_events.forge import Repo
from regreen_events.incidents import State
from regreen_store.tables import IncidentRow, PullRow, now

MEMORY = timedelta(days=90)
LATEST = 6


class Trust(StrEnum):
    DRAFT = "draft"
    REPORT = "report"


def lost_trust(session: Session, repo: Repo) -> dict[str, Trust]:
    """The kinds that have lost some."""
    judged = session.execute(
        select(PullRow.kinds, IncidentRow.state)
        .join(IncidentRow, IncidentRow.id == PullRow.incident)
        .where(PullRow.repo == repo.key, PullRow.changed_at > now() - MEMORY)
        .where(IncidentRow.state.in_([State.MERGED, State.REJECTED, State.REVERTED]))
        .order_by(PullRow.number.desc())
    )
    refused: defaultdict[str, list[bool]] = defaultdict(list)
    for kinds, state in judged:
        for kind in kinds:
            refused[kind].append(state != State.MERGED)
    return {kind: level for kind, history in refused.items() if (level := _level(history[:LATEST]))}


def _level(refused: list[bool]) -> Trust | None:
    if sum(refused) >= 4:
        return Trust.REPORT
    return Trust.DRAFT if sum(refused) >= max(2, len(refused) / 2) else None
