"""What the collector listens to."""

from regreen_collector.polling import Poller
from regreen_collector.pulls import PullCollector
from regreen_collector.runs import RunCollector
from regreen_collector.threads import ThreadCollector
from regreen_events.catalog import BranchMoved, IssueAsked, PollDue, PullEnded, RunEnded, RunOverdue, ThreadTouched
from regreen_providers.forges import Forges
from regreen_store.dispatch import Handlers
from regreen_store.store import Store


def handlers(forges: Forges, store: Store) -> Handlers:
    runs, pulls = RunCollector(forges, store), PullCollector(forges)
    threads = ThreadCollector(forges)
    return {
        RunEnded: runs,
        RunOverdue: runs.overdue,
        PullEnded: pulls.ended,
        BranchMoved: pulls.moved,
        ThreadTouched: threads.touched,
        IssueAsked: threads.asked,
        PollDue: Poller(forges),
    }
