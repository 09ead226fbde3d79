"""Installs `regreen_tools.mender` in the sandbox, and gives it its tasks."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from importlib import resources

from regreen_checks.documents import relative
from regreen_checks.fix import in_folder
from regreen_checks.preparation import HOME, tool_environment
from regreen_events.checks import Check, SetupStep
from regreen_tools import mender
from regreen_tools.fixing import as_operand
from regreen_tools.mender.task import Task

_ENVIRONMENT = f"{HOME}/mender"


def before(check: Check | None, tasks: Sequence[Task]) -> Check:
    """The mender, run before the check's command if there is one."""
    listed = json.dumps([{name: value for name, value in asdict(task).items() if value} for task in tasks])
    command = f"{_ENVIRONMENT}/bin/python -I -m {mender.__name__} <<< {shlex.quote(listed)}"
    if check is None:
        return Check(command=command, setup=(_installation(),))
    command = f"(cd {relative('.', check.directory)} && {command})\n{check.command}"
    return check.model_copy(update={"command": command, "setup": (*check.setup, _installation())})


def by_hand(tasks: Sequence[Task], check: Check) -> list[tuple[str, str]]:
    """The tools' own commands that come nearest. No tool wraps only the lines that failed."""
    if any(task.reported_lengths for task in tasks):
        return [(shlex.join(["regreen", "heal", ".", "--run", in_folder(check.command, check.directory)]), ".")]
    fixes = sorted({code for task in tasks for code in [*task.rewrites, *["F401"] * bool(task.unused_imports)]})
    white_space = sorted({code for task in tasks for code in task.white_space})
    commands = {
        f"ruff check --isolated --fix --select {','.join(fixes)}": [t for t in tasks if t.rewrites or t.unused_imports],
        "isort": [task for task in tasks if task.sort_imports],
        f"autopep8 --in-place --select {','.join(white_space)}": [task for task in tasks if task.white_space],
    }
    return [
        (f"{command} {shlex.join(as_operand(task.path) for task in chosen)}", ".")
        for command, chosen in commands.items()
        if chosen
    ]


@cache
def _installation() -> SetupStep:
    folder = mender.__name__.replace(".", "/")
    lines = [
        tool_environment(_ENVIRONMENT, mender.PACKAGES),
        f"cd {_ENVIRONMENT}/lib/*/site-packages && mkdir -p {folder}",
    ]
    for file in sorted(resources.files(mender).iterdir(), key=lambda file: file.name):
        if file.name.endswith(".py"):
            lines.append(f"printf %s {shlex.quote(file.read_text(encoding='utf-8'))} > {folder}/{file.name}")
    return SetupStep(command="\n".join(lines), keeps=(_ENVIRONMENT,))
