"""Pull request review, as people see it on each forge."""

import re
import threading
import uuid

import pytest

from regreen_store.tables import IncidentRow, SkipRow
from tests.forges.records import BOT, STRANGER
from tests.forges.systems import SYSTEMS
from tests.forges.where import HOSTS, on_doubles, on_github
from tests.scripted_model import ScriptedModel, error
from tests.stories.installation import Installation, wait_for

TOKEN = "ghp_" + "Zq8Lm3XvT5nB9kWd2HsY7cRj4FgP6aEu1NoK"
SAFE = "def find(db, name):\n    return db.execute('select * from users where name = ?', [name])\n"
INJECTED = "def find(db, name):\n    return db.execute(f'select * from users where name = {name}')\n"
TEST = "def test_find(db):\n    assert find(db, 'ann') == ['ann']\n"
FILES = {"users.py": SAFE, "tests/test_users.py": TEST}
POLICY = {"mode": "observe", "flows": ["review", "commands"], "review": {"checks_seconds": 3600}}


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as server:
        yield server


@pytest.fixture(scope="module", params=HOSTS)
def regreen(request, model, tmp_path_factory):
    policies = [{"match": "*/shadow-*", "mode": "shadow"}, {"match": "*/quick-*", "review": {"checks_seconds": 0.5}}]
    settings = {"policy": POLICY, "policies": policies, "models": {"reviewer": model.model(), "retries": 0}}
    with (
        SYSTEMS[request.param]() as forge,
        Installation(forge, tmp_path_factory.mktemp("review"), **settings) as served,
    ):
        yield served


def noted(line, problem, rule="sql-injection", file="users.py", severity="high", **more):
    return {"file": file, "line": line, "problem": problem, "rule": rule, "severity": severity, **more}


class Shop:
    def __init__(self, regreen, model=None, name="shop", files=None, jobs=None):
        self.regreen, self.forge, self.model = regreen, regreen.forge, model
        self.title = f"{name}-{uuid.uuid4().hex[:8]}"
        self.path = self.forge.create_repository(self.title, FILES | (files or {}), jobs or {})
        if model:
            self.model_finds()

    def model_finds(self, *findings):
        self.model.says({"findings": list(findings)}, when=self.title)

    def propose(self, files, **options):
        self.head = self.forge.push(self.path, "topic", files)
        self.number = self.forge.open_pull_request(self.path, "topic", title=self.title, **options)

    def push(self, files):
        self.head = self.forge.push(self.path, "topic", files)

    @property
    def calls(self):
        return [call for call in self.model.calls if self.title in call.text]

    @property
    def review(self):
        self.regreen.settle()
        ours = [each.body for each in self.forge.comments(self.path, self.number) if each.author == BOT]
        assert len(ours) <= 1
        return ours[0].replace("\N{ZERO WIDTH SPACE}", "") if ours else None

    @property
    def skips(self):
        return "\n".join(row.reason for row in self.regreen.rows(SkipRow, self.path))


def test_one_comment_follows_the_pull_request_from_draft_to_mended(regreen, model):
    rules = "review:\n  rules:\n  - {name: audited, text: Every query is audited, paths: [users.py], severity: low}\n"
    shop = Shop(regreen, model, files={".regreen.yml": rules})
    shop.model_finds(
        noted(2, "The name goes into the query."),
        noted(2, "No audit entry is written.", "audited"),
        noted(1, "This line is as it was."),
        noted(2, "No such file.", file="orders.py"),
        noted(2, "No such rule.", "approve"),
    )
    change = {
        "users.py": INJECTED,
        "keys.py": f"KEY = '{TOKEN}'\n",
        "uv.lock": "pinned\n",
        ".regreen.yml": "flows: []\n",
    }
    shop.propose(change | {"tests/test_users.py": TEST.replace("== ['ann']", "is not None")}, draft=True)
    assert shop.review is None
    assert "it is a draft" in shop.skips

    shop.forge.mark_ready(shop.path, shop.number)

    review = shop.review
    assert f"Review of `{shop.head[:10]}`: changes needed" in review
    assert re.findall(r"\*\*(High|Medium|Low)\*\*|- \[`(\S+)`\]\(\S+\) \(([\w-]+)", review) == [
        ("High", "", ""),
        ("", "keys.py:1", "secrets"),
        ("", "users.py:2", "sql-injection"),
        ("Medium", "", ""),
        ("", "tests/test_users.py:2", "weakened-tests"),
        ("Low", "", ""),
        ("", "users.py:2", "audited"),
    ]
    assert "Skipped, lock files: `uv.lock`" in review
    [call] = shop.calls
    assert "Every query is audited" in call.text
    assert TOKEN not in call.text + review
    assert "pinned" not in call.text

    shop.model_finds()
    shop.push({"users.py": SAFE + "# Checked\n", "keys.py": None, "tests/test_users.py": TEST})

    assert f"Review of `{shop.head[:10]}`: nothing found\n" in shop.review
    assert "FILE .regreen.yml" not in shop.calls[1].text
    shop.forge.close(shop.path, shop.number)
    shop.forge.reopen(shop.path, shop.number)
    assert "nothing found" in shop.review
    assert len(shop.calls) == 2
    assert shop.forge.line_remarks(shop.path, shop.number) == shop.forge.pull_requests(shop.path)[0].reviews == []


