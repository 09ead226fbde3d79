"""Approvals, and what the console counts incidents by."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    number = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    required = ("incident", "repo", "action", "branch", "commit", "why", "state", "requested_by", "outcome")
    op.create_table(
        "approvals",
        sa.Column("id", sa.Text(), primary_key=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in required),
        *(sa.Column(name, sa.Text()) for name in ("patch", "decided_by", "used_by")),
        sa.Column("pull", number),
        sa.Column("version", number, nullable=False),
        sa.Column("requested_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("decided_at", sa.DateTime()),
    )
    for name in ("incident", "state", "requested_at"):
        op.create_index(f"approvals_by_{name}", "approvals", [name])
    op.add_column("incidents", sa.Column("category", sa.Text()))
    op.add_column("incidents", sa.Column("confidence", sa.Double()))
    op.add_column("incidents", sa.Column("judgement", sa.Text()))
    op.add_column("incidents", sa.Column("seconds_to_green", sa.Double()))
