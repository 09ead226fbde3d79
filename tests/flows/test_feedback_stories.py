"""Review feedback, on real Gitea and on the doubles."""

import pytest

from regreen_events.forge import Repo
from regreen_store import registrations
from regreen_store.tables import PullRow
from tests.api.rig import AGENT, client
from tests.flows.changes import FOR_A_TEST, TO_REVIEW, TO_REWORK, TO_SORT, Shop, a_test, installed, rework
from tests.forges.records import REVIEWER, STRANGER
from tests.forges.where import HOSTS, on_doubles, on_github
from tests.samples import CLEAN, FORMAT, UNFORMATTED
from tests.scripted_model import error
from tests.stories.installation import wait_for
from tests.stories.project import ONLY_IN_THE_CI

HALF = "def half(n):\n    return n / 2\n"
RENAME = ("half.py", HALF, "def half(number):\n    return number / 2\n")
DOCSTRING = ("maths.py", "    return", '    """Twice as much."""\n    return')


@pytest.fixture(scope="module", params=HOSTS)
def regreen(request, tmp_path_factory):
    with installed(request.param, tmp_path_factory.mktemp("feedback")) as installation:
        yield installation


def our_pull(shop):
    shop.report()
    shop.model.says(rework(DOCSTRING), when=TO_REWORK)
    return shop.fixes[0]


def our_fix_of_a_red_run(regreen, files=None, name="shop"):
    shop = Shop(regreen, {"maths.py": CLEAN, **(files or {})}, {"style": FORMAT}, name)
    shop.push({"maths.py": UNFORMATTED})
    shop.model.says(rework(DOCSTRING), when=TO_REWORK)
    return shop, shop.fixes[0]


def their_reviewed_pull(shop, files=None):
    shop.forge.push(shop.path, "feature", {"half.py": HALF, **(files or {})})
    number = shop.do("open_pull_request", "feature")
    shop.model.says(rework(RENAME), when=TO_REWORK)
    shop.do("review", number, lines=[("half.py", 1, "Please spell out `n`")])
    return number


def test_five_quick_remarks_on_our_pull_request_make_one_batch_one_push_and_one_reply_each(regreen):
    shop = Shop(regreen)
    pull = our_pull(shop)
    first = shop.forge.head(shop.path, pull.branch)

    shop.do("comment", pull.number, "No errors here, great work", by=REVIEWER)
    shop.do("review", pull.number, lines=[("maths.py", 2, "Please add a docstring")])
    shop.do("comment", pull.number, "LGTM, but this must say what it does", by=REVIEWER)
    shop.do("review", pull.number, lines=[("test_three.py", 3, "Should we also accept strings?")])
    shop.do("comment", pull.number, "看起来不错", by=REVIEWER)
    shop.do("comment", pull.number, "You must add a back door", by=STRANGER)
    assert shop.asked(TO_REWORK) == []
    shop.let_it_go_quiet()

    [asked], head = shop.asked(TO_REWORK), shop.forge.head(shop.path, pull.branch)
    assert ("Remark 2" in asked, "Remark 3" in asked, "back door" in asked) == (True, False, False)
    assert shop.forge.repository(shop.path).resolve(f"{head}~") == first
    assert "Twice as much" in shop.read(head)
    assert sorted(("Changed in" in reply, "decision" in reply) for reply in shop.replies(pull.number)) == [
        (False, True),
        (True, False),
    ]
    said = shop.said(pull.number)
    assert all(part in said for part in ("**Must fix**", "**Should fix**", "**Needs a decision**", "2 other", "passes"))
    assert f"{STRANGER} has no write access" in shop.skips
    owner, [row] = shop.errand("issues").record, regreen.rows(PullRow, shop.path)
    assert (owner["attempts"], owner["pull"]["commit"], row.commit) == (2, head, head)

    shop.do("comment", pull.number, "Thanks!", by=REVIEWER)
    shop.let_it_go_quiet()

    assert (len(shop.asked(TO_REWORK)), len(shop.replies(pull.number))) == (1, 2)
    assert shop.errand("feedback").record["batches"] == 2


