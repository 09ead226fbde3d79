from typing import get_args

import pytest

from regreen_config.documents import InvalidSettings
from regreen_config.rules import CategoryName, rules_in
from regreen_logs.diagnosis import Category
from regreen_logs.team_rules import TeamRule
from tests.logs.jobs import FAILED_TEST, cause_of, diagnosis_of, github, github_step, shown

SEATS = TeamRule(r"^[éè]tat: no seats in pool \w+$", "resources", transient=True, summary="No licence was free")


def test_a_rule_goes_before_all_that_is_built_in_however_quiet_and_far_its_line():
    padding = "working\n" * 500
    crashed = FAILED_TEST.replace("assert 100 == 90", "OSError: the simulator did not start")
    log = github("pytest", f"{padding}\x1b[33métat: no seats in pool eu\x1b[0m\n{padding}{crashed}")
    [cause] = diagnosis_of(log, rules=[SEATS]).causes
    assert (cause.category, cause.transient, cause.summary) == ("resources", True, "No licence was free")
    assert "no seats" in cause.evidence[0].text
    assert cause_of(log).category == "test"


@pytest.mark.parametrize(("later", "category"), [(FAILED_TEST, "test"), ("Would reformat: cart.py", "format")])
def test_a_transient_rule_does_not_hide_a_later_failure_that_no_rerun_mends(later, category):
    causes = diagnosis_of(github("./check", f"état: no seats in pool eu\n{later}"), rules=[SEATS]).causes
    assert [(cause.category, cause.transient) for cause in causes] == [(category, False), ("resources", True)]


def test_a_transient_rule_excuses_the_assertion_whose_report_holds_its_line():
    log = github("pytest", FAILED_TEST.replace("== 90\n\n", "== 90\nétat: no seats in pool eu\n\n"))
    assert [cause.transient for cause in diagnosis_of(log, rules=[SEATS]).causes] == [True]


def test_a_rule_does_not_apply_to_a_step_that_passed():
    log = github_step("./warm-up", "état: no seats in pool eu") + github_step("./run", "error: no entry point", 1)
    assert cause_of(log, rules=[SEATS]).summary == "error: no entry point"


def test_the_first_rule_that_matches_a_line_counts():
    rules = [TeamRule("quota", "policy"), TeamRule("quota reached", "resources")]
    assert cause_of("quota reached", rules=rules).category == "policy"


def test_an_ignored_line_is_neither_cause_nor_evidence():
    log = github("./run", "the schema has two roots\ncurl: (6) Could not resolve host: metrics.example")
    cause = cause_of(log, rules=[TeamRule(r"metrics\.example", ignore=True)])
    assert (cause.summary, cause.transient) == ("the schema has two roots", False)
    assert "metrics" not in shown(cause)


def test_a_pattern_that_would_backtrack_for_ever_is_harmless():
    assert cause_of("a" * 900 + "!\naaa", rules=[TeamRule("^(a+)+$", "policy")]).summary == "aaa"


def test_the_settings_know_every_category():
    assert get_args(CategoryName) == tuple(Category)


@pytest.mark.parametrize("content", [b"", b"mode: fix", b"rules:"])
def test_a_file_may_have_no_rules(content):
    assert rules_in(content, "file") == ()


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        ("{pattern: '(a', category: test}", "not an RE2 pattern"),
        (r"{pattern: '(a)\1', category: test}", "back-references"),
        ("{pattern: '.*', category: test}", "matches even an empty line"),
        ("{pattern: 'a.{900}', category: test}", "too large"),
        ("{pattern: a}", "needs a `category`"),
        ("{pattern: a, category: flaky}", "'format', 'lint'"),
        ("{pattern: a, category: test, ignore: true}", "takes no category"),
        ("{pattern: a, category: test, retry: true}", "no such setting"),
    ],
)
def test_a_wrong_rule_is_refused_with_its_place(rule, problem):
    with pytest.raises(InvalidSettings, match=r"^file: rules\.0") as refusal:
        rules_in(f"rules: [{rule}]".encode(), "file")
    assert problem in str(refusal.value)
