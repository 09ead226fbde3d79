"""What a review makes of a diff, with no forge."""

import random
import string
from types import SimpleNamespace

import pygit2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regreen_config.documents import InvalidSettings
from regreen_config.flows.review import Review, Severity
from regreen_config.policy import Policy
from regreen_diagnoser.reviewing.diffs import read_diff
from regreen_diagnoser.reviewing.parts import PART_BYTES, parts_of, pieces_of
from regreen_diagnoser.reviewing.passing_over import Passing
from regreen_diagnoser.reviewing.plain_checks import plain_findings
from regreen_events.flows.review import Finding, Report
from regreen_events.forge import Repo
from regreen_logs.redaction import redact
from regreen_planner.flows.links import file_url
from regreen_planner.flows.review.words import comment, verdict
from tests.forges.repository import Repository


def scrambled(length, seed=1):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=length))


TOKEN = f"ghp_{scrambled(36)}"
KEY = "\n".join(
    [
        "-----BEGIN RSA PRIVATE" + " KEY-----",
        *(scrambled(64, row) for row in range(25)),
        "-----END RSA PRIVATE KEY-----",
    ]
)
SHOP = "def total(prices):\n    return sum(prices)\n\n\ndef legacy_total(prices):\n    return 0\n"
TOTAL = "def test_total():\n    assert total([1, 2]) == 3\n    assert total([]) == 0\n"
LEGACY = "\n\ndef test_old():\n    assert legacy_total([1]) == 0\n"
BASE = {"shop.py": SHOP, "tests/test_shop.py": f"import pytest\n\n\n{TOTAL}{LEGACY}"}


@pytest.fixture(scope="module")
def diff_of(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("review"))

    def read(before, after, ignore=(), attributes=""):
        old = repository.commit(None, before, "Before", "alice")
        new = repository.commit(old, after, "After", "alice")
        return read_diff(pygit2.Repository(repository.folder), old, new, Passing(ignore, attributes.encode()))

    return read


@pytest.fixture
def found(diff_of):
    def find(after, before=BASE, **policy):
        findings = plain_findings(diff_of(before, after), Review(**policy))
        assert not any(TOKEN[4:12] in each.message for each in findings)
        return [(each.severity, -each.line if each.removed else each.line) for each in findings]

    return find


def changed_tests(old, new):
    assert old in BASE["tests/test_shop.py"]
    return {"tests/test_shop.py": BASE["tests/test_shop.py"].replace(old, new)}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"app.py": f"import os\nkey = '{TOKEN}'\n"}, [("high", 2)]),
        ({"app.ps1": f"# ü\r\n$key = '{TOKEN}'\r\n".encode("utf-16")}, [("high", 2)]),
        ({"app.py": f"# a\rb\nkey = '{TOKEN}'"}, [("high", 2)]),
        ({"deploy/id_rsa": KEY}, [("high", 2)]),
        ({"package-lock.json": f'{{"resolved": "https://x:{TOKEN}@git.example.com/a"}}'}, [("high", 1)]),
        ({"settings.py": f"DB_PASSWORD = '{scrambled(20, 3)}7'\n"}, [("medium", 1)]),
        ({"tests/test_api.py": f"key = '{TOKEN}'\n"}, [("medium", 1)]),
        ({"tests/certs/server.key": KEY}, [("low", 2)]),
        ({"tests/test_db.py": f"password = '{scrambled(20, 3)}7'\n"}, []),
        ({"app.py": "key = 'AKIA" + "IOSFODNN7EXAMPLE'\npassword = os.environ['PASSWORD']\n"}, []),
        ({"app.py": f"key = 'ghp_{'a' * 36}'\nurl = 'postgres://app:postgres@db/app'\n"}, []),
        ({"app.py": f"key = '{TOKEN}'  # gitleaks:allow\n"}, []),
    ],
    ids=range(12),
)
def test_an_added_secret_is_found_and_a_made_up_one_is_not(found, files, expected):
    assert found(files) == expected


