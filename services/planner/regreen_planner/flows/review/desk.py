"""The planner's side of the review flow."""

from regreen_config.flows import Flow
from regreen_events.errands import Errand
from regreen_events.threads import News
from regreen_planner.flows.desk import Desk
from regreen_store.dispatch import Turn


class ReviewDesk(Desk[Errand]):
    flow, record = Flow.REVIEW, Errand

    def stirred(self, news: News, turn: Turn) -> None:
        raise NotImplementedError
