"""`regreen ci` does in one job what the server would, and what it needs no memory for it does without a database."""

import pytest

from regreen.errors import UsageError
from tests.checkouts import run_regreen
from tests.flows.automated import workflow_of
from tests.flows.ci_jobs import JOB_TOKEN, PERMISSIONS, Serverless
from tests.forges.records import STRANGER, Job
from tests.forges.systems import SYSTEMS
from tests.samples import CLEAN, NETWORK_ERROR, TOKEN, UNFORMATTED
from tests.scripted_model import ScriptedModel

everywhere = pytest.mark.parametrize("forge", ["github", "gitlab", "gitea"], indirect=True)
on_doubles = pytest.mark.parametrize("forge", ["github", "gitlab"], indirect=True)
on_github = pytest.mark.parametrize("forge", ["github"], indirect=True)
FIX = {"REGREEN_POLICY__MODE": "fix"}
GREETING = {"check": "greeting"}


@pytest.fixture(scope="module")
def forge(request):
    with SYSTEMS[request.param]() as running:
        yield running


@everywhere
def test_a_red_default_branch_has_one_issue_across_jobs_until_it_is_green(forge, tmp_path):
    shop = Serverless(forge, tmp_path, **FIX)

    printed = shop.job(**shop.push({"maths.py": UNFORMATTED}))
    assert "diagnosed: style: format" in printed
    assert "wrote: open an issue" in printed
    assert "note: Regreen runs here with no lasting database" in printed

    shop.job(**shop.push({"README": "still red"}))
    [issue] = shop.issues
    assert forge.head(shop.path)[:10] in issue.body
    assert "no lasting database" in issue.body
    assert "ruff format" in issue.body
    assert forge.branches(shop.path) == ["main"]

    shop.job(**shop.push({"maths.py": CLEAN}))
    assert [issue.state for issue in shop.issues] == ["closed"]
    assert not (tmp_path / "state").exists()


@on_github
def test_an_issue_is_not_closed_by_a_skipped_job_nor_opened_again_after_a_person_closed_it(forge, tmp_path):
    shop = Serverless(forge, tmp_path)

    def end(*jobs):
        forge.script_run(shop.path, jobs)
        shop.job(**shop.event("workflow_run", action="completed"))
        return [issue.state for issue in shop.issues]

    red = Job("style", "failed", "error: no\n")
    assert end(red) == ["open"]
    assert end(Job("style", "skipped"), Job("docs", "passed")) == ["open"]
    forge.close(shop.path, shop.issues[0].number, issue=True)
    assert end(red) == ["closed"]
    assert end(Job("style", "passed")) == ["closed"]
    assert end(red) == ["closed", "open"]


@on_doubles
def test_a_pull_request_has_one_comment_for_its_failure_and_its_rules(forge, tmp_path):
    shop = Serverless(forge, tmp_path, {"name": "texts", "on": "pull_request", "steps": [GREETING]})
    forge.push(shop.path, "feature", {"maths.py": UNFORMATTED})
    number = forge.open_pull_request(shop.path, "feature")

    if forge.host == "github":
        shop.job(**shop.event("pull_request", action="opened") | {"GITHUB_EVENT_NAME": "pull_request_target"})
    shop.job(**shop.run_ci())
    assert "Root cause" in shop.said(number)
    assert "`greeting`: passed" in shop.said(number)

    shop.job(**shop.push({"maths.py": CLEAN}, "feature"))
    assert "Root cause" not in shop.said(number)
    assert "The failure is gone" in shop.said(number)
    assert shop.said(number).count("`greeting`: passed") == 1


