"""The events of the issues flow."""

from regreen_events.catalog import Event, Service
from regreen_events.threads import News


class BugFound(Event):
    """Triage is sure that a new issue reports a bug, and that it repeats no other."""

    type = "issue.bug_found"
    to = Service.PLANNER

    news: News
