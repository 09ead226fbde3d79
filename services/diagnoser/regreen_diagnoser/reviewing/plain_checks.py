"""The rules that need no model."""

from collections.abc import Iterator
from itertools import islice

import re2  # type: ignore[import-untyped]

from regreen_config.flows.review import BuiltIn, Review, ReviewRule
from regreen_diagnoser.reviewing.diffs import Diff
from regreen_diagnoser.reviewing.secrets import added_secrets
from regreen_diagnoser.reviewing.weakened import weakened_tests
from regreen_events.flows.review import Finding

MOST_OF_A_RULE = 100


def plain_findings(diff: Diff, policy: Review) -> list[Finding]:
    findings: list[Finding] = []
    if BuiltIn.SECRETS not in policy.without:
        findings += islice(added_secrets(diff.files + diff.by_tools), MOST_OF_A_RULE)
    if BuiltIn.WEAKENED_TESTS not in policy.without:
        try:
            findings += islice(weakened_tests(diff.files), MOST_OF_A_RULE)
        except RecursionError:
            for file in diff.files:
                if file.edit.is_test:
                    diff.gaps.add(file.path, "not searched for weakened tests, since one is nested too deeply")
    for rule in policy.rules:
        findings += islice(_matches(rule, diff), MOST_OF_A_RULE) if rule.pattern else []
    return findings


def _matches(rule: ReviewRule, diff: Diff) -> Iterator[Finding]:
    pattern = re2.compile(rule.pattern)
    for file in diff.files:
        for line in sorted(file.added) if rule.covers(file.path) else []:
            if pattern.search(file.new[line - 1]):
                yield Finding(rule=rule.name, severity=rule.severity, path=file.path, line=line, message=rule.text)
