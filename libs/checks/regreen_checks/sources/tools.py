"""Turns the repository's own call of a failing formatter or linter into its fixing form."""

import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from regreen_checks.building import check_for
from regreen_checks.calls import Call
from regreen_checks.documents import lies_in
from regreen_checks.fix import Fix, as_script, as_typed
from regreen_checks.places import tracked_paths
from regreen_checks.programs import fixers, tool_of, usual_directory, usual_program
from regreen_checks.shell import EACH, written
from regreen_checks.sources import mender
from regreen_checks.sources.commands import command_for, in_place_of
from regreen_events.checks import Check
from regreen_logs.diagnosis import Cause, Finding
from regreen_repo.files import Files
from regreen_tools.fixing import NAMED_FILES, Failure, Fixer, Registry, Repair


def calls_of(tool: str, cause: Cause, calls: Sequence[Call]) -> list[Call]:
    """Those that run the tool on the job that failed. One that cannot fail counts only if there is no other."""
    fixer = fixers()[tool]
    found = [call for call in calls if tool_of(call) == tool and fixer.serves(call.arguments, cause.category)]
    found = [call for call in found if not {"--version", "-V", "--help"} & set(call.arguments)]
    found = [call for call in found if cause.category in fixer.own_checks]
    return [call for call in found if not (call.tolerated or "--exit-zero" in call.arguments)] or found


def fix_by(files: Files, check: Check, cause: Cause, calls: Sequence[Call], *, are_set_up: bool) -> Fix | None:
    """`are_set_up` if the check's own set-up provides the programs of these calls."""
    return _fix(files, check, cause, calls, _findings(files, cause, calls), are_set_up, is_guessed=False)


def fix_unseen(files: Files, check: Check, cause: Cause, tool: str) -> Fix | None:
    """For a tool that the command does not show. Its excludes are unknown, so it gets the named files alone."""
    fixer = fixers()[tool]
    if not (findings := _findings(files, cause, [Call((tool,), check.directory)])):
        return None
    usual = [word for word in fixer.own_checks[cause.category] if word not in (".", NAMED_FILES)]
    words = (usual_program(fixer), *usual, *[EACH] * (not fixer.manifest))
    call = Call(words, usual_directory(files, tool, list(findings)), check.environment)
    return _fix(files, check, cause, [call], findings, are_set_up=False, is_guessed=True)


def _findings(files: Files, cause: Cause, calls: Sequence[Call]) -> dict[str, list[Finding]]:
    tracked, found = tracked_paths(files), defaultdict(list)
    directories = {call.directory for call in calls}
    for finding in cause.findings:
        for path in {tracked.resolve(finding.path, each) for each in directories if finding.path}:
            if path:
                found[path].append(finding)
    return dict(sorted(found.items()))


def _fix(
    files: Files,
    check: Check,
    cause: Cause,
    calls: Sequence[Call],
    findings: Mapping[str, Sequence[Finding]],
    are_set_up: bool,
    is_guessed: bool,
) -> Fix | None:
    if not findings and any(finding.path for finding in cause.findings):
        return None
    failure = Failure(cause, (), list(findings), files.read, files.paths(), findings, is_guessed=is_guessed)
    reaching = [call for call in calls if any(lies_in(path, call.directory) for path in findings)] or calls
    repairs = [(call, repair) for call in reaching if (repair := _repair(failure, call))]
    if not repairs:
        return None
    own = [(call, repair.arguments) for call, repair in repairs if repair.arguments]
    typed = [(_typed(call, arguments), call.directory) for call, arguments in own]
    ready = None
    if own:
        command, directory = as_script([(command_for(call, words, check), call.directory) for call, words in own])
        if are_set_up and not findings and all(map(_is_fed, reaching)):
            command, directory = _fixing_what_is_fed(check, own), check.directory
        if are_set_up:
            ready = in_place_of(files, check, reaching, command, directory)
        else:
            ready = check_for(files, command, directory, check.environment)
    first = repairs[0][1]
    if first.tasks or not ready:
        ready, typed = mender.before(ready, first.tasks), [*mender.by_hand(first.tasks, check), *typed]
    # A tool that names no file, or not all, changes only those that it would have named.
    named = findings if findings and all(_fixer(call).names_all for call, _ in repairs) else files.paths()
    return Fix(ready, tuple(path for path in named if path not in first.spared), first.description, as_typed(typed))


def _repair(failure: Failure, call: Call) -> Repair | None:
    """The named files take the place of those that a loop or `xargs` would supply."""
    failure = replace(failure, program=call.program, directory=call.directory)
    arguments = [word for word in call.arguments if EACH not in word]
    if len(arguments) < len(call.arguments):
        arguments += failure.operands() or ["."]
    return _fixer(call).repair(replace(failure, arguments=arguments))


def _is_fed(call: Call) -> bool:
    """Whether a loop or `xargs` gives it its files, and it is found on the PATH that the check starts with."""
    is_found_elsewhere = call.typed[0] != call.program or call.tox_environment or "npm" in call.through
    return any(EACH in word for word in call.arguments) and not is_found_elsewhere


def _fixing_what_is_fed(check: Check, repairs: Sequence[tuple[Call, Sequence[str]]]) -> str:
    """No file was named. So the check is run again, with a stand-in for the tool that first fixes what it is given."""
    lines = ['stand_ins=$(mktemp -d "$HOME/.stand-ins-XXXXXX")']
    for call, arguments in repairs:
        patterns, fixing = "|".join(f"*{each}" for each in _fixer(call).suffixes), [w for w in arguments if w != "."]
        script = [
            "#!/usr/bin/env bash",
            'PATH=${PATH//"${0%/*}:"}',
            f'for word; do case $word in {patterns}) {written([call.program, *fixing])} "$word" >&2;; esac; done',
            f'exec {shlex.quote(call.program)} "$@"',
        ]
        lines.append(f"printf '%s\\n' {shlex.join(script)} > \"$stand_ins\"/{shlex.quote(call.program)}")
    return "\n".join([*lines, 'chmod +x "$stand_ins"/*', 'PATH="$stand_ins:$PATH"', "set +e", check.command])


def _typed(call: Call, arguments: Sequence[str]) -> str:
    if _fixer(call).registry is Registry.NPM and call.typed[0] == call.program:
        call = replace(call, words=("npx", *call.words))
        return command_for(call, [call.arguments[0], *arguments])
    return command_for(call, arguments)


def _fixer(call: Call) -> Fixer:
    return fixers()[str(tool_of(call))]
