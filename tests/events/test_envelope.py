import json
import re
from datetime import UTC, datetime

import pytest
from cloudevents.core.formats.json import JSONFormat
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from regreen_events.catalog import BranchMoved, Event, PullEnded
from regreen_events.envelope import EVENTS, Envelope, event_id
from regreen_events.tracing import new_traceparent
from tests.events.values import values_of

TIME = datetime(2027, 1, 4, 12, 0, 0, 123456, UTC)


@pytest.mark.parametrize("kind", Event.__subclasses__(), ids=lambda kind: kind.type)
@settings(max_examples=5, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_every_event_comes_back_the_same_from_a_cloud_event(kind, data):
    event = data.draw(values_of(kind))
    envelope = Envelope(event_id(kind, None), "/regreen/planner", TIME, new_traceparent(), event)

    body = envelope.encode()

    assert Envelope.decode(body) == envelope
    assert JSONFormat().read(None, body).get_type() == f"dev.regreen.{kind.type}"
    assert (json.loads(body)["specversion"], json.loads(body)["subject"]) == ("1.0", event.repo.key)
    assert re.fullmatch("00-[0-9a-f]{32}-[0-9a-f]{16}-01", json.loads(body)["traceparent"])
    assert EVENTS[kind.type] is kind


def test_an_id_repeats_only_for_the_same_kind_and_key():
    keys = [(BranchMoved, "a"), (BranchMoved, "b"), (PullEnded, "a"), (BranchMoved, None), (BranchMoved, None)]

    assert len({event_id(*key) for key in keys}) == len(keys)
    assert event_id(BranchMoved, "a") == event_id(BranchMoved, "a")
