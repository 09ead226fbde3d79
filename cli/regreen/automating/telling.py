"""What `regreen ci` prints: a line for each thing that it found, did or left."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import func, select

from regreen_events.catalog import CheckStillFails, DiagnosisMade, Event, PlanFinished
from regreen_events.forge import Repo
from regreen_events.plans import Comment, RaiseIssue, Result, StopKind
from regreen_logs.terminal import on_one_line
from regreen_store import ledger
from regreen_store.dispatch import Handlers, Turn
from regreen_store.store import Store
from regreen_store.tables import SkipRow


@dataclass
class Teller:
    store: Store
    repo: Repo
    as_json: bool
    failed: bool = False
    """Regreen could not do its own work. A red check is a finding, and no such failure."""
    _last_skip: int = field(init=False)

    def __post_init__(self) -> None:
        with self.store.reading() as session:
            self._last_skip = session.scalar(select(func.max(SkipRow.position))) or 0

    def say(self, kind: str, text: str) -> None:
        """A runner obeys a line that starts with `::` or holds `##[`, so outside text makes neither."""
        text = on_one_line(self.store.redact(text)).replace("##[", "## [")
        self.failed |= kind == "failed"
        print(json.dumps({"kind": kind, "text": text}) if self.as_json else f"{kind:9}  {text}", flush=True)

    def narrating(self, handlers: Handlers) -> Handlers:
        def narrated(handler: Callable[[Any, Turn], None]) -> Callable[[Event, Turn], None]:
            def handle(event: Event, turn: Turn) -> None:
                handler(event, turn)
                if isinstance(event, DiagnosisMade):
                    for fault in event.faults:
                        self.say(
                            "diagnosed", f"{fault.jobs[0].job.name}: {fault.cause.category}: {fault.cause.summary}"
                        )
                elif isinstance(event, PlanFinished | CheckStillFails):
                    self._deeds(event.result)
                self.skips()

            return handle

        return {kind: narrated(handler) for kind, handler in handlers.items()}

    def skips(self) -> None:
        new = select(SkipRow).filter_by(repo=self.repo.key).where(SkipRow.position > self._last_skip)
        with self.store.reading() as session:
            for row in session.scalars(new.order_by(SkipRow.position)):
                self._last_skip = row.position
                self.say(
                    "skipped", row.reason if row.subject.startswith("delivery") else f"{row.subject}: {row.reason}"
                )

    def _deeds(self, result: Result) -> None:
        for run in result.runs:
            self.say("checked", f"{run.check.command}: {'passed' if run.passed else 'failed'}")
        with self.store.reading() as session:
            entries = ledger.read(session, result.plan.incident)
        writes = [one.data for one in entries if one.kind == "writing" and one.data["plan"] == result.plan.id]
        # The intent is on record before the write, so the last one of a plan that stopped may not have happened.
        for write in writes[: -1 if result.stop else None]:
            details = (str(write[name]) for name in ("number", "title", "workflow", "branch") if write.get(name))
            self.say("wrote", ": ".join([write["what"], *details]))
        stop = result.stop
        if (
            stop
            and stop.kind is StopKind.REFUSED
            and isinstance(result.plan.steps[result.steps_done], Comment | RaiseIssue)
        ):
            self.say("failed", stop.reason)
        elif not (stop or writes) and isinstance(step := result.plan.steps[0], Comment | RaiseIssue):
            self.say("kept", f"the {'comment' if isinstance(step, Comment) else 'issue'} needs no change")
