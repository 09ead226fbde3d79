"""`regreen plan` says what an event would do, and the examples in the docs are true."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from regreen.automating.payloads import read_event
from regreen_config.flows.rules_fields import Fact, On
from regreen_config.schema import schema_text
from regreen_planner.flows.commands.parsing import Verb
from tests.checkouts import json_lines, run_regreen
from tests.forges.systems import SYSTEMS

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = re.search(r"```yaml\n(.*?)```", (DOCS / "rules.md").read_text(), re.DOTALL)[1]


@pytest.fixture
def plan(tmp_path):
    (tmp_path / ".regreen.yml").write_text(EXAMPLE)
    return lambda *arguments: run_regreen("plan", *arguments, environment={"REGREEN_HOME": "state"}, cwd=tmp_path)


def test_the_docs_show_what_it_prints_and_it_writes_nothing(plan, tmp_path):
    shown = re.search(r"```console\n\$ regreen plan (.*?)\n(.*?)```", (DOCS / "rules.md").read_text(), re.DOTALL)

    assert plan(*shown[1].split()).stdout == shown[2]
    assert [file.name for file in tmp_path.iterdir()] == [".regreen.yml"]


def test_the_docs_name_every_event_field_and_verb_and_the_schema_takes_their_example():
    assert not [
        name
        for name in (*On, *Fact)
        if not re.search(rf"`\w*\.?{name.split('.')[-1]}`", (DOCS / "rules.md").read_text())
    ]
    assert not [verb for verb in Verb if f"`/regreen {verb}" not in (DOCS / "commands.md").read_text()]
    # Editors read YAML 1.2, where `on` is a word.
    jsonschema.validate(yaml.safe_load(EXAMPLE.replace(" on:", ' "on":')), json.loads(schema_text("policy")))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--comment", "/regreen stop"], "is a built-in command"),
        (["--comment", "/regreen preview", "-f", "can_write=False"], "The command is ignored"),
        (["--comment", "/regreen please run the linters"], "a model would choose"),
        (["--comment", "/regreen preveiw"], "the nearest is 'preview'"),
        (["--comment", "/regreen preview", "-f", "fork=true"], "code from a fork is not run"),
    ],
)
def test_it_says_why_nothing_would_run(plan, arguments, said):
    assert said in plan(*arguments).stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "say what happens"),
        (["--on", "psuh"], "did you mean `push`"),
        (["--on", "push", "-f", "comment=a"], "has no field comment"),
        (["--on", "push", "-f", "branch"], "NAME=VALUE"),
        (["--on", "push", "--policy", "none.yml"], "cannot read none.yml"),
        ([".regreen.yml"], "is not the JSON of a webhook"),
    ],
)
def test_wrong_usage_gets_one_line(plan, arguments, said):
    done = plan(*arguments)

    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert said in done.stderr


@pytest.mark.parametrize("system", ["github", "gitlab", "gitea"])
def test_each_forges_payloads_give_the_same_events(system, plan, tmp_path):
    with SYSTEMS[system]() as forge:
        path = forge.create_repository("planned", {"a.txt": "a"}, {})
        forge.push(path, "feature", {"b.txt": "b"})
        number = forge.open_pull_request(path, "feature", title="Greet")
        forge.label(path, number, "ready")
        forge.comment(path, number, "/regreen preview")
        forge.comment(path, forge.open_issue(path, "Slow"), "Still slow", issue=True)
        forge.merge(path, number)
        bodies = {read_event(json.loads(hook.body))[0]: hook.body for hook in forge.hooks.emitted}
    fields = {event: read_event(json.loads(body))[1] for event, body in bodies.items()}

    assert (
        fields[On.PULL_OPENED].items() >= {"title": "Greet", "branch": "feature", "base": "main", "fork": False}.items()
    )
    assert fields[On.PULL_LABELLED]["labels"] == ["ready"]
    assert fields[On.PULL_LABELLED]["label"] == (None if system == "gitea" else "ready")
    assert fields[On.ISSUE_COMMENTED]["comment"] == "Still slow"
    assert fields[On.PULL_MERGED]["state"] == "merged"
    assert fields[On.PUSH]["repository"] == path
    (tmp_path / "hook.json").write_bytes(bodies[On.PULL_COMMENTED].decode().encode("utf-16"))
    assert [row["rule"] for row in json_lines(plan("hook.json", "--json")) if row["matches"]] == ["preview"]
