"""Whose fault a failure is, and what else a report tells of it."""

from tests.forges.records import Job
from tests.samples import CLEAN, LOGIC_BUG, NO_REVERTS, TEST, TEST_OF_DOUBLE

TESTED = {"files": {"test_maths.py": TEST_OF_DOUBLE, **NO_REVERTS}, "jobs": {"test": TEST}}


def failing(test="test_double", before="", **native):
    summary = f"FAILED test_maths.py::{test} - assert 5 == 6\n==== 1 failed in 0.02s ====\n"
    return Job("test", "failed", before + summary, native=native)


def test_the_suspect_commit_and_hunk_are_picked_out_of_several(project):
    shop = project(**TESTED)
    shop.forge.push(shop.path, "main", {"other.py": "def unrelated():\n    return 1\n"}, "Add something")
    culprit = shop.forge.push(shop.path, "main", {"maths.py": LOGIC_BUG}, "PAY-42 Simplify doubling")

    shop.push({"README": "words"}, message="Write the docs")

    blame = shop.issues[0].body.partition("**Whose fault:**")[2]
    assert blame.startswith(f" likely commit `{culprit[:10]}`, `PAY-42 Simplify doubling`")
    assert "+    return number + 2" in blame
    assert "Tickets: `PAY-42`" in blame


def test_a_test_is_flaky_only_once_a_run_has_shown_it_and_a_look_alike_is_not(project):
    shop = project(**TESTED)
    shop.forge.push(shop.path, "main", {"README": "one"})
    shop.script(failing())
    assert (shop.pending_runs, len(shop.issues)) == ([], 1)
    shop.script(Job("test", "passed", "1 passed in 0.01s\n"))

    shop.forge.push(shop.path, "main", {"README": "two"})
    shop.script(failing())
    assert (len(shop.pending_runs), len(shop.issues)) == (1, 1)
    shop.run_ci()

    shop.forge.push(shop.path, "main", {"README": "three"})
    shop.script(failing("test_double_twice"))
    assert (shop.pending_runs, len(shop.issues)) == ([], 2)


def test_a_flaky_test_that_the_change_really_broke_is_not_excused(project):
    shop = project(**TESTED)
    shop.forge.push(shop.path, "main", {"README": "one"})
    shop.script(failing())
    shop.script(Job("test", "passed", "1 passed in 0.01s\n"))

    shop.push({"maths.py": LOGIC_BUG})

    assert shop.pending_runs == []
    assert "likely commit" in shop.issues[-1].body


def test_a_test_that_fails_every_rerun_of_a_once_green_commit_is_reported_with_that_run(project):
    shop = project(**TESTED)
    green = shop.forge.runs(shop.path)[0]

    for _ in range(3):
        shop.script(failing())

    blame = shop.issues[0].body.partition("**Whose fault:**")[2].partition("\n")[0]
    assert "something outside the repository" in blame
    assert f"/runs/{green.id}" in blame


def test_what_changed_around_the_same_commit_and_what_is_far_off_its_history(project):
    shop = project(**TESTED)
    for covered in (90, 91, 90):
        shop.script(Job("test", "passed", f"Successfully installed six-1.16.0 numpy-1.26.4\nTOTAL 100 10 {covered}%\n"))
    slow = {"started_at": "2027-01-01T00:00:00Z", "completed_at": "2027-01-01T00:10:00Z"}

    shop.script(failing(before="Successfully installed six-1.16.0 numpy-2.0.0\nTOTAL 100 40 60%\n", **slow))

    body = shop.issues[0].body
    assert "something outside the repository" in body
    assert "`numpy: 1.26.4 → 2.0.0`" in body
    assert "six:" not in body
    assert "Coverage is 60.0%, against a median of 90.0%" in body
    assert "The job took 600 s" in body
    assert shop.pending_runs == []


def test_a_push_run_reaches_its_pull_request_with_the_description_and_tickets(project):
    shop = project(**TESTED)
    shop.push({"maths.py": CLEAN + "\n"}, branch="feature/OPS-7-doubling")
    number = shop.forge.open_pull_request(shop.path, "feature/OPS-7-doubling")
    shop.forge.pull_requests(shop.path)[0].body = "<!-- template -->Quicker doubling, in UTF-8. See PAY-9, @octocat."
    shop.forge.push(shop.path, "feature/OPS-7-doubling", {"maths.py": LOGIC_BUG})

    shop.script(failing(), branch="feature/OPS-7-doubling")

    [comment] = shop.comments(number)
    assert "Tickets: `OPS-7`, `PAY-9`\n" in comment
    assert "Quicker doubling" in comment
    assert "@octocat" not in comment


def test_a_teams_rule_decides_before_the_built_in_ones(project):
    rules = "rules:\n  - {pattern: 'licence server \\w+ is busy', category: network, transient: true}\n"
    shop = project({".regreen.yml": rules})

    shop.script(Job("style", "failed", "Error: licence server alpha is busy\n"))

    assert len(shop.pending_runs) == 1
