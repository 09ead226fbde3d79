import re

import jsonschema
import pytest

from regreen_store.tables import BlobRow
from tests.api.rig import AGENT, HONEST, contents, refusal, with_a_logic_bug
from tests.forges.records import REVIEWER, STRANGER, Job
from tests.samples import NETWORK_ERROR, NO_REVERTS, TOKEN, UNFORMATTED


@pytest.fixture
def described(api):
    return api.get("/openapi.json").json()


def written_down(regreen):
    """A row's own repr cuts long values short."""
    return str([tuple(row) for rows in contents(regreen).values() for row in rows])


def operations(described):
    for path, methods in described["paths"].items():
        yield from ((method, path.removeprefix("/api/v1"), one) for method, one in methods.items())


def test_every_reading_is_as_the_description_says(api, described, red):
    incident = api.get(f"/incidents/{red.incidents[0].id}").json()
    names = {"id": incident["id"], "log": incident["causes"][0]["jobs"][0]["log"]}
    for method, path, operation in operations(described):
        assert operation["description"], path
        if method == "get" and path != "/approvals/{id}":
            response = api.get(path.format_map(names), params={"repo": red.path, "branch": "main"})
            assert response.status_code == 200, response.text
            schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
            jsonschema.validate(response.json(), schema | {"components": described["components"]})
    assert set(re.findall(r"#/components/schemas/([^']+)", str(described))) <= set(described["components"]["schemas"])


@pytest.mark.parametrize("odd", ["", "\0", "-1", "9" * 30, "<b>\n", "é" * 400, "'; --", "[", "nan"])
def test_no_odd_value_in_any_place_gives_a_server_error(regreen, api, described, red, odd):
    schemas, incident = described["components"]["schemas"], red.incidents[0].id
    for method, path, operation in operations(described):
        requests = [{}]
        if method == "get":
            requests += [{"params": {one["name"]: odd}} for one in operation.get("parameters", [])]
        if body := operation.get("requestBody"):
            named = re.search(r"schemas/(\w+)", str(body))
            requests = [{"json": dict.fromkeys(schemas[named[1]]["properties"] if named else ["log"], odd)}]
        url = re.sub("{.*?}", incident if method == "get" else "nothing", path)
        for request in requests:
            response = api.request(method, url, **request)
            assert response.is_success or refusal(response) < "500", (method, path, request)
    api.delete("/pauses")


def test_pages_follow_one_another(api, project):
    shop = project(NO_REVERTS, name="paged")
    for number in range(3):
        shop.push({"README": str(number)}, branch=f"topic-{number}")
        shop.script(Job("style", "failed", "the wicket is shut\n", "./odd"), branch=f"topic-{number}")

    first = api.get("/incidents", params={"repo": shop.path, "limit": 2}).json()
    last = api.get("/incidents", params={"repo": shop.path, "limit": 2, "after": first["next"]}).json()

    assert [one["branch"] for one in first["items"] + last["items"]] == ["topic-2", "topic-1", "topic-0"]
    assert last["next"] is None


def test_errors_have_one_shape_and_never_repeat_a_value(api, red):
    about = f"/incidents/{red.incidents[0].id}"
    assert refusal(api.get("/incidents/nothing")) == "404 there is no incident nothing"
    assert refusal(api.get("/nothing")) == "404 Not Found"
    assert refusal(api.put("/incidents")) == "405 Method Not Allowed"
    assert refusal(api.get("/incidents?limit=201")).startswith("422 query.limit: ")
    assert refusal(api.post(f"{about}/reject", json={"reason": " \n"})) == "422 the reason is empty"
    assert refusal(api.post(f"{about}/reject", json={"reason": "x" * 4001})).startswith("413 the reason is longer")
    assert "Content-Type" in refusal(api.post(f"{about}/reject", data={"reason": "as a form"}))
    assert "hunter2" not in refusal(api.post("/approvals/1/approve", json={"forge_token": "hunter2"}))
    assert refusal(api.post(f"{about}/approvals", json={"action": "merge"})) == "409 the incident has no pull request"


