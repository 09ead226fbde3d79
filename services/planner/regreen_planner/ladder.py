"""What to try next on a fix: the fixers, then a known case, then a model, and last a revert."""

from collections.abc import Iterator

from regreen_events.checks import Check
from regreen_events.failures import Fault
from regreen_events.fixes import Fix, Guess, Remedy, Stand
from regreen_events.incidents import Incident
from regreen_events.plans import ApplyEdits, ApplyPatch, Mending, Result, RevertCulprit, RunFixer, Way
from regreen_logs.diagnosis import Category

MAX_ROUNDS = 12
TRIES = {Way.KNOWN: 1, Way.MODEL: 3, Way.REVERT: 1}

# When a check fails here for one of these and in the CI for something else, it is our machine that differs.
_SURROUNDINGS = {Category.CONFIG, Category.CREDENTIALS, Category.DEPENDENCY, Category.NETWORK, Category.RESOURCES}


def is_our_fault(incident: Incident, fault: Fault) -> bool:
    return fault.cause.category in _SURROUNDINGS and fault.cause.fingerprint not in incident.fingerprints


def red_checks(incident: Incident, fix: Fix) -> list[Check]:
    """Those that fail with the patch and without it, and not because of our machine."""
    ours = [fault.jobs[0].check for fault in fix.left if is_our_fault(incident, fault)]
    return [
        proof.after.check
        for proof in fix.proofs
        if not (proof.before.passed or proof.before.cut_short or proof.after.passed or proof.after.check in ours)
    ]


def after_round(incident: Incident, fix: Fix, result: Result, faults: list[Fault], remedies: list[Remedy]) -> bool:
    """Tells whether there is more to try."""
    ran = [step for step in fix.todo if isinstance(step, RunFixer)]
    advanced = result.patch != fix.patch
    fix.rounds += 1
    fix.tried = set() if advanced else fix.tried | {step.cause.fingerprint for step in ran}
    fix.touched += [step.check for step in ran if any(edit.cause == step.cause for edit in result.edits)]
    fix.patch, fix.proofs = result.patch, list(result.proofs)
    fix.verdicts = list(result.verdicts) if result.edits else fix.verdicts
    fix.left, fix.for_left = faults, remedies
    fix.edits += result.edits
    fix.refusals = list(dict.fromkeys([*fix.refusals, *result.refusals]))
    untried = [one for one in remedies if Way.FIXER in one.ways and one.cause.fingerprint not in fix.tried]
    if untried and (advanced or ran) and fix.rounds < MAX_ROUNDS and not _came_to_nothing(fix):
        fix.take_on(untried)
        return True
    if guess := fix.guess:
        _keep_or_take_back(fix, guess, result)
    return climb(incident, fix)


def climb(incident: Incident, fix: Fix) -> bool:
    if fix.rounds >= MAX_ROUNDS:
        return False
    if unseen := [one for one in fix.targets if one.check not in fix.checks and not one.check.obstacle]:
        fix.take_on(unseen)
        return True
    for remedy, way in _open_ways(incident, fix):
        if sum(guess.way is way and guess.remedy.check == remedy.check for guess in fix.guesses) < TRIES[way]:
            _begin(incident, fix, remedy, way)
            return True
    return False


def try_edits(fix: Fix, steps: list[Mending]) -> None:
    """For the model's guess that has just begun."""
    fix.todo = list(steps)
    fix.guesses[-1].edits = tuple(edit for step in steps if isinstance(step, ApplyEdits) for edit in step.edits)


def abandon(fix: Fix, reason: str) -> None:
    """Take back the guess that is being tried, and make no more of its kind at its check."""
    if (guess := fix.guess) and guess.fallback:
        fix.go_back_to(guess.fallback)
        guess.fallback, guess.outcome = None, reason
        fix.guesses += [guess] * TRIES[guess.way]
        fix.notes.append(reason)


def _open_ways(incident: Incident, fix: Fix) -> Iterator[tuple[Remedy, Way]]:
    red = [check for check in red_checks(incident, fix) if check not in fix.flaky]
    new_to_the_model = [one for one in fix.for_left if one.cause.fingerprint not in incident.given_up]
    for way, remedies in ((Way.KNOWN, fix.targets), (Way.MODEL, new_to_the_model), (Way.REVERT, fix.targets)):
        if way is not Way.REVERT or not any(proof.holds for proof in fix.proofs):
            yield from ((remedy, way) for remedy in remedies if way in remedy.ways and remedy.check in red)


def _begin(incident: Incident, fix: Fix, remedy: Remedy, way: Way) -> None:
    is_first = not any(guess.way is way and guess.remedy.check == remedy.check for guess in fix.guesses)
    fix.guesses.append(Guess(remedy=remedy, way=way, fallback=fix.stand()))
    fix.todo = []
    if way is Way.KNOWN and remedy.known and remedy.known.patch:
        fix.todo = [ApplyPatch(patch=remedy.known.patch, description=remedy.known.fix, cause=remedy.cause)]
    elif way is Way.MODEL and is_first and (steps := incident.model_edits.get(remedy.cause.fingerprint)):
        try_edits(fix, steps)
    elif way is Way.REVERT and incident.failure.change:
        # A fixer's half-way changes would only get in the revert's way.
        fix.go_back_to(Stand())
        fix.todo = [RevertCulprit(check=remedy.check, since=incident.failure.change.since, cause=remedy.cause)]


def _came_to_nothing(fix: Fix) -> bool:
    """The guess that is being tried was refused or did not apply, so no fixer can finish it."""
    if not ((guess := fix.guess) and guess.fallback):
        return False
    earlier = 0 if guess.way is Way.REVERT else len(guess.fallback.edits)
    return all(edit.way is not guess.way for edit in fix.edits[earlier:])


def _keep_or_take_back(fix: Fix, guess: Guess, result: Result) -> None:
    is_void = _came_to_nothing(fix)
    fallback, guess.fallback = guess.fallback, None
    if fallback is None:
        return
    green_before = [proof.after.check for proof in fallback.proofs if proof.after.passed]
    spoilt = [proof for proof in fix.proofs if proof.after.check in green_before and not proof.after.passed]
    if fix.mends(guess.remedy.check) and not (is_void or spoilt):
        return
    if (own := fix.proof_of(guess.remedy.check)) and own.before.passed:
        fix.flaky.append(guess.remedy.check)
        fix.notes.append("The check has also passed here without any change: it is flaky, so no fix can be proven.")
    proof = spoilt[0] if spoilt else fix.proof_of(guess.remedy.check)
    shown = "\n".join(cited.text for fault in fix.left[:2] for cited in fault.cause.evidence)
    refusal = result.refusals and f"It was refused: {result.refusals[0]}."
    guess.outcome = refusal or f"After it, {proof.doubt if proof else 'the check was not run'}.\n{shown}"
    fix.go_back_to(fallback)
