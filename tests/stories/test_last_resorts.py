"""Reverts, earned trust, force-pushes, partial fixes, and changes that may only be shown."""

import os

import pytest
import yaml

from tests.forges.records import Job
from tests.forges.repository import git
from tests.samples import CLEAN, FORMAT, LINT, LOGIC_BUG, NO_REVERTS, TEST, TEST_OF_DOUBLE, UNDEFINED_NAME, UNFORMATTED
from tests.scripted_model import ScriptedModel
from tests.stories.installation import Installation
from tests.stories.project import Project

TESTED = {"files": {"test_maths.py": TEST_OF_DOUBLE}, "jobs": {"test": TEST}}


def force_push(shop, branch, files):
    repository = shop.forge.repository(shop.path)
    git(repository.folder, "update-ref", "-d", f"refs/heads/{branch}")
    shop.push(files, branch=branch, message="Again")


def test_a_red_default_branch_gets_the_culprits_revert_as_a_draft_and_still_its_issue(project):
    shop = project(**TESTED)
    with shop.forge.hold_webhooks():
        shop.forge.push(shop.path, "main", {"before.txt": "harmless"})
        culprit = shop.forge.push(shop.path, "main", {"maths.py": LOGIC_BUG}, "Simplify doubling")

    shop.push({"after.txt": "harmless"})
    shop.run_ci()

    [fix], [issue] = shop.fixes, shop.issues
    assert (fix.draft, fix.title) == (True, f"[Auto-Fix] Revert {culprit[:10]}, Simplify doubling")
    assert [shop.read(fix.branch, name) for name in ("maths.py", "before.txt", "after.txt")] == [
        CLEAN,
        *["harmless"] * 2,
    ]
    assert "3 times in a row" in fix.body
    assert "A draft revert" in issue.body

    shop.push({"maths.py": CLEAN})
    assert (shop.fixes[0].state, shop.issues[0].state) == ("closed", "closed")


def test_a_revert_that_would_delete_the_failing_test_is_refused_and_the_culprit_named(project):
    shop = project(**TESTED)

    culprit = shop.push({"test_more.py": "from maths import double\n\n\ndef test_more():\n    assert double(1) == 3\n"})
    shop.push({"README": "still red"})

    assert shop.fixes == []
    assert "refused" in shop.issues[0].body
    assert culprit[:10] in shop.issues[0].body


@pytest.mark.parametrize("subject", ["[Auto-Fix] Multiply (#7)", 'Revert "Multiply"'])
def test_a_revert_or_a_fix_of_ours_is_not_reverted_whether_squashed_or_merged(project, subject):
    shop = project(**TESTED)
    if subject.startswith("Revert"):
        shop.forge.push(shop.path, "undo", {"maths.py": LOGIC_BUG}, subject)
        shop.merge(shop.forge.open_pull_request(shop.path, "undo"))
        shop.run_ci()
    else:
        shop.push({"maths.py": LOGIC_BUG}, message=subject)

    assert shop.fixes == []
    assert "so it is not taken back" in shop.issues[0].body


def test_a_cause_that_its_fixer_cannot_touch_is_reported_and_does_not_hold_the_other_fix_back(project):
    shop = project(NO_REVERTS, jobs={"style": FORMAT, "lint": LINT})

    shop.push({"maths.py": UNDEFINED_NAME, "more.py": UNFORMATTED})

    [fix], [issue] = shop.fixes, shop.issues
    assert (fix.draft, "**Proven:**" in fix.body) == (False, True)
    assert "numbr" in fix.body.partition("Not fixed here")[2]
    assert "numbr" in issue.body


def test_a_model_is_not_paid_again_for_a_cause_that_it_could_not_fix(github, tmp_path):
    with ScriptedModel() as model, Installation(github, tmp_path, models={"editor": model.model()}) as regreen:
        model.says({"move": {"give_up": "no idea"}})
        shop = Project(regreen, NO_REVERTS, jobs={"lint": LINT})

        shop.push({"maths.py": UNDEFINED_NAME})
        shop.push({"README": "still red"})

        assert len(model.calls) == 1
        assert "the model found no change" in shop.issues[0].body.lower()


