from types import SimpleNamespace

import pytest

from regreen_collector import rush


@pytest.mark.parametrize(("a_second", "waits"), [(0.1, False), (150, False), (250, True), (5000, True)])
def test_handlers_give_way_only_while_deliveries_rush_in(monkeypatch, a_second, waits):
    clock = SimpleNamespace(now=0.0, slept=[])
    monkeypatch.setattr(rush, "time", SimpleNamespace(monotonic=lambda: clock.now, sleep=clock.slept.append))
    traffic = rush.Rush()
    traffic.note_delivery()
    traffic.give_way()
    assert not clock.slept

    for _ in range(500):
        clock.now += 1 / a_second
        traffic.note_delivery()
    traffic.give_way()
    clock.now += 1
    traffic.give_way()

    assert clock.slept == [rush.SECONDS_BETWEEN_EVENTS] * waits
