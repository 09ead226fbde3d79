"""Run a check without the patch and with it."""

from regreen_checks.patched import Patched
from regreen_checks.releases import command_releases
from regreen_events.checks import Check, CheckRun
from regreen_events.plans import Proof, Prove, RunCheck
from regreen_operator.stops import Declined
from regreen_operator.work import Work


def require_harmless(check: Check, work: Work, asked_by: str | None = None) -> None:
    if not work.forges.settings.allows(work.repo.key):
        raise Declined("the repository is not on the allow-list")
    if work.plan.base.requested or work.is_writer(asked_by):
        return
    for commit in {work.bench.before(), work.bench.after()}:
        if command_releases(work.bench.mirror.files(commit), check.command, check.directory):
            raise Declined("the check deploys or publishes, so it is not run")


def see(work: Work, commit: str, check: Check, repeat: int = 0, patched: bool = False) -> CheckRun:
    bench = work.bench
    confine = work.must_confine and (patched or commit == bench.after())
    return work.witness.see(work.plan.occasion, work.repo, bench.mirror, commit, check, repeat, confine)


def run_check(step: RunCheck, work: Work) -> None:
    require_harmless(step.check, work, step.asked_by)
    work.runs.append(see(work, work.bench.after(), step.check))
    work.record("check ran", run=work.runs[-1], base=work.plan.base.commit, patch=work.patch, asked_by=step.asked_by)


def prove(step: Prove, work: Work) -> None:
    """The first pair of runs that proves nothing is the answer."""
    require_harmless(step.check, work)
    bench, given = work.bench, step.given is not None
    start = (
        Patched(bench.mirror, bench.base, work.turn.store.blob(step.given)).after() if step.given else bench.before()
    )
    for repeat in range(step.times):
        before, after = (see(work, commit, step.check, repeat, given) for commit in (start, bench.after()))
        if after.passed and not before.passed and (before.in_setup or step.check.installs):
            # An install also fails when the network blinks, and then any change would look like its fix.
            before = see(work, start, step.check, step.times + repeat, given)
        proof = Proof(before=before, after=after, times=repeat + 1)
        work.record(
            "checked",
            before=before,
            after=after,
            times=proof.times,
            base=work.plan.base.commit,
            patch=work.patch,
            given=step.given,
            doubt=proof.doubt,
        )
        if not proof.holds:
            break
    work.proofs.append(proof)
