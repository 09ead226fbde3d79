"""Triage's part of the schema. All but `issue_marks` is a copy of what the forge has, and can be imported again."""

from datetime import datetime

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from regreen_store.tables import Table


class Embedded:
    title: Mapped[str]
    body: Mapped[str]
    space: Mapped[int]
    """The model that gave `sense`, as in `case_spaces`."""
    sense: Mapped[bytes | None]


class PastIssueRow(Embedded, Table):
    __tablename__ = "past_issues"
    __table_args__ = (Index(None, "repo", "stamp"),)

    repo: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    stamp: Mapped[int]
    """It grows with each change in the repository, so that a reader can ask what is new."""
    kind: Mapped[str | None]
    """By a person's label."""
    solved: Mapped[bool]
    withheld: Mapped[bool]
    """A security or legal report, or an issue that is gone or is ours. Its text is not kept."""


class PassageRow(Embedded, Table):
    __tablename__ = "doc_passages"

    repo: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(primary_key=True)
    path: Mapped[str]
    anchor: Mapped[str]


class IssueImportRow(Table):
    __tablename__ = "issue_imports"

    repo: Mapped[str] = mapped_column(primary_key=True)
    listed_at: Mapped[datetime]
    terms: Mapped[str]
    """The policy's labels then. With others, all issues are listed again."""


class IssueMarkRow(Table):
    """An issue that was triaged. It outlives the incident."""

    __tablename__ = "issue_marks"
    __table_args__ = (Index(None, "repo", "author"),)

    repo: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    author: Mapped[str]
    at: Mapped[datetime]
    unconfirmed: Mapped[str]
    """The kind's label that we gave it, until a person agrees."""
    reported: Mapped[bool]
    """It went to a person as a security or legal report."""