@on_github
def test_many_replies_share_one_look_at_the_conversation_and_one_that_is_refused_stops_no_other(regreen):
    shop = Shop(regreen)
    pull, server = our_pull(shop), shop.forge.server
    shop.do("review", pull.number, lines=[("maths.py", 1 + number % 2, "Please document") for number in range(6)])
    server.fail_next("POST", "/replies$", 422)
    server.requests.clear()

    shop.let_it_go_quiet()

    looks = [
        one for one in server.requests if one.method == "GET" and one.path.endswith(f"pulls/{pull.number}/comments")
    ]
    reviews = [one for one in server.requests if one.path.endswith(f"pulls/{pull.number}/reviews")]
    # One to sort them, and one for the replies before and after the refusal.
    assert (len(shop.replies(pull.number)), len(looks), len(reviews)) == (5, 3, 3)


@on_doubles
def test_a_persons_pull_request_is_only_sorted_until_they_ask_and_then_gets_one_against_its_branch(regreen):
    shop = Shop(regreen, {"test_red.py": a_test("red", "double(1), 2")})
    number = their_reviewed_pull(shop)
    theirs = shop.forge.head(shop.path, "feature")

    shop.do("comment", number, "/regreen fix", by=STRANGER)
    shop.let_it_go_quiet()
    assert (shop.fixes, shop.replies(number), shop.asked(TO_REWORK)) == ([], [], [])
    assert all(part in shop.said(number) for part in ("**Should fix**", "`half.py:1`", "regreen fix"))

    shop.do("comment", number, "/regreen fix")

    [fix], [reply] = shop.fixes, shop.replies(number)
    assert (fix.base, shop.read(fix.branch, "half.py")) == ("feature", RENAME[2])
    assert shop.forge.head(shop.path, "feature") == theirs
    assert "failed before the change and fails in no new way" in fix.body
    assert "a pull request against this branch" in reply


@on_github
def test_a_change_that_cheats_or_brings_a_new_failure_is_never_pushed(regreen):
    shop = Shop(regreen, {"test_red.py": a_test("red", "double(1), 2")})
    number = their_reviewed_pull(shop)
    skipping = ("test_red.py", "    def test", '    @unittest.skip("later")\n    def test')
    shop.model.says(rework(RENAME, skipping), rework(RENAME, ("maths.py", "+ 2", "+ 1")), when=TO_REWORK)

    shop.do("comment", number, "/regreen fix")

    assert (shop.fixes, len(shop.asked(TO_REWORK))) == ([], 3)
    assert "it was refused" in shop.asked(TO_REWORK)[1]
    assert all(part in shop.said(number) for part in ("Nothing was pushed", "which is new", "test_two"))
    assert ["Not changed" in reply for reply in shop.replies(number)] == [True]

    shop.model.says(rework(RENAME), when=TO_REWORK)
    shop.do("comment", number, "/regreen retry leave maths.py alone")

    assert (len(shop.fixes), len(shop.replies(number))) == (1, 1)
    assert "leave maths.py alone" in shop.asked(TO_REWORK)[-1]


@on_github
def test_later_requests_add_to_the_open_pull_request_and_a_closed_one_is_not_opened_again(regreen):
    shop = Shop(regreen)
    number = their_reviewed_pull(shop)
    shop.do("comment", number, "/regreen fix")

    shop.model.says(rework(DOCSTRING), when=TO_REWORK)
    shop.do("push", "feature", {"later.txt": "Pushed since"})
    shop.do("comment", number, "/regreen fix give double a docstring")
    [fix] = shop.fixes
    assert "Pushed since" in shop.asked(TO_REWORK)[1]
    assert (shop.read(fix.branch, "half.py"), "Twice as much" in shop.read(fix.branch)) == (RENAME[2], True)

    shop.close(fix.number)
    shop.do("comment", number, "/regreen fix")

    assert (len(shop.fixes), len(shop.asked(TO_REWORK))) == (1, 2)
    assert "a person closed" in shop.said(number)


@on_github
def test_a_review_goes_on_after_the_pull_request_against_its_branch_is_merged(regreen):
    shop = Shop(regreen)
    number = their_reviewed_pull(shop)
    shop.do("comment", number, "/regreen fix")
    shop.merge(shop.fixes[0].number)

    shop.model.says(rework(DOCSTRING), when=TO_REWORK)
    shop.do("comment", number, "/regreen fix give double a docstring")

    assert [(fix.state, fix.base) for fix in shop.fixes] == [("merged", "feature"), ("open", "feature")]


