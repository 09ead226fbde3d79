"""Tell the failures that a change brings from those that were there before."""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from regreen_checks.suites import Suite
from regreen_config.rules import Rules
from regreen_events.checks import CheckRun
from regreen_events.plans import hollowness
from regreen_logs.diagnosis import Cause, UnreadableLog
from regreen_logs.fingerprint import fingerprint
from regreen_logs.team_rules import TeamRule
from regreen_planner.markup import bullets, code, one_line, plain
from regreen_tools.diagnose import diagnose

NO_SUCH_COMMAND = 127


@dataclass(frozen=True)
class Logs:
    read: Callable[[str], bytes]
    rules: Rules = ()
    _causes: dict[str, Sequence[Cause]] = field(default_factory=dict)

    def causes(self, run: CheckRun) -> Sequence[Cause]:
        if run.passed:
            return ()
        if run.log not in self._causes:
            try:
                rules = [TeamRule(**rule.model_dump()) for rule in self.rules]
                self._causes[run.log] = diagnose(io.BytesIO(self.read(run.log)), rules=rules).causes
            except UnreadableLog:
                self._causes[run.log] = ()
        return self._causes[run.log]

    def evidence(self, run: CheckRun) -> str:
        cited = {each for cause in self.causes(run)[:3] for each in cause.evidence}
        return "\n".join(each.text for each in sorted(cited, key=lambda each: each.start))

    def summary(self, run: CheckRun) -> str:
        causes = self.causes(run)
        return run.setup_failure or run.cut_short or (causes[0].summary if causes else f"exit code {run.exit_code}")

    def complaints(self, run: CheckRun) -> Counter[str]:
        """Each failed test or finding, by a name that survives moved lines."""
        return Counter(name for name, _ in self._named(run))

    def first_beyond(self, run: CheckRun, known: Counter[str]) -> str | None:
        new = self.complaints(run) - known
        return next((words for name, words in self._named(run) if name in new), None)

    def _named(self, run: CheckRun) -> Iterable[tuple[str, str]]:
        for cause in self.causes(run):
            for one in cause.findings:
                yield fingerprint(cause.category, cause.tool, [one], ()), f"{one.test or one.path or ''} {one.message}"
            if not cause.findings:
                yield cause.fingerprint, cause.summary


@dataclass(frozen=True)
class Comparison:
    before: CheckRun
    after: CheckRun
    new: str | None
    """What fails now and did not before."""
    old: str | None
    """What failed before and still does."""

    @property
    def complaint(self) -> str:
        return f"`{one_line(self.after.check.command, 100)}` got worse: {one_line(self.new or '')}"

    @property
    def is_unrun(self) -> bool:
        return self.after.in_setup or self.before.exit_code == self.after.exit_code == NO_SUCH_COMMAND

    @property
    def told(self) -> str:
        if self.is_unrun:
            standing = f"could not be run here: {code(self.new or self.old or '')}"
        elif self.new:
            standing = f"fails, which is new: {code(self.new)}"
        elif self.old:
            standing = f"failed before the change and fails in no new way: {code(self.old)}"
        elif self.after.did_nothing:
            standing = f"checks nothing: {code(self.after.did_nothing)}"
        else:
            standing = "passes" if self.before.passed else "failed before the change and passes now"
        return f"{code(self.after.check.command)} {standing}"


def compare(logs: Logs, before: Iterable[CheckRun], after: Iterable[CheckRun]) -> list[Comparison]:
    return [_compared(logs, one, other) for other in after for one in before if one.check == other.check]


def _compared(logs: Logs, before: CheckRun, after: CheckRun) -> Comparison:
    if after.passed:
        was_hollow = before.passed and before.did_nothing
        hollow = None if was_hollow else hollowness(before.tests, after.tests, after.did_nothing)
        return Comparison(before, after, hollow and f"it {hollow}", None)
    if before.passed or (after.in_setup and not before.in_setup) or (after.cut_short and not before.cut_short):
        return Comparison(before, after, logs.summary(after), None)
    if (after.tests or 0) < (before.tests or 0):
        return Comparison(before, after, f"{after.tests or 0} tests ran, where {before.tests} did before", None)
    new = None if after.in_setup else logs.first_beyond(after, logs.complaints(before))
    return Comparison(before, after, new and new.strip(), logs.summary(before if new else after))


def worse(comparisons: Iterable[Comparison]) -> Comparison | None:
    return next((one for one in comparisons if one.new), None)


def told(comparisons: Iterable[Comparison], suites: Iterable[Suite]) -> str:
    checks = (suite.check for suite in suites)
    unrun = [f"{code(check.command)} was not run: {plain(check.obstacle)}" for check in checks if check.obstacle]
    return bullets([*(one.told for one in comparisons), *unrun])