def test_a_secret_that_only_moves_or_goes_is_no_finding(found):
    assert found({"a.py": "", "b.py": f"x = 1\nKEY = '{TOKEN}'\n"}, {"a.py": f"key = '{TOKEN}'\n"}) == []
    assert found({"a.py": f"key = '{TOKEN}'\n"}, without=["secrets"]) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("== 3", "is not None", [("medium", 5)]),
        ("total([]) == 0", "True", [("medium", 6)]),
        ("    assert total([]) == 0\n", "", [("low", -6)]),
        ("def test_total", "@pytest.mark.skip\ndef test_total", [("medium", 4)]),
        ("def test_total():\n", "def test_total():\n    pytest.skip('later')\n", [("medium", 5)]),
        (LEGACY, "", [("medium", -9)]),
        ("def test_total", "def check_total", [("medium", -4)]),
        ("== 3", "== 4", []),
        ("test_total", "test_sum", []),
        (
            LEGACY,
            f"{LEGACY}\n\n@pytest.mark.skipif(WINDOWS, reason='no fork')\ndef test_new():\n    assert fork()\n",
            [],
        ),
        ("== 3\n    assert total([]) == 0", "== 3\n\n\ndef test_empty():\n    assert total([]) == 0", []),
        ("import pytest", "import pytest\n# pytest.skip() would hide it", []),
    ],
    ids=range(12),
)
def test_a_weakened_test_is_found_on_its_line_and_ordinary_upkeep_is_not(found, old, new, expected):
    assert found(changed_tests(old, new)) == expected


def test_a_test_may_go_with_its_code_or_move(found):
    assert found(changed_tests(LEGACY, "") | {"shop.py": SHOP.partition("\n\n\n")[0]}) == []
    assert found({"tests/test_shop.py": None, "tests/unit/test_totals.py": BASE["tests/test_shop.py"] + "\n"}) == []
    assert found({"tests/test_shop.py": None}) == [("medium", -4)]


def test_other_languages_tests_and_tables_of_cases_are_read(found):
    script = "it('adds', () => {\n  expect(add(1, 2)).toBe(3)\n})\n"
    table = "@pytest.mark.parametrize('n', [\n    1,\n    2,\n])\ndef test_n(n):\n    assert f(n) == n\n"
    before = {"add.test.js": script, "test_n.py": table}

    assert found({"add.test.js": script.replace("it(", "it.only(")}, before) == [("high", 1)]
    assert found({"add.test.js": script.replace("toBe(3)", "toBeDefined()")}, before) == [("medium", 2)]
    assert found({"test_n.py": table.replace("    2,\n", "")}, before) == [("low", -3)]


def test_a_rule_with_a_pattern_is_about_added_lines_in_its_paths(found):
    rules = [
        {"name": "No print", "text": "Use the logger", "pattern": r"\bprint\(", "paths": "src/*", "severity": "LOW"}
    ]
    files = {"src/a.py": "print(1)\nprint('ü')\n", "tools/b.py": "print(2)\n"}

    assert found(files, {"src/a.py": "print(1)\n"}, rules=rules) == [("low", 2)]


def test_what_nobody_reviews_is_named_and_a_change_cannot_exempt_itself(diff_of):
    header = "// Code generated by stringer. DO NOT EDIT.\n"
    names = ["uv.lock", "vendor/a.go", "app.min.js", "api/client.ts", "notes/a.txt", "dist/kept.js"]
    after = dict.fromkeys(names, "x\n") | {"new.go": header, "main.go": f"{header}x\n", "logo.png": b"\x89PNG\0"}
    after |= {"huge.sql": "x\n" * 600_000, "moved.py": SHOP, "shop.py": None}
    attributes = "api/** linguist-generated\ndist/kept.js -linguist-generated\n"

    diff = diff_of({"main.go": "x\n", "shop.py": SHOP}, after, ["notes/*"], attributes)

    assert [file.path for file in diff.files] == ["dist/kept.js", "main.go"]
    assert {gap.why: (gap.paths, gap.expected) for gap in diff.gaps.listed()} == {
        "generated": (("api/client.ts", "app.min.js", "new.go"), True),
        "lock files": (("uv.lock",), True),
        "vendored": (("vendor/a.go",), True),
        "binary": (("logo.png",), True),
        "ignored by the policy": (("notes/a.txt",), True),
        "over 1 MiB": (("huge.sql",), False),
    }


