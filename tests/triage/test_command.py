"""`regreen triage`, and files as people save them."""

import json

import pytest

from regreen_knowledge.reading.records import UnreadableCases
from regreen_triage.rows import Row, read_rows
from regreen_triage.text import Text
from tests.checkouts import json_lines, run_regreen
from tests.knowledge.examples import model_folder

ISSUE = {
    "repo": "acme/shop",
    "number": 7,
    "title": "[Bug] Café menu crashes",
    "body": "Open it.\nIt quits with an error.",
}


@pytest.fixture
def triage(tmp_path):
    def run(issues, *options, history=None, model=None):
        for name, rows in (("issues", issues), ("history", history or [])):
            (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        environment = {"REGREEN_HOME": str(tmp_path), "REGREEN_KNOWLEDGE__LOCAL_MODEL": str(model or model_folder())}
        more = ["--history", "history.jsonl"] if history else []
        return run_regreen("triage", "issues.jsonl", *more, *options, environment=environment, cwd=tmp_path)

    return run


def test_it_prints_one_object_for_each_issue_in_order(triage):
    wish = {"repo": "acme/shop", "number": 9, "title": "Add a dark theme", "body": "It would be nice to have."}
    issues = [wish, ISSUE | {"number": 8}, ISSUE | {"repo": "acme/blog"}]

    done = triage(
        issues, "--json", history=[ISSUE | {"label": "bug"}, wish | {"number": 1, "label": "p1", "repo": "x"}]
    )

    found = json_lines(done)
    assert [(each["number"], each["kind"], each["action"]) for each in found] == [
        (9, "feature", "label"),
        (8, "bug", "close-duplicate"),
        (7, "bug", "label"),
    ]
    assert (found[1]["duplicates"][0], found[2]["duplicates"]) == ({"number": 7, "score": 1}, [])
    assert "1 of 2 issues in history.jsonl are only compared as duplicates" in done.stderr


def test_without_the_embedding_model_it_works_and_says_so(triage, tmp_path):
    reported = [ISSUE | {"repo": "x", "labels": ["security"]}, ISSUE | {"repo": "x", "number": 8}]

    done = triage([ISSUE, ISSUE | {"number": 8}, *reported], model=tmp_path / "absent")

    assert (done.returncode, done.stderr.count("going by words alone")) == (0, 1)
    assert "close-duplicate of #7 (1.00): [Bug] Café menu crashes" in done.stdout.splitlines()[1]
    assert "#7" not in done.stdout.splitlines()[3]


def test_a_bad_row_stops_it_before_anything_is_printed(triage):
    done = triage([ISSUE, {"title": "No number"}], "--json")

    assert (done.returncode, done.stdout, done.stderr) == (2, "", "regreen: issues.jsonl, line 2 has no number\n")


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + json.dumps(ISSUE, ensure_ascii=False) + "\r\n\r\n",
        json.dumps([ISSUE], indent=2),
        json.dumps({name.title(): value for name, value in ISSUE.items()}),
        json.dumps(ISSUE | {"number": "#7", "body": ISSUE["body"].replace("\n", "\r\n"), "extra": {"a": 1}}),
        json.dumps(ISSUE | {"number": 7.0, "title": " [Bug]\xa0Cafe\u0301 menu crashes ", "label": None}),
        json.dumps({"repo": "acme/shop", "iid": 7, "title": ISSUE["title"], "description": ISSUE["body"]}),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path, content):
    (tmp_path / "file").write_bytes(content.encode())

    assert read_rows(tmp_path / "file", "utf-8-sig", str) == [Row("acme/shop", 7, Text(ISSUE["title"], ISSUE["body"]))]


def test_a_forges_own_list_gives_labels_and_states(tmp_path):
    listed = [{"number": 1, "title": "x", "body": None, "state": "CLOSED", "labels": [{"name": "bug"}, {"name": "p1"}]}]
    (tmp_path / "file").write_text(json.dumps(listed))

    assert read_rows(tmp_path / "file", "utf-8", str) == [Row("", 1, Text("x", ""), ("bug", "p1"), open=False)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(ISSUE).encode("utf-16"), "--encoding utf-16"),
        (json.dumps(ISSUE).encode()[:-5], "line 1 is not valid JSON"),
        (b'{"number": "seven", "title": "x"}', "'seven', which is not a whole number"),
        (b'{"number": 7}', "has no title or body"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)

    with pytest.raises(UnreadableCases, match=cause):
        read_rows(tmp_path / "file", "utf-8-sig", str)
