"""Conditions: what they mean, the laws that they keep, and what is said of a wrong one."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from regreen_config.documents import InvalidSettings
from regreen_config.flows.rules_conditions import Condition
from regreen_config.flows.rules_fields import Fact, On
from regreen_config.policy import Mode, Policy
from regreen_planner.flows.rules.firings import Outcome, tasks_for
from regreen_planner.flows.rules.matching import judge
from regreen_planner.flows.rules.occasions import Occasion

quick = settings(derandomize=True, max_examples=80, deadline=None)
TEXT = st.text("abAB./é", min_size=1, max_size=3)
FIELDS = st.sampled_from(["title", "branch", "labels", "files"])
TESTS = st.one_of(
    st.builds(
        lambda field, test, text: {"field": field, test: text},
        FIELDS,
        st.sampled_from(["contains", "equals", "startsWith", "endsWith"]),
        TEXT,
    ),
    st.fixed_dictionaries({"field": FIELDS, "in": st.lists(TEXT, min_size=1, max_size=3)}),
    st.fixed_dictionaries({"field": FIELDS, "matches": st.sampled_from(["^a", "b$", "[AB]."])}),
    st.fixed_dictionaries({"field": st.just("files"), "contains": TEXT, "every": st.just(True)}),
)


def joined(parts):
    several = st.lists(parts, min_size=1, max_size=3)
    return parts | st.one_of(
        *(st.fixed_dictionaries(one) for one in ({"and": several}, {"or": several}, {"not": parts}))
    )


CONDITIONS = joined(joined(TESTS))
EVENTS = st.fixed_dictionaries(
    {},
    optional={"title": TEXT, "branch": TEXT, "labels": st.lists(TEXT, max_size=3), "files": st.lists(TEXT, max_size=3)},
)


def holds(condition, **fields):
    return judge(Condition.model_validate(condition), Occasion.of(On.PULL_OPENED, **fields).facts).holds


def read(text):
    return Policy(mode=Mode.FIX).narrowed_by(text.encode())


def rule(condition="{field: branch, equals: main}", on="push", steps="[{check: lint}]"):
    return f"event_rules:\n  - name: one\n    on: {on}\n    if: {condition}\n    steps: {steps}\n"


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ({"field": "title", "contains": "LOGIN"}, True),
        ({"field": "title", "equals": "fix the login"}, True),
        ({"field": "title", "equals": "fix"}, False),
        ({"field": "title", "startsWith": ["feat", "fix"]}, True),
        ({"field": "title", "endsWith": "fix"}, False),
        ({"field": "title", "matches": r"^Fix \w+"}, True),
        ({"field": "title", "matches": "^fix"}, False),
        ({"field": "number", "in": [7, 8]}, True),
        ({"field": "draft", "equals": False}, True),
        ({"field": "files", "endsWith": ".md"}, True),
        ({"field": "files", "endsWith": ".md", "every": True}, False),
        ({"field": "files", "endsWith": [".md", ".py"], "every": True}, True),
        ({"field": "labels", "contains": "a", "every": True}, False),
        ({"field": "body", "matches": "(?m)^done$"}, True),
        ({"not": {"field": "base", "equals": "main"}}, True),
    ],
)
def test_what_each_test_means(condition, expected):
    fields = {"title": "Fix the login", "number": 7, "draft": False, "files": ["a.py", "README.md"], "labels": []}

    assert holds(condition, body="done\r\n\ud800", **fields) is expected


@quick
@given(st.lists(CONDITIONS, min_size=1, max_size=3), EVENTS)
def test_and_or_and_not_are_those_of_logic(parts, fields):
    each = [holds(part, **fields) for part in parts]

    assert holds({"and": parts}, **fields) == all(each)
    assert holds({"or": parts}, **fields) == any(each)
    assert holds({"not": {"or": parts}}, **fields) == holds({"and": [{"not": part} for part in parts]}, **fields)


@quick
@given(TEXT, TEXT, TEXT)
def test_a_text_is_found_where_it_stands_in_any_letter_case(before, text, after):
    title, wanted = before + text + after, text.swapcase()

    assert holds({"field": "title", "contains": wanted}, title=title)
    assert holds({"field": "title", "startsWith": before + wanted}, title=title)
    assert holds({"field": "title", "endsWith": wanted + after}, title=title)
    assert holds({"field": "title", "in": [wanted, title]}, title=title)
    assert not holds({"field": "title", "equals": wanted}, title=title)


@quick
@given(CONDITIONS)
def test_a_rule_is_the_same_after_it_has_travelled_in_an_event(condition):
    written = {"name": "one", "on": "pull_request", "if": condition, "steps": [{"check": "lint", "if": [condition]}]}
    policy = read(yaml.safe_dump({"event_rules": [written]}))

    assert Policy.model_validate_json(policy.model_dump_json()).event_rules == policy.event_rules


@quick
@given(st.sampled_from([one for one in On if one is not On.PULL_CHANGED]), st.booleans(), st.booleans(), st.booleans())
def test_no_event_runs_a_forks_code_or_lets_an_outsider_start_a_workflow(event, fork, can_write, by_bot):
    policy = read("checks: {lint: {run: ruff}}\n" + rule(steps="[{check: lint}, {workflow: a.yml}]"))
    occasion = Occasion.of(event, by_bot, fork=fork, state="open", can_write=can_write, actor="a", trigger="manual")

    check, workflow = (
        task.outcome is Outcome.WAITING for task in tasks_for(policy.event_rules[0].steps, occasion, policy)
    )

    assert check == (occasion.one(Fact.FORK) != "true")
    pushed = event in (On.PUSH, On.PULL_PUSHED)
    assert workflow == (check and not by_bot and not event.startswith("run") and (can_write or pushed))
    assert bool(occasion.asked_by) == (event is On.COMMAND and can_write and not by_bot)


def test_a_pattern_that_would_backtrack_takes_no_time():
    assert not holds({"field": "body", "matches": "^(a+)+$"}, body="a" * 20_000 + "!")


BOMB = "{and: [&a0 {field: branch, equals: a}, " + ", ".join(
    f"&a{n + 1} {{or: [{', '.join([f'*a{n}'] * 20)}]}}" for n in range(6)
)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (rule("{field: brnach, equals: main}"), "did you mean `branch`"),
        (rule(on="pull_request.opend"), "did you mean `pull_request.opened`"),
        (rule("{field: comment, contains: a}"), "none of this rule's events has the field `comment`"),
        (rule(steps="[{check: a, if: {field: label, equals: b}}]"), "has the field `label`"),
        (rule("{field: branch, starts_with: a}"), "no such setting"),
        (rule("{field: branch}"), "give a `field` and one of"),
        (rule("{field: branch, equals: a, contains: b}"), "give a `field` and one of"),
        (rule("{field: branch, equals: 3.10}"), "put it in quotes"),
        (rule("{field: branch, equals: no}"), "put it in quotes"),
        (rule("{field: draft, equals: maybe}"), "`equals: true`"),
        (rule("{field: branch, matches: '(?=a)'}"), "not an RE2 pattern"),
        (rule("{field: branch, equals: a, every: true}"), "`every` is for"),
        (rule("branch == 'main'"), "a condition is a `field` with a test"),
        (rule("{not: " * 8 + "{field: branch, equals: a}" + "}" * 8), "at most 8 deep"),
        (rule("&loop {not: *loop}"), "nest too deeply"),
        (rule(BOMB + "]}"), "more than 20,000 values"),
        (rule(steps="[{check: a, workflow: b}]"), "either a `check` or a `workflow`"),
        (rule(steps="[{run: rm -rf .}]"), "no such setting"),
        (rule(steps="[]"), "at least 1 item"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named_with_its_place(text, said):
    with pytest.raises(InvalidSettings, match=r"event_rules|line 4") as raised:
        read(text)

    assert said in str(raised.value)


def test_an_empty_key_a_bare_on_and_the_american_spelling_are_read():
    assert read("event_rules:\n").event_rules == ()
    assert read(rule(on="[Issue.Labeled, push]")).event_rules[0].events == {On.ISSUE_LABELLED, On.PUSH}