@pytest.mark.parametrize("forge", ["github", "gitea"], indirect=True)
def test_a_command_starts_a_workflow_for_a_person_with_write_access_only(forge, tmp_path):
    steps = [GREETING, {"workflow": workflow_of(forge)}]
    shop = Serverless(forge, tmp_path, {"name": "soak", "on": "command", "steps": steps}, **FIX)
    issue = forge.open_issue(shop.path, "Slow")

    forge.comment(shop.path, issue, "/regreen soak", issue=True, by=STRANGER)
    printed = shop.job(**shop.event("issue_comment"))
    assert "has no write access" in printed
    assert "the limit on such events needs a database" in printed
    assert (shop.said(issue, issue=True), forge.dispatches(shop.path)) == ("", [])

    forge.comment(shop.path, issue, "/regreen soak\n/regreen explain", issue=True)
    assert "wrote: start a workflow" in shop.job(**shop.event("issue_comment"))
    assert "`nightly.yml`: started" in shop.said(issue, issue=True)
    assert "remembers no incident" in shop.said(issue, issue=True)
    assert len(forge.dispatches(shop.path)) == 1


@on_github
def test_a_review_finds_a_secret_with_no_database(forge, tmp_path):
    shop = Serverless(forge, tmp_path, REGREEN_POLICY__FLOWS="review")
    forge.push(shop.path, "feature", {"keys.py": f'KEY = "{TOKEN}"\n'})
    number = forge.open_pull_request(shop.path, "feature")

    printed = shop.job(**shop.event("pull_request", action="opened"))

    assert "keys.py" in shop.said(number)
    assert TOKEN not in shop.said(number) + printed


@on_github
def test_a_rules_issue_is_kept_across_jobs(forge, tmp_path):
    shop = Serverless(forge, tmp_path, {"name": "greets", "on": "push", "steps": [GREETING]})

    for text, states in [("goodbye", ["open"]), ("farewell", ["open"]), ("hello", ["closed"])]:
        forge.push(shop.path, "main", {"greeting.txt": text})
        shop.job(**shop.event("push"))
        assert [issue.state for issue in shop.issues] == states


@on_github
def test_a_job_reads_its_own_run_and_with_no_database_asks_no_model_and_starts_no_re_run(forge, tmp_path):
    with ScriptedModel() as model:
        named = {f"REGREEN_MODELS__VOTERS__MAIN__{key.upper()}": model.model()[key] for key in ("name", "api_base")}
        shop = Serverless(forge, tmp_path, REGREEN_POLICY__FLOWS="triage,rules", **FIX, **named)
        jobs = Job("style", "failed", NETWORK_ERROR), Job("##[warning]odd", "failed", "something odd\n")
        run = forge.script_run(shop.path, jobs)

        printed = shop.job("--this-run", **shop.hold_open(run))

    assert "diagnosed: style: network" in printed
    assert "are off: the triage flow" in printed
    assert "##[" not in printed
    assert (len(shop.issues), model.calls, {run.attempt for run in forge.runs(shop.path)}) == (1, [], {1})


@on_github
def test_with_a_database_it_proposes_one_fix_and_learns_of_its_merge(forge, tmp_path):
    lasting = {"REGREEN_DATABASE_URL": f"sqlite:///{tmp_path}/lasting.db", "REGREEN_GITHUB__TOKEN": forge.write_token}
    shop = Serverless(forge, tmp_path, **FIX, **lasting)
    red = shop.push({"maths.py": UNFORMATTED})

    assert "wrote: push" in shop.job(**red)
    assert "wrote" not in shop.job(**red)
    [fix] = forge.pull_requests(shop.path)
    assert forge.read_file(shop.path, fix.branch, "maths.py") == CLEAN

    forge.merge(shop.path, fix.number)
    shop.job(**shop.event("push"))
    assert '"merged"' in run_regreen("incidents", "--json", environment=shop.variables, cwd=tmp_path).stdout


@on_github
def test_what_stands_in_its_way_is_said(forge, tmp_path):
    shop = Serverless(forge, tmp_path)
    red = shop.push({"maths.py": UNFORMATTED})

    for missing, said in [("ACTIONS", "no job of"), ("EVENT_NAME", "no variable"), ("TOKEN", "no token that will")]:
        with pytest.raises(UsageError, match=said):
            shop.job(**red | {f"GITHUB_{missing}": ""})
    assert "does not use 'schedule' events" in shop.job(**red | {"GITHUB_EVENT_NAME": "schedule"})
    forge.access.grants[JOB_TOKEN].permissions = PERMISSIONS | {"issues": "read"}
    assert "failed: Regreen could not raise issue" in shop.job(code=1, **red)
