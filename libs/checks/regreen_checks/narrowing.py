"""Cuts a command down to its linters and formatters, where the rest would build, test or cover other packages."""

import re
import shlex
from collections.abc import Sequence

from regreen_checks.calls import Call
from regreen_checks.documents import lies_in
from regreen_checks.installs import install_kind, is_preamble
from regreen_checks.programs import compares_tree, python_linters
from regreen_checks.shell import EACH, is_literal, written
from regreen_checks.task_runners import TASK_RUNNERS

_SOURCE_CHECKS = re.compile(
    r"(prettier|eslint|biome|stylelint|oxlint|markdownlint(-cli2)?|cspell|typos|gofmt|goimports|rustfmt|cargo fmt"
    r"|clang-format[\d-]*|shellcheck|shfmt|terraform fmt|pre-commit run)( |$)"
)
_PLUMBING = {"test", "[", "exit", "xargs", "find", "grep", "printf", "cat", "tee", "wc", "sort", "git", "diff", "which"}


def reads_only_source(call: Call) -> bool:
    """Whether its verdict depends on the files alone, and not on the system, a service or a secret."""
    return call.program in python_linters() or bool(_SOURCE_CHECKS.match(" ".join([call.program, *call.arguments])))


def real_work(calls: Sequence[Call]) -> list[Call]:
    """The calls that do more than wrap, install, print or pass text along."""
    return [
        call
        for call in calls
        if not (call.is_wrapper or call.tolerated or install_kind(call) or is_preamble(call))
        and call.program not in _PLUMBING
    ]


def narrowed(calls: Sequence[Call], failing: Sequence[Call], paths: Sequence[str]) -> tuple[str, str] | None:
    """The command and its folder, or None if the whole costs no more, or if the part cannot stand alone.

    Every linter over the failing files stays, since the fix for one may upset the next.
    """
    work = real_work(calls)
    kept = [call for call in work if reads_only_source(call) and _covers(call, paths)]
    # pre-commit cannot fetch its hooks from inside tox, which has no network by then.
    heavy = any(
        call.program in TASK_RUNNERS or (call.tox_environment and call.program == "pre-commit") for call in calls
    )
    if not (any(call in kept for call in failing) and (heavy or len(kept) < len(work))):
        return None
    # What the step itself runs first may prepare the files.
    if any(not (call.through or reads_only_source(call)) for call in work[: work.index(kept[0])]):
        return None
    if any(map(compares_tree, calls)) or not all(map(_stands_alone, kept)):
        return None
    commands = list(dict.fromkeys((_command(call, calls[0]), call.directory) for call in kept))
    if len({directory for _, directory in commands}) == 1:
        return " && ".join(command for command, _ in commands), commands[0][1]
    return " && ".join(f"(cd {shlex.quote('./' + folder)} && {command})" for command, folder in commands), "."


def _covers(call: Call, paths: Sequence[str]) -> bool:
    return not paths or any(lies_in(path, call.directory) for path in paths)


def _stands_alone(call: Call) -> bool:
    """`gofmt -l` only lists, so its wrapper is what fails."""
    is_whole = all(is_literal(word) and EACH not in word and "{env" not in word for word in call.typed)
    return is_whole and not call.conditional and call.program not in ("gofmt", "goimports", "shfmt")


def _command(call: Call, outermost: Call) -> str:
    own = {name: value for name, value in call.environment.items() if outermost.environment.get(name) != value}
    plain = [f"{name}={shlex.quote(value)}" for name, value in own.items() if name.isidentifier() and is_literal(value)]
    return " ".join([*plain, written(call.typed)])
