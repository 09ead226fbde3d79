"""Chooses the check that a log shows failing. The log only selects: no text of it becomes part of a command."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from regreen_checks.calls import Call, trace
from regreen_checks.declared import Declaration, declarations, is_safe
from regreen_checks.documents import lies_in
from regreen_checks.installs import install_kind, is_preamble
from regreen_checks.narrowing import narrowed, reads_only_source, real_work
from regreen_checks.places import tracked_paths
from regreen_checks.programs import own_check, runs_tool, usual_directory
from regreen_checks.releases import command_releases
from regreen_checks.reproducing import FailedJob, reproduction
from regreen_events.checks import Check
from regreen_logs.diagnosis import Category, Cause
from regreen_logs.paths import TrackedPaths
from regreen_repo.files import Files

MAX_ECHOED = 200


def select_check(
    files: Files,
    echoed: Sequence[str],
    tool: str | None = None,
    category: Category | None = None,
    paths: Sequence[str] = (),
    definition: str | None = None,
    job: FailedJob | None = None,
) -> Check | None:
    """A declared command that the log echoes, else one that runs the failing tool, else that tool's own check."""
    choice = _Choice(files, echoed, [(tool, category)], paths, definition, job or FailedJob())
    if check := choice.first_of(choice.shown()) or choice.first_of(choice.running_the_tool()):
        return check
    if tool and (words := own_check(tool, category, choice.named)):
        own = Declaration(shlex.join(words), usual_directory(files, tool, choice.named), "")
        return reproduction(files, own, choice.job)
    return None


def failing_step(
    files: Files, echoed: Sequence[str], causes: Sequence[Cause], definition: str | None, job: FailedJob
) -> Check | None:
    """The step that the log or the CI names, whatever its causes are."""
    paths = [finding.path for cause in causes for finding in cause.findings if finding.path]
    choice = _Choice(files, echoed, [(cause.tool, cause.category) for cause in causes], paths, definition, job)
    return choice.first_of(choice.shown())


class _Choice:
    def __init__(
        self,
        files: Files,
        echoed: Sequence[str],
        tools: Sequence[tuple[str | None, Category | None]],
        paths: Sequence[str],
        definition: str | None,
        job: FailedJob,
    ) -> None:
        self._files, self._tools, self._definition, self.job = files, tools, definition, job
        self._printed = list(dict.fromkeys(paths))
        self._tracked = tracked_paths(files) if paths else TrackedPaths(())
        self.named = [path for printed in self._printed if (path := self._tracked.resolve(printed))]
        self._declared = list(declarations(files, definition, job.name))
        self._lines = list(dict.fromkeys(line for text in echoed[:MAX_ECHOED] for line in _lines(text)))

    def shown(self) -> Iterator[int]:
        shown = [{*_lines(each.command), *_spellings(each)} for each in self._declared]
        for line in self._lines:
            yield from sorted((index for index, texts in enumerate(shown) if line in texts), key=self._echo_rank)
        named = (index for index, each in enumerate(self._declared) if each.name and each.name == self.job.step)
        yield from (index for index in named if self._declared[index].in_job)

    def running_the_tool(self) -> Iterator[int]:
        running = (index for index in range(len(self._declared)) if self._failing(index))
        yield from sorted((index for index in running if not self.named or self._reaches(index)), key=self._tool_rank)

    def first_of(self, candidates: Iterator[int]) -> Check | None:
        for index in candidates:
            whole, calls = self._declared[index], self._calls(index)
            if all(call.is_wrapper or call.tolerated or is_preamble(call) for call in calls):
                continue
            if part := self._part(index):
                return reproduction(self._files, part, self.job, whole)
            harmless = self.job.name or not whole.needs_secret or all(map(reads_only_source, real_work(calls) or calls))
            if harmless and is_safe(self._files, whole, calls):
                return reproduction(self._files, whole, self.job)
        return None

    def _part(self, index: int) -> Declaration | None:
        """Only where linters explain every cause, since the proof would otherwise leave a failure out."""
        whole, calls = self._declared[index], self._calls(index)
        failing = [call for call in calls if call.program == "pre-commit"] + self._failing(index)
        explained = [
            any(reads_only_source(call) and tool and runs_tool(call, tool, category) for call in calls)
            for tool, category in self._tools
        ]
        if not ((explained and all(explained)) or all(map(reads_only_source, real_work(calls)))):
            return None
        # Each package's tool prints paths from its own folder.
        folders = {call.directory for call in failing}
        named = {path for each in self._printed for folder in folders if (path := self._tracked.resolve(each, folder))}
        if not (found := narrowed(calls, failing, sorted(named))):
            return None
        part = replace(whole, command=found[0], directory=found[1])
        inner = trace(self._files, part.command, part.directory, part.environment).calls
        releases = command_releases(self._files, whole.command, whole.directory)
        return part if not releases and is_safe(self._files, part, inner) else None

    def _calls(self, index: int) -> tuple[Call, ...]:
        each = self._declared[index]
        return trace(self._files, each.command, each.directory, each.environment).calls

    def _failing(self, index: int) -> list[Call]:
        return [
            call
            for tool, category in self._tools
            if tool
            for call in self._calls(index)
            if runs_tool(call, tool, category) and not call.tolerated
        ]

    def _reaches(self, index: int) -> bool:
        folders = {call.directory for call in self._failing(index)}
        return any(lies_in(path, each) for each in folders for path in self.named)

    def _echo_rank(self, index: int) -> tuple[object, ...]:
        each = self._declared[index]
        own = _lines(each.spellings[0] if each.in_pipeline and each.spellings else each.command)
        shown = sum(line in self._lines for line in {*own, *_lines(each.command)})
        in_folder = len(each.directory) if self._reaches(index) else 0
        place = not each.in_job, each.name != self.job.step, each.source != self._definition
        return *place, not self._failing(index), -shown, not each.in_pipeline, -in_folder, len(own)

    def _tool_rank(self, index: int) -> tuple[object, ...]:
        each, failing = self._declared[index], self._failing(index)
        shown = any(_plain(" ".join(call.words)) in self._lines for call in failing)
        work = sum(not (call.is_wrapper or install_kind(call) or is_preamble(call)) for call in self._calls(index))
        return (
            not each.in_job,
            not shown,
            not self._reaches(index),
            work - len(failing),
            each.source != self._definition,
        )


def _spellings(declaration: Declaration) -> list[str]:
    """A CI echoes either a script's first line or each line as it runs."""
    return [line for spelling in declaration.spellings for line in _lines(spelling)]


def _lines(script: str) -> list[str]:
    plain = (_plain(line.removesuffix("# collapsed multi-line command")) for line in script.split("\n"))
    return [line for line in plain if line and not line.startswith("#")]


def _plain(line: str) -> str:
    """A shell's trace quotes words in its own way."""
    return " ".join(re.sub(r"""['"\\]""", "", line).split())
