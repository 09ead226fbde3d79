"""Starting a run for a failed build or an issue, on every system."""

import pytest

from regreen_events.catalog import IssueAsked
from regreen_store.tables import OutboxRow
from tests.api.rig import AGENT, CONSOLE, Agent, client, refusal
from tests.forges.connected import Connected
from tests.forges.systems import SYSTEMS
from tests.samples import FORMAT, UNFORMATTED
from tests.stories.installation import Installation


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_build_that_regreen_never_heard_of_is_taken_on_by_its_url(system, tmp_path):
    with SYSTEMS[system]() as forge:
        # Gitea numbers a repository's runs from 1, and gives them ids across all repositories.
        for name in ("other", "shop"):
            path = forge.create_repository(name, {"maths.py": UNFORMATTED}, {"style": FORMAT})
            forge.run_ci(path)
        settings = {"console": CONSOLE, "repositories": [path], "policy": {"mode": "shadow"}}
        with Installation(forge, tmp_path, **settings) as regreen, client(f"{regreen.front.url}/api/v1", AGENT) as api:
            run, others = (Connected(forge).read(forge.runs(one)[0]) for one in (path, "acme/other"))
            assert "allow-list" in refusal(api.post("/runs", json={"run": others.url}))

            started = api.post("/runs", json={"run": run.url})
            regreen.settle()

            assert (started.status_code, started.json()["repo"]) == (202, f"{forge.host}:{path}"), started.text
            [incident] = api.get("/incidents").json()["items"]
            assert api.get(f"/incidents/{incident['id']}").json()["url"] == run.url


def test_what_cannot_be_started_is_refused_at_once(regreen, api, red):
    green, failed = regreen.forge.runs(red.path)

    def start(run, repo=""):
        return refusal(api.post("/runs", json={"run": run, "repo": repo}))

    assert "409" in start(green.id, red.path)
    assert start(987654, red.path).startswith("404 cannot read run 987654")
    assert start(failed.id, "other/shop") == "403 github:other/shop is not on the allow-list"
    assert "422 give the run's URL" in start(failed.id)
    assert "422 the run is named by neither" in start("../1", red.path)
    assert "422 that is not the URL of a run" in start(f"https://forge.invalid/{red.path}/actions/runs/1")
    assert start(1, "gitlab:acme/shop").endswith("gitlab is not configured")


def test_starting_a_run_again_makes_no_second_incident(regreen, red):
    failed = regreen.forge.runs(red.path)[-1]
    agent = Agent(regreen.front.url, AGENT)

    agent.call("start_run", run=failed.id, repo=red.path)
    assert regreen.command("start", f"{Connected(regreen.forge).read(failed).url}/job/7?pr=1").returncode == 0
    regreen.settle()

    assert len(red.incidents) == 1
    assert "taken on already" in str(agent.call("list_skips", repo=red.path))


def test_an_issue_is_asked_for_by_url_or_number(regreen, api, project):
    shop = project()
    number = regreen.forge.open_issue(shop.path, "Doubling is wrong")

    started = api.post("/issues", json={"repo": shop.path, "issue": f"#{number}"}).json()
    assert regreen.list("start", started["url"]) == [started]
    regreen.settle()

    asked = [row for row in regreen.rows(OutboxRow, shop.path) if row.type == IssueAsked.type]
    assert [(row.state, b'"agent"' in row.body) for row in asked] == [("done", True), ("done", False)]
    regreen.forge.close(shop.path, number, issue=True)
    assert refusal(api.post("/issues", json={"issue": started["url"]})) == f"409 issue {number} is closed"
