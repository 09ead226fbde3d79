"""The ladder, against a made-up repository in which a patch is the set of the changes that it holds."""

import random
from dataclasses import dataclass

import pytest

from regreen_config.policy import Mode, Policy
from regreen_events.checks import Check, CheckRun
from regreen_events.failures import Change, Failure, Fault, JobFailure
from regreen_events.fixes import Fix, Remedy
from regreen_events.forge import Job, Repo, Run, RunRef, Status
from regreen_events.incidents import Incident, State
from regreen_events.plans import ApplyEdits, Edit, Proof, Result, RevertCulprit, RunFixer, TextEdit, Way
from regreen_events.verdicts import Level, Verdict
from regreen_logs.diagnosis import Category, Cause
from regreen_planner import ladder
from regreen_planner.concluding import conclude
from regreen_planner.remedies import with_upgrades
from regreen_store.tables import now

RUN = Run(
    ref=RunRef(ci="local", project="shop", id="1"),
    repo=Repo(host="github", path="acme/shop"),
    workflow="CI",
    status=Status.FAILED,
    branch="main",
    commit="red",
    started_at=now(),
)
WAYS = {RunFixer: Way.FIXER, ApplyEdits: Way.MODEL, RevertCulprit: Way.REVERT}
NEW_PACKAGE = Verdict(level=Level.DRAFT, guard="packages", reason="adds a package", path="")


@dataclass
class Bug:
    name: str
    command: str
    offered: tuple[Way, ...]
    mended_by: Way | None = None
    hidden: bool = False
    """The CI's log does not show it."""
    only_in_ci: bool = False
    half_by_fixer: bool = False

    @property
    def remedy(self):
        cause = Cause(Category.LINT, False, 0.9, self.name, self.name, ())
        return Remedy(cause=cause, check=Check(command=self.command), ways=self.offered, workflow="CI", jobs=("job",))

    @property
    def fault(self):
        failed = JobFailure(job=Job(id="1", name="job", status=Status.FAILED), check=self.remedy.check)
        return Fault(cause=self.remedy.cause, jobs=(failed,))


def changes_in(patch):
    return set((patch or "").split())


def failing(bugs, check, changes):
    return [bug for bug in bugs if bug.command == check.command and bug.name not in changes and not bug.only_in_ci]


def one_round(bugs, fix, verdicts):
    changes, edits = changes_in(fix.patch), []
    for step in fix.todo:
        bug, way = next(bug for bug in bugs if bug.name == step.cause.fingerprint), WAYS[type(step)]
        useless = ({f"half-{bug.name}"} if bug.half_by_fixer else set()) if way is Way.FIXER else {"junk"}
        if new := ({bug.name} if bug.mended_by is way else useless) - changes:
            changes |= new
            edits.append(Edit(way=way, description=bug.name, cause=step.cause))

    def seen(check, changes):
        return CheckRun(
            check=check, commit="", passed=not failing(bugs, check, changes), exit_code=0, seconds=0, log=""
        )

    proofs = [Proof(before=seen(check, set()), after=seen(check, changes)) for check in fix.checks]
    patch = " ".join(sorted(changes)) or None
    left = [bug for check in fix.checks for bug in failing(bugs, check, changes)]
    return Result.model_construct(patch=patch, edits=edits, proofs=proofs, verdicts=verdicts), left


def mend(*bugs, verdicts=()):
    change = Change(since="green", subjects=(), paths=(), diff="")
    failure = Failure(run=RUN, jobs=(), policy=Policy(mode=Mode.FIX), change=change)
    shown = [bug for bug in bugs if not bug.hidden]
    incident = Incident(id="one", opened_at=now(), failure=failure, issue_topic="", state=State.FIXING)
    incident.faults_by_series[RUN.series] = [bug.fault for bug in shown]
    fix = Fix(run=RUN, targets=[bug.remedy for bug in shown])
    fix.take_on(fix.targets)
    more = True
    while more:
        if fix.awaits_edits:
            fix.guess.edits = (TextEdit(path="file", old="old", new="new"),)
            fix.todo = [ApplyEdits(edits=fix.guess.edits, description="", cause=fix.guess.remedy.cause)]
        assert fix.todo or fix.checks
        assert fix.rounds < ladder.MAX_ROUNDS
        result, left = one_round(bugs, fix, verdicts)
        more = ladder.after_round(incident, fix, result, [bug.fault for bug in left], [bug.remedy for bug in left])
    conclude(incident, fix, {})
    return incident, fix


