"""The one way to get edits from a model: it looks around for a bounded number of turns, then makes its move."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel

from regreen_checks.text_edits import BadEdit, edited
from regreen_config.policy import Policy
from regreen_events.catalog import Service
from regreen_events.forge import Repo
from regreen_events.plans import ApplyEdits, Mending
from regreen_llm.calls import Failed, Message, Payer, Problem
from regreen_llm.client import ModelClient
from regreen_logs.diagnosis import Cause
from regreen_planner.editing import prompts
from regreen_planner.editing.desk import Desk
from regreen_planner.markup import one_line
from regreen_planner.remedies import formatting_of
from regreen_providers.forges import Forges
from regreen_repo.files import read_text

MAX_TURNS = 6
MAX_MISTAKES = 2
MAX_GUIDANCE = 4000
GUIDANCE_FILE = "AGENTS.md"

Move = TypeVar("Move", bound=BaseModel)


class NoEdits(Exception):
    """The message says why, for a person."""


def payer_for(incident: str, repo: Repo) -> Payer:
    return Payer(incident, repo.key, incident, Service.PLANNER)


@dataclass(frozen=True)
class Task(Generic[Move]):
    prompt: prompts.Prompt[Move]
    text: str
    desk: Desk
    vet: Callable[[Move], None] = lambda move: None
    """Raises `BadEdit` for a move that this task does not allow."""


@dataclass(frozen=True)
class Conversation:
    forges: Forges
    client: ModelClient
    incident: str
    repo: Repo
    policy: Policy

    def ask(self, task: Task[Move]) -> Move:
        """Any edits in the answer apply to the desk's files."""
        if (model := self.forges.settings.models.editor) is None:
            raise NoEdits("No model is configured to write fixes.")
        talk = [Message("system", "\n\n".join([task.prompt.rules, *self._guidance()])), Message("user", task.text)]
        payer, desk = payer_for(self.incident, self.repo), task.desk
        mistakes: list[str] = []
        for _ in range(MAX_TURNS):
            answer = self.client.ask(model, talk, task.prompt.turn, payer, prompt=task.prompt.name)
            if isinstance(answer, Failed) and answer.problem is not Problem.INVALID:
                raise NoEdits(f"The model could not be asked for a fix ({answer.problem}): {answer.reason}")
            try:
                if isinstance(answer, Failed):
                    raise BadEdit(answer.reason)
                move = answer.reply.move
                talk.append(Message("assistant", answer.reply.model_dump_json()))
                if not isinstance(move, prompts.Look | prompts.GiveUp):
                    return _checked(move, task)
            except BadEdit as error:
                mistakes.append(str(error))
                if len(mistakes) > MAX_MISTAKES or mistakes.count(str(error)) > 1:
                    raise NoEdits(f"The model's edits could not be used: {error}.") from None
                talk.append(Message("user", f"That cannot be used: {error}."))
                continue
            if isinstance(move, prompts.GiveUp):
                raise NoEdits(f"The model gave up: {one_line(move.give_up)}")
            seen = [*map(desk.read, move.read), *map(desk.search, move.search)]
            talk.append(Message("user", "\n\n".join(seen) or "You asked for nothing."))
        raise NoEdits(f"The model proposed no usable edit in {MAX_TURNS} turns.")

    def _guidance(self) -> list[str]:
        """From the default branch, so that no pull request can instruct the model."""
        files = self.forges.default_files(self.repo)
        texts = [self.policy.guidance, read_text(files, GUIDANCE_FILE) if files else ""]
        return [f"The maintainers ask:\n{text[:MAX_GUIDANCE]}" for text in texts if text.strip()]


def _checked(move: Move, task: Task[Move]) -> Move:
    if isinstance(move, prompts.Edits) and move.edits:
        own = task.desk.own_path
        move.edits = [edit.model_copy(update={"path": own(edit.path)}) if edit.old else edit for edit in move.edits]
        edited(task.desk.files, move.edits)
    task.vet(move)
    return move


def headline(move: prompts.Edits) -> str:
    return one_line(move.summary, 72).rstrip(".") or "apply a model's edits"


def steps_for(move: prompts.Edits, desk: Desk, cause: Cause, definition: str | None = None) -> list[Mending]:
    """The edits, and then the repository's formatters on them."""
    step = ApplyEdits(edits=tuple(move.edits), description=headline(move), cause=cause)
    return [step, *formatting_of(desk.files, [edit.path for edit in move.edits], definition)]
