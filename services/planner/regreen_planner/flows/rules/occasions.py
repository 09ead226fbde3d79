"""An event as rules see it: its fields, and who stands behind it."""

from collections.abc import Mapping
from dataclasses import dataclass

from regreen_config.flows.rules_fields import Fact, On, facts_of
from regreen_events.forge import PullRequest, PullState
from regreen_events.threads import Happening, Issue, News, RemarkKind

Facts = Mapping[Fact, tuple[str, ...]]
"""Most fields have one value. A field that the event lacks is not there."""

# No run that a workflow's start leads to, or that a stranger's comment sets off, has one of these triggers.
OWN_TRIGGERS = ("push", "pull_request", "schedule")


@dataclass(frozen=True)
class Occasion:
    event: On
    facts: Facts
    by_bot: bool = False

    @classmethod
    def of(cls, event: On, by_bot: bool = False, **fields: object) -> "Occasion":
        """Fields that are None, or that this kind of event does not have, are left out."""
        given = {Fact(name): _values(value) for name, value in {**fields, "event": event}.items() if value is not None}
        return cls(event, {fact: given[fact] for fact in Fact if fact in given and fact in facts_of(event)}, by_bot)

    def adding(self, **fields: object) -> "Occasion":
        return Occasion(self.event, {**self.facts, **Occasion.of(self.event, False, **fields).facts}, self.by_bot)

    def one(self, fact: Fact) -> str:
        return "".join(self.facts.get(fact, ())[:1])

    @property
    def asked_by(self) -> str | None:
        """Only a command is a request. Other events merely happen."""
        return self.one(Fact.ACTOR) if self.event is On.COMMAND and self.doubt is None else None

    @property
    def is_on_a_fork(self) -> bool:
        """Once a pull request has ended, steps run on its base."""
        return self.one(Fact.FORK) == "true" and self.one(Fact.STATE) in (PullState.OPEN, "")

    @property
    def doubt(self) -> str | None:
        """Why no person with write access is known to stand behind it."""
        if self.by_bot:
            return "a bot caused the event"
        if Fact.TRIGGER in self.facts and self.one(Fact.TRIGGER) not in OWN_TRIGGERS:
            return "the run was not started by a push, a pull request or a schedule"
        # Whoever has pushed to the repository's own branch can write.
        if self.one(Fact.CAN_WRITE) == "false" and (self.event is not On.PULL_PUSHED or self.is_on_a_fork):
            return "the event comes from somebody without write access"
        return None


def _values(value: object) -> tuple[str, ...]:
    if isinstance(value, list | tuple):
        return tuple(map(str, value))
    return (str(value).lower() if isinstance(value, bool) else str(value),)


def event_of(news: News) -> On | None:
    if news.command:
        return On.COMMAND
    pull, what = news.pull_request, str(news.what)
    if news.what is Happening.REMARKED:
        what = "reviewed" if news.remark and news.remark.kind is RemarkKind.REVIEW else "commented"
    elif news.what is Happening.CLOSED and pull and pull.state is PullState.MERGED:
        what = "merged"
    name = f"{'pull_request' if pull else 'issue'}.{what}"
    return On(name) if name in list(On) else None


def fields_of(subject: Issue | PullRequest) -> dict[str, object]:
    shared = subject.model_dump(include={"number", "title", "author", "labels", "state", "base", "draft", "fork"})
    if isinstance(subject, Issue):
        return shared | {"body": subject.body, "state": "open" if subject.open else "closed"}
    return shared | {"body": subject.description}


def occasion_of(event: On, news: News) -> Occasion:
    """It has no `files` yet, since those need the repository's commits."""
    remark, command, pull = news.remark, news.command, news.pull_request
    return Occasion.of(
        event,
        by_bot=news.actor.endswith("[bot]") or bool(remark and remark.by_bot),
        repository=news.thread.path,
        branch=news.revision.branch,
        default_branch=news.revision.branch == news.default.branch and not (pull and pull.fork),
        actor=news.actor,
        can_write=news.can_write,
        label=news.label,
        comment=remark and remark.body,
        command=command and command.verb,
        words=command and command.words,
        **fields_of(news.subject),
    )
