"""The official client drives the server."""

import json

import pytest

from tests.api.rig import AGENT, CHEAT, HONEST, VIEWER, Agent, client, contents, with_a_logic_bug
from tests.samples import CLEAN, NETWORK_ERROR, TOKEN


def test_an_agent_gets_an_honest_patch_proven_and_reads_why_a_cheat_was_refused(regreen, project, agent, tmp_path):
    shop = with_a_logic_bug(project)
    [listed] = agent.call("list_incidents", repo=shop.path, state="reported")["items"]
    about = {"incident": listed["id"]}
    [cause] = agent.call("get_incident", **about)["causes"]
    assert "assert 5 == 6" in str(agent.call("read_log", **about, log=cause["jobs"][0]["log"])["lines"])

    agent.call("submit_patch", **about, patch=CHEAT, description="Make the test pass")
    regreen.settle()
    refused = agent.call("get_incident", **about)
    [reason] = refused["refusals"]
    assert "test_maths.py" in reason
    assert (refused["pull"], shop.branches, agent.call("get_proof", **about)["proven"]) == (None, ["main"], False)

    agent.call("submit_patch", **about, patch=HONEST, description="Multiply")
    regreen.settle()
    [fix] = shop.fixes
    assert (shop.read(fix.branch), "**Proven:**" in fix.body) == (CLEAN, True)
    assert agent.call("get_incident", **about)["pull"]["number"] == fix.number
    proof = agent.call("get_proof", **about, with_bundle=True)
    (tmp_path / "bundle").write_text(json.dumps(proof["bundle"]))
    assert (proof["intact"], proof["proven"], regreen.command("verify", tmp_path / "bundle").returncode) == (
        True,
        True,
        0,
    )
    assert "open pull request already" in agent.refusal("submit_patch", **about, patch=HONEST, description="Again")

    asked = agent.call("request_approval", **about, action="merge")
    regreen.settle()
    assert (asked["state"], asked["requested_by"], shop.fixes[0].state) == ("pending", "agent", "open")
    assert agent.call("list_approvals", repo=shop.path, pending=True)["items"] == [asked]


def test_no_tool_approves_or_takes_a_result(agent):
    tools = agent.tools()
    writers = {tool.name for tool in tools if not tool.annotations.read_only_hint}
    assert writers == {
        *("add_case", "start_run", "start_issue", "submit_patch", "request_approval", "register_work", "release_work")
    }
    assert all(tool.description for tool in tools)
    assert "Unknown tool" in agent.refusal("approve", approval="1")


def test_a_viewer_reads_and_is_refused_every_tool_that_writes(regreen, red):
    viewer, incident = Agent(regreen.front.url, VIEWER), red.incidents[0].id
    given = {
        "incident": incident,
        "patch": HONEST,
        "description": "Multiply",
        "action": "merge",
        "run": 1,
        "issue": 1,
        "repo": red.path,
        "branch": "main",
        "tool": "editor",
        "case": {"repo": red.path, "summary": "a", "fix": "b"},
    }
    before = contents(regreen)

    assert viewer.call("get_incident", incident=incident)["state"] == "reported"
    for tool in viewer.tools():
        if not tool.annotations.read_only_hint:
            arguments = {name: given[name] for name in tool.input_schema["required"]}
            assert "takes the operator role" in viewer.refusal(tool.name, **arguments), tool.name

    assert contents(regreen) == before


def test_an_added_case_is_only_words_and_is_found_again(agent, red):
    case = {"repo": red.path, "summary": "The wicket jams on Tuesdays", "fix": f"Oil it with {TOKEN}"}
    for claim in ({"outcome": "merged"}, {"patch": HONEST}, {"incident": red.incidents[0].id}):
        assert "Extra inputs are not permitted" in agent.refusal("add_case", case=case | claim)

    agent.call("add_case", case=case)

    [found] = agent.call("search_cases", words="wicket jams", repo=red.path)["cases"]
    assert (found["outcome"], found["patch"], found["fix"]) == ("documented", None, "Oil it with [redacted]")
    assert found["incident"].endswith("-by-agent")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_old_and_new_clients_are_answered_behind_an_ingress(regreen, mode):
    agent = Agent(regreen.front.url, AGENT, mode, headers={"Host": "regreen.acme.test"})
    assert agent.call("diagnose_log", log=NETWORK_ERROR)["category"] == "network"
    assert "no incident nothing" in agent.refusal("get_incident", incident="nothing")


def test_a_call_needs_no_session_so_any_replica_can_take_it(regreen):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list_skips", "arguments": {}}}
    with client(regreen.front.url, AGENT) as plain:
        response = plain.post("/mcp", json=call, headers={"Accept": "application/json, text/event-stream"})
    assert "items" in response.json()["result"]["structuredContent"]
    assert "mcp-session-id" not in response.headers


def test_an_agent_gets_the_end_of_a_long_timeline(regreen, project, agent):
    incident = with_a_logic_bug(project).incidents[0].id
    before = len(agent.call("get_incident", incident=incident)["timeline"])
    with regreen.store.transaction() as transaction:
        for number in range(100):
            transaction.record(incident, "noted", what=f"note {number}")

    found = agent.call("get_incident", incident=incident)

    assert [step["gist"] for step in found["timeline"]] == [f"note {number}" for number in range(100)]
    assert found["earlier_steps"] == before
