"""One try of a model at a failing check, and other models' opinion of the outcome."""

from dataclasses import dataclass

from pydantic_core import to_json

from regreen_checks.patched import Patched
from regreen_events.fixes import Fix, Guess
from regreen_events.incidents import Incident
from regreen_events.plans import Mending, Way
from regreen_llm.calls import Failed, Message, Request
from regreen_llm.client import ModelClient
from regreen_planner.editing import prompts
from regreen_planner.editing.conversing import Conversation, Task, payer_for, steps_for
from regreen_planner.editing.desk import Desk
from regreen_providers.forges import Forges
from regreen_store.store import Store

MAX_PATCH_BYTES = 20_000


@dataclass(frozen=True)
class Editor:
    forges: Forges
    store: Store
    client: ModelClient

    def propose(self, incident: Incident, fix: Fix, guess: Guess) -> list[Mending]:
        patched = Patched(self.forges.mirror_with(fix.run), fix.run, self.store.blob(fix.patch) if fix.patch else None)
        desk = Desk(patched.mirror, patched.after(), guess.remedy.check.directory)
        conversation = Conversation(self.forges, self.client, incident.id, incident.repo, incident.failure.policy)
        move = conversation.ask(Task(prompts.EDIT, _task(incident, fix, guess, desk), desk))
        return steps_for(move, desk, guess.remedy.cause, fix.run.definition)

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
        answers = self.client.ask_together(requests, payer_for(incident.id, incident.repo), at_least=2)
        opinions = [answer.reply.sound for answer in answers if not isinstance(answer, Failed)]
        return len(opinions) >= 2 and all(opinions)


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
        *([f"A maintainer who asked for this try says: {incident.hint[:2000]}"] if incident.hint else []),
        *(
            f"You tried this, and it was taken back: {to_json(one.edits).decode()}\n{one.outcome[:2000]}"
            for one in earlier
        ),
    ]
    return "\n\n".join(parts)
