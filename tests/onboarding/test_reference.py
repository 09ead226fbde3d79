import json
import re

import pytest
import yaml
from jsonschema import Draft202012Validator
from pydantic import ValidationError

from regreen_config.policy import Policy
from regreen_config.schema import schema_text
from regreen_config.settings import Settings
from regreen_events.envelope import EVENTS
from scripts import reference

RULE = """\
labels: auto-fix, bot
event_rules:
  - name: docs
    "on": push
    if:
      - {field: branch, startsWith: release/}
      - not: {or: [{field: branch, equals: 7}]}
    steps: [{check: docs}]
"""


def mistakes(which, document):
    schema = json.loads(schema_text(which))
    Draft202012Validator.check_schema(schema)
    return [error.message for error in Draft202012Validator(schema).iter_errors(document)]


def as_an_editor_reads(text):
    """In YAML 1.2 a bare `on` is a word."""
    return yaml.safe_load(re.sub(r"\bon:", '"on":', text))


def test_what_the_manual_shows_and_regreen_accepts_fits_the_schemas():
    pages = "\n".join(page.read_text() for page in (reference.ROOT / "docs").glob("*.md"))
    examples = [as_an_editor_reads(text) for text in (RULE, *re.findall(r"(?s)```yaml\n(.*?)```", pages))]
    validators = {"settings": Settings, "policy": Policy}
    checked = 0
    for which, model in validators.items():
        validator = Draft202012Validator(json.loads(schema_text(which)))
        for example in (one for one in examples if isinstance(one, dict)):
            try:
                model(**example)
            except (ValidationError, TypeError):
                continue
            checked += 1
            assert [error.message for error in validator.iter_errors(example)] == [], example
    assert checked > 10


@pytest.mark.parametrize(
    ("which", "text"),
    [
        ("settings", "github: {tokn: x}"),
        ("settings", "workers: 0"),
        ("policy", "mode: heal"),
        ("policy", RULE.replace("equals", "equal")),
    ],
)
def test_a_mistake_does_not_fit(which, text):
    assert mistakes(which, yaml.safe_load(text))


def test_a_secret_may_be_left_to_a_variable():
    assert mistakes("settings", {"notify": {"team": {"format": "slack"}}}) == []
    assert mistakes("settings", {"notify": {"team": {}}}) == ["'format' is a required property"]


def test_the_command_prints_each_schema(newcomer):
    assert json.loads(newcomer("schema", "policy").stdout)["title"] == ".regreen.yml"


def test_the_pages_cover_what_the_code_defines():
    assert "| `event_rules[].if.not` |  | This does not hold. The same fields as" in reference.settings_page()
    assert len(re.findall(r"(?m)^\| `([\w.]+)`", reference.events_page())) == len(EVENTS)
    assert "| `--runs <int>` | `5` |" in reference.commands_page()


def prose(page):
    return re.sub(r"(?ms)^\s*```.*?^\s*```", "", page.read_text())


def anchors(page):
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in re.findall(r"(?m)^#+ (.*)", prose(page))}


def test_every_link_in_the_manual_leads_somewhere():
    pages = [*reference.ROOT.glob("*.md"), *reference.ROOT.glob("docs/*.md")]
    links = [
        (page.name, page.parent / (file or page.name), anchor)
        for page in pages
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    ]

    assert {target.name for _, target, _ in links} >= {page.name for page in pages}
    assert [link for link in links if not link[1].exists() or (link[2] and link[2] not in anchors(link[1]))] == []
