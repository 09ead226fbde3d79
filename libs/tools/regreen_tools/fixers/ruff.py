"""Ruff formats, and applies the fixes that it and the repository's settings hold safe."""

import re
from collections.abc import Sequence

from regreen_logs.diagnosis import Category
from regreen_tools.fixers.shared.imports import unused_imports
from regreen_tools.fixers.shared.tasks import repair_by_tasks, tasks_for
from regreen_tools.fixing import Failure, Fixer, Registry, Repair, counted, fixes_for, has, with_options, without

_SILENCING = ("--add-noqa", "--add-ignore")
_CODE = re.compile(r"[A-Z]{1,6}\d{3,4}")
_LONG_LINES = {"E501": "line-too-long", "W505": "doc-line-too-long"}
_IN_WORDS = {"F401": "remove unused imports with ruff", "I001": "sort imports with ruff"}


def _job(arguments: Sequence[str]) -> str:
    """Early versions lint when no subcommand is given."""
    return next((word for word in arguments if word in ("check", "format")), "check")


def _serves(arguments: Sequence[str], category: Category) -> bool:
    return (_job(arguments) == "format") == (category is Category.FORMAT)


def _only_checks(arguments: Sequence[str]) -> bool:
    if _job(arguments) == "format":
        return has(arguments, "--check", "--diff")
    passes_once_fixed = has(arguments, "--fix") and not has(arguments, "--exit-non-zero-on-fix", "--diff")
    return not (passes_once_fixed or has(arguments, "--fix-only", "--exit-zero", "-e", *_SILENCING))


def _repair(failure: Failure) -> Repair:
    if failure.cause.category is Category.FORMAT:
        return Repair(without(failure.arguments, "--check", "--diff"), f"format {counted(failure.paths)} with ruff")
    arguments = without(failure.arguments, "--fix", "--no-fix", "--diff", "--exit-non-zero-on-fix", *_SILENCING)
    codes = {finding.code or "" for finding in failure.cause.findings}
    wrapping = repair_by_tasks(tasks_for(failure, _long_line_codes, imports=False))
    if wrapping and all(map(_long_line_codes, codes)):
        return wrapping
    # Every rule that the repository's own call runs can fail it, so that call needs no narrowing.
    # RUF100 would take the `noqa` comments of all the rules left out for unused.
    if failure.is_guessed and codes and all(map(_CODE.fullmatch, codes)) and "RUF100" not in codes:
        arguments = with_options(arguments, f"--select={','.join(sorted(codes))}")
    return Repair(
        with_options(arguments, "--fix"),
        _IN_WORDS.get(" ".join(codes)) or fixes_for("ruff", failure.cause),
        tasks=wrapping.tasks if wrapping else (),
        spared=[path for path, can_go in unused_imports(failure).items() if not all(can_go.values())],
    )


def _long_line_codes(code: str) -> list[str]:
    return [each for each, name in _LONG_LINES.items() if code in (each, name)]


FIXER = Fixer(
    registry=Registry.PYPI,
    own_checks={Category.LINT: ("check", "--no-fix", "."), Category.FORMAT: ("format", "--check", ".")},
    only_checks=_only_checks,
    repair=_repair,
    suffixes=(".py", ".pyi"),
    serves=_serves,
)