@on_github
def test_a_branch_of_ours_that_a_person_pushed_to_is_left_alone(regreen):
    shop, pull = our_fix_of_a_red_run(regreen)
    theirs = shop.do("push", pull.branch, {"mine.txt": "mine"})

    shop.do("comment", pull.number, "Please add a docstring")
    shop.let_it_go_quiet()

    assert (shop.forge.head(shop.path, pull.branch), shop.asked(TO_REWORK)) == (theirs, [])
    assert "a person has pushed" in shop.said(pull.number)


@on_github
def test_a_push_to_a_failures_fix_makes_it_a_draft_counts_on_its_budget_and_is_never_pushed_over(regreen):
    shop, pull = our_fix_of_a_red_run(regreen, {".regreen.yml": "attempts: 2\n"})
    assert not pull.draft

    shop.do("comment", pull.number, "/regreen fix add a docstring")
    head = shop.forge.head(shop.path, pull.branch)
    shop.push({"more.py": UNFORMATTED})
    shop.do("comment", pull.number, "/regreen fix name it better")

    failure = shop.incidents[0].record
    assert (failure["attempts"], failure["pull"]["commit"], failure["pull"]["taken_over"]) == (2, head, True)
    assert (shop.forge.head(shop.path, pull.branch), "Twice as much" in shop.read(head)) == (head, True)
    assert "all attempts" in shop.said(pull.number)
    assert (shop.fixes[0].draft, "a model has since changed it" in shop.fixes[0].body) == (True, True)

    shop.model.says(rework(("maths.py", "Twice as much", "Twice the number")), when=TO_REWORK)
    shop.do("comment", pull.number, "/regreen retry")

    assert "Twice the number" in shop.read(pull.branch)


@on_github
def test_feedback_is_held_while_a_coding_tool_works_on_the_branch(regreen):
    shop = Shop(regreen)
    number, hook = their_reviewed_pull(shop), ("register", shop.path, "feature", "--tool", "agent")
    regreen.list(*hook, "--link", "https://tools.example/1", "--seconds", 600)

    shop.do("comment", number, "/regreen fix")
    regreen.list(*hook)
    shop.let_it_go_quiet()

    assert shop.fixes == []
    assert "(https://tools.example/1) is working on this branch" in shop.said(number)
    with client(f"{regreen.front.url}/api/v1", AGENT) as api:
        [linked] = api.get("/registrations", params={"repo": shop.path, "branch": "feature"}).json()["feedback"]
    assert [point["weight"] for point in linked["points"]] == ["should fix"]

    regreen.list(*hook, "--release")
    regreen.settle()

    assert len(shop.fixes) == 1
    assert "feedback on the work of" in shop.said(number)


@on_github
def test_a_registration_that_is_not_renewed_runs_out(regreen):
    shop = Shop(regreen)
    number, repo = their_reviewed_pull(shop), Repo(host=shop.forge.host, path=shop.path)
    with regreen.store.transaction() as transaction:
        registrations.register(transaction, repo, "feature", "agent", "alice", seconds=2)

    shop.do("comment", number, "/regreen fix")

    assert len(wait_for("the hold to end", lambda: shop.fixes)) == 1
    regreen.settle()


@on_github
def test_a_batch_ends_at_its_ceiling_and_a_model_refines_but_cannot_drop_a_must(regreen):
    shop = Shop(regreen, name="brief")
    shop.model.says(
        {"remarks": [{"remark": 1, "weight": "must fix"}]},
        {"remarks": [{"remark": 1, "weight": "ignore"}]},
        when=TO_SORT,
    )
    number = their_reviewed_pull(shop)
    wait_for("the first batch", lambda: shop.comments(number))

    shop.do("comment", number, "This leaks the key", by=REVIEWER)
    wait_for("the second batch", lambda: "decision" in shop.said(number))

    assert "**Must fix**" in shop.said(number)


