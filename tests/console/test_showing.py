"""How logs, diffs, figures and links are put."""

import pytest

from regreen_console.pages.charts import columns
from regreen_console.pages.diffs import files_of
from regreen_console.pages.wording import duration, percent, sentence, web_address
from regreen_console.reading.blobs import in_context
from regreen_logs.diagnosis import Evidence

LOG = [f"line {number}.".encode() for number in range(1, 101)]


def cite(number):
    return Evidence(number, number, f"line {number}.")


def test_citations_get_their_context_in_the_logs_order_and_close_ones_share_it():
    excerpts = in_context(LOG, [cite(99), cite(2), cite(9)])

    assert [(one.lines[0].number, one.lines[-1].number) for one in excerpts] == [(1, 13), (95, 100)]
    assert [line.number for one in excerpts for line in one.lines if line.cited] == [2, 9, 99]


@pytest.mark.parametrize("log", [LOG, []])
def test_a_citation_that_is_not_in_the_log_marks_no_line_of_it(log):
    [excerpt] = in_context(log, [Evidence(3, 3, "from a test report")])

    assert (excerpt.in_log, [line.text for line in excerpt.lines]) == (False, ["from a test report"])


def test_a_diff_hides_no_line_and_no_character_from_whoever_approves_it():
    [file] = files_of(
        "diff --git a/a b.sql b/a b.sql\nold mode 100644\nnew mode 100755\nindex 1..2\n--- a/a b.sql\n+++ b/a b.sql\n"
        "@@ -7,2 +7,3 @@\n same\n--- a comment\n+++ b/other\n+safe\u202e\rrm\x0c\n"
    )

    assert file.path == "a b.sql"
    assert [row.text for row in file.rows[:2]] == ["old mode 100644", "new mode 100755"]
    assert file.rows[3:] == [
        ("same", 7, 7, " same"),
        ("removed", 8, "", "--- a comment"),
        ("added", "", 8, "+++ b/other"),
        ("added", "", 9, "+safe<U+202E><U+000D>rm<U+000C>"),
    ]


@pytest.mark.parametrize(
    "url",
    ["javascript:alert(1)", " https://a.example", "java\nscript:x", "data:text/html,x", "//a.example", "http://", None],
)
def test_only_http_and_https_become_links(url):
    assert web_address(url) == ""
    assert web_address("HTTPS://a.example/x?y#z") == "HTTPS://a.example/x?y#z"


def test_figures_and_reasons_are_put_plainly():
    assert [duration(one) for one in (0, 59.6, 95, 1417, 5640, 86400)] == [
        "0 s",
        "1 min",
        "1 min 35 s",
        "23 min",
        "1 h 34 min",
        "1 d",
    ]
    assert [percent(one) for one in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "1%", "50%", "99%", "100%"]
    assert [sentence(one) for one in ("it failed", "setup.py is gone.", "")] == ["It failed.", "setup.py is gone.", ""]


@pytest.mark.parametrize(("most", "top"), [(0, 2), (3, 4), (10, 10), (11, 20), (850, 1000)])
def test_a_charts_axis_is_round_and_holds_its_tallest_column(most, top):
    assert columns([0, most], [0, 0], least_top=2).top == top
