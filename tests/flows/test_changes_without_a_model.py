"""What the issues and feedback flows still do with no model, and how they say what they cannot."""

import pytest

from tests.flows.changes import Shop, installed
from tests.forges.records import REVIEWER


@pytest.fixture(scope="module")
def regreen(tmp_path_factory):
    with installed("github", tmp_path_factory.mktemp("no-model"), with_model=False) as installation:
        yield installation


def test_a_bug_is_located_and_whoever_asks_for_more_is_told_why_not(regreen):
    shop = Shop(regreen)

    issue = shop.report()
    unasked = shop.said(issue, issue=True)
    shop.do("comment", issue, "/regreen fix", issue=True)

    assert ("`maths.py:1`" in unasked, "model" in unasked, "no model" in shop.skips) == (True, False, True)
    assert "No model is configured" in shop.said(issue, issue=True)


def test_feedback_is_sorted_and_whoever_asks_for_more_is_told_why_not(regreen):
    shop = Shop(regreen)
    shop.forge.push(shop.path, "feature", {"query.py": "QUERY = 'select %s'\n"})
    number = shop.do("open_pull_request", "feature")

    shop.do("comment", number, "LGTM, but this has a SQL injection that must be fixed", by=REVIEWER)
    shop.do("comment", number, "No errors here, great work")
    shop.let_it_go_quiet()
    unasked = shop.said(number)
    shop.do("comment", number, "/regreen fix")

    assert all(part in unasked for part in ("**Must fix**", "SQL injection", "One other remark"))
    assert "no model is configured" in shop.said(number)
    assert shop.fixes == []
