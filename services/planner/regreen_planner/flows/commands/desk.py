"""The planner's side of the commands flow: who may command, and what they are told."""

from sqlalchemy.orm import Session

from regreen_config.flows import Flow
from regreen_events.errands import Errand
from regreen_events.flows.commands import Answer, AnswersDue
from regreen_events.incidents import State
from regreen_events.later import Later
from regreen_events.threads import Happening, News, Remark
from regreen_planner.flows.commands import approving
from regreen_planner.flows.commands.obeying import Obeying, Refusal, steerings_by
from regreen_planner.flows.commands.parsing import Verb, commands_in
from regreen_planner.flows.desk import Desk
from regreen_planner.markup import bullets, code, link, paragraphs, plain
from regreen_planner.sections import sentence
from regreen_store.approvals import NotApprovable
from regreen_store.dispatch import Handlers, Turn
from regreen_store.tables import IncidentRow

MAX_COMMANDS = 3
PATIENCE_SECONDS = 30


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

    def own_handlers(self) -> Handlers:
        return {AnswersDue: self._answer}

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
            obeying, answers = Obeying(transaction, self.forges.settings, news, remark.at, heads), []
            for command in commands[:MAX_COMMANDS]:
                try:
                    answer = obeying(command)
                except (Refusal, NotApprovable) as error:
                    transaction.skip(errand.repo.key, subject, str(error))
                    answer = Answer(text=sentence(str(error)))
                if answer:
                    heading = f"{link(code(f'/regreen {command.verb}'), remark.url)} from {code(news.actor)}:"
                    answers.append(answer.model_copy(update={"heading": heading}))
            if len(commands) > MAX_COMMANDS:
                answers.append(Answer(text=f"Only the first {MAX_COMMANDS} commands of a comment are read."))
            errand.base = news.revision
            errand.move(State.DONE, f"{news.actor} asked for {commands[0].verb}")
            transaction.emit(AnswersDue(repo=errand.repo, incident=errand.id, by=news.actor, answers=tuple(answers)))

    def _heads(self, news: News) -> dict[str, str]:
        with self.store.reading() as session:
            names = {row.branch for row in approving.pending(session, news)}
        repo = news.default.repo
        return {name: head.commit for name in names if (head := self.forges.host(repo).branch(repo.path, name))}

    def _answer(self, event: AnswersDue, turn: Turn) -> None:
        with self.on_errand(event.incident, turn) as (transaction, errand):
            patient = turn.age_seconds < PATIENCE_SECONDS
            errand.say(
                paragraphs(
                    *(
                        paragraphs(one.heading, _outcomes(transaction.session, one, event.by, patient), one.text)
                        for one in event.answers
                    )
                )
            )


def _outcomes(session: Session, answer: Answer, by: str, patient: bool) -> str:
    """Where one incident has obeyed, it is no news that the thread's others had nothing to do."""
    obeyed, refused = [], []
    for incident, count in answer.steered.items():
        row, entries = session.get_one(IncidentRow, incident), steerings_by(session, incident, by)
        name = f"Incident {code(incident)} ({row.kind})"
        if len(entries) < count:
            if patient:
                raise Later("an incident has yet to take the command", seconds=0.5)
            obeyed.append(f"{name} is in the middle of a round, and takes the command after it.")
        elif reason := entries[count - 1].data.get("reason"):
            refused.append(f"{name}: {plain(reason)}.")
        else:
            obeyed.append(f"{name} has taken it, and is {row.state}: {plain(row.reason)}.")
    return bullets(obeyed or refused)
