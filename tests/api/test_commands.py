import shlex

import pytest
from sqlalchemy import update

from regreen_events.catalog import Steered
from regreen_events.forge import Repo
from regreen_events.steering import Accept
from regreen_store.tables import OutboxRow
from tests.api.rig import CHEAT, HONEST, refusal, with_a_logic_bug
from tests.checkouts import run_regreen
from tests.console import scenes
from tests.forges.records import REVIEWER, Job
from tests.samples import NO_REVERTS


def piped(regreen, text, *arguments):
    return run_regreen(*arguments, environment=regreen.front.environment, cwd=regreen.front.folder, input=text)


def test_commands_print_what_rest_answers(regreen, api, red):
    incident = red.incidents[0].id
    assert regreen.list("incident", incident) == [api.get(f"/incidents/{incident}").json()]
    assert regreen.list("queue", red.path) == api.get("/queue", params={"repo": red.path}).json()["items"] != []
    assert regreen.list("overview", red.path) == [api.get("/overview", params={"repo": red.path}).json()]
    assert regreen.list("incidents", red.path, "--state", "merged") == []


def test_flaky_tests_and_the_overview_are_put_in_words(regreen, api):
    shop = scenes.flaky(regreen)
    [test] = api.get("/flaky-tests", params={"repo": shop.path}).json()["items"]

    assert test["test"] in regreen.command("flaky", shop.path).stdout
    assert "model spend: $0.00 in 0 calls" in regreen.command("overview", shop.path).stdout


def test_a_person_goes_from_a_report_to_a_merged_patch(regreen, project, tmp_path):
    shop = with_a_logic_bug(project)
    incident = shop.incidents[0].id
    (tmp_path / "cheat.diff").write_text(CHEAT)

    regreen.command("submit", incident, tmp_path / "cheat.diff", "-m", "Cheat")
    regreen.settle()
    shown = regreen.command("incident", incident).stdout
    assert all(words in shown for words in ("assert 5 == 6", "refused: ", "evidence: intact"))

    piped(regreen, HONEST, "submit", incident, "-", "-m", "Multiply")
    regreen.settle()
    regreen.forge.mark_ready(shop.path, shop.fixes[0].number)
    [asked] = regreen.list("request", incident, "merge")
    shown = regreen.command("approvals", asked["id"]).stdout
    assert "+    return number * 2" in shown
    [(_, *approving)] = [shlex.split(line) for line in shown.splitlines() if "regreen approve" in line]

    assert "only a person can decide" in piped(regreen, "", *approving).stderr
    assert (
        f"approved, decided by {REVIEWER}"
        in piped(regreen, f"{regreen.forge.token_of(REVIEWER)}\r\n", *approving).stdout
    )
    regreen.settle()
    assert shop.fixes[0].state == "merged", regreen.list("approvals", asked["id"])[0]["outcome"]


def test_each_order_reaches_the_ledger_and_no_control_code_reaches_the_terminal(regreen, api, project):
    shop = project(NO_REVERTS)
    shop.script(Job("style\x1b[2J", "failed", "error: the wicket\x07 is shut\n", "./odd"))
    incident = shop.incidents[0].id
    orders = [
        ["retry", "--hint", "look again"],
        ["accept"],
        ["reject", "--reason", "no"],
        ["correct", "--category", "Config", "--cause", "the latch"],
        ["cancel"],
    ]

    for order, *options in orders:
        assert "message" in regreen.list(order, incident, *options)[0]
        regreen.settle()

    steered = [step["data"] for step in regreen.list("ledger", incident) if step["kind"] == "steered"]
    assert [one["what"] for one in steered] == [order for order, *_ in orders]
    assert all(one["by"].endswith(" (command line)") for one in steered)
    assert regreen.command("incident", incident).stdout.replace("\n", "").isprintable()


@pytest.mark.parametrize("through", ["command", "REST"])
def test_a_dead_letter_is_listed_and_takes_effect_once_it_is_replayed(regreen, api, project, through):
    shop = project(NO_REVERTS)
    shop.script(Job("style", "failed", "the wicket is shut\n", "./odd"))
    [incident] = shop.incidents
    with regreen.store.transaction() as transaction:
        transaction.emit(Steered(repo=Repo.from_key(incident.repo), incident=incident.id, by="pat", steering=Accept()))
        giving_up = update(OutboxRow).filter_by(type=Steered.type, state="pending")
        transaction.session.execute(giving_up.values(state="dead", tries=8, error="the disk was full"))

    [letter] = api.get("/dead-letters").json()["items"]
    if through == "command":
        assert regreen.list("dead-letters") == [letter]
        assert "the disk was full" in regreen.command("dead-letters").stdout
        assert "nothing is no dead letter" in regreen.command("replay", letter["id"], "nothing").stderr
        assert regreen.command("replay", letter["id"]).stdout == "Replayed 1 of 1 dead letters.\n"
    else:
        assert "404" in refusal(api.post("/dead-letters/replay", json={"ids": ["nothing"]}))
        assert api.post("/dead-letters/replay", json={"ids": "all"}).status_code == 202
    regreen.settle()

    assert (shop.incidents[0].judgement, api.get("/dead-letters").json()["items"]) == ("accepted", [])


def test_a_pause_a_case_and_a_registration_are_the_same_everywhere(regreen, api, red):
    api.post("/pauses", json={"glob": "acme/none-*"})
    assert [one["glob"] for one in regreen.list("pause", "--list")] == ["acme/none-*"]
    assert regreen.list("resume") == [{"message": "Resumed: acme/none-*."}]
    paused, resumed = regreen.list("ledger", "installation")[-2:]
    assert (paused["kind"], paused["gist"]) == ("paused", "acme/none-*, by agent")
    assert (resumed["kind"], resumed["data"]["by"].endswith("(command line)")) == ("resumed", True)

    [case] = regreen.list("kb", "add", red.path, "--summary", "The gate squeaks", "--fix", "Oil the hinge")
    assert api.get("/cases", params={"words": "gate squeaks"}).json()["cases"][0]["incident"] == case["incident"]

    [work] = regreen.list("register", red.path, "topic", "--tool", "editor")
    assert api.get("/registrations", params={"repo": red.path, "branch": "topic"}).json()["registrations"] == [work]
    assert "has left" in regreen.command("register", red.path, "topic", "--tool", "editor", "--release").stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["incident", "nothing"], "there is no incident nothing"),
        (["incidents", "--state", "red"], "the state must be one of diagnosed, "),
        (["submit", "x", "missing.diff", "-m", "x"], "cannot read 'missing.diff'"),
        (["pause", " "], "the glob is empty"),
    ],
)
def test_wrong_usage_exits_2_with_one_line(regreen, arguments, words):
    done = regreen.command(*arguments, "--json")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr
