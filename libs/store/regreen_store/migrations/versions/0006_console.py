"""The console's indexes, and the category and confidence of the incidents from before it."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_BATCH = 500
# Each has all that a list is filtered by, in the list's order, so a search reads no incident that it does not show.
_SEARCH = {
    "sqlite": (
        "CREATE INDEX words_of_incidents ON incidents (opened_at, id, state, kind, category, repo, line, summary)",
    ),
    "postgresql": (
        """ALTER TABLE incidents ADD words text
            GENERATED ALWAYS AS (lower(left(id || ' ' || repo || ' ' || line || ' ' || summary, 500))) STORED""",
        "CREATE INDEX words_of_incidents ON incidents (opened_at, id) INCLUDE (state, kind, category, repo, words)",
    ),
}


def upgrade() -> None:
    _fill_in_causes()
    counted = ["kind", "opened_at", "repo", "state", "category", "judgement", "seconds_to_green"]
    op.create_index("incidents_counted", "incidents", counted)
    op.create_index(
        "incidents_queued", "incidents", ["state", "active", "kind", "judgement", "confidence", "id", "repo"]
    )
    for statement in _SEARCH[op.get_bind().dialect.name]:
        op.execute(statement)
    # PostgreSQL would prefer the narrow index, and then read every row.
    op.drop_index("incidents_by_opened_at")


def _fill_in_causes() -> None:
    names = (*(sa.column(name, sa.Text) for name in ("id", "kind", "category")), sa.column("confidence", sa.Double))
    incidents, connection, last = sa.table("incidents", *names, sa.column("record", sa.JSON)), op.get_bind(), ""
    unfilled = sa.select(incidents.c.id, incidents.c.record).filter_by(kind="failure", category=None)
    while rows := connection.execute(unfilled.where(incidents.c.id > last).order_by("id").limit(_BATCH)).all():
        for last, record in rows:
            causes = (fault["cause"] for faults in record.get("faults_by_series", {}).values() for fault in faults)
            cause = next(causes, {"category": "unknown", "confidence": 0})
            filling = incidents.update().where(incidents.c.id == last)
            connection.execute(filling.values(category=cause["category"], confidence=cause["confidence"]))
