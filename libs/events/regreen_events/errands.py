"""An errand: the incident of one flow on one issue or pull request. Each flow adds its own fields."""

import hashlib

from regreen_config.flows import Flow
from regreen_config.policy import Policy
from regreen_events.fixes import Record
from regreen_events.forge import PullRequest, PullState, Repo, Revision
from regreen_events.incidents import Docket, State
from regreen_events.plans import Comment, Step, Way
from regreen_events.threads import Thread

_BUSY = {State.DIAGNOSED, State.FIXING, State.PROPOSING, State.PROPOSED, State.WAITING}
_ANY = _BUSY | {
    State.REPORTED,
    State.NOTED,
    State.DONE,
    State.CANCELLED,
    State.SUPERSEDED,
    State.MERGED,
    State.REJECTED,
}
# A thread can come back to life at any time. Only what a person has decided about our pull request is final.
_MOVES = dict.fromkeys(_ANY, _ANY) | {State.REJECTED: {State.MERGED}, State.MERGED: set()}


def errand_id(flow: Flow, repo: Repo, thread: Thread) -> str:
    return hashlib.sha256(f"{flow}:{repo.key}:{thread.kind}:{thread.number}".encode()).hexdigest()[:12]


class Order(Record):
    """A plan that waits for its turn."""

    steps: tuple[Step, ...]
    base: Revision
    patch: str | None = None
    ways: frozenset[Way] = frozenset()


class Errand(Docket):
    MOVES = _MOVES

    flow: Flow
    thread: Thread
    title: str
    url: str
    base: Revision
    policy: Policy
    said: str = ""
    """This flow's part of the thread's one comment."""
    patch: str | None = None
    """The blob of its latest patch, for the console to show."""
    pull: PullRequest | None = None
    """The one that it opened, at our last commit."""
    orders: list[Order] = []
    """The first is the operator's while `plan` is set."""

    @property
    def repo(self) -> Repo:
        return self.base.repo

    @property
    def line(self) -> str:
        """No branch has a space in its name, so no failure is ever looked up on this one."""
        return f"{self.thread.kind} {self.thread.number}"

    @property
    def active(self) -> bool:
        return self.state in _BUSY or bool(self.orders) or (self.pull is not None and self.pull.state is PullState.OPEN)

    def order(self, *steps: Step, patch: str | None = None, ways: frozenset[Way] = frozenset()) -> None:
        self.orders.append(Order(steps=steps, base=self.base, patch=patch, ways=ways))

    def say(self, text: str, head: str | None = None) -> None:
        """With `head`, only while that commit is the pull request's. An empty text takes this flow's part away."""
        if text == self.said and head is None:
            return
        self.said = text
        step = Comment(number=self.thread.number, on=self.thread.kind, section=self.flow, body=text, head=head)
        self.drop_orders(Comment)
        self.order(step)

    def drop_orders(self, kind: type = object) -> None:
        """Those that begin with this kind of step, and that the operator does not have yet."""
        sent = int(self.plan is not None)
        self.orders[sent:] = [order for order in self.orders[sent:] if not isinstance(order.steps[0], kind)]
