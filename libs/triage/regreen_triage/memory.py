"""What a process holds of one repository's past issues, so that a new one is judged without reading them all."""

import time

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from regreen_config.flows.triage import Kind
from regreen_store.issue_tables import PastIssueRow
from regreen_store.store import Store
from regreen_triage.archive import sense_in, text_in
from regreen_triage.classifier import MAX_EXAMPLES, Classifier, Example
from regreen_triage.duplicates import Earlier

# Among many examples one more changes little, and fitting them takes seconds.
_FEW_EXAMPLES, _REFIT_SECONDS = 200, 900


class Memory:
    """For the vectors of one model, and one thread at a time."""

    def __init__(self, store: Store, repo: str, space: int) -> None:
        self._store, self._repo, self._space = store, repo, space
        self._forget_all()
        self._classifier = Classifier([])
        self._fitted_on: tuple[int, int] = (0, 0)
        self._fitted_at = 0.0

    def _forget_all(self) -> None:
        self.earlier = Earlier()
        self.solved: set[int] = set()
        self._stamp = 0
        self._contents: dict[int, int] = {}

    def catch_up(self) -> None:
        rows = select(PastIssueRow).filter_by(repo=self._repo).order_by(PastIssueRow.number)
        with self._store.reading() as session:
            oldest = session.scalar(rows.with_only_columns(PastIssueRow.number).limit(1)) or 0
            # The index keeps what was replaced or pruned, which only weighs on it.
            if len(self.earlier) > 1.5 * sum(number >= oldest for number in self._contents) + 100:
                self._forget_all()
            newer = rows.where(PastIssueRow.stamp > self._stamp).order_by(None)
            for row in sorted(session.scalars(newer), key=lambda row: row.number):
                self._take(row)

    def _take(self, row: PastIssueRow) -> None:
        self._stamp = max(self._stamp, row.stamp)
        (self.solved.add if row.solved else self.solved.discard)(row.number)
        content = hash((row.title, row.body, row.space, row.withheld))
        if self._contents.get(row.number) == content:
            return
        self._contents[row.number] = content
        if row.withheld:
            self.earlier.forget(row.number)
        else:
            self.earlier.add(row.number, text_in(row), sense_in(row, self._space))

    def classifier(self) -> Classifier:
        count = self._fitted_on[0]
        if count < _FEW_EXAMPLES or time.monotonic() > self._fitted_at + _REFIT_SECONDS:
            state = select(func.count(), func.coalesce(func.sum(PastIssueRow.stamp), 0)).where(*self._teaching())
            with self._store.reading() as session:
                count, stamps = session.execute(state).one()
                examples = None if (count, stamps) == self._fitted_on else self._examples(session)
            if examples is not None:
                self._classifier, self._fitted_on = Classifier(examples), (count, stamps)
            self._fitted_at = time.monotonic()
        return self._classifier

    def _teaching(self) -> tuple[ColumnElement[bool], ...]:
        """The labelled issues of all repositories of the same owner."""
        owner = self._repo.rpartition("/")[0]
        return PastIssueRow.kind.is_not(None), PastIssueRow.repo.startswith(f"{owner}/", autoescape=True)

    def _examples(self, session: Session) -> list[Example]:
        own_first = select(PastIssueRow).order_by(PastIssueRow.repo != self._repo, PastIssueRow.number.desc())
        return [
            Example(row.repo, text_in(row), sense_in(row, self._space), Kind(str(row.kind)))
            for row in session.scalars(own_first.where(*self._teaching()).limit(MAX_EXAMPLES))
        ]
