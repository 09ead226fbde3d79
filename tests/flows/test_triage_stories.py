"""Triage as people meet it, on each forge. What does not depend on the forge is told on one."""

import json
from itertools import count

import pytest

from regreen_events.flows.triage import ImportDue
from regreen_events.forge import Repo
from regreen_store.issue_tables import PassageRow, PastIssueRow
from regreen_store.tables import IncidentRow, OutboxRow, SkipRow
from tests.forges.records import BOT, PERSON, REVIEWER, STRANGER
from tests.forges.server import Reply, Server
from tests.forges.systems import SYSTEMS
from tests.forges.where import HOSTS, on_doubles, on_github
from tests.knowledge.examples import model_folder
from tests.scripted_model import ScriptedModel, error
from tests.stories.installation import SETTINGS, Installation, wait_for

README = """# Shop

## Changing the port

The server listens on port 8000. Set `SHOP_PORT` to use another port.

```sh
SHOP_PORT=9000 shop serve
```

## Backups

Copy the data folder while the server is stopped.
"""
FILES = {"README.md": README, "CODEOWNERS": f"/shop/cart.py @{REVIEWER}\n", "shop/cart.py": "TOTAL = 0\n"}
BUG = (
    "[Bug] The cart crashes when it is empty",
    "Steps to reproduce: open an empty cart in 2.4.1.\nExpected a total of 0, but shop/cart.py raises KeyError.",
)
FEATURE = "[Feature request] Add a dark theme", "It would be nice to have one for working at night."
QUESTION = "[Question] How do I change the port?", "Which setting is it? Any help is welcome."
VAGUE = "Invoices", "The ones from March."
UNSURE = {"kind": "bug", "sure": False, "concern": "none"}
_names = count()


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as server:
        server.says(UNSURE)
        yield server


@pytest.fixture(scope="module")
def chat():
    with Server() as server:
        server.add("POST", "/hook", lambda _: Reply(200, "ok"))
        yield server


@pytest.fixture(scope="module", params=HOSTS)
def regreen(request, tmp_path_factory, model, chat):
    settings = {
        "policy": {"mode": "fix", "flows": ["triage"], "triage": {"security_contacts": [f"@{PERSON}"]}},
        "policies": [*SETTINGS["policies"], {"match": "*/fixing-*", "flows": ["triage", "issues"]}],
        "knowledge": {"local_model": str(model_folder())},
        "triage": {"model": model.model()},
        "models": {"retries": 0},
        "notify": {"team": {"format": "slack", "url": f"{chat.url}/hook"}},
    }
    with SYSTEMS[request.param]() as forge, Installation(forge, tmp_path_factory.mktemp("r"), **settings) as running:
        yield running


class Tracker:
    def __init__(self, regreen, name="shop", labels=("Kind/Bug", "enhancement", "question"), policy=None):
        self.regreen, self.forge = regreen, regreen.forge
        files = FILES | ({".regreen.yml": json.dumps({"triage": policy})} if policy else {})
        self.path = self.forge.create_repository(f"{name}-{next(_names)}", files, {"test": "true"})
        self.forge.add_labels(self.path, *labels)

    def open(self, title, body="", by=STRANGER, **more):
        number = self.forge.open_issue(self.path, title, body, by=by, **more)
        self.regreen.settle()
        return number

    def do(self, verb, number, *words, **more):
        getattr(self.forge, verb)(self.path, number, *words, issue=True, **more)
        self.regreen.settle()

    def issue(self, number):
        return next(issue for issue in self.forge.issues(self.path) if issue.number == number)

    def labels(self, number):
        return set(self.issue(number).labels)

    def said(self, number):
        ours = [comment.body for comment in self.issue(number).comments if comment.author == BOT]
        assert len(ours) <= 1
        return "".join(ours)

    def skips(self):
        return "\n".join(row.reason for row in self.regreen.rows(SkipRow, self.path))

    def kept(self, number):
        return next(row for row in self.regreen.rows(PastIssueRow, self.path) if row.number == number)

    def events(self, kind):
        return [row for row in self.regreen.rows(OutboxRow, self.path) if row.type == kind]


def test_a_full_bug_report_gets_the_repositorys_label_and_its_owner_and_no_comment(regreen, model):
    shop, calls = Tracker(regreen), len(model.calls)

    number = shop.open(*BUG)

    assert (shop.labels(number), shop.issue(number).assignees, shop.said(number)) == ({"Kind/Bug"}, [REVIEWER], "")
    assert len(model.calls) == calls
    assert shop.kept(number).kind is None
    shop.do("close", number)
    assert shop.kept(number).kind == "bug"


