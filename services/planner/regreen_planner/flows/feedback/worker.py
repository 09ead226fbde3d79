"""One batch of feedback: sort it, have it fixed, compare the checks, push, and answer."""

from dataclasses import dataclass
from functools import partial

from regreen_checks.text_edits import BadEdit
from regreen_config.flows import Flow
from regreen_events.forge import BRANCH_PREFIX, PullRequest, PullState
from regreen_events.incidents import State
from regreen_events.later import Later
from regreen_events.plans import Push, Reply, Result, RunCheck, Step
from regreen_llm.calls import Failed, Message
from regreen_planner.editing.comparing import compare, told, worse
from regreen_planner.editing.conversing import Task, payer_for, steps_for
from regreen_planner.editing.desk import Desk
from regreen_planner.editing.worker import NO_MODEL, Worker, occasion, refusal_of
from regreen_planner.flows.feedback import prompts, words
from regreen_planner.flows.feedback.owners import Owner, owner_of
from regreen_planner.flows.feedback.points import gather
from regreen_planner.flows.feedback.record import Batch, FeedbackErrand, FeedbackJob, Point, Rework, Standing, Weight
from regreen_planner.markup import block, code, link, paragraphs, plain
from regreen_planner.sections import patch_of, sentence
from regreen_store import registrations
from regreen_store.tables import now

MAX_SORTED = 60
MAX_TAKEN_ON = 20
MAX_FILES = 6
MAX_DIFF = 12_000
PATIENCE_SECONDS = 2


