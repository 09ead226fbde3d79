"""Whether a run shows the reported bug: only the new test fails, by an assertion or with the reported error."""

import re
from collections.abc import Iterable, Sequence

from regreen_events.checks import CheckRun
from regreen_logs.diagnosis import Category, Cause
from regreen_planner.markup import one_line
from regreen_repo.files import Files, read_text

_TEST_NAME = re.compile(
    r"\b(?:def|func|fn|fun|function|void|Task)\s+(\w{4,})\s*[(<]"
    r"""|\b(?:it|test|specify|scenario)(?:\.\w+)?[\s(]+(["'`])(.{3,200}?)\2"""
)
_NOT_RUN = re.compile(
    r"\b(?:ImportError|ModuleNotFoundError|SyntaxError|IndentationError|TabError|LoadError|NoClassDefFoundError)\b"
    r"|Cannot find (?:module|package)|ERR_MODULE_NOT_FOUND|\[(?:build|setup) failed\]|could not compile"
    r"|ERROR (?:collecting|at setup of)|Test suite failed to run"
)
_RAISED = re.compile(
    r"(?m)^(?:E +|[ \t]*)(?:[\w$]+(?:\.|::))*(?P<name>[A-Z]\w*(?:Error|Exception)|panic|(?<=\.)[A-Z]\w+(?=: ))"
    r"(?: \[\w+\])?(?::[ \t]*(?P<message>.*)|$)"
)
_PANICKED = re.compile(r"panicked at .*:\n(.*)")
_NAMED_IN_TAP = re.compile(r"(?m)^\s+name: '(\w+)'")
_THROWN = re.compile(r"(?:[\w$]+[.:]+)*(?P<name>[A-Z]\w+)(?: \[\w+\])?(?::[ \t]*(?P<message>.*)|$)")
_ASSERTS = re.compile(r"(?i)assert|expect|comparison|^Failed$|^Failure")
_COMPARES = re.compile(r"(?i)assert|expect|\bwant|\bgot\b|should")


def new_test_names(before: Files, after: Files, paths: Iterable[str]) -> set[str]:
    def names(files: Files, path: str) -> set[str]:
        return {function or title for function, _, title in _TEST_NAME.findall(read_text(files, path))}

    return {name for path in paths for name in names(after, path) - names(before, path)}


def why_it_shows_nothing(run: CheckRun, causes: Sequence[Cause], new_names: set[str], report: str) -> str | None:
    """For a failed run of a suite that passed without the new test. None if it shows the bug."""
    if run.in_setup or run.cut_short:
        return f"the tests did not finish: {run.setup_failure or run.cut_short}"
    evidence = "\n".join(cited.text for cause in causes for cited in cause.evidence)
    findings = [finding for cause in causes for finding in cause.findings if finding.test]
    if broken := _NOT_RUN.search("\n".join([evidence, *(finding.message for finding in findings)])):
        return f"the test did not get to run ({broken[0]})"
    if not findings and causes and causes[0].category not in (Category.TEST, Category.UNKNOWN):
        return f"the failure is no test's: {one_line(causes[0].summary)}"
    if others := [one.test for one in findings if one.test and not _is_among(one.test, new_names)]:
        return f"a test fails that is not a new one: {one_line(others[0], 100)}"
    if not (findings or _is_among(evidence, new_names)):
        return "the output does not show that the new test is what fails"
    flaws = (_flaw_of(message, evidence, report) for message in [one.message for one in findings] or [""])
    return next(filter(None, flaws), None)


def _flaw_of(message: str, evidence: str, report: str) -> str | None:
    message = message or next(iter(_PANICKED.findall(evidence)), "")
    thrown = _THROWN.match(message)
    # Some runners name the error further down.
    found = [thrown] if thrown else list(_RAISED.finditer(evidence))
    errors = [(each["name"], each["message"] or "") for each in found]
    errors = errors or [(name, message) for name in _NAMED_IN_TAP.findall(evidence)]
    for name, said in errors:
        is_assertion = _ASSERTS.search(name) or (name == "Error" and _COMPARES.search(said))
        if not (is_assertion or _is_reported(name, said, report)):
            return f"it fails with an error that the issue does not report: {name}: {one_line(said, 200)}"
    # In Go, a test that fails with no panic has said so itself.
    if errors or _COMPARES.search(message or evidence) or "--- FAIL: " in evidence or _is_quoted(message, report):
        return None
    return f"it fails with neither an assertion nor the reported error: {one_line(message, 200)}"


def _is_quoted(message: str, report: str) -> bool:
    return len(message) >= 10 and message.lower() in report.lower()


def _is_among(text: str, names: set[str]) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in names)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{3,}|[^\W\x00-\x7f]", text.lower()))


def _is_reported(name: str, message: str, report: str) -> bool:
    """A wrong call in the test raises a `TypeError` too, so where the report quotes a message, that must fit."""
    words = _words(message)
    quoted = re.findall(rf"(?a)\b{re.escape(name)}\b(?::[ \t]*([^\n`]*))?", report)
    messages = [_words(text) for text in quoted if text.strip()]
    if messages and words:
        return any(len(words & said) * 2 > min(len(words), len(said)) for said in messages)
    return bool(quoted) or _is_quoted(message, report)