@on_doubles
def test_a_thin_bug_report_is_asked_for_what_it_lacks_until_it_has_it(regreen):
    shop = Tracker(regreen)

    number = shop.open("[Bug] Export is broken and crashes", "")

    assert "- the steps that lead to it\n- the version that you use" in shop.said(number)
    shop.do("comment", number, "It is 2.4.1", by=STRANGER)
    assert "steps" in shop.said(number)
    assert "version" not in shop.said(number)
    shop.do("edit", number, body="It happens when I click Export.", by=STRANGER)
    assert "please add" not in shop.said(number)


@on_doubles
def test_an_unsure_issue_waits_for_a_person_whose_label_ends_the_wait_and_is_learnt(regreen):
    shop = Tracker(regreen, labels=["bug", "enhancement", "roadmap"])

    number = shop.open(*VAGUE)

    assert (shop.labels(number), shop.said(number)) == ({"needs-triage"}, "")
    shop.do("label", number, "enhancement")
    assert shop.labels(number) == {"enhancement", "roadmap"}
    assert shop.kept(number).kind == "feature"


def test_a_repeat_is_closed_and_a_sibling_task_is_only_linked(regreen):
    shop = Tracker(regreen, labels=["duplicate"])
    body = (
        "Build the image from the official base, install the compiler, the linker and the test tools, cache the"
        " downloaded packages, and publish it to the registry so that the nightly jobs can use it."
    )
    title = "Add a container image with the build tools for CentOS"
    first = shop.open(f"{title} 7", body, by=PERSON)

    sibling, repeat = shop.open(f"{title} 8", body), shop.open(f"{title} 7", f"Hi! {body} Thanks!")

    assert (shop.issue(sibling).state, shop.issue(repeat).state) == ("open", "closed")
    assert f"look similar:\n\n- [{title} 7](" in shop.said(sibling)
    assert f"/{first}), so Regreen has closed it" in shop.said(repeat)
    assert shop.labels(repeat) == {"duplicate"}
    shop.do("reopen", repeat)
    assert shop.issue(repeat).state == "open"
    assert "has closed" not in shop.said(repeat)
    assert "duplicate" not in shop.labels(repeat)


@on_doubles
def test_a_question_is_answered_from_the_docs_or_a_closed_issue_or_not_at_all(regreen):
    shop = Tracker(regreen)
    asked = shop.open("[Question] How can I reset the admin password?", "I have lost it.")
    assert (shop.labels(asked), shop.said(asked)) == ({"question"}, "")
    shop.do("comment", asked, "Stop the server, and run `shop reset-password admin` on its machine.", by=REVIEWER)
    shop.do("close", asked)

    again, port = shop.open("[Question] How to reset a lost admin password?"), shop.open(*QUESTION)

    assert "> Stop the server, and run shop reset-password admin on its machine." in shop.said(again)
    assert "look similar" not in shop.said(again)
    assert f"/{shop.forge.head(shop.path)}/README.md#changing-the-port)" in shop.said(port)
    assert ("SHOP_PORT=9000 shop serve" in shop.said(port)) is (shop.forge.host == "github")
    assert "Backups" not in shop.said(port)


def test_a_feature_goes_on_the_roadmap_and_is_told_when_it_ships_but_not_when_it_is_declined(regreen):
    shop = Tracker(regreen, policy={"roadmap_label": "planned", "roadmap_milestone": "Next"})
    shop.forge.add_milestone(shop.path, "Next")
    wanted, declined = shop.open(*FEATURE), shop.open("[Feature request] Support fax", "Please add it.")
    assert (shop.labels(wanted), shop.issue(wanted).milestone) == ({"enhancement", "planned"}, "Next")

    commit = shop.forge.push(shop.path, "main", {"dark.css": ""}, f"Add a dark theme\n\nImplements #{wanted}")
    shop.do("close", wanted)
    shop.do("close", declined)

    assert f"This has shipped: [`{commit[:10]}`](" in shop.said(wanted)
    assert shop.said(declined) == ""


def test_a_feature_ships_with_the_pull_request_that_says_so(regreen):
    shop = Tracker(regreen)
    wanted = shop.open(*FEATURE)
    shop.forge.push(shop.path, "dark", {"dark.css": ""})
    pull = shop.forge.open_pull_request(shop.path, "dark", body=f"Implements #{wanted}")

    commit = shop.forge.merge(shop.path, pull)
    shop.do("close", wanted)

    assert f"This has shipped: [`{commit[:10]}`](" in shop.said(wanted)


@on_doubles
def test_a_security_report_goes_to_a_person_and_is_shown_to_nobody(regreen, model, chat):
    shop, calls, notices = Tracker(regreen), len(model.calls), len(chat.requests)
    body = "Type a quote into the product search box of the shop, and the whole table of users comes back."

    report = shop.open("SQL injection in the product search box", body)

    assert (shop.labels(report), shop.issue(report).assignees, shop.said(report)) == ({"needs-triage"}, [PERSON], "")
    [notice] = chat.requests[notices:]
    assert "A security report" in str(notice.json)
    assert "injection" not in str(notice.json)
    assert (len(model.calls), shop.kept(report).body) == (calls, "")
    assert "injection" not in shop.said(shop.open("A quote in the product search box", body))