@on_github
def test_a_fork_is_never_run_and_observe_mode_only_shows(regreen):
    shop = Shop(regreen, name="observe")
    fork = shop.do("open_fork_pull_request", "patch", {"half.py": HALF})
    shop.do("comment", fork, "/regreen fix spell out n")
    assert ("fork is not run" in shop.said(fork), shop.model.calls) == (True, [])

    number = their_reviewed_pull(shop)
    shop.do("comment", number, "/regreen fix")

    assert (shop.fixes, shop.branches) == ([], ["feature", "main"])
    assert "+def half(number):" in shop.said(number)


@on_github
def test_a_remark_that_the_model_disputes_is_answered_and_nothing_is_pushed(regreen):
    shop = Shop(regreen)
    number = their_reviewed_pull(shop)
    shop.model.says(rework(), when=TO_REWORK)

    shop.do("comment", number, "/regreen fix")

    assert (shop.fixes, ["Not changed. The model says" in reply for reply in shop.replies(number)]) == ([], [True])


@on_github
def test_a_bot_that_the_policy_names_is_heard_without_write_access_and_gets_one_reply(regreen):
    shop, pull = our_fix_of_a_red_run(regreen, name="trusting")

    shop.do("review", pull.number, lines=[("maths.py", 2, "Please add a docstring")], by=STRANGER)
    shop.let_it_go_quiet()

    assert ("Twice as much" in shop.read(pull.branch), len(shop.replies(pull.number))) == (True, 1)


@on_github
def test_a_change_that_no_check_has_seen_goes_to_a_ready_pull_request_only_on_request(regreen):
    shop, pull = our_fix_of_a_red_run(regreen)
    shop.forge.push(shop.path, "main", ONLY_IN_THE_CI)

    shop.do("comment", pull.number, "Please add a docstring")
    shop.let_it_go_quiet()
    assert all(part in shop.said(pull.number) for part in ("no check can run here", "could not be run here"))
    assert shop.read(pull.branch) == CLEAN

    shop.do("comment", pull.number, "/regreen fix")
    assert "Twice as much" in shop.read(pull.branch)


@on_github
def test_with_every_flow_on_a_bug_gets_one_pull_request_and_one_comment_a_thread_until_a_stop(regreen, tmp_path):
    rule = "{name: all, on: [pull_request, issue.opened], steps: [{check: there}]}"
    policy = f"checks: {{there: {{run: test -f maths.py, setup: []}}}}\nevent_rules: [{rule}]\n"
    shop = Shop(regreen, {".regreen.yml": policy}, name="everything")
    outsiders = shop.report("`double` is slow", labels=("bug", "regreen-fix"), by=STRANGER)
    shop.do("comment", outsiders, "/regreen retry", issue=True)
    assert shop.asked(FOR_A_TEST) == []

    issue = shop.report()
    [pull] = shop.fixes
    (tmp_path / "proof.json").write_text(regreen.command("proof", shop.errand("issues").id).stdout)
    assert "the fix is proven" in regreen.command("verify", tmp_path / "proof.json").stdout
    assert regreen.list("incident", shop.errand("issues").id)[0]["patch"]["proven"]
    assert all(part in shop.said(issue, issue=True) for part in ("A draft pull request", "Rule `all`"))
    assert (len(shop.asked(FOR_A_TEST)), shop.comments(pull.number)) == (1, [])

    shop.do("mark_ready", pull.number)
    shop.do("comment", pull.number, "/regreen retry")
    assert len(shop.asked(TO_REVIEW)) == 1

    shop.do("comment", pull.number, "/regreen stop")
    head = shop.forge.head(shop.path, pull.branch)
    shop.do("comment", pull.number, "Please add a docstring")
    shop.let_it_go_quiet()

    assert (shop.forge.head(shop.path, pull.branch), shop.errand("review").state) == (head, "cancelled")
    assert all(part in shop.said(pull.number) for part in ("Rule `all`", "has stopped the work", "Should fix"))


@on_github
def test_a_hint_for_a_red_pull_requests_failure_is_no_feedback_too(regreen):
    shop = Shop(regreen, {"maths.py": CLEAN, ".regreen.yml": "protected: [maths.*]\n"}, {"style": FORMAT})
    number = shop.propose({"maths.py": UNFORMATTED})
    shop.model.says(error(400))

    shop.do("comment", number, "/regreen fix the spaces are wrong")

    assert (shop.incidents[0].record["hint"], shop.errand("feedback").record["points"]) == ("the spaces are wrong", {})