def test_fixers_that_change_nothing_do_not_take_turns_until_no_round_is_left():
    ways = (Way.FIXER, Way.MODEL)

    incident, fix = mend(
        Bug("a", "lint", ways, only_in_ci=True),
        Bug("a-as-seen-here", "lint", ways, Way.MODEL, hidden=True),
        Bug("b", "docs", ways, Way.MODEL),
    )

    assert (incident.state, fix.proven, fix.patch) == (State.PROPOSING, True, "a-as-seen-here b")


def test_a_change_for_a_check_that_never_failed_here_is_not_proven_by_another_check():
    _, fix = mend(
        Bug("a", "style", (Way.FIXER,), Way.FIXER), Bug("b", "lint", (Way.FIXER,), Way.FIXER, only_in_ci=True)
    )

    assert (fix.patch, fix.proven) == ("a b", False)


def test_a_cause_that_is_half_fixed_still_needs_a_person():
    _, fix = mend(Bug("a", "style", (Way.FIXER,), Way.FIXER), Bug("b", "lint", (Way.FIXER,), half_by_fixer=True))

    assert (fix.patch, fix.proven, fix.settled) == ("a half-b", False, {"a"})


def test_a_revert_keeps_what_the_guards_say_of_it():
    _, fix = mend(Bug("a", "test", (Way.REVERT,), Way.REVERT), verdicts=(NEW_PACKAGE,))

    assert fix.cautions == ["it takes back somebody's work", "it adds a package"]


def test_the_formatting_of_a_models_edits_does_not_count_against_the_formatter():
    causes = [Cause(Category.FORMAT, False, 1, "", fingerprint, (), "ruff") for fingerprint in ("", "f00d")]

    assert [Edit(way=Way.FIXER, description="", cause=cause).kind for cause in causes] == ["model", "ruff"]


def test_a_failure_that_a_fix_uncovers_may_be_blamed_on_the_same_new_releases():
    upgrades = {"werkzeug": ("2.3.7", "3.0.0"), "pytest": ("8.4.0", "9.0.0")}
    in_the_ci = Bug("a", "test", ()).fault.model_copy(update={"upgrades": upgrades})

    assert [fault.upgrades for fault in with_upgrades([Bug("b", "test", ()).fault], [in_the_ci])] == [upgrades]


@pytest.mark.parametrize("seed", range(4))
def test_every_climb_ends_with_no_failed_try_in_the_patch_and_no_false_claim(seed):
    chance = random.Random(seed)
    ways = list(WAYS.values())
    for _ in range(50):
        bugs = [
            Bug(
                f"bug{number}",
                chance.choice(["lint", "test", "docs"]),
                tuple(chance.sample(ways, chance.randint(1, 3))),
                chance.choice([*ways, None]),
                hidden=number > 0 and chance.random() < 0.3,
                only_in_ci=chance.random() < 0.1,
                half_by_fixer=chance.random() < 0.2,
            )
            for number in range(chance.randint(1, 4))
        ]

        incident, fix = mend(*bugs)

        changes = changes_in(fix.patch)
        assert "junk" not in changes, bugs
        assert incident.state is State.REPORTED or (incident.state is State.PROPOSING and changes), bugs
        for bug in bugs if incident.state is State.PROPOSING else ():
            check = bug.remedy.check
            if bug.name in fix.settled:
                assert not failing(bugs, check, changes), bugs
            if fix.proven and (bug.name in fix.fingerprints or changes & {bug.name, f"half-{bug.name}"}):
                assert failing(bugs, check, set()), bugs
                assert not failing(bugs, check, changes), bugs