def test_past_issues_and_docs_are_imported(regreen):
    shop = Tracker(regreen)
    with shop.forge.hold_webhooks():
        old = shop.forge.open_issue(shop.path, *BUG, labels=["Kind/Bug"])

    with regreen.store.transaction() as transaction:
        transaction.emit(ImportDue(repo=Repo(host=shop.forge.host, path=shop.path)))
    regreen.settle()

    assert (shop.kept(old).kind, bool(shop.kept(old).sense), shop.labels(old)) == ("bug", True, {"Kind/Bug"})
    assert {row.title for row in regreen.rows(PassageRow, shop.path) if row.sense} == {"Changing the port", "Backups"}
    assert f"/{old})" in shop.said(shop.open("An empty cart crashes with a KeyError", "Open the cart with no items."))


@on_github
def test_a_chinese_issue_is_sorted_and_asked_in_chinese(regreen):
    shop = Tracker(regreen, labels=["缺陷", "新功能"])

    bug, wish = shop.open("【Bug】导出报表崩溃", ""), shop.open("【功能建议】增加深色主题", "希望能支持夜间模式。")

    assert (shop.labels(bug), shop.labels(wish), shop.said(wish)) == ({"缺陷"}, {"新功能"}, "")
    assert "- 复现步骤\n- 所用的版本" in shop.said(bug)


@on_github
def test_a_model_settles_what_the_classifier_leans_to_and_its_failure_is_explained(regreen, model):
    shop = Tracker(regreen)
    model.says({"kind": "bug", "sure": True, "concern": "none"}, when="cent too high")
    model.says({"kind": "bug", "sure": True, "concern": "legal"}, when="my photograph")
    model.says(error(500), when="Receipts")

    settled, legal = shop.open("The total is a cent too high, wrong"), shop.open("That is my photograph")
    failed = shop.open("Receipts", "Of April.")

    assert [shop.labels(each) for each in (settled, legal, failed)] == [{"Kind/Bug"}, *[{"needs-triage"}] * 2]
    assert shop.kept(legal).withheld
    assert "gave no answer" in shop.skips()
    shop.do("edit", legal, body="On the front page.", by=STRANGER)
    assert shop.kept(legal).withheld


@on_github
def test_a_persons_labels_are_never_fought(regreen):
    shop = Tracker(regreen)
    theirs, ours = shop.open(*BUG, by=PERSON, labels=["question"]), shop.open(*FEATURE)
    with shop.forge.acting_on(shop.path, ours, True, PERSON):
        shop.issue(ours).labels.remove("enhancement")

    shop.do("edit", ours, body="It would be great to have it.", by=STRANGER)

    assert (shop.labels(theirs), shop.labels(ours)) == ({"question"}, set())


def test_a_maintainer_whose_token_we_use_is_heard_and_our_own_doing_is_not(regreen):
    shop = Tracker(regreen, labels=["bug", "enhancement", "duplicate"])
    vague, _, repeat = shop.open(*VAGUE), shop.open(*BUG), shop.open(*BUG)
    assert shop.issue(repeat).state == "closed"

    shop.do("label", vague, "enhancement", by=BOT)
    shop.do("reopen", repeat, by=BOT)

    told = [json.loads(row.body)["data"]["news"] for row in shop.events("thread.stirred")]
    assert sorted((news["what"], news["label"]) for news in told if news["actor"] == BOT) == [
        ("labelled", "enhancement"),
        ("reopened", ""),
    ]
    assert (shop.labels(vague), shop.labels(repeat)) == ({"enhancement"}, {"bug"})


@on_github
def test_no_label_is_made_up(regreen):
    shop = Tracker(regreen, labels=["wontfix"], policy={"labels": {"Feature": "wish"}, "unsure_label": ""})

    assert [shop.labels(shop.open(*issue)) for issue in (BUG, FEATURE, VAGUE)] == [set(), {"wish"}, set()]
    assert "has no label for a bug issue" in shop.skips()


@on_github
def test_a_comment_is_taken_back_when_a_person_marks_the_issue_as_a_security_report(regreen):
    shop = Tracker(regreen)
    number = shop.open("[Bug] Export is broken and crashes", "")
    assert shop.said(number)

    shop.do("label", number, "security")

    assert (shop.issue(number).assignees, shop.kept(number).withheld) == ([PERSON], True)
    assert ("please add" in shop.said(number), shop.labels(number)) == (False, {"Kind/Bug", "security"})


