"""One try of a model at a failing check: it looks around for a bounded number of turns, then proposes edits."""

from dataclasses import dataclass

from pydantic_core import to_json

from regreen_checks.patched import Patched
from regreen_checks.text_edits import BadEdit, edited
from regreen_config.models import Model
from regreen_events.catalog import Service
from regreen_events.fixes import Fix, Guess
from regreen_events.incidents import Incident
from regreen_events.plans import ApplyEdits, Mending, Way
from regreen_llm.calls import Failed, Message, Payer, Problem, Request
from regreen_llm.client import ModelClient
from regreen_planner.editing import prompts
from regreen_planner.editing.desk import Desk
from regreen_planner.markup import one_line
from regreen_planner.remedies import formatting_of
from regreen_providers.forges import Forges
from regreen_repo.files import read_text
from regreen_store.store import Store

MAX_TURNS = 6
MAX_MISTAKES = 2
MAX_GUIDANCE = 4000
MAX_PATCH_BYTES = 20_000
GUIDANCE_FILE = "AGENTS.md"


class NoEdits(Exception):
    """The message says why, for a person."""


def _payer(incident: Incident) -> Payer:
    return Payer(incident.id, incident.repo.key, incident.id, Service.PLANNER)


@dataclass(frozen=True)
class Editor:
    forges: Forges
    store: Store
    client: ModelClient

    def propose(self, incident: Incident, fix: Fix, guess: Guess) -> list[Mending]:
        """The edits, and then the repository's formatters on them."""
        if (model := self.forges.settings.models.editor) is None:
            raise NoEdits("No model is configured to write fixes.")
        patched = Patched(self.forges.mirror_with(fix.run), fix.run, self.store.blob(fix.patch) if fix.patch else None)
        desk = Desk(patched.mirror, patched.after(), guess.remedy.check.directory)
        rules = "\n\n".join([prompts.EDIT_RULES, *self._guidance(incident)])
        talk = [Message("system", rules), Message("user", _task(incident, fix, guess, desk))]
        move = self._converse(model, talk, desk, _payer(incident))
        description = one_line(move.summary, 72).rstrip(".") or "apply a model's edits"
        step = ApplyEdits(edits=tuple(move.edits), description=description, cause=guess.remedy.cause)
        return [step, *formatting_of(desk.files, [edit.path for edit in move.edits], fix.run.definition)]

    def voters_agree(self, incident: Incident, patch: bytes) -> bool:
        """Whether at least two other models find the patch sound, and none finds otherwise."""
        models = self.forges.settings.models
        by_name = {model.name: model for model in models.voters.values()}
        voters = [model for name, model in by_name.items() if not (models.editor and name == models.editor.name)]
        if len(voters) < 2 or len(patch) > MAX_PATCH_BYTES:
            return False
        failure = "\n".join(cited.text for fault in incident.faults[:3] for cited in fault.cause.evidence)
        shown = f"The failure:\n```\n{failure}\n```\n\nThe patch:\n```\n{patch.decode(errors='replace')}\n```"
        talk = [Message("system", prompts.REVIEW_RULES), Message("user", shown)]
        requests = [Request(voter, talk, prompts.Opinion, prompts.REVIEW) for voter in voters]
        answers = self.client.ask_together(requests, _payer(incident), at_least=2)
        opinions = [answer.reply.sound for answer in answers if not isinstance(answer, Failed)]
        return len(opinions) >= 2 and all(opinions)

    def _converse(self, model: Model, talk: list[Message], desk: Desk, payer: Payer) -> prompts.Edits:
        mistakes: list[str] = []
        for _ in range(MAX_TURNS):
            answer = self.client.ask(model, talk, prompts.Turn, payer, prompt=prompts.EDIT)
            if isinstance(answer, Failed) and answer.problem is not Problem.INVALID:
                raise NoEdits(f"The model could not be asked for a fix ({answer.problem}): {answer.reason}")
            try:
                if isinstance(answer, Failed):
                    raise BadEdit(answer.reason)
                move = answer.reply.move
                talk.append(Message("assistant", answer.reply.model_dump_json()))
                if isinstance(move, prompts.Edits):
                    return _checked(move, desk)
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

    def _guidance(self, incident: Incident) -> list[str]:
        """From the default branch, so that no pull request can instruct the model."""
        files = self.forges.default_files(incident.repo)
        texts = [incident.failure.policy.guidance, read_text(files, GUIDANCE_FILE) if files else ""]
        return [f"The maintainers ask:\n{text[:MAX_GUIDANCE]}" for text in texts if text.strip()]


def _checked(move: prompts.Edits, desk: Desk) -> prompts.Edits:
    edits = [edit.model_copy(update={"path": desk.own_path(edit.path)}) if edit.old else edit for edit in move.edits]
    edited(desk.files, edits)
    return move.model_copy(update={"edits": edits})


def _task(incident: Incident, fix: Fix, guess: Guess, desk: Desk) -> str:
    check = guess.remedy.check
    causes = [fault.cause for fault in fix.left if fault.jobs[0].check == check][:3]
    suspects = [
        suspect for fault in incident.faults if fault.blame and (suspect := fault.blame.suspect) and suspect.path
    ]
    output = "\n".join(cited.text for cause in causes for cited in cause.evidence)
    earlier = [one for one in fix.guesses if one.way is Way.MODEL and one.remedy.check == check and one.outcome]
    refused = [
        reason for fault in incident.faults for case in fault.cases if case.match for reason in case.match.reasons
    ]
    parts = [
        *desk.first_look(causes, [suspect.path for suspect in suspects]),
        *(f"A recent change to {suspect.path}:\n```\n{suspect.hunk}\n```" for suspect in suspects[:2]),
        f"The check `{check.command}` fails with:\n```\n{output}\n```",
        *(f"A person turned down an earlier fix, saying: {reason}" for reason in refused[:2]),
        *(
            f"You tried this, and it was taken back: {to_json(one.edits).decode()}\n{one.outcome[:2000]}"
            for one in earlier
        ),
    ]
    return "\n\n".join(parts)
