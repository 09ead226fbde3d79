"""Events as CloudEvents 1.0 in structured JSON, with W3C trace context."""

import uuid
from dataclasses import dataclass
from datetime import datetime

from cloudevents.core.formats.json import JSONFormat
from cloudevents.core.v1.event import CloudEvent

from regreen_events.catalog import Event
from regreen_events.flows import commands, feedback, issues, review, rules, triage  # noqa: F401

EVENTS = {event.type: event for event in Event.__subclasses__()}
TYPE_PREFIX = "dev.regreen."
CONTENT_TYPE = JSONFormat.CONTENT_TYPE


def event_id(kind: type[Event], key: str | None) -> str:
    """The same for the same kind and key. With no key, new."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{kind.type}:{key}") if key else uuid.uuid4())


@dataclass(frozen=True)
class Envelope:
    id: str
    source: str
    time: datetime
    traceparent: str
    event: Event

    def encode(self) -> bytes:
        attributes = {
            "id": self.id,
            "source": self.source,
            "type": TYPE_PREFIX + self.event.type,
            "subject": self.event.repo.key,
            "time": self.time,
            "datacontenttype": "application/json",
            "traceparent": self.traceparent,
        }
        return JSONFormat().write(CloudEvent(attributes, self.event.model_dump(mode="json")))

    @classmethod
    def decode(cls, body: bytes) -> "Envelope":
        cloud_event = JSONFormat().read(CloudEvent, body)
        attributes = cloud_event.get_attributes()
        return cls(
            id=attributes["id"],
            source=attributes["source"],
            time=attributes["time"],
            traceparent=attributes["traceparent"],
            event=EVENTS[attributes["type"].removeprefix(TYPE_PREFIX)].model_validate(cloud_event.get_data()),
        )