@dataclass
class FeedbackWorker(Worker):
    errand: FeedbackErrand
    job: FeedbackJob

    def begin(self) -> None:
        errand, job = self.errand, self.job
        pull = self.forges.host(errand.repo).pull_request(errand.repo.path, errand.thread.number)
        if pull.state is not PullState.OPEN:
            errand.end_job(State.DONE, f"the pull request has been {pull.state}")
            return
        job.keys, job.pushing, job.checked = [], False, ""
        self._sort()
        if self._is_held():
            return
        wanted = [key for key, point in errand.points.items() if point.wants_a_change]
        wanted.sort(key=lambda key: errand.points[key].weight is not Weight.MUST)
        if not wanted:
            standing = "There is no open remark to act on." if job.asked else None
            self._finish(errand.outcome, standing, replies=job.asked or self._owner(pull) is not None)
        elif reason := self._choose_branch(pull):
            self._end(State.REPORTED, reason, f"Regreen changes nothing: {plain(reason)}.")
        elif job.onto is None and not job.asked:
            offer = "`/regreen fix` has Regreen open a pull request with these changes against this branch."
            is_offered = self.has_model and Flow.COMMANDS in errand.policy.flows
            self._end(State.NOTED, "a person's branch is only worked on when they ask", offer if is_offered else None)
        elif not self.has_model:
            self._end(State.REPORTED, NO_MODEL, f"Regreen changes nothing: {plain(NO_MODEL)}.")
        else:
            job.keys, job.suites = wanted[:MAX_TAKEN_ON], self.suites()
            self._ask_for_rework()

    def judge(self, result: Result) -> None:
        if self.job.pushing and result.pushed:
            self._tell_of_push(result.pushed.commit)
        elif self.job.rework:
            self._judge_rework(self.job.rework, result)

    def give_up(self, reason: str) -> None:
        self._leave(reason.removesuffix("."))

    def _sort(self) -> None:
        errand = self.errand
        remarks = [remark for remark in self.maintainers_remarks() if remark.id not in errand.for_the_red_run]
        points, unsure = gather(remarks, errand.points)
        if (model := self.forges.settings.models.editor) and (keys := unsure[-MAX_SORTED:]):
            shown = "\n\n".join(prompts.numbered([points[key] for key in keys], 500))
            talk = [Message("system", prompts.SORT_RULES), Message("user", shown)]
            answer = self.models.ask(
                model, talk, prompts.Sorting, payer_for(errand.id, errand.repo), prompt=prompts.SORT
            )
            for one in [] if isinstance(answer, Failed) else answer.reply.remarks:
                if 0 < one.remark <= len(keys):
                    point = points[keys[one.remark - 1]]
                    # Where the rules and the model are that far apart, a person should look.
                    is_dropped = (point.weight, one.weight) == (Weight.MUST, Weight.IGNORE)
                    point.weight = Weight.DECISION if is_dropped else one.weight
        for key, point in points.items():
            earlier = errand.points.get(key)
            if point.weight is Weight.IGNORE and earlier and earlier.standing is Standing.FIXED:
                points[key] = earlier.model_copy(update={"heard": point.heard})
            elif self.job.asked and point.standing is Standing.LEFT:
                point.standing = Standing.OPEN
        errand.points = points

    def _is_held(self) -> bool:
        errand = self.errand
        with self.store.reading() as session:
            latest = next(iter(registrations.on_branch(session, errand.repo, errand.branch)), None)
        if latest is None or errand.base.fork:
            return False
        errand.tool, errand.tool_link = latest.tool, latest.link
        if not (latest.active and any(point.wants_a_change for point in errand.points.values())):
            return False
        errand.held = Batch(first_at=now(), due_at=latest.expires_at, asked=self.job.asked)
        held = f"{words.tool(errand)} is working on this branch, so Regreen holds this feedback until it has finished."
        self._end(State.WAITING, f"{latest.tool} has registered its work on the branch", held)
        return True

    def _owner(self, pull: PullRequest) -> Owner | None:
        errand = self.errand
        # The owner adds its own retries.
        is_own = errand.pull is not None and errand.pull.number == pull.number
        allowed = errand.policy.attempts if is_own else errand.allowance(errand.policy.attempts)
        with self.store.reading() as session:
            return owner_of(session, errand.repo, pull.number, allowed)

    def _choose_branch(self, pull: PullRequest) -> str | None:
        """Sets what the change is built on and added to. Tells why there can be none."""
        errand, job = self.errand, self.job
        job.onto = None
        if pull.fork:
            return "code from a fork is not run"
        ours = errand.pull if job.asked and errand.pull and errand.pull.state is PullState.OPEN else pull
        errand.base = self.head_of(ours.branch)
        if ours is not pull:
            # Their branch may have moved on, and the remarks are about what it holds now.
            errand.base = errand.base.model_copy(update={"merged_with": self.head_of(pull.branch).commit})
        owner = self._owner(ours)
        if owner and owner.commit != errand.base.commit and owner.busy and ours is pull:
            raise Later("a push of ours may not be on record yet", seconds=PATIENCE_SECONDS)
        job.may_push_unchecked = job.asked or pull.draft
        if owner and owner.stopped and not job.asked:
            return "a person has stopped the work on this pull request, and /regreen fix asks for a change"
        if owner and owner.commit == errand.base.commit:
            job.onto = ours.number
        elif owner and (ours is not pull or not job.asked):
            return f"a person has pushed to {ours.branch}, so that branch is theirs"
        elif not job.asked:
            return None
        elif errand.state is State.REJECTED:
            return "a person closed its earlier pull request for this feedback"
        own_left = errand.attempts < errand.allowance(errand.policy.attempts)
        return None if (owner.attempts_left if job.onto and owner else own_left) else words.SPENT

    @property
    def _taken_on(self) -> list[Point]:
        return [self.errand.points[key] for key in self.job.keys]

    def _ask_for_rework(self) -> None:
        job, desk, points = self.job, self.desk(), self._taken_on
        diff, changed = self._the_change(desk)
        places = [(point.remark.path, point.remark.line or 0) for point in points if point.remark.path]
        windows = desk.windows([*places, *((path, 0) for path in changed)], MAX_FILES)
        asked = [point.text[-500:] for point in self.errand.points.values() if point.weight is Weight.DECISION]
        parts = [
            *windows,
            *([f"A maintainer who asked for this try says:\n{block(self.errand.hint)}"] if self.errand.hint else []),
            *(f"An open question, which a remark may answer:\n{block(text)}" for text in asked[-5:]),
            f"What the pull request changes:\n{block(diff, 'diff')}",
            *prompts.numbered(points, 20_000 // len(points)),
        ]
        task = Task(prompts.REWORK, "\n\n".join([*parts, *job.taken_back]), desk, partial(_answers_all, len(points)))
        job.rework = rework = self.ask(task)
        if not rework.edits:
            self._take_answers("")
            self._finish()
            return
        checks = [RunCheck(check=check) for check in job.checks]
        steps = steps_for(rework, desk, occasion("review feedback"))
        self.errand.run(job, *([] if job.before else checks), *steps, *checks)

    def _the_change(self, desk: Desk) -> tuple[str, list[str]]:
        target = self.head_of(self.errand.target).commit
        desk.mirror.require(target)
        since = desk.mirror.fork_point(desk.commit, target) or desk.commit
        diff = desk.mirror.start_of_diff(since, desk.commit, MAX_DIFF)
        return diff, desk.mirror.changed_paths(since, desk.commit)

    def _judge_rework(self, rework: Rework, result: Result) -> None:
        errand, job, count = self.errand, self.job, len(self.job.checks)
        job.before = job.before or list(result.runs[:count])
        comparisons = compare(self.logs, job.before, result.runs[-count:])
        spoilt = worse(comparisons)
        job.checked = told(comparisons, job.suites) or "The repository declares no check that Regreen could run."
        if why := refusal_of(result) or (spoilt and spoilt.complaint):
            if self.take_back(rework, why, self.logs.evidence(spoilt.after) if spoilt else ""):
                self._ask_for_rework()
            else:
                self._leave(
                    f"the model found no sound change; with its last try, {why}", job.checked if spoilt else None
                )
            return
        errand.patch = result.patch
        is_checked = any(not (one.is_unrun or one.after.did_nothing) for one in comparisons)
        if bar := self.bar_to_pushing(result) or (None if is_checked or job.may_push_unchecked else words.UNCHECKED):
            self._leave(f"there is a change, and {bar}", job.checked, patch_of(self.store.blob(result.patch or "")))
        elif not self._is_held():
            self._push(rework, result)

    def _push(self, rework: Rework, result: Result) -> None:
        errand, job = self.errand, self.job
        changed = {answer.remark for answer in rework.answers if answer.changed}
        points = [point for number, point in enumerate(self._taken_on, 1) if number in changed]
        branch = errand.base.branch if job.onto else f"{BRANCH_PREFIX}feedback-{errand.thread.number}"
        message = words.commit_message(errand, rework, points)
        previous = errand.base.commit if job.onto else None
        steps: list[Step] = [Push(branch=branch, previous=previous, message=message, checks=tuple(job.checks))]
        if not job.onto:
            steps.append(words.description(errand, rework, points, job.checked))
        job.pushing = True
        errand.run(job, *steps, patch=result.patch)

    def _tell_of_push(self, commit: str) -> None:
        errand = self.errand
        other = None if self.job.onto == errand.thread.number else errand.pull
        place = link("a pull request against this branch", other.url) if other else code(commit[:10])
        self._take_answers(place)
        errand.outcome = paragraphs(f"The latest changes are in {place}.", self.job.checked)
        self._finish(errand.outcome)

    def _take_answers(self, place: str) -> None:
        answers = {answer.remark: answer for answer in self.job.rework.answers} if self.job.rework else {}
        for number, point in enumerate(self._taken_on, 1):
            changed, reply = answers[number].changed, plain(answers[number].reply)
            point.standing = Standing.FIXED if changed else Standing.ANSWERED
            point.answer = f"{f'Changed in {place}' if changed else 'Not changed'}. The model says: {reply}"
            self._reply(point)

    def _leave(self, reason: str, *details: str | None) -> None:
        for point in self._taken_on:
            point.standing, point.answer = (
                Standing.LEFT,
                "Not changed so far: Regreen's comment on this pull request says why.",
            )
            self._reply(point)
        self._ask_for_decisions()
        self.errand.outcome = paragraphs(f"Nothing was pushed. {sentence(reason)}", *details)
        self._end(State.REPORTED, reason, self.errand.outcome)

    def _finish(self, *standing: str | None, replies: bool = True) -> None:
        errand, points = self.errand, self.errand.points.values()
        if replies:
            self._ask_for_decisions()
        if self.job.keys and any(point.wants_a_change for point in points):
            errand.held = Batch(first_at=now(), due_at=now(), asked=self.job.asked)
        if any(point.weight is Weight.DECISION and point.standing is Standing.OPEN for point in points):
            self._end(State.WAITING, "a remark needs a person's decision", *standing)
        elif any(point.standing is Standing.LEFT for point in points):
            self._end(State.REPORTED, "some remarks are left to a person", *standing)
        else:
            self._end(State.DONE, "every remark has been dealt with", *standing)

    def _ask_for_decisions(self) -> None:
        for point in self.errand.points.values():
            if point.weight is Weight.DECISION and not point.answer:
                point.answer = words.UNDECIDED
                self._reply(point)

    def _reply(self, point: Point) -> None:
        """A remark that is in no discussion has its answer in the one comment."""
        if point.remark.discussion:
            reply, orders = (
                Reply(number=self.errand.thread.number, to=point.remark, body=point.answer),
                self.errand.orders,
            )
            # Each plan with replies reads the whole conversation first, so they go in one.
            earlier = orders.pop().steps if orders and isinstance(orders[-1].steps[0], Reply) else ()
            self.errand.order(*earlier, reply)

    def _end(self, state: State, reason: str, *standing: str | None) -> None:
        errand = self.errand
        has_points = any(point.weight is not Weight.IGNORE for point in errand.points.values())
        is_linked = errand.tool and has_points and not errand.held
        linked = f"This is feedback on the work of {words.tool(errand)}." if is_linked else None
        errand.say(words.comment(errand, *standing, linked))
        errand.end_job(state, reason)


def _answers_all(count: int, rework: Rework) -> None:
    if sorted(answer.remark for answer in rework.answers) != list(range(1, count + 1)):
        raise BadEdit(f"`answers` must have just one entry for each remark from 1 to {count}")
    if any(answer.changed for answer in rework.answers) != bool(rework.edits):
        raise BadEdit("`edits` must be empty if no answer is `changed`, and not otherwise")
