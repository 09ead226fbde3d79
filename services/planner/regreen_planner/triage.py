"""What to do with a diagnosis. The first rule that applies decides."""

from collections.abc import Callable

from regreen_config.policy import JobKind, Mode
from regreen_events.fixes import Fix, Remedy
from regreen_events.incidents import Incident, State
from regreen_logs.diagnosis import Category
from regreen_planner import sections
from regreen_planner.records import Past
from regreen_planner.remedies import in_order

Decision = tuple[State, str]

UNDOINGS_TO_STOP_AT = 2
_TURNED_DOWN = "a person closed or reverted the fix for this before, so it is not proposed again"
TAKEN_OVER = "a person, or review feedback, has taken over the pull request, so it is left alone"
OVERTAKEN = "the branch has moved on and has not been seen green since; only its head is fixed or re-run"


def _wanted(incident: Incident) -> list[Remedy]:
    ours_to_fix = incident.fingerprints - incident.on_base.keys() - incident.given_up.keys()
    return in_order(remedy for fingerprint, remedy in incident.remedies.items() if fingerprint in ours_to_fix)


def _gate(incident: Incident, past: Past) -> Decision | None:
    gated = all(fault.cause.category is Category.POLICY for fault in incident.faults)
    if gated and incident.run.pull_request and not incident.failure.guarded_branch:
        return State.NOTED, "a gate failed, and it explains itself"
    return None


def _broken_base(incident: Incident, past: Past) -> Decision | None:
    if incident.fingerprints <= incident.on_base.keys():
        return State.REPORTED, "the base branch is already broken in the same way, so this change is not to blame"
    return None


def _fork(incident: Incident, past: Past) -> Decision | None:
    return (State.REPORTED, "code from a fork is not run") if incident.run.fork else None


def _release(incident: Incident, past: Past) -> Decision | None:
    if all(failed.kind is JobKind.RELEASE for fault in incident.faults for failed in fault.jobs):
        return State.REPORTED, "the job deploys or publishes, so it is neither run nor re-run"
    return None


def _overtaken(incident: Incident, past: Past) -> Decision | None:
    if not incident.run.overtaken:
        return None
    return State.PROPOSED if incident.open_pull else State.REPORTED, OVERTAKEN


def _transient(incident: Incident, past: Past) -> Decision | None:
    if not incident.is_transient or (incident.hint and _wanted(incident)):
        return None
    if (mode := incident.failure.policy.mode) is not Mode.FIX:
        return State.REPORTED, f"the failure looks transient, so a re-run is likely to pass; {mode} mode starts none"
    if incident.reruns_left:
        return State.RERUNNING, "the failure looks transient"
    if incident.reruns:
        again = "a re-run" if incident.reruns == 1 else f"{incident.reruns} re-runs"
        return State.REPORTED, f"the failure looks transient, but it was still there after {again}"
    return State.REPORTED, "the failure looks transient, but no attempt is left for a re-run"


def _no_fixer(incident: Incident, past: Past) -> Decision | None:
    if _wanted(incident):
        return None
    cause = incident.faults[0].cause
    if reason := incident.given_up.get(cause.fingerprint):
        return State.REPORTED, reason
    if sections.is_a_guess(cause):
        return State.REPORTED, "the log does not plainly show why it failed, so it needs a person"
    return State.REPORTED, f"no fixer can mend this {cause.category} failure, so it needs a person"


def _already_proposed(incident: Incident, past: Past) -> Decision | None:
    pull = incident.open_pull
    if pull and pull.taken_over:
        return State.PROPOSED, TAKEN_OVER
    if pull and not pull.stale and {remedy.cause.fingerprint for remedy in _wanted(incident)} <= pull.fix.fingerprints:
        return State.PROPOSED, "the open pull request fixes this"
    return None


def _unwanted(incident: Incident, past: Past) -> Decision | None:
    if incident.run.requested:
        return None
    wanted = {remedy.cause.fingerprint for remedy in _wanted(incident)}
    if wanted & past.turned_down:
        return State.REPORTED, _TURNED_DOWN
    if past.fixed_today >= UNDOINGS_TO_STOP_AT:
        return State.REPORTED, f"this was fixed {past.fixed_today} times within a day, so something keeps undoing it"
    return None


def _spent(incident: Incident, past: Past) -> Decision | None:
    if incident.attempts_left:
        return None
    if not incident.failure.policy.attempts:
        return State.REPORTED, "the policy allows no attempt at a fix"
    return State.REPORTED, f"all {incident.failure.policy.attempts} attempts of this incident are used"


RULES: tuple[Callable[[Incident, Past], Decision | None], ...] = (
    _gate,
    _broken_base,
    _fork,
    _release,
    _overtaken,
    _transient,
    _no_fixer,
    _already_proposed,
    _unwanted,
    _spent,
)


def bar_to_a_patch(incident: Incident, past: Past) -> str | None:
    """Why a patch from outside is not even tried."""
    if incident.fingerprints & past.turned_down:
        return _TURNED_DOWN
    decision = next(filter(None, (rule(incident, past) for rule in (_fork, _release, _overtaken, _spent))), None)
    return decision[1] if decision else None


def triage(incident: Incident, past: Past) -> None:
    decision = next(filter(None, (rule(incident, past) for rule in RULES)), None)
    incident.move(*(decision or (State.FIXING, "a fix is being tried")))
    incident.rerun = incident.run if incident.state is State.RERUNNING else None
    incident.fix = None
    if incident.state is State.FIXING:
        incident.fix = Fix(run=incident.run, targets=_wanted(incident))
        incident.fix.take_on(incident.fix.targets)
