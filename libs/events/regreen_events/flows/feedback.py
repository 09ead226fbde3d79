"""The events of the feedback flow."""

from regreen_events.catalog import Event, Service


class FeedbackWorkDue(Event):
    """The next step on a batch reads the forge or asks a model, which is too slow for a transaction."""

    type = "feedback.work_due"
    to = Service.PLANNER

    incident: str
    round: int
