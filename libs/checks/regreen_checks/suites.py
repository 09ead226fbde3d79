"""The checks that a repository declares, for a change that no red run asked for."""

import re
from collections.abc import Iterator, Sequence

from regreen_checks.calls import Call, trace
from regreen_checks.declared import Declaration, declarations, is_safe
from regreen_checks.images import Images
from regreen_checks.narrowing import real_work
from regreen_checks.programs import runs_tool
from regreen_checks.releases import command_releases, name_releases
from regreen_checks.reproducing import FailedJob, reproduction, stated_check
from regreen_config.globs import matches
from regreen_config.policy import JobKind, Policy
from regreen_events.checks import Check
from regreen_events.value import Value
from regreen_logs.diagnosis import Category
from regreen_repo.files import Files
from regreen_tools.registry import all_tools

MAX_SUITES = 6
_JUDGING = {Category.TEST, Category.LINT, Category.FORMAT, Category.TYPES, Category.COMPILE}
_OF_TESTS = re.compile(r"(?i)(?<![a-z])(?:(?:unit)?tests?|specs?)(?![a-z])")
_OF_A_CHECK = re.compile(r"(?i)lint|style|format|type|check|build")
_USUAL_SCRIPT = re.compile(r"(?:make|\w+ run) (?:tests?|lint)")


class Suite(Value):
    check: Check
    runs_tests: bool


def suites_of(files: Files, policy: Policy, images: Images) -> list[Suite]:
    """The policy's checks, the pipelines' steps, and failing those the usual scripts. Tests come first.

    Those with an obstacle are listed too, so that a person can be told.
    """
    declared = list(declarations(files, None))
    steps = [each for each in declared if each.job and not _is_spoken_for(each.job.name, policy)]
    found = [*_stated(files, policy, images), *_runnable(files, steps, images)]
    if not any(suite.runs_tests for suite in found):
        scripts = [each for each in declared if not each.job and _USUAL_SCRIPT.fullmatch(each.command)]
        found += _runnable(files, scripts, images)
    legs: dict[tuple[str, str], Suite] = {}
    for suite in sorted(found, key=lambda suite: (bool(suite.check.obstacle), not suite.runs_tests)):
        legs.setdefault((suite.check.command, suite.check.directory), suite)
    beyond = {"obstacle": f"Regreen runs {MAX_SUITES} checks at most"}
    return [
        suite
        if rank < MAX_SUITES or suite.check.obstacle
        else Suite(check=suite.check.model_copy(update=beyond), runs_tests=suite.runs_tests)
        for rank, suite in enumerate(legs.values())
    ]


def _is_no_check(name: str, policy: Policy) -> bool:
    return any(matches(name, globs) for kind, globs in policy.jobs.items() if kind is not JobKind.CHECK)


def _is_spoken_for(job: str, policy: Policy) -> bool:
    stated = any(matches(job, (name, *each.jobs)) for name, each in policy.checks.items())
    return stated or _is_no_check(job, policy)


def _stated(files: Files, policy: Policy, images: Images) -> Iterator[Suite]:
    """A rule may name a check that does anything, so only those that judge the code count."""
    for name, each in policy.checks.items():
        if name_releases(name) or _is_no_check(name, policy) or command_releases(files, each.run, each.directory):
            continue
        kinds = _kinds(trace(files, each.run, each.directory, each.env).calls)
        runs_tests = Category.TEST in kinds or bool(_OF_TESTS.search(name))
        is_wanted = runs_tests or kinds or each.jobs or _OF_A_CHECK.search(name)
        if is_wanted and (check := stated_check(files, {name: each}, FailedJob(name, images=images), name)):
            yield Suite(check=check, runs_tests=runs_tests)


def _runnable(files: Files, declared: Sequence[Declaration], images: Images) -> Iterator[Suite]:
    for each in declared:
        calls = trace(files, each.command, each.directory, each.environment).calls
        kinds = _kinds(calls) | ({Category.TEST} if not each.job and _OF_TESTS.search(each.command) else set())
        if kinds and real_work(calls) and is_safe(files, each, calls):
            check = reproduction(files, each, FailedJob(each.job.name if each.job else each.command, images=images))
            yield Suite(check=check, runs_tests=Category.TEST in kinds)


def _kinds(calls: Sequence[Call]) -> set[Category]:
    work = real_work(calls)
    tools = (tool for tool in all_tools() if any(runs_tool(call, tool.name, None) for call in work))
    kinds = {tool.category for tool in tools if tool.category} & _JUDGING
    # As in `mvn test` and `./scripts/test.sh`. For `ruff check test`, the word is a folder.
    if not kinds and any(_OF_TESTS.search(word) or word == "verify" for call in work for word in call.words[:3]):
        return {Category.TEST}
    return kinds
