"""The events of the issues flow."""

from regreen_events.catalog import Event, Service
from regreen_events.threads import News


class BugFound(Event):
    """Triage is sure that a new issue reports a bug, and that it repeats no other."""

    type = "issue.bug_found"
    to = Service.PLANNER

    news: News


class IssueWorkDue(Event):
    """The next step towards a fix reads git or asks a model, which is too slow for a transaction."""

    type = "issue.work_due"
    to = Service.PLANNER

    incident: str
    round: int
