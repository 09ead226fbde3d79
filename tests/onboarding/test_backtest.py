import sqlite3

import pytest

from tests.forges.records import Job
from tests.forges.systems import SYSTEMS
from tests.heal.test_model_fixes import BUGGY, move
from tests.onboarding.newcomer import new_repository
from tests.samples import (
    CLEAN,
    FORMAT,
    LINT,
    NETWORK_ERROR,
    NO_REVERTS,
    TEST,
    TEST_OF_DOUBLE,
    TOKEN,
    UNDEFINED_NAME,
    UNFORMATTED,
)
from tests.scripted_model import ScriptedModel

on_github = pytest.mark.parametrize("forge", ["github"], indirect=True)


def push(forge, path, files, branch="main"):
    commit = forge.push(path, branch, files)
    forge.run_ci(path)
    return commit


@pytest.mark.parametrize("forge", SYSTEMS, indirect=True)
def test_old_runs_are_tried_on_their_own_commits_and_nothing_is_written(forge, newcomer):
    path = new_repository(forge, NO_REVERTS, {"check": f"{LINT} && {FORMAT}"})
    commits = [push(forge, path, {"maths.py": source}) for source in (UNFORMATTED, UNDEFINED_NAME, CLEAN)]
    newcomer.configure(forge, path)

    code, (fixed, reported, totals) = newcomer.lines("backtest", path)

    assert (code, fixed["commit"], reported["commit"]) == (0, *commits[:2])
    assert (fixed["action"], fixed["proven"], fixed["diagnosis"]["category"]) == ("fix", True, "format")
    assert "+    return number * 2" in fixed["patch"]
    assert (reported["action"], reported["proven"], reported["patch"]) == ("report", False, None)
    assert "numbr" in reported["message"]
    assert (totals["runs"], totals["proven"], totals["actions"]["fix"], totals["tokens"]) == (2, 1, 1, 0)
    assert (forge.branches(path), forge.pull_requests(path), forge.issues(path)) == (["main"], [], [])
    assert not (newcomer.folder / "state/regreen.db").exists()


@pytest.mark.parametrize("forge", ["github", "gitlab", "gitea"], indirect=True)
def test_a_pull_request_that_was_mended_and_merged_since(forge, newcomer):
    path = new_repository(forge)
    red = forge.push(path, "feature", {"maths.py": UNFORMATTED})
    number = forge.open_pull_request(path, "feature")
    forge.run_ci(path)
    push(forge, path, {"maths.py": CLEAN, "notes.txt": "Mended.\n"}, "feature")
    forge.merge(path, number)
    newcomer.configure(forge, path, write=False)

    code, (*runs, _) = newcomer.lines("backtest")

    assert code == 0
    assert {(run["commit"], run["branch"], run["action"], run["proven"]) for run in runs} == {
        (red, "feature", "fix", True)
    }


@on_github
def test_a_rerun_is_weighed_by_the_operator_and_not_asked_for(forge, newcomer):
    path = new_repository(forge, jobs={"style": FORMAT, "deploy": "kubectl apply -f ."})
    forge.script_run(path, [Job("style", "failed", f"{TOKEN}\n{NETWORK_ERROR}"), Job("deploy", "passed")])
    forge.script_run(path, [Job("style", "failed", NETWORK_ERROR), Job("deploy", "skipped")])
    forge.tag(path, "v1")
    forge.script_run(path, [Job("style", "failed", NETWORK_ERROR)], branch="v1", trigger="tag")
    newcomer.configure(forge, path)

    _, (harmless, risky, release, _) = newcomer.lines("backtest", "--runs", 3)
    text = newcomer("backtest", "--runs", 3).stdout

    assert [run["action"] for run in (harmless, risky, release)] == ["rerun", "report", "skip"]
    assert "could start deploy" in risky["reason"]
    assert "Would re-run: the failure looks transient" in text
    assert "Would skip: a tag's run is a release" in text
    assert TOKEN not in str(harmless) + text
    assert {request.method for request in forge.server.requests if "/api/" in request.path} == {"GET"}


@on_github
def test_models_are_paid_out_of_the_installations_caps(forge, newcomer):
    path = new_repository(forge, NO_REVERTS | {"test_maths.py": TEST_OF_DOUBLE}, {"tests": TEST})
    push(forge, path, BUGGY)
    with ScriptedModel() as server:
        server.says(move(("maths.py", "number + 2", "number * 2")))
        newcomer.configure(forge, path, models={"editor": server.model()})

        _, (run, totals) = newcomer.lines("backtest")
        _, (capped, _) = newcomer.lines("backtest", REGREEN_MODELS__CAPS__DAY__TOKENS="121")

    assert (run["action"], run["proven"], totals["tokens"], totals["dollars"]) == ("draft", True, 120, 0.00014)
    assert (capped["action"], capped["tokens"], len(server.calls)) == ("report", 0, 1)
    with sqlite3.connect(newcomer.folder / "state/regreen.db") as live:
        assert live.execute("SELECT sum(tokens), sum(microdollars) FROM model_calls").fetchone() == (120, 140)
        assert live.execute("SELECT count(*) FROM incidents").fetchone() == (0,)


@on_github
def test_what_cannot_be_tried_is_said(forge, newcomer):
    assert "run `regreen init` first" in newcomer("backtest").stderr
    green, unreadable = new_repository(forge), new_repository(forge)
    newcomer.configure(forge, "*")
    forge.server.fail_next("GET", f"{unreadable}/actions/runs")

    done, nothing = newcomer("backtest"), newcomer("backtest", "other/*")

    assert (done.returncode, nothing.returncode) == (1, 2)
    assert f"{green}: no failed run in the last 30 days" in done.stderr
    assert "gave 500" in done.stderr
    assert "matches both other/* and the allow-list" in nothing.stderr