@on_github
def test_the_issues_flow_keeps_no_analysis_on_a_report_either(regreen, model):
    shop = Tracker(regreen, "fixing", labels=["bug"])
    model.says({"kind": "bug", "sure": True, "concern": "security"}, when="my neighbour")
    marked, noticed = shop.open(*BUG), shop.open("The basket of my neighbour", "See shop/cart.py")
    assert "Where to look" in shop.said(marked)

    shop.do("label", marked, "security")
    shop.do("label", noticed, "bug")

    assert ("cart.py" in shop.said(marked), shop.said(noticed)) == (False, "")
    assert "gets no public analysis" in shop.skips()


@on_github
def test_what_was_told_in_a_comment_is_never_asked_for(regreen):
    shop, told = Tracker(regreen), "It happens when I click Export in 2.4.1, and shows an error."
    answered, early = shop.open("[Bug] Export is broken and crashes", ""), shop.open(*VAGUE)
    for number in (answered, early):
        shop.do("comment", number, told, by=STRANGER)

    shop.do("edit", answered, body="Sorry.", by=STRANGER)
    shop.do("label", early, "Kind/Bug")

    assert ("please add" in shop.said(answered), shop.said(early)) == (False, "")


@on_github
def test_no_comment_is_begun_after_a_maintainer_has_replied(regreen):
    shop = Tracker(regreen)
    number = shop.open(*VAGUE)
    shop.do("comment", number, "I see it too, and am on it.", by=PERSON)

    shop.do("label", number, "Kind/Bug")

    assert (shop.labels(number), shop.said(number)) == ({"Kind/Bug"}, "")


@on_github
def test_an_outsider_has_a_daily_limit_and_a_maintainer_has_none(regreen):
    shop = Tracker(regreen, policy={"per_author": 1})

    numbers = [shop.open(*BUG), shop.open(*FEATURE), shop.open(*VAGUE, by=PERSON), shop.open(*QUESTION, by=PERSON)]

    assert [bool(shop.labels(number)) for number in numbers] == [True, False, True, True]
    assert f"{STRANGER} is over the limit of 1 issues a day" in shop.skips()
    assert shop.issue(shop.open("Stored XSS in profile names")).assignees == [PERSON]


@on_github
def test_observe_mode_closes_nothing_and_shadow_mode_writes_nothing(regreen):
    observed, shadowed = Tracker(regreen, "observe"), Tracker(regreen, "shadow")

    [_, linked], [_, untouched] = ([shop.open(*BUG), shop.open(*BUG)] for shop in (observed, shadowed))

    assert (observed.issue(linked).state, "look similar" in observed.said(linked)) == ("open", True)
    assert (shadowed.labels(untouched), shadowed.said(untouched)) == (set(), "")
    assert any("look similar" in row.record["said"] for row in regreen.rows(IncidentRow, shadowed.path))


@on_github
def test_the_issues_flow_hears_once_of_a_new_bug_and_never_as_a_maintainers_wish(regreen):
    shop = Tracker(regreen, "fixing")
    number = shop.open(*VAGUE)
    assert shop.events("issue.bug_found") == []

    shop.do("label", number, "Kind/Bug")
    shop.do("edit", number, body="The ones from May.", by=STRANGER)

    [found] = shop.events("issue.bug_found")
    news = json.loads(found.body)["data"]["news"]
    assert (news["what"], news["actor"], news["can_write"]) == ("opened", STRANGER, False)


@on_github
def test_our_own_on_call_issue_is_left_alone(regreen):
    path = regreen.forge.create_repository("red", FILES, {"test": "echo 'AssertionError: 1 != 2'; false"})

    regreen.run_ci(path)

    [issue] = regreen.forge.issues(path)
    assert ("needs-triage" in issue.labels, issue.comments) == (False, [])
    assert [row.kind for row in regreen.rows(IncidentRow, path)] == ["failure"]


def test_enrolment_starts_the_import_and_triage_works_without_the_embedding_model(tmp_path):
    settings = {"policy": {"flows": ["triage"]}, "knowledge": {"local_model": str(tmp_path / "absent")}}
    with SYSTEMS["github"]() as forge:
        path = forge.create_repository("shop", FILES, {"test": "true"})
        forge.add_labels(path, "bug")
        old = forge.open_issue(path, *BUG)
        with Installation(forge, tmp_path, **settings) as regreen:
            wait_for("the import", lambda: regreen.rows(PastIssueRow, path))

            forge.open_issue(path, *BUG)
            regreen.settle()

            before, new = forge.issues(path)
            assert (new.labels, f"/{old})" in new.comments[0].body, before.comments) == (["bug"], True, [])
            assert any("words alone" in row.reason for row in regreen.rows(SkipRow, path))
