"""Find a repository's waiting events without reading those of the others."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    pending = sa.text("state = 'pending'")
    op.create_index("outbox_waiting", "outbox", ["repo", "service"], sqlite_where=pending, postgresql_where=pending)
