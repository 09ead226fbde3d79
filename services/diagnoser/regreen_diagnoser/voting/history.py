"""Past votes: to reuse them, and to learn how often each voter is right."""

from datetime import timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from regreen_diagnoser.voting.tally import TrackRecord
from regreen_events.votes import Standing, Verdict
from regreen_store.model_tables import MarkRow, VerdictRow
from regreen_store.tables import now
from regreen_store.transaction import Transaction

RECENT_MARKS = 100


def keep(transaction: Transaction, question: str, verdict: Verdict, reusable: bool) -> None:
    record = verdict.model_dump(mode="json")
    transaction.session.add(VerdictRow(id=verdict.id, question=question, reusable=reusable, record=record))


def earlier(session: Session, question: str, days: float) -> Verdict | None:
    """The latest vote on the question, if it may be reused."""
    recent = select(VerdictRow).filter_by(question=question).where(VerdictRow.at > now() - timedelta(days=days))
    row = session.scalar(recent.order_by(VerdictRow.at.desc()).limit(1))
    return Verdict.model_validate(row.record) if row and row.reusable else None


def track_record(session: Session, voter: str) -> TrackRecord:
    latest = select(MarkRow.was_right).filter_by(voter=voter).order_by(MarkRow.at.desc()).limit(RECENT_MARKS)
    marks = session.scalars(latest).all()
    return TrackRecord(sum(marks), len(marks))


def judge(transaction: Transaction, verdict_id: str, right: bool) -> None:
    """Record that an agreement turned out right or wrong. A later judgement of a vote replaces an earlier one."""
    transaction.lock(f"verdict:{verdict_id}")
    session = transaction.session
    row = session.get(VerdictRow, verdict_id)
    if row is None or (verdict := Verdict.model_validate(row.record)).standing is not Standing.AGREED:
        return
    backers = verdict.sides[0].voters
    # That one side was wrong does not make the others right.
    answered = [ballot.voter for ballot in verdict.ballots if ballot.failure is None]
    marks = {voter: voter in backers for voter in answered} if right else dict.fromkeys(backers, False)
    session.execute(delete(MarkRow).filter_by(verdict=verdict_id))
    session.add_all(MarkRow(verdict=verdict_id, voter=voter, was_right=mark) for voter, mark in marks.items())
    if not right:
        session.execute(update(VerdictRow).filter_by(id=verdict_id).values(reusable=False))
