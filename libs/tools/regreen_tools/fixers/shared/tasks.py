"""Turns a Python linter's findings into tasks for the mender."""

import re
from collections.abc import Callable, Iterable

from regreen_tools.fixers.shared.imports import unused_imports
from regreen_tools.fixing import Failure, Repair
from regreen_tools.mender.task import Task

_LONG_LINES = ("E501", "B950", "W505")

_WHITE_SPACE = re.compile(r"E(?:101|[123]\d\d|401|502|70[1-4])|W(?:191|29[123]|391|50[34])")
_REWRITES = {
    **{code: code for code in ("F541", "W605", "E713", "E714", "B009", "B010", "PIE790", "UP004", "UP025", "UP034")},
    "C812": "COM812",
    "C813": "COM812",
    "C815": "COM812",
    "C816": "COM812",
    "C819": "COM819",
}
"""Those of ruff's fixes that keep the behaviour and depend on no setting."""
_IMPORT_ORDER = ("I001", "I003", "I004", "I005")
_LENGTHS = re.compile(r"\((\d{1,6})(?: > |/)(\d{2,4})\b")


def tasks_for(failure: Failure, codes_of: Callable[[str], Iterable[str]], imports: bool = True) -> list[Task]:
    """`codes_of` gives what a finding's code would be for flake8."""
    tasks, unused = [], unused_imports(failure) if imports else {}
    for path in [path for path in failure.paths if path.endswith((".py", ".pyi", ".pyw")) or _is_script(failure, path)]:
        task, codes = Task(path), set()
        for finding in failure.findings.get(path, ()):
            codes |= (own := set(codes_of(finding.code or "")))
            if own.intersection(_LONG_LINES) and (lengths := _LENGTHS.search(finding.message)):
                task.reported_lengths = sorted({*task.reported_lengths, int(lengths[1])})
                setattr(task, "prose_limit" if "W505" in own else "code_limit", int(lengths[2]))
        task.white_space = sorted(filter(_WHITE_SPACE.fullmatch, codes))
        task.rewrites = sorted({_REWRITES[code] for code in codes if code in _REWRITES})
        task.sort_imports = not codes.isdisjoint(_IMPORT_ORDER)
        task.unused_imports = [name for name, can_go in unused.get(path, {}).items() if can_go]
        if task != Task(path):
            tasks.append(task)
    return tasks


def repair_by_tasks(tasks: list[Task]) -> Repair | None:
    jobs = {
        "remove unused imports": any(task.unused_imports for task in tasks),
        "wrap long lines": any(task.reported_lengths for task in tasks),
        "sort imports": any(task.sort_imports for task in tasks),
        "mend white space": any(task.white_space for task in tasks),
        "tidy the syntax": any(task.rewrites for task in tasks),
    }
    named = [job for job, is_needed in jobs.items() if is_needed]
    description = " and ".join(named) if len(named) < 3 else f"{named[0]}, {named[1]} and more"
    return Repair((), description, tasks=tasks) if tasks else None


def _is_script(failure: Failure, path: str) -> bool:
    return bool(re.match(rb"#!.*python", failure.read(path) or b""))
