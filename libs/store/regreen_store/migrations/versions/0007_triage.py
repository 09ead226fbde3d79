"""Issues and docs for triage."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _columns(kind: sa.types.TypeEngine[Any], *names: str, key: bool = False) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, primary_key=key) for name in names]


def _embedded() -> list[sa.Column[Any]]:
    return [*_columns(sa.Text(), "title", "body"), *_columns(_NUMBER, "space"), sa.Column("sense", sa.LargeBinary())]


def _issue() -> list[sa.Column[Any]]:
    return [*_columns(sa.Text(), "repo", key=True), *_columns(_NUMBER, "number", key=True)]


def upgrade() -> None:
    op.create_table(
        "past_issues",
        *_issue(),
        *_columns(_NUMBER, "stamp"),
        sa.Column("kind", sa.Text()),
        *_columns(sa.Boolean(), "solved", "withheld"),
        *_embedded(),
    )
    op.create_index("past_issues_by_repo_stamp", "past_issues", ["repo", "stamp"])
    op.create_table(
        "doc_passages",
        *_columns(sa.Text(), "repo", "digest", key=True),
        *_columns(sa.Text(), "path", "anchor"),
        *_embedded(),
    )
    op.create_table(
        "issue_imports",
        *_columns(sa.Text(), "repo", key=True),
        *_columns(sa.DateTime(), "listed_at"),
        *_columns(sa.Text(), "terms"),
    )
    op.create_table(
        "issue_marks",
        *_issue(),
        *_columns(sa.Text(), "author", "unconfirmed"),
        *_columns(sa.DateTime(), "at"),
        *_columns(sa.Boolean(), "reported"),
    )
    op.create_index("issue_marks_by_repo_author", "issue_marks", ["repo", "author"])
