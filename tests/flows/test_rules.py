"""A repository's rules turn events into checks, workflows and one summary."""

import pytest

from regreen_planner.flows.rules.desk import OUTSIDERS_FIRINGS_AN_HOUR
from tests.flows.automated import CHECKS, Shop, workflow_of
from tests.forges.records import REVIEWER, STRANGER, Job
from tests.forges.systems import SYSTEMS
from tests.forges.where import everywhere, on_doubles, on_github
from tests.samples import UNDEFINED_NAME
from tests.scripted_model import ScriptedModel
from tests.stories.installation import Installation

POLICY = {"mode": "fix", "flows": "commands, rules", "attempts": 0}
GREETING, SPELLING = {"check": "greeting"}, {"check": "spelling"}


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as server:
        yield server


@pytest.fixture(scope="module")
def regreen(request, tmp_path_factory, model):
    """Only the one beside GitHub has a model."""
    models = {"editor": model.model()} if request.param == "github" else {}
    folder = tmp_path_factory.mktemp("rules")
    with SYSTEMS[request.param]() as forge, Installation(forge, folder, policy=POLICY, models=models) as running:
        yield running


def rule(name, on, *steps, condition=None, **more):
    return {"name": name, "on": on, "if": condition, "steps": list(steps), **more}


def nightly(regreen, **more):
    return {"workflow": workflow_of(regreen.forge), "inputs": {"depth": 3}, **more}


def command(verb):
    return {"field": "command", "equals": verb}


@everywhere
def test_steps_run_in_order_on_each_new_commit_and_share_one_summary(regreen):
    steps = GREETING, nightly(regreen), SPELLING | {"when": "failed"}
    shop = Shop(regreen, rule("texts", "pull_request", *steps, condition={"field": "files", "endsWith": ".txt"}))

    assert shop.said(shop.open({"other.py": "a = 1\n"}, "code")) == ""
    number = shop.open({"greeting.txt": "goodbye\n"})
    red = shop.said(number)
    assert "1. Check `greeting`: **failed** (exit code 3)" in red
    assert "skipped (an earlier step did not pass)" in red
    assert "3. Check `spelling`: passed" in red
    assert "no greeting here" in red
    assert shop.started == []

    head = shop.forge.push(shop.path, "feature", {"greeting.txt": "hello again\n"})
    green = shop.said(number)
    assert head[:10] in green
    assert "**failed**" not in green
    assert shop.started == [("feature", {"depth": "3"})]


@on_doubles
def test_a_command_runs_its_rule_for_a_person_with_write_access_and_never_on_a_fork(regreen):
    only_alice = [command("soak"), {"field": "actor", "in": ["alice"]}]
    shop = Shop(regreen, rule("soak", "command", GREETING, nightly(regreen), condition=only_alice))
    issue = shop.forge.open_issue(shop.path, "Slow")

    assert shop.command(issue, "/regreen soak", by=STRANGER, issue=True) == ""
    assert "Rule 'soak' does not match: actor" in shop.command(issue, "/regreen soak", by=REVIEWER, issue=True)
    assert "the nearest is 'soak'" in shop.command(issue, "/regreen saok", issue=True)
    fork = shop.forge.open_fork_pull_request(shop.path, "theirs", {"greeting.txt": "hello, world\n"})
    assert shop.command(fork, "/regreen soak").count("code from a fork is not run") == 2
    assert shop.started == []

    assert "asked for by alice" in shop.command(issue, "/regreen soak", issue=True)
    assert shop.started == [("main", {"depth": "3"})]


@on_doubles
def test_a_rule_on_a_run_starts_its_workflow_once_and_not_for_the_run_that_it_started(regreen):
    shop = Shop(
        regreen, rule("dig", "run.failed", nightly(regreen), condition={"field": "failed_jobs", "equals": "style"})
    )
    red = Job("style", "failed", "error: no\n")

    shop.forge.push(shop.path, "main", {"maths.py": UNDEFINED_NAME})
    shop.script(red)
    shop.script(red)
    shop.script(red, trigger="manual")
    assert len(shop.started) == 1

    shop.forge.push(shop.path, "main", {"README": "later"})
    shop.script(red, trigger="manual")
    assert len(shop.started) == 1
    assert "the run was not started by a push" in shop.skips


@on_doubles
def test_a_rule_that_fails_on_the_default_branch_has_one_issue_until_it_passes(regreen):
    touched = [{"field": "default_branch", "equals": True}, {"field": "files", "equals": "greeting.txt"}]
    shop = Shop(regreen, rule("greets", "push", GREETING, condition=touched))

    def push(files):
        shop.forge.push(shop.path, "main", files)
        regreen.settle()
        return [issue.state for issue in shop.issues]

    assert push({"greeting.txt": "goodbye\n"}) == ["open"]
    assert push({"greeting.txt": "farewell\n"}) == ["open"]
    assert shop.issues[0].title == "Rule greets fails on main"
    assert push({"greeting.txt": "hello\n"}) == ["closed"]
    assert push({"greeting.txt": "goodbye\n"}) == ["closed", "open"]


