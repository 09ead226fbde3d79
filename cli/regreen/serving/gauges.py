"""The state of the whole installation, read from the database at each scrape."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from prometheus_client.core import GaugeMetricFamily
from sqlalchemy import func, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from regreen_config.settings import Settings
from regreen_events.catalog import Service
from regreen_events.incidents import State
from regreen_llm.calls import MICRO
from regreen_store.approval_tables import ApprovalRow, ApprovalState
from regreen_store.brakes import HOUR
from regreen_store.model_tables import ModelCallRow
from regreen_store.store import Store
from regreen_store.tables import IncidentRow, OutboxRow, PauseRow, WriteRow, now

GAUGES = {
    "database_up": ("Whether the database answers. If not, the other gauges are absent.", None),
    "events_due": ("Events that wait for a handler.", "service"),
    "oldest_due_event_seconds": ("How long the oldest of them has waited.", "service"),
    "dead_letters": ("Events that were given up on.", "service"),
    "incidents": ("Incidents in each state.", "state"),
    "approvals_pending": ("Approvals that wait for a person.", None),
    "pauses": ("Pauses that hold writes back.", None),
    "write_cap_used_ratio": ("How much of `writes_per_hour` the last hour has used.", None),
    "model_dollars_last_day": ("What models have cost in the last 24 hours.", None),
}


@dataclass(frozen=True, eq=False)
class Gauges:
    store: Store
    settings: Settings

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            with self.store.reading() as session:
                readings = self._read(session)
        except SQLAlchemyError:
            readings = {"database_up": 0}
        for name, reading in readings.items():
            meaning, label = GAUGES[name]
            family = GaugeMetricFamily(f"regreen_{name}", meaning, labels=[label] if label else [])
            for key, value in reading.items() if isinstance(reading, Mapping) else [("", reading)]:
                family.add_metric([key] if label else [], value)
            yield family

    def _read(self, session: Session) -> dict[str, float | Mapping[str, float]]:
        moment, idle = now(), dict.fromkeys(map(str, Service), 0.0)
        events = select(OutboxRow.service, func.count(), func.min(OutboxRow.not_before)).filter_by(lane="")
        events = events.group_by(OutboxRow.service)
        due = session.execute(events.filter_by(state="pending").where(OutboxRow.not_before <= moment)).all()
        states = session.execute(select(IncidentRow.state, func.count()).group_by(IncidentRow.state)).tuples().all()
        pending = select(func.count()).where(
            ApprovalRow.state == ApprovalState.PENDING, ApprovalRow.expires_at > moment
        )
        writes = session.scalar(select(func.count()).where(WriteRow.at > moment - HOUR)) or 0
        spent = select(func.sum(ModelCallRow.microdollars)).where(ModelCallRow.at > moment - 24 * HOUR)
        return {
            "database_up": 1,
            "events_due": idle | {service: count for service, count, _ in due},
            "oldest_due_event_seconds": idle | {name: (moment - since).total_seconds() for name, _, since in due},
            "dead_letters": idle | {name: count for name, count, _ in session.execute(events.filter_by(state="dead"))},
            "incidents": dict.fromkeys(map(str, State), 0) | dict(states),
            "approvals_pending": session.scalar(pending) or 0,
            "pauses": session.scalar(select(func.count()).select_from(PauseRow)) or 0,
            "write_cap_used_ratio": writes / self.settings.writes_per_hour if self.settings.writes_per_hour else 1,
            "model_dollars_last_day": float(session.scalar(spent) or 0) / MICRO,
        }
