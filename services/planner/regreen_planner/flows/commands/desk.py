"""The planner's side of the commands flow: who may command, and where each command goes."""

from dataclasses import dataclass

from regreen_config.flows import Flow
from regreen_events.catalog import Steered, ThreadStirred
from regreen_events.errands import Errand
from regreen_events.incidents import State
from regreen_events.steering import Accept, Cancel, Reject, Retry, Steering
from regreen_events.threads import Command, Happening, News, Remark
from regreen_planner.flows.commands import approving, explaining
from regreen_planner.flows.commands.concerns import incidents_of
from regreen_planner.flows.commands.parsing import Verb, commands_in, nearest
from regreen_planner.flows.desk import Desk
from regreen_planner.markup import code, link, paragraphs, some
from regreen_planner.sections import sentence
from regreen_store.approvals import NotApprovable
from regreen_store.dispatch import Turn
from regreen_store.tables import FAILURE, IncidentRow
from regreen_store.transaction import Transaction

MAX_COMMANDS = 3


class _Refused(Exception):
    """The message is for the person who asked."""


def _refusal(news: News, remark: Remark) -> str | None:
    if not news.can_write:
        return f"{news.actor} has no write access, so the command is ignored"
    if remark.by_bot:
        return f"{news.actor} is a bot, and commands are only taken from people"
    if remark.edited or news.what is not Happening.REMARKED:
        return "the comment has been edited, and a command only counts as it was first written"
    return None


class CommandsDesk(Desk[Errand]):
    flow, record = Flow.COMMANDS, Errand

    def stirred(self, news: News, turn: Turn) -> None:
        remark = news.remark
        if remark is None or not (commands := commands_in(remark.body)):
            return
        subject = f"command on {news.thread.kind} {news.thread.number}"
        if refusal := _refusal(news, remark):
            turn.skip(subject, refusal)
            return
        heads = self._heads(news) if any(command.verb == Verb.APPROVE for command in commands) else {}
        with self.on_news(news, turn) as (transaction, errand):
            if not transaction.first_time(f"command:{errand.id}:{remark.id}"):
                return
            answers = []
            for index, command in enumerate(commands[: MAX_COMMANDS + 1]):
                try:
                    if index == MAX_COMMANDS:
                        raise _Refused(f"only the first {MAX_COMMANDS} commands of a comment are read")
                    answer = _Obeying(self, transaction, news, remark, command, heads).answer()
                except (_Refused, NotApprovable) as error:
                    transaction.skip(errand.repo.key, subject, str(error))
                    answer = sentence(str(error))
                if answer:
                    answers += [
                        f"{link(code(f'/regreen {command.verb}'), remark.url)} from {code(news.actor)}:",
                        answer,
                    ]
            errand.base = news.revision
            errand.move(State.DONE, f"{news.actor} asked for {commands[0].verb}")
            errand.say(paragraphs(*answers))

    def _heads(self, news: News) -> dict[str, str]:
        with self.store.reading() as session:
            names = {row.branch for row in approving.pending(session, news)}
        repo = news.default.repo
        return {name: head.commit for name in names if (head := self.forges.host(repo).branch(repo.path, name))}


@dataclass(frozen=True)
class _Obeying:
    desk: CommandsDesk
    transaction: Transaction
    news: News
    remark: Remark
    command: Command
    heads: dict[str, str]

    def answer(self) -> str:
        """Empty where another flow gives the answer."""
        words = self.command.words
        match self.command.verb:
            case Verb.HELP:
                return explaining.help_text(self.news.policy)
            case Verb.EXPLAIN:
                return explaining.explanation(self.transaction.session, self.news)
            case Verb.FIX:
                return self._fix()
            case Verb.RETRY:
                return self._retry()
            case Verb.REVIEW:
                return self._review()
            case Verb.APPROVE:
                return self._approve()
            case Verb.STOP:
                return self._steer([row for row in self._incidents() if row.active], Cancel())
            case Verb.ACCEPT:
                return self._steer(self._incidents(), Accept())
            case Verb.REJECT:
                return self._reject(words)
        return self._unknown()

    def _incidents(self) -> list[IncidentRow]:
        return incidents_of(self.transaction.session, self.news)

    def _fix(self) -> str:
        """The issues flow has no business with the issue that tells of a failure."""
        failures = [row for row in self._incidents() if row.kind == FAILURE]
        retry = Retry(hint=self.command.words)
        if self.news.pull_request is None:
            return self._steer(failures, retry) if failures else self._forward(Flow.ISSUES)
        # A failure that has a pull request is still red, and `fix` there is about the reviews.
        red = [row for row in failures if row.active and row.red_pull == self.news.thread.number]
        forwarded = self._forward(Flow.FEEDBACK) if Flow.FEEDBACK in self.news.policy.flows or not red else None
        return paragraphs(self._steer(red, retry) if red else None, forwarded)

    def _retry(self) -> str:
        rows, retry = self._incidents(), Retry(hint=self.command.words)
        if self.news.pull_request or any(row.kind == FAILURE for row in rows):
            return self._steer(rows, retry)
        rules = [row for row in rows if row.kind == Flow.RULES]
        forwarded = self._forward(Flow.ISSUES) if Flow.ISSUES in self.news.policy.flows or not rules else None
        return paragraphs(self._steer(rules, retry) if rules else None, forwarded)

    def _review(self) -> str:
        if self.news.pull_request is None:
            raise _Refused("only a pull request can be reviewed")
        return self._forward(Flow.REVIEW)

    def _reject(self, reason: str) -> str:
        if not reason:
            raise _Refused("give the reason after 'reject', so that Regreen can learn from it")
        return self._steer(self._incidents(), Reject(reason=reason))

    def _approve(self) -> str:
        settings, words = self.desk.forges.settings, self.command.words
        row = approving.approve(self.transaction, settings, self.news, words, self.remark.at, self.heads)
        return f"Approved at commit {code(row.commit[:10])}: {code(row.why)}"

    def _unknown(self) -> str:
        if Flow.RULES in self.news.policy.flows and self.news.policy.event_rules:
            self._forward(Flow.RULES)
            return ""
        raise _Refused(no_such_command(self.command, []))

    def _forward(self, flow: Flow) -> str:
        if flow not in self.news.policy.flows:
            raise _Refused(f"the {flow} flow is off for this repository; the policy's 'flows' turns it on")
        news = self.news.model_copy(update={"command": self.command})
        self.transaction.emit(ThreadStirred(repo=news.default.repo, flow=flow, news=news))
        return f"Passed on to the {flow} flow."

    def _steer(self, rows: list[IncidentRow], steering: Steering) -> str:
        if not rows:
            raise _Refused(f"there is nothing here to {self.command.verb}")
        for row in rows:
            event = Steered(repo=self.news.default.repo, incident=row.id, by=self.news.actor, steering=steering)
            self.transaction.emit(event)
        return f"Passed on to {some([row.id for row in rows])}."


def no_such_command(command: Command, own: list[str]) -> str:
    """`own` are the verbs of the repository's rules."""
    near = nearest(command, [*Verb, *own])
    return "there is no such command; " + (f"the nearest is '{near}'" if near else "'/regreen help' lists them")
