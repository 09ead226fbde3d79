"""Run a check without the patch and with it."""

from regreen_checks.releases import command_releases
from regreen_events.checks import Check, CheckRun
from regreen_events.plans import Proof, Prove
from regreen_operator.stops import Declined
from regreen_operator.work import Work


def require_harmless(check: Check, work: Work) -> None:
    if not work.forges.settings.allows(work.repo.key):
        raise Declined("the repository is not on the allow-list")
    if work.plan.base.requested:
        return
    for commit in {work.bench.before(), work.bench.after()}:
        if command_releases(work.bench.mirror.files(commit), check.command, check.directory):
            raise Declined("the check deploys or publishes, so it is not run")


def see(work: Work, commit: str, check: Check, repeat: int = 0) -> CheckRun:
    bench = work.bench
    confine = work.must_confine and commit == bench.after()
    return work.witness.see(work.plan.occasion, work.repo, bench.mirror, commit, check, repeat, confine)


def prove(step: Prove, work: Work) -> None:
    """The first pair of runs that proves nothing is the answer."""
    require_harmless(step.check, work)
    for repeat in range(step.times):
        before, after = (see(work, commit, step.check, repeat) for commit in (work.bench.before(), work.bench.after()))
        if after.passed and not before.passed and (before.in_setup or step.check.installs):
            # An install also fails when the network blinks, and then any change would look like its fix.
            before = see(work, work.bench.before(), step.check, step.times + repeat)
        proof = Proof(before=before, after=after, times=repeat + 1)
        work.record(
            "checked",
            before=before,
            after=after,
            times=proof.times,
            base=work.plan.base.commit,
            patch=work.patch,
            doubt=proof.doubt,
        )
        if not proof.holds:
            break
    work.proofs.append(proof)
