"""People who do not wait for Regreen: they push on, edit its posts, and close or delete what it works on."""

from datetime import timedelta

import pytest

from regreen_events.catalog import RunPassed
from regreen_events.forge import Run
from regreen_store.tables import RunRow, now
from tests.forges.records import Job
from tests.forges.repository import git
from tests.forges.systems import SYSTEMS
from tests.samples import CLEAN, FORMAT, LINT, NETWORK_ERROR, NO_REVERTS, UNFORMATTED, UNUSED_IMPORT
from tests.stories.installation import Installation, wait_for
from tests.stories.project import Project

UNTIDY = Job("style", "failed", "Would reformat: maths.py\n1 file would be reformatted\n")
PUZZLE = Job("style", "failed", "FAILED test_maths.py::test_double - assert 5 == 6\n1 failed in 0.01s\n")
GREEN = Job("style", "passed")


@pytest.fixture(scope="module")
def hasty(tmp_path_factory):
    """It polls often and waits for nothing."""
    folder = tmp_path_factory.mktemp("hasty")
    with SYSTEMS["github"]() as forge, Installation(forge, folder, poll_seconds=1, ci_wait_seconds=0.5) as regreen:
        yield regreen


def overtaken(shop, job, files):
    """A run that ends after a further commit, whose own run never does."""
    shop.forge.push(shop.path, "main", files)
    with shop.forge.acting(shop.path) as project:
        run = project.runs.pop()
    shop.forge.push(shop.path, "main", {"VERSION": run.commit})
    with shop.forge.acting(shop.path) as project:
        # In the same second as the run before it, which is the hard case.
        run.started_at = project.runs[-2].started_at
        project.runs[-1] = run
    shop.script(job)


def workflow(shop, name, job, **run):
    with shop.forge.hold_webhooks() as held:
        shop.forge.script_run(shop.path, [job], **run).native = {"path": f".github/workflows/{name}.yml"}
    for delivery in held:
        shop.forge.deliver(delivery)
    shop.regreen.settle()


def delete_branch(shop, name):
    with shop.forge.acting(shop.path) as project:
        git(project.git.folder, "update-ref", "-d", f"refs/heads/{name}")
        shop.forge.notice_pushes(project)


def test_a_branch_that_always_moves_on_is_still_reported_and_still_seen_to_recover(hasty):
    shop = Project(hasty)

    overtaken(shop, UNTIDY, {"maths.py": UNFORMATTED})
    [issue] = wait_for("the issue", lambda: shop.issues)
    assert ("has moved on" in issue.body, "ruff format" in issue.body, shop.fixes) == (True, True, [])

    overtaken(shop, GREEN, {"maths.py": CLEAN})
    wait_for("its closing", lambda: issue.state == "closed")


def test_a_fix_that_is_dropped_for_a_commit_with_no_run_becomes_a_report(hasty):
    shop = Project(hasty, name="paused")
    hasty.command("pause", shop.path)
    shop.push({"maths.py": UNFORMATTED})
    shop.forge.push(shop.path, "main", {"README": "no run ends for this"})

    hasty.command("resume")

    [issue] = wait_for("the issue", lambda: shop.issues)
    assert ("has moved on" in issue.body, shop.fixes) == (True, [])


def test_polling_finds_that_what_was_red_is_closed_or_deleted(hasty):
    shop = Project(hasty)
    shop.forge.push(shop.path, "proposed", {"README": "one"})
    shop.forge.push(shop.path, "doomed", {"README": "two"})
    number = shop.forge.open_pull_request(shop.path, "proposed")
    for branch in ("proposed", "doomed"):
        shop.script(PUZZLE, branch=branch)
    wait_for("the comment", lambda: shop.comments(number))

    with shop.forge.hold_webhooks():
        shop.forge.close(shop.path, number)
        delete_branch(shop, "doomed")

    wait_for("their end", lambda: [incident.active for incident in shop.incidents] == [False, False])


def test_a_fix_that_the_forge_closes_with_its_base_is_not_taken_as_turned_down(project):
    shop = project()
    shop.push({"maths.py": UNFORMATTED}, branch="doomed")

    delete_branch(shop, "doomed")
    shop.close(shop.fixes[0].number)

    assert ([(one.state, one.active) for one in shop.incidents], shop.outcomes) == ([("superseded", False)], [])


def test_a_closed_pull_request_gets_no_fix_and_a_reopened_one_gets_a_new_one(project):
    shop = project()
    number = shop.propose({"maths.py": UNFORMATTED})
    shop.close(number)

    shop.script(UNTIDY, branch="feature")
    assert [fix.state for fix in shop.fixes] == ["closed"]
    assert "has been closed since" in shop.skips

    shop.forge.pull_requests(shop.path)[0].state = "open"
    shop.script(UNTIDY, branch="feature")
    assert ([fix.state for fix in shop.fixes], shop.outcomes) == (["closed", "open"], [])


def test_what_a_person_changes_in_our_pull_request_stays(project):
    shop = project()
    shop.push({"maths.py": UNFORMATTED})
    [fix] = shop.fixes
    fix.title, fix.draft = "chore: format", True
    fix.body = fix.body.replace("\n", "\r\n") + "\r\n\r\nPart of SHOP-12."

    shop.script(GREEN, branch=fix.branch)
    assert (fix.title, fix.draft, shop.comments(fix.number)) == ("chore: format", True, [])
    assert ("passed in the CI" in fix.body, fix.body.endswith("Part of SHOP-12.")) == (True, True)

    fix.body, fix.draft = "In my own words.", False
    shop.script(PUZZLE, branch=fix.branch, trigger="pull_request")
    assert (fix.title, fix.body) == ("chore: format", "In my own words.")
    assert ["test_double" in comment for comment in shop.comments(fix.number)] == [True]