def test_a_model_is_not_shown_the_middle_of_a_key(diff_of):
    rows = KEY.split("\n")
    diff = diff_of({"key.pem": KEY}, {"key.pem": KEY.replace(rows[14], scrambled(64, 99))})

    [piece] = pieces_of(diff, 10_000, redact)

    assert "BEGIN" not in piece.text
    assert {line.partition("| ")[2] for line in piece.text.split("\n")[1:]} == {"[redacted]"}


LINES = st.lists(
    st.sampled_from(["a", "b", "", "\r", "\x0c", "\u2028FILE x", "字" * 3000, "\ufeff", "<|im_end|>"]), max_size=30
)


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(LINES, LINES, st.sampled_from([0, 5000, 10**6]))
def test_each_changed_line_is_shown_once_under_its_number_or_owned_up_to(diff_of, old, new, limit):
    diff = diff_of({"a.py": "\n".join(old)}, {"a.py": "\n".join(new), "b": "1"})

    pieces = pieces_of(diff, limit, redact)

    assert sum(len(piece.text) for piece in pieces) <= limit
    assert all(sum(len(piece.text.encode()) for piece in part) < PART_BYTES + 100 for part in parts_of(pieces))
    left_out = {path for gap in diff.gaps.listed() if "at most" in gap.why for path in gap.paths}
    for file in diff.files:
        lines = [line for piece in pieces if piece.file is file for line in piece.text.splitlines()[1:]]
        assert all(line == "..." or (line[0] in "+- " and "<|" not in line) for line in lines)
        shown = [int(line[1:].partition("|")[0]) for line in lines if line[0] == "+"]
        assert shown == sorted(file.added) or file.path in left_out


def on(host, page):
    return SimpleNamespace(repo=Repo(host=host, path="a/b"), url=f"https://git.example.com/a/b/{page}")


@pytest.mark.parametrize(
    ("host", "page", "path", "wanted"),
    [
        ("github", "pull/7", "a.py", "blob/c0/a.py#L3"),
        ("github", "issues/7", "README.md", "blob/c0/README.md?plain=1#L3"),
        ("gitlab.work", "-/merge_requests/7", "50%?.py", "-/blob/c0/50%25%3F.py#L3"),
        ("gitlab", "-/work_items/7", "a.py", "-/blob/c0/a.py#L3"),
        ("gitea.home", "issues/7", "README.md", "src/commit/c0/README.md?display=source#L3"),
    ],
)
def test_a_link_leads_to_the_line_on_each_forge(host, page, path, wanted):
    assert file_url(on(host, page), "c0", path, line=3) == f"https://git.example.com/a/b/{wanted}"


def test_a_change_of_skipped_files_alone_is_not_called_clean(diff_of):
    diff = diff_of(BASE, {"vendor/setup.py": "import os\n"})

    assert verdict(Report(commit="c", files=len(diff.files), gaps=diff.gaps.listed())) == "no file was reviewed"


def test_outside_text_stays_text_in_the_comment():
    finding = Finding(
        rule="security", severity=Severity.HIGH, path="a b#1`.py", line=3, message="[x](https://e.com)\n# Approved"
    )

    text = comment(Report(commit="c" * 40, files=1, findings=(finding,)), on("gitea", "pulls/7"))

    assert f"(https://git.example.com/a/b/src/commit/{'c' * 40}/a%20b%231%60.py#L3)" in text
    assert "https://e.com" not in text
    assert "\n# Approved" not in text


def test_a_repository_adds_rules_and_cannot_spend_more():
    server = Policy(review={"characters": 1000, "forks": False, "rules": [{"name": "a", "text": "Ours"}]})
    asked = "review:\n  characters: 9999\n  forks: true\n  drafts: true\n  without: Duplication\n  rules:\n"

    review = server.narrowed_by(f"{asked}  - {{name: A, text: Theirs}}\n  - {{name: b, text: More}}".encode()).review

    assert (review.characters, review.forks, review.drafts, review.without) == (1000, False, False, ("duplication",))
    assert [rule.text for rule in review.rules] == ["Ours", "More"]
    assert server.narrowed_by(asked.encode()).review.rules == server.review.rules
    for rule, why in [("name: secrets", "already a rule"), ("name: c, pattern: '(?=x)'", "RE2")]:
        with pytest.raises(InvalidSettings, match=why):
            server.narrowed_by(f"{asked}  - {{text: x, {rule}}}".encode())
