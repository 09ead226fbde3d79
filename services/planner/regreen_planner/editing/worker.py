"""One slow step of a job, outside any transaction. It may read git and the forge, and ask a model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache, cached_property

from pydantic_core import to_json

from regreen_checks.images import Images
from regreen_checks.patched import Patched
from regreen_checks.suites import Suite, suites_of
from regreen_config.policy import Mode
from regreen_events.forge import Revision
from regreen_events.plans import Result, StopKind, Way
from regreen_events.threads import Remark
from regreen_events.verdicts import Level
from regreen_llm.client import ModelClient
from regreen_logs.diagnosis import Category, Cause
from regreen_planner.editing import prompts
from regreen_planner.editing.comparing import Logs
from regreen_planner.editing.conversing import Conversation, Move, NoEdits, Task
from regreen_planner.editing.desk import Desk
from regreen_planner.editing.jobs import Changing, Job
from regreen_planner.markup import one_line
from regreen_providers.forges import Forges
from regreen_store.store import Store

MAX_TRIES = 3
MAX_RESTARTS = 3
NO_MODEL = "no model is configured to write changes (models.editor)"


@dataclass
class Worker(ABC):
    forges: Forges
    store: Store
    models: ModelClient
    errand: Changing
    job: Job

    @abstractmethod
    def begin(self) -> None:
        """At the branch's present head. It is called again if that moves on."""

    @abstractmethod
    def judge(self, result: Result) -> None:
        """The operator has carried out the job's order to its end."""

    @abstractmethod
    def give_up(self, reason: str) -> None: ...

    def go_on(self) -> None:
        job, result = self.job, self.job.result
        if result is None:
            self.begin()
        elif result.stop is None:
            self.judge(result)
        elif result.stop.kind is StopKind.SUPERSEDED and job.restarts < MAX_RESTARTS:
            job.restarts += 1
            job.before = []
            self.begin()
        else:
            self.give_up(result.stop.reason)

    @property
    def has_model(self) -> bool:
        return self.forges.settings.models.editor is not None

    @cached_property
    def logs(self) -> Logs:
        return Logs(self.store.blob, self.errand.policy.rules)

    def head_of(self, branch: str) -> Revision:
        repo = self.errand.repo
        if (found := self.forges.host(repo).branch(repo.path, branch)) is None:
            raise NoEdits(f"the branch {branch} is gone")
        return Revision(repo=repo, branch=branch, commit=found.commit)

    def desk(self, patch: str | None = None) -> Desk:
        base = self.errand.base
        patched = Patched(self.forges.mirror_with(base), base, self.store.blob(patch) if patch else None)
        return Desk(patched.mirror, patched.after(), ".")

    def suites(self) -> list[Suite]:
        """Less those that spell out a secret, which could be neither stored nor shown."""
        policy = self.errand.policy
        suites = suites_of(self.desk().files, policy, Images.of(self.forges.settings.sandbox, policy))

        def is_plain(suite: Suite) -> bool:
            check = suite.check
            settings = (f"{name}={value}" for name, value in check.environment.items())
            texts = [check.command, *(step.command for step in check.setup), *settings]
            return all(self.store.redact(text) == text for text in texts)

        return list(filter(is_plain, suites))

    def maintainers_remarks(self) -> list[Remark]:
        """Redacted. Nobody else's words reach a model or lead to a change."""
        talk, thread, feedback = self.forges.talk(self.errand.repo), self.errand.thread, self.errand.policy.feedback
        can_write = cache(lambda login: talk.can_write(thread.path, login))
        return [
            remark.model_copy(update={"body": self.store.redact(remark.body.replace("\0", "")), "by_bot": is_named})
            for remark in talk.conversation(thread)
            if not remark.ours
            and ((is_named := feedback.names(remark.author)) or (not remark.by_bot and can_write(remark.author)))
        ]

    def ask(self, task: Task[Move]) -> Move:
        errand = self.errand
        return Conversation(self.forges, self.models, errand.id, errand.repo, errand.policy).ask(task)

    def take_back(self, move: prompts.Edits, why: str, output: str = "") -> bool:
        """Tells whether the model may try again."""
        tried = to_json(move.edits).decode()[:6000]
        self.job.taken_back.append(f"You tried this, and it was taken back because {why}: {tried}\n{output[:3000]}")
        return len(self.job.taken_back) < MAX_TRIES

    def bar_to_pushing(self, result: Result) -> str | None:
        if held := [verdict for verdict in result.verdicts if verdict.level is Level.HOLD]:
            return f"it is only shown, since {held[0]}"
        if (mode := self.errand.policy.mode) is not Mode.FIX:
            return f"it is only shown, since {mode} mode pushes nothing"
        return None


def refusal_of(result: Result) -> str | None:
    """Why the model's edits are not in the patch."""
    if any(edit.way is Way.MODEL for edit in result.edits) and result.patch:
        return None
    return f"it was refused: {result.refusals[0] if result.refusals else 'it changes nothing'}"


def occasion(summary: str) -> Cause:
    """Stands for the cause of a change that no log led to."""
    return Cause(Category.UNKNOWN, False, 1, one_line(summary), "", ())