def test_what_a_person_writes_in_our_issue_stays_and_it_is_still_the_only_one(project):
    shop = project(NO_REVERTS)
    shop.forge.push(shop.path, "main", {"README": "broken"})
    shop.script(PUZZLE)
    [issue] = shop.issues
    issue.title, issue.body = "Doubling is off", f"{issue.body}\nBob has looked."
    shop.script(PUZZLE)
    assert (issue.title, "2 red runs" in issue.body, issue.body.endswith("looked.")) == ("Doubling is off", True, True)
    issue.body = notes = f"Alice is on it.\n\n{issue.body}"

    shop.script(PUZZLE)
    shop.script(GREEN)

    assert [(one.body, one.state) for one in shop.issues] == [(notes, "closed")]
    assert ["The failure is gone" in comment.body for comment in issue.comments] == [True]


def test_a_new_cause_after_a_fix_was_turned_down_is_not_passed_over(project):
    shop = project(NO_REVERTS)
    shop.push({"maths.py": UNFORMATTED})
    shop.close(shop.fixes[0].number)
    shop.forge.push(shop.path, "main", {"README": "worse"})

    shop.script(PUZZLE)

    assert ["test_double" in issue.title for issue in shop.issues] == [True]


def test_one_commit_that_breaks_two_workflows_gets_one_pull_request_and_one_issue(project):
    shop = project(NO_REVERTS, jobs={"style": FORMAT, "lint": LINT})
    shop.forge.push(shop.path, "main", {"maths.py": UNFORMATTED, "more.py": UNUSED_IMPORT})
    unused = "more.py:1:8: F401 [*] `os` imported but unused\nFound 1 error.\n"

    shop.script(UNTIDY)
    workflow(shop, "lint", Job("lint", "failed", unused, LINT))
    workflow(shop, "tests", PUZZLE)
    workflow(shop, "build", Job("build", "failed", "main.c:3:1: error: expected ';' before '}' token\n"))

    [fix], [issue] = shop.fixes, shop.issues
    assert (shop.read(fix.branch), "import" in shop.read(fix.branch, "more.py")) == (CLEAN, False)
    assert all(cause in issue.body for cause in ("test_double", "main.c"))


def test_each_workflow_that_one_blip_has_struck_is_run_again(project, regreen):
    [text] = regreen.forge.ci_files({"style": FORMAT}).values()
    shop = project({f".github/workflows/{name}.yml": text for name in ("hourly", "nightly")}, name="blip")
    regreen.command("pause", shop.path)
    blip = Job("style", "failed", NETWORK_ERROR.replace("downloads", "twice"))
    workflow(shop, "hourly", blip)
    workflow(shop, "nightly", blip)

    regreen.command("resume")

    for name in ("nightly", "hourly"):
        wait_for("a re-run", lambda: shop.pending_runs)
        workflow(shop, name, GREEN)
    assert [incident.state for incident in shop.incidents] == ["recovered"]


def test_a_job_that_has_been_gone_for_a_week_is_no_longer_waited_for(project):
    shop = project(NO_REVERTS)
    shop.forge.push(shop.path, "main", {"README": "broken"})
    shop.script(PUZZLE)
    states = []

    for days in (1, 8):
        shop.script(Job("renamed", "passed"), run_started_at=(now() + timedelta(days=days)).isoformat())
        states.append(shop.issues[0].state)

    assert states == ["open", "closed"]


def test_a_workflow_whose_file_is_gone_is_no_longer_waited_for(project):
    nightly = ".github/workflows/nightly.yml"
    shop = project(NO_REVERTS | {nightly: "on: push\njobs: {}\n"})
    workflow(shop, "nightly", PUZZLE)
    states = []

    for files in ({"README": "still there"}, {nightly: None}):
        shop.push(files)
        states.append(shop.issues[0].state)

    assert states == ["open", "closed"]
    assert "workflow that was red has been deleted" in shop.issues[0].body


def test_a_poll_ends_the_incident_of_a_repository_that_was_renamed(hasty):
    shop = Project(hasty, NO_REVERTS)
    shop.forge.push(shop.path, "main", {"README": "broken"})
    shop.script(PUZZLE)

    with shop.forge.acting(shop.path) as project:
        project.path = f"{shop.path}-renamed"
        shop.forge.projects[project.path] = project

    wait_for("the issue to be closed", lambda: shop.issues[0].state == "closed")
    assert f"renamed to {shop.path}-renamed" in shop.incidents[0].reason


def test_late_news_of_our_own_earlier_commit_is_not_taken_for_a_persons_push(project, regreen):
    shop = project()
    shop.push({"maths.py": UNFORMATTED})
    [fix] = shop.fixes
    shop.script(GREEN, branch=fix.branch)
    [late] = [Run.model_validate(row.record) for row in regreen.rows(RunRow, shop.path) if row.line == fix.branch]
    shop.forge.push(shop.path, "main", {"more.py": UNFORMATTED})
    shop.script(Job("style", "failed", "Would reformat: more.py\n1 file would be reformatted\n"))
    assert fix.commit != late.commit

    with regreen.store.transaction() as transaction:
        transaction.emit(RunPassed(repo=late.repo, run=late))
    shop.script(GREEN)

    assert fix.state == "closed"


def test_another_workflows_run_does_not_hide_that_the_red_one_never_ran_on_the_fix(hasty):
    shop = Project(hasty)
    shop.push({"maths.py": UNFORMATTED})
    [fix] = shop.fixes

    workflow(shop, "labels", Job("greet", "passed"), branch=fix.branch)

    wait_for("the remark", lambda: "The CI never ran" in fix.body)
