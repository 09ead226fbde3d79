"""With no lasting database, the forge is the only memory.

Each command opens its own incident, so what the planner names after one is renamed after what is red: a section of the
comment for each workflow, and an issue's topic as the last command left it.
"""

import re
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import islice

from regreen_config.flows import Flow
from regreen_events.catalog import PlanFinished, PlanMade, RunPassed, ThreadStirred
from regreen_events.forge import PullState, Run
from regreen_events.plans import Comment, Plan, RaiseIssue, Step
from regreen_events.threads import Issue, Thread, ThreadKind
from regreen_operator.authorship import Post
from regreen_operator.comments import STATUS, mark
from regreen_planner.flows.rules.occasions import event_of, occasion_of
from regreen_planner.flows.rules.summaries import label_of
from regreen_planner.markup import code, link, paragraphs
from regreen_providers.reading import CodeHost
from regreen_providers.writing import HostWriter
from regreen_store.dispatch import Handlers, Turn
from regreen_store.runs import chain_of
from regreen_store.tables import now

NOTE = (
    "Regreen runs here with no lasting database, so it remembers no incident, "
    "and starts no fix, re-run or model call. REGREEN_DATABASE_URL gives it one."
)
MAX_ISSUES = 300
CLOSED_FOR = timedelta(days=1)
"""An issue that a person has closed stands for its failure for as long as red runs come at least this often."""

_RED = re.compile(r"<!-- red:([a-z ]*) -->")


def _family(run: Run) -> str:
    return f"ci{label_of(run.line, run.series)}"


@dataclass(frozen=True)
class Forgetful:
    handlers: Handlers
    host: CodeHost
    writer: HostWriter
    _as_planned: dict[str, Plan | None] = field(default_factory=dict)

    def wrapped(self) -> Handlers:
        return {
            **self.handlers,
            ThreadStirred: self._stirred,
            PlanMade: self._renamed,
            PlanFinished: self._named_back,
            RunPassed: self._passed,
        }

    def _stirred(self, event: ThreadStirred, turn: Turn) -> None:
        kind = event_of(event.news) if event.flow is Flow.RULES else None
        if kind and (doubt := occasion_of(kind, event.news).doubt):
            turn.skip("event rules", f"{doubt}, and the limit on such events needs a database")
        else:
            self.handlers[ThreadStirred](event, turn)

    def _renamed(self, event: PlanMade, turn: Turn) -> None:
        plan = event.plan
        if self._as_planned.setdefault(plan.id, plan):
            plan = plan.model_copy(update={"steps": tuple(self._lasting(step, plan) for step in plan.steps)})
        self.handlers[PlanMade](event.model_copy(update={"plan": plan}), turn)

    def _named_back(self, event: PlanFinished, turn: Turn) -> None:
        """The planner would take its own words to be still unsaid."""
        if plan := self._as_planned[event.result.plan.id]:
            result = event.result.model_copy(update={"plan": plan})
            self.handlers[PlanFinished](event.model_copy(update={"result": result}), turn)

    def _lasting(self, step: Step, plan: Plan) -> Step:
        run = plan.base if isinstance(plan.base, Run) else None
        if isinstance(step, Comment) and step.section == STATUS and run:
            return step.model_copy(update={"section": _family(run)})
        if isinstance(step, Comment) and step.section == Flow.COMMANDS and step.body:
            return step.model_copy(update={"body": paragraphs(step.body, NOTE)})
        if not isinstance(step, RaiseIssue):
            return step
        family = _family(run) if run else step.topic.rpartition("-")[0]
        earlier = self._issue_of(plan.base.repo.path, family)
        red = "".join(f" {label_of(job.name)}" for job in (run.failed_jobs if run else [])[:100])
        body = step.body if step.resolved else f"<!-- red:{red} -->\n{step.body}"
        # The time, since the same commit may fail again after it has passed.
        topic = earlier[0] if earlier else f"{family}-{now():%Y%m%d%H%M%S%f}"
        return step.model_copy(update={"topic": topic, "body": body})

    def _issue_of(self, path: str, family: str) -> tuple[str, Issue] | None:
        """The topic and the issue of a red spell that is not known to be over."""
        start, _, end = mark("\0").partition("\0")
        for issue in islice(self.writer.own_issues(path), MAX_ISSUES):
            if found := re.match(rf"{start}({family}-\w+){end}", issue.body):
                is_recent = issue.changed_at is not None and now() - issue.changed_at < CLOSED_FOR
                dismissed = is_recent and _RED.search(issue.body) and not Post(issue.body).is_edited
                return (found[1], issue) if issue.open or dismissed else None
        return None

    def _passed(self, event: RunPassed, turn: Turn) -> None:
        run = event.run
        text = f"The failure is gone: {link(code(run.workflow), run.url)} passed at {code(run.commit[:10])}."
        steps = [*self._clearing_comment(run, text), *self._closing_issue(run, text)]
        with turn.finish() as transaction:
            if not steps:
                transaction.skip(run.repo.key, f"run {run.url}", "it passed, and no report of ours waits for that")
                return
            name = chain_of(run)
            self._as_planned[name] = None
            plan = Plan(id=name, incident=name, made_at=now(), base=run, occasion=name, steps=tuple(steps))
            transaction.emit(PlanMade(repo=run.repo, plan=plan))

    def _clearing_comment(self, run: Run, text: str) -> list[Step]:
        pulls = [run.pull_request] if run.pull_request else self.host.pull_requests_from(run.repo.path, run.branch)
        section = mark(f"section {_family(run)}")
        return [
            Comment(number=pull.number, section=_family(run), body=text)
            for pull in pulls
            if pull.state is PullState.OPEN
            for comment in self.writer.own_comments(Thread(run.repo.path, ThreadKind.PULL_REQUEST, pull.number))
            if section in comment.body
        ]

    def _closing_issue(self, run: Run, text: str) -> list[Step]:
        """Only once the jobs that were red have run and passed."""
        if run.fork or (found := self._issue_of(run.repo.path, _family(run))) is None:
            return []
        topic, issue = found
        red = _RED.search(issue.body)
        if red and not set(red[1].split()) <= set(map(label_of, run.passed_jobs)):
            return []
        return [RaiseIssue(topic=topic, title=issue.title, body=text, resolved=True)]
