"""Work that coding tools register."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "registrations",
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("repo", "branch", "tool")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("link", "by")),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
    )
