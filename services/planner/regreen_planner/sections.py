"""The passages that pull requests, comments and issues share."""

from regreen_events.cases import Case, Outcome, Signal
from regreen_events.checks import CheckRun
from regreen_events.failures import Blame, Culprit, Fault
from regreen_events.forge import Run
from regreen_events.incidents import Incident
from regreen_events.plans import Proof
from regreen_logs.diagnosis import Category, Cause
from regreen_planner import context
from regreen_planner.markup import block, bullets, capitalised, code, folded, link, paragraphs, plain, some

MAX_CAUSES = 5
GUESS_BELOW = 0.5
MAX_PATCH_CHARACTERS = 20_000

ENDINGS = {
    Outcome.DOCUMENTED: "is on record",
    Outcome.GREEN: "turned the check green",
    Outcome.MERGED: "was merged",
    Outcome.REJECTED: "was closed without merging",
    Outcome.REVERTED: "was merged and then reverted",
}


def sentence(reason: str) -> str:
    return f"{plain(capitalised(reason))}."


def failed_run(run: Run) -> str:
    merge = f", merged with {code(run.merged_with[:10])}" if run.merged_with else ""
    return f"{link(code(run.workflow), run.url)} failed on {code(run.branch)} at {code(run.commit[:10])}{merge}."


def cited_lines(cause: Cause) -> str | None:
    lines = [
        f"{number:>6}  {line[:300]}"
        for evidence in sorted(cause.evidence, key=lambda evidence: evidence.start)
        for number, line in enumerate(evidence.text.split("\n"), evidence.start)
    ]
    return block("\n".join(lines)) if lines else None


def past_case(case: Case) -> str:
    reasons = case.match.reasons if case.match else ()
    same = case.match is None or Signal.FINGERPRINT in case.match.by
    what = "The same failure" if same else code(case.summary)
    if case.outcome is Outcome.DOCUMENTED:
        told = [f"{label}: {plain(text)}" for label, text in (("cause", case.cause), ("fix", case.fix)) if text]
        return "; ".join([link(what, case.url), *told])
    ending = f"{ENDINGS[case.outcome]}: {some(list(reasons), 2)}" if reasons else ENDINGS[case.outcome]
    return f"{what}: {link(plain(case.fix or case.cause or 'a report'), case.url)}, which {ending}"


def is_a_guess(cause: Cause) -> bool:
    return cause.category is Category.UNKNOWN or cause.confidence < GUESS_BELOW


def cause_of(fault: Fault, on_base: str | None = None) -> str:
    cause, job = fault.cause, fault.jobs[0].job
    blame, heading = fault.blame, "Possible cause" if is_a_guess(cause) else "Root cause"
    if on_base is not None:
        blame = Blame(culprit=Culprit.BASE, why="it fails in the same way", url=on_base)
    jobs = [failed.job.name for failed in fault.jobs]
    where = link(code(job.name), job.url) + (f" and {len(jobs) - 1} more jobs" if len(jobs) > 1 else "")
    return paragraphs(
        f"**{heading}** ({cause.category}, confidence {cause.confidence:.2f}) in {where}: {code(cause.summary)}",
        cited_lines(cause),
        context.vote(fault.verdict) if fault.verdict else None,
        context.whose_fault(blame) if blame else None,
        context.oddities(fault),
        f"Similar past cases:\n{bullets([past_case(case) for case in fault.cases])}" if fault.cases else None,
    )


def causes(incident: Incident, faults: list[Fault]) -> str:
    shown = [cause_of(fault, incident.on_base.get(fault.cause.fingerprint)) for fault in faults[:MAX_CAUSES]]
    rest = [code(fault.cause.summary) for fault in faults[MAX_CAUSES:]]
    return paragraphs(*shown, f"Also:\n{bullets(rest)}" if rest else None)


def recent_changes(incident: Incident) -> str | None:
    if (change := incident.failure.change) is None:
        return None
    commits = bullets([code(subject) for subject in change.subjects], limit=5)
    files = f"\n\nFiles: {some(list(change.paths), 8)}" if change.paths else ""
    return folded(f"What changed since {change.since[:10]}", commits + files)


def _verdict(run: CheckRun) -> str:
    outcome = "passed" if run.passed else run.cut_short or f"failed with exit code {run.exit_code}"
    tests = f", {run.tests} tests" if run.tests is not None else ""
    return f"{outcome} ({run.seconds:.1f} s{tests})"


def before_and_after(proof: Proof) -> str:
    place = "" if proof.after.check.directory == "." else f" in {code(proof.after.check.directory)}"
    doubt = f" That proves nothing: {plain(proof.doubt)}." if proof.doubt and proof.after.passed else ""
    runs = f"before the change it {_verdict(proof.before)}, and after it {_verdict(proof.after)}"
    again = f" So it went {proof.times} times in a row." if proof.holds and proof.times > 1 else ""
    caveats = "".join(f" {sentence(caveat.removesuffix('.'))}" for caveat in proof.after.check.caveats)
    return f"{code(proof.after.check.command)}{place}: {runs}.{doubt}{again}{caveats}"


def patch_of(patch: bytes) -> str:
    text = patch.decode(errors="replace")
    if len(text) > MAX_PATCH_CHARACTERS:
        return "The patch is too long to show here."
    return folded("The patch", block(text, "diff"))
