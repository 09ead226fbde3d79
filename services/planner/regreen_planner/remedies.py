"""Find the check for each cause, and the ways that might mend it. This only reads the repository."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from regreen_checks.calls import trace
from regreen_checks.circumstances import Circumstances
from regreen_checks.declared import declarations
from regreen_checks.fixing import fix_for, has_fixer
from regreen_checks.patched import Patched
from regreen_checks.programs import fixers, runs_tool
from regreen_checks.selecting import select_check
from regreen_checks.triggers import why_not_run
from regreen_config.policy import JobKind
from regreen_events.cases import Case, Outcome
from regreen_events.failures import Culprit, Fault
from regreen_events.fixes import Remedy
from regreen_events.forge import BRANCH_PREFIX, Run
from regreen_events.plans import RunFixer, Way
from regreen_logs.diagnosis import Category, Cause, Finding
from regreen_providers.definitions import pipeline_files
from regreen_providers.forges import Forges
from regreen_repo.building import Conflict
from regreen_repo.files import Files
from regreen_repo.mirror import MissingCommit

# Nothing runs until packages install, a generator's output is checked for types, and any fix may need formatting.
_ORDER = (
    Category.CONFIG,
    Category.LOCKFILE,
    Category.DEPENDENCY,
    Category.GENERATED,
    Category.COMPILE,
    Category.TYPES,
    Category.TEST,
    Category.LINT,
    Category.FORMAT,
)


@dataclass(frozen=True)
class Dispensary:
    forges: Forges
    run: Run
    patch: bytes | None = None
    may_revert: bool = False
    asked: Way | None = None
    """A way that a person wants tried, whatever the cause seems to be."""

    def remedies(self, faults: Iterable[Fault]) -> list[Remedy]:
        wanted = [fault for fault in faults if has_fixer(fault.cause, fault.upgrades) or self._guesses(fault)]
        if not wanted:
            return []
        try:
            patched = Patched(self.forges.mirror_with(self.run), self.run, self.patch)
            files = patched.mirror.files(patched.after())
        except (MissingCommit, Conflict):
            return []
        before_update = patched.mirror.files(self.run.updates_from) if self.run.updates_from else None
        return in_order(filter(None, (self._remedy(files, before_update, fault) for fault in wanted)))

    def _guesses(self, fault: Fault) -> list[Way]:
        """The ways that only a run of the check can vouch for, the cheapest first."""
        if fault.cause.transient or fault.cause.category not in _ORDER:
            return [self.asked] if self.asked else []
        from_outside = fault.blame is not None and fault.blame.culprit is not Culprit.CHANGE
        open_ways = {
            Way.KNOWN: _known_case(fault, self.run) is not None,
            Way.MODEL: self.forges.settings.models.editor is not None,
            Way.REVERT: self.may_revert and not from_outside,
            Way.SUBMITTED: self.asked is Way.SUBMITTED,
        }
        return [way for way, is_open in open_ways.items() if is_open]

    def _remedy(self, files: Files, before_update: Files | None, fault: Fault) -> Remedy | None:
        cause = fault.cause
        jobs = [failed for failed in fault.jobs if failed.kind is JobKind.CHECK]
        if not jobs:
            return None
        paths = [finding.path for finding in cause.findings if finding.path]
        # A leg of a matrix that can run here stands for those that cannot.
        checks = sorted((failed.check for failed in jobs if failed.check), key=lambda check: bool(check.obstacle))
        check = checks[0] if checks else select_check(files, (), cause.tool, cause.category, paths, self.run.definition)
        if check is None:
            return None
        fix = fix_for(files, check, cause, Circumstances(fault.upgrades, before_update))
        ways = [*([Way.FIXER] if fix else []), *([] if check.obstacle else self._guesses(fault))]
        remedy = Remedy(
            cause=cause,
            check=check,
            ways=tuple(ways),
            by_hand=fix.by_hand if fix else "",
            upgrades=fault.upgrades,
            known=_known_case(fault, self.run),
            unprovable=self._why_unprovable(files, jobs[0].job.name, fix.paths if fix else ()),
            workflow=self.run.workflow,
            jobs=tuple(failed.job.name for failed in jobs),
        )
        return remedy if ways else None

    def _why_unprovable(self, files: Files, job: str, changed: Sequence[str]) -> str | None:
        if self.run.repo.is_local or not job:
            return None
        pipeline, definition = pipeline_files(self.forges.ci(self.run.ref), self.run, files)
        return why_not_run(pipeline, definition, job, f"{BRANCH_PREFIX}fix", self.run.branch, True, changed)


def _known_case(fault: Fault, run: Run) -> Case | None:
    same = [case for case in fault.cases if case.fingerprint == fault.cause.fingerprint and case.repo == run.repo.key]
    if any(case.outcome in (Outcome.REJECTED, Outcome.REVERTED) for case in same):
        return None
    return next((case for case in same if case.patch and case.outcome is Outcome.MERGED), None)


def with_upgrades(uncovered: Iterable[Fault], in_the_ci: Iterable[Fault]) -> list[Fault]:
    """Our own run has no green one to compare with, so it shares what was released since the CI's."""
    upgrades = {name: versions for fault in in_the_ci for name, versions in fault.upgrades.items()}
    return [fault.model_copy(update={"upgrades": upgrades | fault.upgrades}) for fault in uncovered]


def in_order(remedies: Iterable[Remedy]) -> list[Remedy]:
    rank = {category: place for place, category in enumerate(_ORDER)}
    return sorted(remedies, key=lambda remedy: rank.get(remedy.cause.category, 0))


def formatting_of(files: Files, paths: Sequence[str], definition: str | None) -> list[RunFixer]:
    """Steps that run the repository's own formatters on these files."""
    calls = [
        call
        for declared in declarations(files, definition)
        for call in trace(files, declared.command, declared.directory, declared.environment).calls
    ]
    steps = []
    for tool, fixer in fixers().items():
        own = [path for path in paths if path.endswith(fixer.suffixes)]
        in_use = Category.FORMAT in fixer.own_checks and any(runs_tool(call, tool, Category.FORMAT) for call in calls)
        if own and in_use and (check := select_check(files, (), tool, Category.FORMAT, own, definition)):
            findings = tuple(Finding(path) for path in own)
            steps.append(RunFixer(check=check, cause=Cause(Category.FORMAT, False, 1, "", "", (), tool, findings)))
    return steps
