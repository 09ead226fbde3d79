import pytest

from regreen_checks.documents import read_yaml
from tests.checks.trees import Tree


@pytest.mark.parametrize(
    ("text", "value"),
    [('a: "\\ud83d\\ude00"', "\ud83d\ude00"), ("a: [x:]", [{"x": ""}]), ("a: [3.10, on]", ["3.10", "on"])],
    ids=["escaped emoji", "key with no value", "no types"],
)
def test_yaml_is_read_as_ci_systems_read_it(text, value):
    assert read_yaml(Tree({"ci.yml": text}), "ci.yml") == {"a": value}


@pytest.mark.parametrize("text", ["a: [", "a: " + "[" * 100_000], ids=["broken", "deep"])
def test_yaml_that_cannot_be_read_is_empty(text):
    assert read_yaml(Tree({"ci.yml": text}), "ci.yml") == {}