def test_a_models_fix_that_is_only_shown_is_not_paid_for_again_while_it_still_works(github, tmp_path):
    def mend(name):
        return {
            "move": {"edits": [{"path": "maths.py", "old": f"return {name}", "new": "return number"}], "summary": ""}
        }

    with ScriptedModel() as model, Installation(github, tmp_path, models={"editor": model.model()}) as regreen:
        model.says(mend("numbr"), mend("(numbr)"))
        shop, calls = Project(regreen, NO_REVERTS, jobs={"lint": LINT}, name="observe"), []

        for text in (UNDEFINED_NAME, f"# Doubles\n{UNDEFINED_NAME}", UNDEFINED_NAME.replace("numbr", "(numbr)")):
            shop.push({"maths.py": text})
            calls.append(len(model.calls))
            assert "+    return number * 2" in shop.issues[0].body

        assert calls == [1, 1, 2]


def test_a_set_up_that_failed_just_once_is_not_the_red_of_a_proof(github, tmp_path, monkeypatch):
    # The sandbox shows the folders on PATH. The set-up starts to work while the model is thinking.
    luck = tmp_path / "bin" / "luck"
    luck.parent.mkdir()
    luck.write_text("bad")
    monkeypatch.setenv("PATH", str(luck.parent), prepend=os.pathsep)
    error = 'maths.py:1: error: Name "x" is not defined  [name-defined]'
    checks = {"types": {"setup": [f"grep -q good {luck} || (echo '{error}'; false)"], "run": "python maths.py"}}
    needless = {"edits": [{"path": "maths.py", "old": "number * 2", "new": "2 * number"}], "summary": "swap"}
    with ScriptedModel() as model, Installation(github, tmp_path, models={"editor": model.model()}) as regreen:
        model.says(lambda _: luck.write_text("good") and {"move": needless})
        shop = Project(regreen, {".regreen.yml": yaml.safe_dump({"checks": checks, "reverts": False})})
        github.push(shop.path, "main", {"README": "harmless"})

        shop.script(Job("types", "failed", f"{error}\n"))

        assert (shop.fixes, len(model.calls)) == ([], 1)


def test_a_kind_of_fix_that_keeps_being_closed_drops_to_a_draft_and_then_to_a_report(project):
    shop = project()
    for number in range(5):
        shop.push({f"file_{'abcde'[number]}.py": UNFORMATTED})
        for fix in shop.fixes:
            if fix.state == "open":
                shop.close(fix.number)
        shop.push({f"file_{'abcde'[number]}.py": CLEAN})

    assert [fix.draft for fix in shop.fixes] == [False, False, True, True]
    assert "keep turning down fixes of this kind (ruff)" in shop.regreen.command("ledger", shop.incidents[-1].id).stdout


def test_a_change_to_a_protected_path_is_only_shown(project):
    shop = project({".regreen.yml": "protected: ['maths.*']\n"})

    shop.push({"maths.py": UNFORMATTED})

    assert shop.branches == ["main"]
    assert all(part in shop.issues[0].body for part in ("only shown", "+    return number * 2"))


def test_an_update_bots_force_push_keeps_the_incident_and_its_pull_request(project):
    shop = project(jobs={"style": FORMAT})
    shop.push({"maths.py": UNFORMATTED, "pins.txt": "one"}, branch="renovate/ruff")

    force_push(shop, "renovate/ruff", {"maths.py": UNFORMATTED, "pins.txt": "two"})

    [fix] = shop.fixes
    assert (len(shop.incidents), shop.read(fix.branch, "pins.txt"), shop.read(fix.branch)) == (1, "two", CLEAN)


def test_a_persons_force_push_gets_a_fix_that_does_not_bring_the_dropped_commits_back(project):
    shop = project()
    dropped = shop.push({"maths.py": UNFORMATTED, "oops.txt": "private"}, branch="feature")

    force_push(shop, "feature", {"maths.py": UNFORMATTED})

    old, new = shop.fixes
    assert (old.state, new.state) == ("closed", "open")
    assert dropped not in git(shop.forge.repository(shop.path).folder, "rev-list", new.branch)
