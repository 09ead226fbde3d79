"""What becomes of a fix once there is nothing more to try: a pull request, a draft or a report."""

from collections.abc import Iterable, Mapping

from regreen_config.policy import Mode
from regreen_events.checks import Check, CheckRun
from regreen_events.fixes import Fix, Remedy
from regreen_events.incidents import Incident, State
from regreen_events.plans import Way
from regreen_events.verdicts import Level
from regreen_planner.ladder import is_our_fault, red_checks
from regreen_planner.trust import Trust

READY = 0.9
WORTH_A_DRAFT = 0.6


def conclude(incident: Incident, fix: Fix, trust: Mapping[str, Trust]) -> None:
    fix.todo, fix.held_for, fix.approval = [], "", None
    unmended = [one for one in fix.targets if not _is_helped(fix, one)]
    goes_on_without = bool(fix.patch) and len(unmended) < len(fix.targets)
    # Fixers cost nothing and run again on the next red commit. A model is not paid twice for one cause.
    beyond_us = [one for one in unmended if goes_on_without or not {Way.FIXER, Way.SUBMITTED} & set(one.ways)]
    for remedy in [*beyond_us, *(one for one in fix.for_left if one.check in _put_to_a_model(fix))]:
        incident.given_up[remedy.cause.fingerprint] = _why_no_patch(fix)
    if goes_on_without:
        _leave_out(fix, unmended)
    fix.half_done = {one.cause.fingerprint for one in fix.targets if one.check in red_checks(incident, fix)}
    earned = {} if incident.run.requested else {edit.kind: trust[edit.kind] for edit in fix.edits if edit.kind in trust}
    fix.cautions = _cautions(incident, fix, earned)
    incident.move(*_verdict(incident, fix, earned))


def _is_helped(fix: Fix, target: Remedy) -> bool:
    return fix.mends(target.check) or (Way.FIXER in target.ways and target.check in fix.touched)


def _put_to_a_model(fix: Fix) -> list[Check]:
    return [guess.remedy.check for guess in fix.guesses if guess.way is Way.MODEL]


def _leave_out(fix: Fix, targets: list[Remedy]) -> None:
    """A check for which the patch changes something stays, or that change would pass for proven."""
    fix.targets = [target for target in fix.targets if target not in targets]
    dropped = [target.check for target in targets if target.check not in fix.touched]
    fix.checks = [check for check in fix.checks if check not in dropped]
    fix.proofs = [proof for proof in fix.proofs if proof.after.check not in dropped]
    fix.left = [fault for fault in fix.left if fault.jobs[0].check not in dropped]


def _cautions(incident: Incident, fix: Fix, earned: Mapping[str, Trust]) -> list[str]:
    cautions = [str(verdict) for verdict in fix.verdicts]
    if Way.REVERT in fix.ways:
        cautions.insert(0, "it takes back somebody's work")
    elif Way.SUBMITTED in fix.ways:
        cautions.append("it was submitted from outside Regreen")
    elif Way.MODEL in fix.ways and not cautions and not (fix.models_agree and _confidence(fix) >= READY):
        cautions.append("a model wrote it, and no agreement of models vouches for it")
    return cautions + [f"people here often turn down fixes of this kind ({kind})" for kind in earned]


def _confidence(fix: Fix) -> float:
    return min(edit.cause.confidence for edit in fix.edits if edit.way is Way.MODEL)


def _verdict(incident: Incident, fix: Fix, earned: Mapping[str, Trust]) -> tuple[State, str]:
    if (pull := incident.open_pull) and (fix.run.commit, fix.patch) == (pull.fix.run.commit, pull.fix.patch):
        return State.PROPOSED, "no fixer could improve on the pull request"
    if fix.patch is None:
        return State.REPORTED, _why_no_patch(fix)
    if fix.proven:
        reason = "the check failed before the change and passed after it"
    elif not incident.run.requested and _cannot_be_checked_here(incident, fix):
        reason = f"the failure cannot be reproduced here ({fix.obstacle or _difference(fix)})"
        if unprovable := next(filter(None, (target.unprovable for target in fix.targets)), None):
            return State.REPORTED, f"{reason}, and the CI would not prove a fix: {unprovable}"
        reason += ", so the real CI must prove the fix"
    elif any(proof.holds for proof in fix.proofs):
        reason = "the change mends only some of the failing checks"
    else:
        whose = "submitted" if Way.SUBMITTED in fix.ways else "fixer's"
        return State.REPORTED, f"the {whose} changes are not enough: {_doubt(fix)}"
    if bar := _bar(incident, fix, earned):
        return State.REPORTED, f"{reason}; {bar}"
    return State.PROPOSING, f"{reason}; it is a draft because {fix.cautions[0]}" if fix.cautions else reason


def _bar(incident: Incident, fix: Fix, earned: Mapping[str, Trust]) -> str | None:
    if Way.SUBMITTED in fix.ways and not fix.proven:
        return "a submitted patch is only proposed once it is proven"
    if (mode := incident.failure.policy.mode) is not Mode.FIX:
        return f"{mode} mode opens no pull request"
    if kind := next((kind for kind, trust in earned.items() if trust is Trust.REPORT), None):
        return f"it is only shown, since people here keep turning down fixes of this kind ({kind})"
    if Way.MODEL in fix.ways and not fix.verdicts and _confidence(fix) < WORTH_A_DRAFT:
        return "it is only shown, since a model wrote it for a cause that is far from sure"
    held = [verdict for verdict in fix.verdicts if verdict.level is Level.HOLD]
    if held and not incident.repo.is_local:
        fix.held_for = str(held[0])
        return f"it is only shown until it is approved, since {held[0]} and a push would start the CI with its secrets"
    return None


def _why_no_patch(fix: Fix) -> str:
    if fix.refusals:
        return f"the fix was refused: {fix.refusals[-1]}"
    if fix.proofs and all(proof.before.passed for proof in fix.proofs):
        return "the check passes here, so there is nothing to prove a fix by and it needs a person"
    if (failed := _setup_failure(proof.before for proof in fix.proofs)) and not fix.run.requested:
        return f"{failed}; so it needs a person"
    if _put_to_a_model(fix):
        return "the model found no change that makes the check pass, so it needs a person"
    if any(Way.FIXER in target.ways for target in fix.targets):
        return "the fixer changed nothing, so it needs a person"
    return f"no fixer can mend this {fix.targets[0].cause.category} failure, so it needs a person"


def _setup_failure(runs: Iterable[CheckRun]) -> str | None:
    return next(filter(None, (run.setup_failure for run in runs)), None)


def _doubt(fix: Fix) -> str:
    doubt = next((proof.doubt for proof in fix.proofs if proof.doubt), fix.obstacle or "")
    return f"{doubt} ({fix.left[0].cause.summary})" if fix.left else doubt


def _difference(fix: Fix) -> str:
    if not fix.left:
        return "the check passes here"
    if failed := _setup_failure(proof.after for proof in fix.proofs):
        return failed
    return f"here it fails with: {fix.left[0].cause.summary}"


def _cannot_be_checked_here(incident: Incident, fix: Fix) -> bool:
    ours = all(is_our_fault(incident, fault) for fault in fix.left)
    return ours and all(proof.holds or proof.before.passed == proof.after.passed for proof in fix.proofs)
