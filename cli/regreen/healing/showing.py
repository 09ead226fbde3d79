"""What `regreen heal` prints: progress on standard error, the result on standard output."""

import os
import shlex
import sys
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer

from regreen.diagnosing import showing as diagnosis_output
from regreen.healing.healed import Healed, Outcome
from regreen_events.catalog import DiagnosisMade, Event, PlanFinished
from regreen_events.checks import Check
from regreen_logs.terminal import without_controls
from regreen_planner.sections import ENDINGS
from regreen_providers.local.checkout import Head
from regreen_store.dispatch import Handlers, Turn

MAX_DIFF_LINES = 200
MAX_COMMAND = 100
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_VERDICTS = {
    Outcome.FIXED: "Fixed",
    Outcome.DRAFT: "Draft",
    Outcome.REPORTED: "Not fixed",
    Outcome.TRANSIENT: "Transient",
    Outcome.PASSING: "Nothing to fix",
}


@dataclass(frozen=True)
class Progress:
    quiet: bool

    def warn(self, text: str) -> None:
        print(without_controls(text), file=sys.stderr)

    def say(self, text: str) -> None:
        if not self.quiet:
            self.warn(text)

    def healing(self, head: Head) -> None:
        self.say(f"Healing {head.root.name} at {head.commit[:10]} ({head.branch})")

    def running(self, check: Check) -> None:
        self.say(f"  running  {textwrap.shorten(check.command, MAX_COMMAND, placeholder=' ...')}")

    def narrating(self, handlers: Handlers) -> Handlers:
        def narrated(handler: Callable[[Any, Turn], None]) -> Callable[[Event, Turn], None]:
            def handle(event: Event, turn: Turn) -> None:
                for fault in event.faults if isinstance(event, DiagnosisMade | PlanFinished) else ():
                    self.say(f"  red      {fault.cause.category}: {fault.cause.summary}")
                handler(event, turn)

            return handle

        return {kind: narrated(handler) for kind, handler in handlers.items()}


def as_json(healed: Healed) -> dict[str, object]:
    return {
        "outcome": healed.outcome,
        "branch": healed.branch,
        "proven": healed.proven,
        "reason": healed.reason,
        "diagnosis": healed.diagnosis and diagnosis_output.as_json(healed.diagnosis),
        "command": healed.command,
        "sandboxed": healed.sandboxed,
        "incident": healed.incident,
        "patch": healed.patch,
        "by_hand": healed.by_hand,
        "known_cases": [case.model_dump(include={"incident", "fix", "outcome"}) for case in healed.cases],
    }


def as_text(healed: Healed, repo: Path, colour: bool) -> str:
    parts = [diagnosis_output.as_text(healed.diagnosis).rstrip()] if healed.diagnosis else []
    if healed.cases and healed.diagnosis:
        causes = {cause.fingerprint for cause in healed.diagnosis.causes}
        seen = (
            f"{'Seen before' if case.fingerprint in causes else 'A similar failure was seen'} in {case.incident}: "
            f"{case.fix or case.cause or case.summary}, which {ENDINGS[case.outcome]}."
            for case in healed.cases
        )
        parts.append(without_controls("\n".join(dict.fromkeys(seen))))
    if healed.patch:
        parts.append(_diff(healed.patch, colour))
    verdict = [f"{_VERDICTS[healed.outcome]}: {healed.reason}."]
    if healed.branch:
        there = [] if repo.resolve() == Path.cwd() else ["-C", os.fsencode(repo).decode(errors="replace")]
        merge = shlex.join(["git", *there, "merge", healed.branch])
        verdict.append(f"The fix is on {healed.branch}. To take it: {merge}")
    elif healed.by_hand:
        verdict += ["No branch was made. To get the changes above:", *(f"  {command}" for command in healed.by_hand)]
    return "\n" + "\n\n".join([*parts, without_controls("\n".join(verdict))])


def _diff(patch: str, colour: bool) -> str:
    lines = [line[:500] for line in without_controls(patch).rstrip("\n").split("\n")]
    shown = [typer.style(line, fg=_COLOURS.get(line[:1])) if colour else line for line in lines[:MAX_DIFF_LINES]]
    more = [f"... and {len(lines) - MAX_DIFF_LINES} more lines"] if len(lines) > MAX_DIFF_LINES else []
    return "\n".join(shown + more)
