"""Run the loop, and put how it ended into words."""

import io
import re
from collections.abc import Iterable
from dataclasses import replace

from regreen.errors import UsageError
from regreen.healing.healed import Healed, Outcome
from regreen.healing.loop import Loop
from regreen_events.checks import CheckRun
from regreen_events.incidents import Incident
from regreen_logs.diagnosis import Category, Diagnosis, UnreadableLog
from regreen_planner import records
from regreen_store.runs import incident_id
from regreen_tools.diagnose import diagnose

_NOT_FOUND = 127
_SURE = 0.7
_PIPE = re.compile(r"(?<!\|)\|(?!\|)")
_SHELL_PREFIX = re.compile(r"^[/\w]*sh: (line )?\d+: ")


def judge(loop: Loop, logged: Diagnosis | None, left_out: Iterable[str]) -> Healed:
    run, seen = loop.check_head()
    if seen.exit_code == _NOT_FOUND:
        said = loop.store.blob(seen.log).decode().strip().rpartition("\n")[2]
        raise UsageError("; ".join([f"the check cannot be run: {_SHELL_PREFIX.sub('', said)}", *left_out]))
    loop.follow(run)
    if seen.passed:
        healed = Healed(Outcome.PASSING, _why_passing(seen, logged, loop.store.blob(seen.log)), logged)
    else:
        with loop.store.reading() as session:
            healed = _of_incident(records.load(session, incident_id(run)), seen, loop)
    caveats = [caveat[:1].lower() + caveat[1:].rstrip(".") for caveat in seen.check.caveats]
    reason = "; ".join([healed.reason, *caveats, *(() if healed.branch else left_out)])
    return replace(healed, reason=reason, command=seen.check.command, sandboxed=seen.confined)


def _why_passing(seen: CheckRun, logged: Diagnosis | None, output: bytes) -> str:
    reason = "the check passes on HEAD"
    if seen.did_nothing:
        return f"{reason}, though it checked nothing: {seen.did_nothing}"
    if _PIPE.search(seen.check.command) and (failure := _failure_in(output)):
        return f"{reason}, though its output says '{failure}'; a pipe hides a failure unless you `set -o pipefail`"
    return f"{reason}, so the log's failure does not reproduce here" if logged else reason


def _failure_in(output: bytes) -> str | None:
    try:
        cause = diagnose(io.BytesIO(output)).causes[0]
    except UnreadableLog:
        return None
    return cause.summary if cause.confidence >= _SURE else None


def _of_incident(incident: Incident, seen: CheckRun, loop: Loop) -> Healed:
    faults, pull = incident.faults, incident.pull
    fix = pull.fix if pull else incident.fix
    if pull:
        outcome = Outcome.DRAFT if pull.draft else Outcome.FIXED
    else:
        # A command that ran into our own limit would do so again.
        may_pass = not seen.cut_short and all(fault.cause.transient for fault in faults)
        outcome = Outcome.TRANSIENT if may_pass else Outcome.REPORTED
    return Healed(
        outcome,
        "; ".join([incident.reason, *([] if pull else _circumstances(incident, seen))]),
        Diagnosis(tuple(fault.cause for fault in faults), incident.failure.notes),
        incident=incident.id,
        branch=pull.request.branch if pull else None,
        proven=pull is not None and pull.fix.proven,
        patch=loop.store.blob(fix.patch).decode(errors="replace") if fix and fix.patch else None,
        by_hand=tuple(dict.fromkeys(edit.by_hand for edit in fix.edits if edit.by_hand)) if fix else (),
        cases=tuple(case for fault in faults for case in fault.cases),
    )


def _circumstances(incident: Incident, seen: CheckRun) -> list[str]:
    """What a person who knows the command from their own shell would not guess."""
    notes = list(incident.fix.notes) if incident.fix else []
    if seen.cut_short:
        notes.append(f"the command {seen.cut_short} and was ended")
    if seen.in_setup:
        notes.append(f"the check itself never ran: {seen.setup_failure}")
    elif seen.confined and not seen.check.installs and incident.faults[0].cause.category is Category.NETWORK:
        notes.append("note that only steps that install packages have the network in the sandbox")
    return notes
