"""What rules hear of besides issues and pull requests."""

from regreen_events.catalog import Event, Service
from regreen_events.forge import Run


class RunSeen(Event):
    """A run of a branch's head has passed or failed."""

    type = "rules.run_seen"
    to = Service.PLANNER

    run: Run


class PushSeen(Event):
    type = "rules.push_seen"
    to = Service.PLANNER

    branch: str
    before: str
    commit: str
