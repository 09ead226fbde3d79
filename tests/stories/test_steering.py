"""What people's and agents' orders do to a red run's incident."""

import pytest

from regreen_events.steering import Accept, Cancel, Correct, Reject, Retry, Submit
from regreen_store.case_tables import CaseRow
from tests.forges.records import Job
from tests.samples import (
    CLEAN,
    LINT,
    LOGIC_BUG,
    NETWORK_ERROR,
    NO_REVERTS,
    TEST,
    TEST_OF_DOUBLE,
    UNDEFINED_NAME,
    UNFORMATTED,
)

BUGGY = "--- a/maths.py\n+++ b/maths.py\n@@ -1,2 +1,2 @@\n def double(number):\n-    return number + 2\n"
SKIPPING = (
    "--- a/test_maths.py\n+++ b/test_maths.py\n@@ -4,2 +4,3 @@\n def test_double():\n"
    "+    return\n     assert double(3) == 6\n"
)


def submit(shop, patch):
    return shop.steer(Submit(patch=shop.regreen.store.put_blob(patch.encode()), description="multiply"))


@pytest.fixture
def buggy(project):
    shop = project({"test_maths.py": TEST_OF_DOUBLE, **NO_REVERTS}, jobs={"test": TEST})
    shop.push({"maths.py": LOGIC_BUG})
    return shop


def test_only_a_submitted_patch_that_passes_the_guards_and_the_check_is_proposed(buggy):
    assert "refused" in submit(buggy, SKIPPING).reason
    assert "still fails" in submit(buggy, f"{BUGGY}+    return number + 1\n").reason
    assert "does not apply" in submit(buggy, f"{BUGGY.replace('+ 2', '- 9')}+    return 6\n").reason
    assert buggy.branches == ["main"]

    assert submit(buggy, f"{BUGGY}+    return number * 2\n").state == "proposed"

    [fix] = buggy.fixes
    assert (fix.draft, buggy.read(fix.branch)) == (True, CLEAN)
    assert all(words in fix.body for words in ("**Proven:**", "submitted from outside"))
    submit(buggy, f"{BUGGY}+    return 2 * number\n")
    assert "submit was refused: it has an open pull request already" in buggy.skips


def test_a_correction_becomes_a_case_that_decides_the_next_diagnosis(project):
    shop = project(NO_REVERTS, jobs={"style": LINT})
    shop.push({"maths.py": UNDEFINED_NAME})

    assert shop.steer(Accept()).judgement == "accepted"
    corrected = shop.steer(Correct(category="generated", cause="the template has a typo", fix="mend the template"))

    assert (corrected.judgement, corrected.category) == ("corrected", "lint")
    [case] = shop.regreen.rows(CaseRow, shop.path)
    assert (case.category, case.cause) == ("generated", "the template has a typo")
    shop.push({"maths.py": CLEAN})
    shop.push({"maths.py": UNDEFINED_NAME})
    assert shop.incidents[0].seconds_to_green > 0
    assert shop.incidents[-1].category == "generated"
    assert "mend the template" in shop.issues[-1].body


def test_a_rejected_fix_is_closed_and_its_reason_is_remembered(project):
    shop = project()
    shop.push({"maths.py": UNFORMATTED})

    assert shop.steer(Reject(reason="we like it that way")).state == "rejected"

    assert [fix.state for fix in shop.fixes] == ["closed"]
    [case] = shop.regreen.rows(CaseRow, shop.path)
    assert (case.outcome, case.reason) == ("rejected", "we like it that way")
    shop.steer(Retry())
    assert "retry was refused" in shop.skips


def test_a_cancelled_incident_withdraws_its_fix_and_stays_quiet_on_later_red_runs(project):
    shop = project()
    shop.push({"maths.py": UNFORMATTED})

    shop.steer(Cancel())
    shop.push({"README": "later"})

    assert [(one.state, one.reason) for one in shop.incidents] == [("cancelled", "pat stopped the work on this")]
    assert ([fix.state for fix in shop.fixes], shop.issues) == (["closed"], [])
    assert "rejected" not in shop.outcomes


def test_a_retry_is_good_for_one_more_attempt_even_after_a_cancel(project):
    shop = project({".regreen.yml": "attempts: 1\n"}, jobs={"style": f"printf '{NETWORK_ERROR}' && exit 6"})
    shop.run_ci()
    assert (shop.incidents[-1].state, shop.pending_runs) == ("reported", [])

    shop.steer(Cancel())
    assert shop.steer(Retry()).state == "re-running"

    assert len(shop.pending_runs) == 1
    shop.run_ci()
    assert (shop.incidents[-1].state, shop.pending_runs) == ("reported", [])


def test_nothing_is_tried_on_what_is_green_again(project):
    shop = project(NO_REVERTS)
    shop.script(Job("style", "failed", "the wicket is shut\n", "./odd"))
    shop.push({"README": "mended"})

    assert shop.steer(Retry(hint="look again")).state == "recovered"
    assert "retry was refused: it is already recovered" in shop.skips