def test_a_misplaced_glob_neither_pauses_nor_resumes_everything(api):
    one = {"glob": "acme/only-this"}
    api.post("/pauses", json=one)

    assert "in the body" in refusal(api.post("/pauses", params=one))
    assert "only glob in its query" in refusal(api.request("DELETE", "/pauses", json=one))
    assert "only glob in its query" in refusal(api.delete("/pauses", params={"repo": "acme/another"}))

    assert api.delete("/pauses", params=one).json() == {"message": "Resumed: acme/only-this."}


def test_on_call_works_through_the_queue_and_the_ledger_says_who(regreen, api, project):
    shop = with_a_logic_bug(project)
    [waiting] = api.get("/queue", params={"repo": shop.path}).json()["items"]
    about = f"/incidents/{waiting['id']}"
    orders = {
        "retry": {"hint": f"Sign in with {TOKEN}"},
        "accept": None,
        "reject": {"reason": f"\x1b[31mIt leaks {AGENT}"},
        "correct": {"category": "config", "cause": "The flag is off", "fix": "Turn it on"},
        "cancel": None,
    }

    for order, body in orders.items():
        assert api.post(f"{about}/{order}", json=body).status_code == 202
        regreen.settle()

    incident = api.get(about).json()
    steered = [step["data"] for step in incident["timeline"] if step["kind"] == "steered"]
    assert [(one["what"], one["by"], one["reason"]) for one in steered] == [(order, "agent", None) for order in orders]
    assert (incident["state"], incident["judgement"]) == ("cancelled", "corrected")
    assert api.get("/cases", params={"repo": shop.path}).json()["cases"][0]["fix"] == "Turn it on"
    assert api.get("/queue", params={"repo": shop.path}).json()["items"] == []
    assert refusal(api.post(f"{about}/cancel")) == "409 cancel was refused: it is already cancelled"
    stored = written_down(regreen)
    assert not any(secret in stored for secret in (TOKEN, AGENT))


def test_a_patch_that_is_refused_at_once_is_not_stored(regreen, api, red, project):
    watched = with_a_logic_bug(project, name="observe")
    before = contents(regreen)[BlobRow.__tablename__]

    def submit(shop, patch):
        return refusal(
            api.post(f"/incidents/{shop.incidents[0].id}/patches", json={"patch": patch, "description": "x"})
        )

    assert submit(red, "Multiply instead").startswith("422 the patch is no unified diff")
    assert submit(red, HONEST.replace("* 2", f"* 2  # {AGENT}")) == "422 the patch holds a secret, near its line 7"
    assert submit(red, HONEST + "+\n" * 300_000) == "413 the patch is larger than 500 KiB"
    assert "mode is observe" in submit(watched, HONEST)
    assert contents(regreen)[BlobRow.__tablename__] == before


def test_only_a_person_who_may_write_approves_and_only_what_they_saw(regreen, api, project):
    shop, forge = project(), regreen.forge
    shop.push({"maths.py": UNFORMATTED})
    seen = api.post(f"/incidents/{shop.incidents[0].id}/approvals", json={"action": "merge"}).json()
    assert "+def double(number):" in api.get(f"/approvals/{seen['id']}").json()["diff"]["text"]
    own = forge.token_of(REVIEWER)

    def approve(token, **changes):
        body = {"version": seen["version"], "commit": seen["commit"][:7], "forge_token": token}
        return api.post(f"/approvals/{seen['id']}/approve", json=body | changes)

    for token, why in {
        "": "only a person can decide",
        AGENT: "one of Regreen's own tokens",
        forge.settings(write=True)["github"]["token"]: "one of Regreen's own tokens",
        forge.token_of(STRANGER): f"{STRANGER} has no write access",
        "made-up": "does not know that token",
        "two\nlines": "does not know that token",
    }.items():
        assert re.match(f"403 .*{why}", refusal(approve(token))), refusal(approve(token))
    assert "409 the approval has changed" in refusal(approve(own, version=0))
    assert "409 the approval is for commit" in refusal(approve(own, commit=forge.head(shop.path)))
    assert "422 name the commit" in refusal(approve(own, commit=""))

    assert approve(own).json()["decided_by"] == REVIEWER
    regreen.settle()
    assert shop.fixes[0].state == "merged"
    assert refusal(approve(own)) == "409 the approval is used"
    assert own not in written_down(regreen) + regreen.front.output()


