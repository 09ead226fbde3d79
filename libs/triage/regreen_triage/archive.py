"""A repository's past issues and docs in the database. No transaction is open while anything is embedded."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from regreen_config.flows.triage import Kind
from regreen_events.threads import Issue
from regreen_store.case_tables import NO_SPACE
from regreen_store.issue_tables import Embedded, IssueMarkRow, PassageRow, PastIssueRow
from regreen_store.store import Store
from regreen_store.transaction import Transaction
from regreen_triage.concerns import concern_of
from regreen_triage.docs import Passage
from regreen_triage.labels import is_turned_down, sole_kind
from regreen_triage.meaning import Reader, Sense
from regreen_triage.text import Text


def text_of(issue: Issue, redact: Callable[[str], str]) -> Text:
    return Text.of(redact(issue.title), redact(issue.body))


def text_in(row: Embedded) -> Text:
    return Text(row.title, row.body)


def sense_in(row: Embedded, space: int) -> Sense | None:
    return Sense.unpacked(row.sense) if row.space == space else None


@dataclass(frozen=True)
class Archive:
    store: Store
    repo: str

    def keep(self, issues: Sequence[Issue], named: Mapping[Kind, str]) -> None:
        texts = [text_of(issue, self.store.redact) for issue in issues]
        private = [each.ours or bool(concern_of(text, each.labels)) for each, text in zip(issues, texts, strict=True)]
        with self.store.transaction() as transaction:
            stamp = self._next_stamp(transaction)
            for issue, text, is_private in zip(issues, texts, private, strict=True):
                mark = transaction.session.get(IssueMarkRow, (self.repo, issue.number))
                if is_private or (mark and mark.reported):
                    self._put(transaction.session, issue.number, stamp, None)
                    continue
                kind = sole_kind(set(issue.labels) - {mark.unconfirmed if mark else ""}, named)
                solved = issue.completed and not is_turned_down(issue.labels)
                self._put(transaction.session, issue.number, stamp, text, kind, solved=solved)

    def is_withheld(self, number: int) -> bool:
        with self.store.reading() as session:
            return bool(session.scalar(select(PastIssueRow.withheld).filter_by(repo=self.repo, number=number)))

    def withhold(self, number: int) -> None:
        with self.store.transaction() as transaction:
            self._put(transaction.session, number, self._next_stamp(transaction), None)

    def _put(
        self,
        session: Session,
        number: int,
        stamp: int,
        text: Text | None,
        kind: Kind | None = None,
        solved: bool = False,
    ) -> None:
        row = session.get(PastIssueRow, (self.repo, number)) or PastIssueRow(repo=self.repo, number=number)
        words = (text.title, text.body) if text else ("", "")
        if (row.title, row.body, row.kind, row.solved, row.withheld) == (*words, kind, solved, text is None):
            return
        if (row.title, row.body) != words:
            row.title, row.body, row.space, row.sense = *words, NO_SPACE, None
        row.kind, row.solved, row.withheld, row.stamp = kind, solved, text is None, stamp
        session.add(row)

    def _next_stamp(self, transaction: Transaction) -> int:
        transaction.lock(f"past issues:{self.repo}")
        return (transaction.session.scalar(select(func.max(PastIssueRow.stamp)).filter_by(repo=self.repo)) or 0) + 1

    def prune(self, most: int) -> None:
        newest_first = select(PastIssueRow.number).filter_by(repo=self.repo).order_by(PastIssueRow.number.desc())
        with self.store.transaction() as transaction:
            if (last := transaction.session.scalar(newest_first.offset(most).limit(1))) is not None:
                stamp = self._next_stamp(transaction)
                transaction.session.execute(
                    delete(PastIssueRow).filter_by(repo=self.repo).where(PastIssueRow.number <= last)
                )
                # The highest stamp may have gone with them, and must not be given again.
                newest = transaction.session.scalar(newest_first.limit(1))
                transaction.session.get_one(PastIssueRow, (self.repo, newest)).stamp = stamp

    def keep_docs(self, passages: Iterable[Passage]) -> None:
        """These replace all others. One that has not changed keeps its vector."""
        rows = {}
        for passage in passages:
            parts = (passage.path, passage.anchor, passage.text.title, passage.text.body)
            path, anchor, title, body = map(self.store.redact, parts)
            digest = hashlib.sha256(repr((path, anchor, title, body)).encode()).hexdigest()
            rows[digest] = {"path": path, "anchor": anchor, "title": title, "body": body, "space": NO_SPACE}
        with self.store.transaction() as transaction:
            known = set(transaction.session.scalars(select(PassageRow.digest).filter_by(repo=self.repo)))
            gone = PassageRow.digest.in_(known - rows.keys())
            transaction.session.execute(delete(PassageRow).filter_by(repo=self.repo).where(gone))
            for digest in rows.keys() - known:
                transaction.insert_new(PassageRow, repo=self.repo, digest=digest, **rows[digest])

    def passages(self) -> list[PassageRow]:
        with self.store.reading() as session:
            in_order = select(PassageRow).filter_by(repo=self.repo).order_by(PassageRow.path, PassageRow.digest)
            return list(session.scalars(in_order))

    def embed_issues(self, reader: Reader, space: int, most: int) -> int:
        """The newest of those that have no vector of this model. Tells how many they were."""
        waiting = select(PastIssueRow).filter_by(repo=self.repo, withheld=False).where(PastIssueRow.space != space)
        with self.store.reading() as session:
            rows = list(session.scalars(waiting.order_by(PastIssueRow.number.desc()).limit(most)))
        packed = self._packed(reader, rows)
        with self.store.transaction() as transaction:
            stamp = self._next_stamp(transaction)
            for row, sense in zip(rows, packed, strict=True):
                unchanged = update(PastIssueRow).filter_by(repo=self.repo, number=row.number, stamp=row.stamp)
                transaction.session.execute(unchanged.values(space=space, sense=sense, stamp=stamp))
        return len(rows)

    def embed_docs(self, reader: Reader, space: int, most: int) -> int:
        waiting = select(PassageRow).filter_by(repo=self.repo).where(PassageRow.space != space)
        with self.store.reading() as session:
            rows = list(session.scalars(waiting.limit(most)))
        packed = self._packed(reader, rows)
        with self.store.transaction() as transaction:
            for row, sense in zip(rows, packed, strict=True):
                passage = update(PassageRow).filter_by(repo=self.repo, digest=row.digest)
                transaction.session.execute(passage.values(space=space, sense=sense))
        return len(rows)

    def _packed(self, reader: Reader, rows: Sequence[Embedded]) -> list[bytes | None]:
        # A secret that was added to the settings since the row was stored is still in its text.
        texts = [Text(self.store.redact(row.title), self.store.redact(row.body)) for row in rows]
        return [sense.packed() if sense else None for sense in reader.senses(texts)]
