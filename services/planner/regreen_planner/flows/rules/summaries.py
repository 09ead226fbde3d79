"""What is said of a rule once its steps have ended."""

import hashlib
from collections.abc import Callable
from string import ascii_lowercase

from regreen_planner.flows.rules.firings import Firing, Outcome, Task
from regreen_planner.markup import block, code, folded, paragraphs, plain
from regreen_planner.sections import sentence

LOG_LINES = 20
MAX_LOGS = 3


def label_of(*names: str) -> str:
    """A name for a section of the comment or for an issue's topic, which takes only letters."""
    return "".join(ascii_lowercase[byte % 26] for byte in hashlib.sha256("\0".join(names).encode()).digest()[:12])


def summary(firing: Firing, read_blob: Callable[[str], bytes]) -> str:
    title = f"**Rule {code(firing.rule)}**" if firing.rule else "**Request**"
    place = f" on {code(firing.base.branch)} at {code(firing.base.commit[:10])}" if firing.tasks else ""
    logs = [(task, read_blob(task.log)) for task in firing.having(Outcome.FAILED)[:MAX_LOGS] if task.log]
    return paragraphs(
        f"{title} ({plain(firing.cause)}){place}:",
        "\n".join(f"{number}. {_line(task)}" for number, task in enumerate(firing.tasks, 1)),
        sentence(firing.note) if firing.note else None,
        *(folded(f"The end of the output of step {firing.tasks.index(task) + 1}", _tail(log)) for task, log in logs),
    )


def _line(task: Task) -> str:
    outcome = f"**{task.outcome}**" if task.outcome in (Outcome.FAILED, Outcome.REFUSED) else task.outcome
    kind = "Check" if task.step.check else "Workflow"
    return f"{kind} {code(task.step.name)}: {outcome}" + (f" ({plain(task.note)})" if task.note else "")


def _tail(log: bytes) -> str:
    lines = log[-20_000:].decode(errors="replace").rstrip().split("\n")[-LOG_LINES:]
    return block("\n".join(line[:300] for line in lines))