def test_a_denied_patch_is_not_pushed(regreen, api, project):
    shop = project({".regreen.yml": "protected: ['maths.*']\n"})
    shop.push({"maths.py": UNFORMATTED})
    [seen] = api.get("/approvals", params={"repo": shop.path, "pending": True}).json()["items"]
    body = {"version": seen["version"], "commit": seen["commit"], "forge_token": regreen.forge.token_of(REVIEWER)}

    assert api.post(f"/approvals/{seen['id']}/deny", json=body).json()["state"] == "denied"
    regreen.settle()
    assert shop.branches == ["main"]


def test_a_log_is_diagnosed_as_the_command_does_it(regreen, api, tmp_path):
    log = f"Signing in with {TOKEN}\n{NETWORK_ERROR}"
    (tmp_path / "log").write_text(log)
    [expected] = regreen.list("diagnose", tmp_path / "log")

    assert api.post("/diagnose", json={"log": log}).json() == expected
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert api.post("/diagnose", content=log.replace("\n", "\r\n").encode(encoding)).json() == expected
        leaking = api.post("/diagnose", content=f"error: {AGENT} was refused\n".encode(encoding))
        assert "error: [redacted] was refused" in leaking.text
        assert AGENT not in leaking.text
    assert "422" in refusal(api.post("/diagnose", content=b""))
    assert "413 the log is larger than 10 MiB" in refusal(api.post("/diagnose", content=b"a line\n" * 1_600_000))


def test_repeating_a_case_does_not_raise_its_weight_or_outvote_a_refusal(regreen, api, project):
    shop = project()
    shop.push({"maths.py": UNFORMATTED})
    shop.close(shop.fixes[0].number)
    [refused] = api.get("/cases", params={"repo": shop.path}).json()["cases"]
    same = {name: refused[name] for name in ("repo", "summary", "fix", "fingerprint")}

    assert "409 that fix for that failure is on record" in refusal(api.post("/cases", json=same))
    for summary in ("One way to say it", "Another"):
        assert api.post("/cases", json=same | {"summary": summary, "fix": "Run the formatter"}).status_code == 201
    assert sorted(shop.outcomes) == ["documented", "rejected"]
    assert "403" in refusal(api.post("/cases", json=same | {"repo": "github:other/shop"}))
    assert "422" in refusal(api.post("/cases", json=same | {"url": "javascript:1"}))


def test_a_coding_tool_registers_renews_and_releases_its_work(api, red):
    place = {"repo": red.path, "branch": "feature/a"}
    work = place | {"tool": "editor"}

    first = api.put("/registrations", json=work | {"link": "https://acme.test/1", "seconds": 60}).json()
    renewed = api.put("/registrations", json=work | {"branch": "refs/heads/feature/a"}).json()

    assert (renewed["link"], renewed["by"], renewed["expires_at"] > first["expires_at"]) == (
        first["link"],
        "agent",
        True,
    )
    assert api.get("/registrations", params=place).json() == {"registrations": [renewed], "feedback": []}
    assert api.delete("/registrations", params=work).json() == {"message": "editor has left feature/a."}
    assert not api.get("/registrations", params=place).json()["registrations"][0]["active"]
    assert "422" in refusal(api.put("/registrations", json=work | {"seconds": 0}))
    assert "403" in refusal(api.put("/registrations", json=work | {"repo": "other/shop"}))
