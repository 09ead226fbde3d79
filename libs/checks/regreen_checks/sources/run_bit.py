"""A script that was committed without its run bit."""

import re
import shlex
from collections.abc import Sequence

from regreen_checks.calls import Call
from regreen_checks.documents import join
from regreen_checks.fix import Fix
from regreen_checks.places import tracked_paths
from regreen_events.checks import Check
from regreen_logs.diagnosis import Cause
from regreen_repo.files import Files
from regreen_tools.fixing import as_operand

_REFUSALS = tuple(
    map(
        re.compile,
        (
            r"(?:^|: |fork/exec )['\"‘]?(?P<path>[^:'\"‘’]+)['\"’]?: [Pp]ermission denied\W*$",  # noqa: RUF001
            r"[Pp]ermission denied: ['\"]?(?P<path>[^:'\"]+)['\"]?$",
            r"\bspawn(?:Sync)? (?P<path>.+) EACCES",
            r"Cannot run program \"(?P<path>[^\"]+)\".*Permission denied",
            r"^Executable `(?P<path>.+)` is not executable",
            r"^(?P<path>[^:]+): has a shebang but is not marked executable",
        ),
    )
)
_RUFF = ("EXE001", "shebang-not-executable")


def refused_paths(cause: Cause) -> list[str]:
    """As the log prints them."""
    lines = [line.strip() for evidence in cause.evidence for line in evidence.text.split("\n")]
    refused = [found["path"] for line in lines for pattern in _REFUSALS if (found := pattern.search(line))]
    return [*refused, *(finding.path for finding in cause.findings if finding.path and finding.code in _RUFF)]


def fix_for(files: Files, check: Check, cause: Cause, calls: Sequence[Call]) -> Fix | None:
    """Writing a file is refused in the same words, so it must start as a script does, or be run by the check."""
    directories = {check.directory, *(call.directory for call in calls)}
    run = {join(call.directory, call.words[0]) for call in calls if "/" in call.words[0]}
    named = {tracked_paths(files).resolve(printed, each) for printed in refused_paths(cause) for each in directories}
    scripts = sorted(path for path in named if path and (path in run or (files.read(path) or b"").startswith(b"#!")))
    if not scripts:
        return None
    command = shlex.join(["chmod", "+x", *map(as_operand, scripts)])
    description = f"make {'a script' if len(scripts) == 1 else f'{len(scripts)} scripts'} executable"
    return Fix(Check(command=command), tuple(scripts), description, command, any_file=True)
