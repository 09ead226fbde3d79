"""From a bug report to a draft: find the place, see the checks, test the premise, and only then fix it."""

from dataclasses import dataclass
from functools import cached_property

from regreen_events.checks import Check, CheckRun
from regreen_events.forge import BRANCH_PREFIX
from regreen_events.incidents import State
from regreen_events.plans import Prove, Push, Result, RunCheck
from regreen_events.threads import Issue
from regreen_logs.diagnosis import Category
from regreen_planner.advancing import RUNS_OF_A_TEST
from regreen_planner.editing.comparing import compare, told, worse
from regreen_planner.editing.conversing import Task, steps_for
from regreen_planner.editing.worker import NO_MODEL, Worker, occasion, refusal_of
from regreen_planner.flows.commands.parsing import commands_in
from regreen_planner.flows.issues import briefing, prompts, words
from regreen_planner.flows.issues.locating import locate
from regreen_planner.flows.issues.premise import new_test_names, why_it_shows_nothing
from regreen_planner.flows.issues.record import Doubt, IssueErrand, IssueJob, Mend, NewTest, Stage
from regreen_planner.markup import block, code, link
from regreen_planner.sections import patch_of, sentence


@dataclass
class IssueWorker(Worker):
    errand: IssueErrand
    job: IssueJob
    issue: Issue

    def go_on(self) -> None:
        errand = self.errand
        if errand.pull or self.forges.talk(errand.repo).issue(errand.repo.path, errand.thread.number).open:
            super().go_on()
        else:
            stop(errand, "the issue was closed")

    def begin(self) -> None:
        errand, job = self.errand, self.job
        errand.base = self.head_of(self.forges.host(errand.repo).default_branch(errand.repo.path))
        errand.places, errand.located_at = locate(prompts.report_of(self.issue), self.desk()), errand.base.commit
        if job.stage is Stage.LOCATING:
            offer = words.how_to_ask(errand, "have Regreen try a fix") if errand.places and self.has_model else None
            errand.say(words.comment(errand, offer))
            errand.end_job(State.NOTED, "an outsider's report waits for a maintainer's label or command")
        elif reason := self._obstacle():
            why = [f"Regreen cannot try a fix. {sentence(reason)}", words.one_more(errand)]
            errand.say(words.comment(errand, *(why if job.asked else ())))
            errand.end_job(State.REPORTED, reason)
        else:
            errand.goes += not job.restarts
            job.stage, job.test_patch, job.shown_by = Stage.BASELINE, None, None
            errand.say(words.comment(errand, "Regreen is trying to reproduce this with a test."))
            errand.run(job, *(RunCheck(check=check) for check in job.checks))

    def judge(self, result: Result) -> None:
        match self.job.stage:
            case Stage.BASELINE:
                self._judge_baseline(result)
            case Stage.TESTING if self.job.test:
                self._judge_test(self.job.test, result)
            case Stage.FIXING if self.job.mend:
                self._judge_fix(self.job.mend, result)
            case _:
                self._announce()

    def give_up(self, reason: str) -> None:
        shown, patch = self.job.shown_by, self.job.test_patch
        self._end(
            State.REPORTED,
            reason,
            f"**{'Reproduced, but not fixed' if shown else 'Not reproduced'}.** {sentence(reason.removesuffix('.'))}",
            block(self.logs.evidence(shown)[:3000]) if shown else None,
            self._shown(patch),
            words.how_to_go_on(self.errand),
        )

    def _obstacle(self) -> str | None:
        if not self.has_model:
            return NO_MODEL
        if not (self.errand.may_go_again or self.job.restarts):
            return self.errand.spent
        self.job.suites = self.suites()
        tests = [suite.check for suite in self.job.suites if suite.runs_tests]
        if not tests:
            return "the repository declares no test command, in its pipeline or under checks in .regreen.yml"
        return f"its tests cannot be run here: {tests[0].obstacle}" if all(one.obstacle for one in tests) else None

    def _runs_of_tests(self, runs: list[CheckRun]) -> list[CheckRun]:
        return [run for run in runs for suite in self.job.suites if suite.runs_tests and suite.check == run.check]

    @property
    def _green_tests(self) -> list[Check]:
        return [run.check for run in self._runs_of_tests(self.job.before) if run.passed]

    def _judge_baseline(self, result: Result) -> None:
        self.job.before = list(result.runs)
        if self._green_tests:
            self._ask_for_test()
            return
        red = self._runs_of_tests(self.job.before)[0]
        self._wait(
            "the tests fail without any change, so a new one would show nothing",
            f"{code(red.check.command)}: {code(self.logs.summary(red))}",
        )

    def _ask_for_test(self) -> None:
        job, desk = self.job, self.desk()
        commands = "\n".join(f"{check.command}  # in {check.directory}" for check in self._green_tests)
        move: NewTest | Doubt | None = job.test
        if not (move and briefing.applies(move, desk)):
            job.mend = None
            windows = [
                *desk.windows(self._places, 3),
                *desk.windows([(path, 0) for path in briefing.nearby_tests(desk, self._places)], 2),
            ]
            parts = [
                *windows,
                briefing.layout(desk, bool(self._places)),
                f"The tests are run by:\n{block(commands)}",
                *self._told,
            ]
            move = self.ask(Task(prompts.TEST, "\n\n".join(parts), desk, briefing.only_tests))
        if isinstance(move, Doubt):
            self._wait(words.DOUBTS[move.doubt], words.doubt(move))
            return
        job.stage, job.test = Stage.TESTING, move
        steps = steps_for(move, desk, occasion(self.issue.title))
        self.errand.run(job, *steps, *(RunCheck(check=check) for check in job.checks))

    def _judge_test(self, test: NewTest, result: Result) -> None:
        job, runs = self.job, [run for run in result.runs if run.check in self._green_tests]
        failed = next((run for run in runs if not run.passed), None)
        why, shown = self._flaw_of_test(test, result, runs, failed)
        if why:
            job.test = None
            if self.take_back(test, why, self.logs.evidence(shown) if shown else ""):
                self._ask_for_test()
            else:
                self.give_up(f"the model wrote no test that fails for the reported reason; with its last, {why}")
        elif failed:
            job.test_patch = self.errand.patch = result.patch
            job.shown_by, job.taken_back = failed, []
            self._ask_for_fix(failed)
        else:
            self.errand.patch = result.patch
            passes = f"This test of the report's claim passes at {code(self.errand.base.commit[:10])}."
            self._wait("it does not reproduce", passes, self._shown(result.patch))

    def _flaw_of_test(
        self, test: NewTest, result: Result, runs: list[CheckRun], failed: CheckRun | None
    ) -> tuple[str | None, CheckRun | None]:
        if refusal := refusal_of(result):
            return refusal, None
        if failed:
            names = new_test_names(self.desk().files, self.desk(result.patch).files, briefing.paths(test))
            if why := why_it_shows_nothing(failed, self.logs.causes(failed), names, self._all_that_is_reported):
                return why, failed
        elif all(
            one.after.tests is not None and one.after.tests <= (one.before.tests or 0)
            for one in compare(self.logs, self.job.before, runs)
        ):
            return "the test command did not run the new test", None
        # The fix may not touch the test, so the test's own style must be right by now.
        for one in compare(self.logs, self.job.before, result.runs):
            kinds = {cause.category for cause in self.logs.causes(one.after)}
            if one.new and one.after not in runs and kinds <= {Category.LINT, Category.FORMAT}:
                return one.complaint, one.after
        return None, None

    def _ask_for_fix(self, failed: CheckRun) -> None:
        job, desk = self.job, self.desk(self.job.test_patch)
        move: Mend | Doubt | None = job.mend
        if not (move and briefing.applies(move, desk)):
            test = block(self.store.blob(job.test_patch).decode(errors="replace")[:6000]) if job.test_patch else ""
            suspects = [path for path, _ in self._places[:2]]
            windows = [*desk.windows(self._places, 2), *desk.first_look(list(self.logs.causes(failed)), suspects)]
            firsts = {window.partition("\n")[0]: window for window in windows}
            failure = f"`{failed.check.command}` now fails with:\n{block(self.logs.evidence(failed))}"
            parts = [*firsts.values(), f"The new test:\n{test}", failure, *self._told]
            move = self.ask(Task(prompts.FIX, "\n\n".join(parts), desk, briefing.no_tests))
        if isinstance(move, Doubt):
            self._wait(f"it reproduces, but {words.DOUBTS[move.doubt]}", words.doubt(move), self._shown(job.test_patch))
            return
        job.stage, job.mend = Stage.FIXING, move
        proving = Prove(check=failed.check, times=RUNS_OF_A_TEST, given=job.test_patch)
        others = (RunCheck(check=check) for check in job.checks if check != failed.check)
        steps = steps_for(move, desk, occasion(self.issue.title))
        self.errand.run(job, *steps, proving, *others, patch=job.test_patch)

    def _judge_fix(self, mend: Mend, result: Result) -> None:
        job, errand, [proof] = self.job, self.errand, result.proofs
        others = compare(self.logs, job.before, result.runs)
        spoilt = worse([*others, *compare(self.logs, job.before, [proof.after])])
        changed = list(dict.fromkeys(path for edit in result.edits for path in edit.paths))
        touches_test = "it changes the new test" if set(changed) & set(briefing.paths(job.test)) else None
        if why := refusal_of(result) or touches_test or proof.doubt or (spoilt and spoilt.complaint):
            job.mend = None
            if proof.before.passed:
                self._wait("the new test fails only now and then, so no fix can be proven", self._shown(job.test_patch))
            elif self.take_back(mend, why, self.logs.evidence(spoilt.after if spoilt else proof.after)):
                self._ask_for_fix(proof.before)
            elif clash := self._clash(proof.before, proof.after):
                broken = f"The model's fix makes the new test pass, and this one fail: {code(clash)}"
                self._wait(
                    "an existing test expects the present behaviour, so it may be intended",
                    broken,
                    self._shown(job.test_patch),
                )
            else:
                self.give_up(f"the model found no fix; with its last try, {why}")
            return
        errand.patch, checked = result.patch, told(others, job.suites)
        if bar := self.bar_to_pushing(result):
            proven = "**Reproduced and fixed:** the new test fails without this fix and passes with it."
            self._end(
                State.REPORTED,
                f"the fix is proven, and {bar}",
                f"{proven} {sentence(bar)}",
                checked,
                self._shown(result.patch),
            )
            return
        job.stage = Stage.PUSHING
        errand.settle(State.PROPOSING, "the new test failed before the fix and passed after it")
        push = Push(
            branch=f"{BRANCH_PREFIX}issue-{errand.thread.number}",
            message=words.commit_message(errand, mend, proof),
            checks=tuple(job.checks),
            targets=(proof.after.check,),
        )
        output = self.logs.evidence(proof.before)
        errand.run(
            job,
            push,
            words.description(errand, mend, proof, briefing.paths(job.test), changed, output, checked),
            patch=result.patch,
        )

    def _clash(self, before: CheckRun, after: CheckRun) -> str | None:
        """A test that fails in the new one's place."""
        known, left = self.logs.complaints(before), self.logs.complaints(after)
        is_of_tests = all(one.test for cause in self.logs.causes(after) for one in cause.findings)
        return (
            self.logs.first_beyond(after, known)
            if is_of_tests and after.tests == before.tests and not known & left
            else None
        )

    def _announce(self) -> None:
        draft = link("A draft pull request", self.errand.pull.url if self.errand.pull else "")
        self._end(State.PROPOSED, self.errand.reason, f"**Reproduced and fixed.** {draft} has the test and the fix.")

    def _wait(self, reason: str, *details: str | None) -> None:
        self._end(State.WAITING, reason, f"**{sentence(reason)}**", *details, words.waiting(self.errand))

    def _end(self, state: State, reason: str, *standing: str | None) -> None:
        self.errand.say(words.comment(self.errand, *standing))
        self.errand.end_job(state, reason)

    def _shown(self, patch: str | None) -> str | None:
        return patch_of(self.store.blob(patch)) if patch else None

    @cached_property
    def _answers(self) -> list[str]:
        said = [remark.body for remark in self.maintainers_remarks() if not commands_in(remark.body)]
        return [*filter(str.strip, said), *self.errand.hints]

    @property
    def _all_that_is_reported(self) -> str:
        return "\n".join([prompts.report_of(self.issue), *self._answers])

    @property
    def _told(self) -> list[str]:
        return [*prompts.shown(self.issue, self._answers), *self.job.taken_back]

    @property
    def _places(self) -> list[tuple[str, int]]:
        return [(place.path, place.line) for place in self.errand.places]


def stop(errand: IssueErrand, reason: str) -> None:
    errand.end_job(State.CANCELLED, reason)
    errand.vouched_for = True
    if errand.said and not errand.pull:
        errand.say(words.comment(errand, f"Regreen has stopped work on this: {reason}."))