@on_github
def test_a_push_of_several_commits_has_the_files_of_them_all(regreen):
    shop = Shop(regreen, rule("docs", "push", nightly(regreen), condition={"field": "files", "startsWith": "docs/"}))
    with shop.forge.hold_webhooks() as late:
        shop.forge.push(shop.path, "main", {"docs/a.md": "a"})
        shop.forge.push(shop.path, "main", {"b.txt": "b"})

    for delivery in [*late, *late]:
        shop.forge.deliver(delivery)

    assert len(shop.started) == 1


@on_github
def test_an_outsider_starts_no_workflow_and_only_so_many_checks(regreen, model):
    shop = Shop(regreen, rule("each", "issue.commented", SPELLING, nightly(regreen), choose=True))
    issue, asked = shop.forge.open_issue(shop.path, "Slow", by=STRANGER), len(model.calls)

    for number in range(OUTSIDERS_FIRINGS_AN_HOUR + 2):
        shop.forge.comment(shop.path, issue, f"Any news? {number}", issue=True, by=STRANGER)

    assert "from somebody without write access" in shop.said(issue, issue=True)
    steps = regreen.list("ledger", shop.incidents[0].id)
    assert sum(step["kind"] == "check ran" for step in steps) == OUTSIDERS_FIRINGS_AN_HOUR
    assert (shop.started, len(model.calls), shop.skips.count("which is the limit")) == ([], asked, 2)


@on_github
def test_what_publishes_runs_only_for_a_person_who_names_its_rule(regreen, model):
    checks = CHECKS | {"ship": {"run": "true || npm publish", "setup": []}}
    ship = {"check": "ship"}
    shop = Shop(
        regreen,
        rule("auto", "issue.opened", ship),
        rule("ship", "command", ship, condition=command("ship")),
        checks=checks,
    )
    issue = shop.forge.open_issue(shop.path, "Release")
    model.says({"steps": [1]})

    assert "deploys or publishes" in shop.said(issue, issue=True)
    assert shop.command(issue, "/regreen please put it out", issue=True).count("deploys or publishes") == 2
    assert "Check `ship`: passed" in shop.command(issue, "/regreen ship", issue=True)


@on_github
def test_a_model_chooses_among_the_declared_steps_and_nothing_else(regreen, model):
    steps = GREETING | {"about": "the welcome text"}, SPELLING
    shop = Shop(
        regreen, rule("fit", "pull_request", *steps, choose=True), rule("rare", "issue.closed", nightly(regreen))
    )

    model.says({"steps": [2]})
    number = shop.open({"other.py": "a = 1\n"})
    assert "`greeting`: skipped (a model judged" in shop.said(number)
    assert "`spelling`: passed" in shop.said(number)
    assert "other.py" in model.calls[-1].text

    model.says({"steps": [2, 1, 1]})
    said = shop.command(number, "/regreen please run the linters")
    assert "a model chose these" in said
    assert said.count(": passed") == 3
    assert "please run the linters" in model.calls[-1].text
    assert "nightly" not in model.calls[-1].text

    model.says({"steps": [1, 3]})
    assert "not declared" in shop.command(number, "/regreen now start the nightly")
    assert shop.started == []


@pytest.mark.parametrize("regreen", ["gitlab"], indirect=True)
def test_with_no_model_every_check_runs_and_a_request_is_told_so(regreen):
    shop = Shop(regreen, rule("fit", "pull_request", GREETING, SPELLING, choose=True))
    number = shop.open({"other.py": "a = 1\n"})

    assert shop.said(number).count(": passed") == 2
    assert "No rule or command matches, and no model" in shop.command(number, "/regreen please run the linters")


@on_github
def test_a_failed_step_is_retried_and_a_merge_runs_its_steps_on_the_base(regreen):
    merged = rule(
        "landed", "pull_request.merged", nightly(regreen), condition={"field": "files", "equals": "greeting.txt"}
    )
    shop = Shop(regreen, rule("texts", "pull_request.opened", SPELLING, GREETING), merged)
    number = shop.open({"greeting.txt": "goodbye\n"})
    shop.said(number)

    assert "(tried again)" in shop.command(number, "/regreen retry")
    assert sum(step["kind"] == "check ran" for step in regreen.list("ledger", shop.incidents[0].id)) == 3
    shop.merge(number)
    assert shop.started == [("main", {"depth": "3"})]


@on_github
def test_a_stop_drops_the_steps_that_a_pause_has_held(regreen):
    shop = Shop(regreen, rule("soak", "command", nightly(regreen), GREETING, condition=command("soak")))
    issue = shop.forge.open_issue(shop.path, "Slow")
    regreen.command("pause", shop.path)
    shop.command(issue, "/regreen soak", issue=True)
    shop.command(issue, "/regreen stop", issue=True)
    regreen.command("resume")

    said = shop.command(issue, "/regreen explain", issue=True)

    assert "(rules) is cancelled" in said
    assert shop.started == []


@on_github
@pytest.mark.parametrize("mode", ["observe", "shadow"])
def test_a_lower_mode_starts_no_workflow(regreen, mode):
    shop = Shop(regreen, rule("texts", "pull_request", nightly(regreen), GREETING), name=mode)

    said = shop.said(shop.open({"a.txt": "a"}))

    assert ("observe mode starts no workflow" in said) if mode == "observe" else said == ""
    assert "`greeting`: passed" in shop.incidents[0].record["said"]
    assert shop.started == []