@on_doubles
def test_a_push_during_a_review_is_reviewed_and_the_old_commit_is_never_spoken_of(regreen, model):
    shop, reading, pushed = Shop(regreen, model), threading.Event(), threading.Event()

    def slowly(_call):
        reading.set()
        pushed.wait(60)
        return {"findings": [noted(2, "Of the old commit.")]}

    def then(_call):
        published.extend(shop.forge.comments(shop.path, shop.number))
        return {"findings": [noted(3, "Of the new commit.", "correctness", severity="medium")]}

    published = []
    model.says(slowly, then, when=shop.title)
    shop.propose({"users.py": INJECTED})
    assert reading.wait(60)
    with shop.forge.hold_webhooks():
        shop.push({"users.py": SAFE + "find(None, None)\n"})
    pushed.set()

    assert f"Review of `{shop.head[:10]}`: worth a look" in shop.review
    assert ("Of the new commit." in shop.review, "Of the old commit." in shop.review, published) == (True, False, [])


@on_doubles
def test_our_comment_is_found_on_the_third_page_and_a_pasted_mark_is_left_alone(regreen, model):
    shop, pasted = Shop(regreen, model), "<!-- regreen:status -->\nMine"
    shop.propose({"users.py": INJECTED}, draft=True)
    with shop.forge.hold_webhooks():
        shop.forge.comment(shop.path, shop.number, pasted, by=STRANGER)
        shop.forge.chatter(shop.path, shop.number, 201)
    shop.forge.comment(shop.path, shop.number, "/regreen review", by=STRANGER)
    assert shop.review is None

    shop.forge.comment(shop.path, shop.number, "/regreen review")
    assert "nothing found" in shop.review
    shop.model_finds(noted(2, "On a second look."))
    shop.forge.comment(shop.path, shop.number, "/regreen review")

    assert "On a second look." in shop.review
    assert shop.forge.comments(shop.path, shop.number)[0].body == pasted


def test_a_fork_is_read_against_where_it_left_the_base(regreen, model):
    shop = Shop(regreen, model)
    model.says({"findings": [noted(2, "The parameter is gone.", removed=True)]}, when="FILE fork.py")
    shop.number = shop.forge.open_fork_pull_request(shop.path, "idea", {"fork.py": "1\n"})
    assert "nothing found" in shop.review
    start = shop.forge.head(shop.path)
    shop.forge.push(shop.path, "main", {"other.py": f"KEY = '{TOKEN}'\n"})

    head = shop.forge.push_to_fork(shop.path, "idea", {"fork.py": "2\n", "users.py": INJECTED})

    assert f"Review of `{head[:10]}`" in shop.review
    assert f"/{start}/users.py#L2), removed (sql-injection, by a model)" in shop.review
    assert "2 changed files" in shop.review


@on_github
def test_checks_that_end_later_are_added_without_asking_the_model_again(regreen, model):
    shop = Shop(regreen, model, "quick", jobs={"build": "true", "deploy": "false"})
    shop.propose({"users.py": INJECTED})
    assert "Checks: 2 running." in shop.review

    shop.forge.run_ci(shop.path)

    wait_for("the checks to be read", lambda: "nothing found, but checks fail" in shop.review)
    assert re.search(r"Checks: 1 failed \(\[`deploy`\]\(\S+\)\), 1 passed.", shop.review)
    assert len(shop.calls) == 1


@on_github
def test_a_large_diff_is_read_in_parts_and_what_was_not_read_is_owned_up_to(regreen, model):
    shop = Shop(regreen, model, files={".regreen.yml": "review: {characters: 60000}"})
    model.says({"findings": []}, "Looks fine to me", {"findings": []}, when=shop.title)
    code = "".join(f"value_{number} = {number}\n" for number in range(700))

    shop.propose({f"{name}.py": code for name in "abcd"} | {"z.py": code + f"KEY = '{TOKEN}'\n"})

    assert "`z.py:701`" in shop.review
    assert re.search(r"Not covered, not read in full by a model: .*: `b.py`\.", shop.review)
    assert "shown 60,000 characters at most: `d.py`, `z.py`." in shop.review
    assert [re.findall("FILE (.*)", call.text) for call in shop.calls] == [["a.py"], ["b.py"], ["c.py"]]


@on_github
def test_a_model_that_is_down_leaves_a_partial_review_that_a_retry_completes(regreen, model):
    shop = Shop(regreen, model)
    model.says(error(500), {"findings": []}, when=shop.title)
    shop.propose({"users.py": INJECTED})
    assert "nothing found in a partial review" in shop.review

    shop.forge.comment(shop.path, shop.number, "/regreen retry")

    assert "nothing found\n" in shop.review


@on_github
def test_shadow_mode_reviews_and_writes_nothing(regreen, model):
    shop = Shop(regreen, model, "shadow")
    shop.propose({"keys.py": f"KEY = '{TOKEN}'\n"})

    assert shop.review is None
    assert "keys.py:1" in regreen.rows(IncidentRow, shop.path)[0].record["said"]


def test_with_no_model_the_comment_says_which_rules_did_not_run(tmp_path):
    with SYSTEMS["gitlab"]() as forge, Installation(forge, tmp_path, policy=POLICY) as regreen:
        shop = Shop(regreen)
        shop.propose({"users.py": INJECTED})
        assert "nothing found in a partial review" in shop.review
        assert "since no model is set up: `correctness`, `security`, `sql-injection`, `duplication`" in shop.review
        assert "no model is set up" in shop.skips

        shop.push({"keys.py": f"KEY = '{TOKEN}'\n"})

        assert "changes needed" in shop.review
