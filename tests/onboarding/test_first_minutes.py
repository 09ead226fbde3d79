"""A newcomer's way to a merged fix on a real Gitea, which sends its own webhooks straight to Regreen."""

from tests.forges.gitea.server import Account
from tests.forges.records import BOT, OWNER, PERSON
from tests.onboarding.newcomer import Newcomer, new_repository
from tests.samples import CLEAN, UNFORMATTED, UNUSED_IMPORT
from tests.stories.installation import wait_for


def test_from_an_empty_folder_to_a_merged_fix(gitea, tmp_path):
    newcomer = Newcomer(tmp_path, warm=False)
    path = new_repository(gitea)
    for source in (UNFORMATTED, CLEAN):
        gitea.push(path, "main", {"maths.py": source})
        gitea.run_ci(path)

    for _ in range(2):
        assert newcomer.init(gitea, path, "--url", newcomer.url).returncode == 0
    hooks = gitea.api("GET", f"/repos/{path}/hooks")
    assert [hook["config"]["url"] for hook in hooks].count(f"{newcomer.url}/webhooks/gitea") == 1
    assert "Would open a pull request" in newcomer("backtest").stdout

    with newcomer.serving():
        code, findings = newcomer.lines("doctor")
        assert (code, [one for one in findings if one["status"] != "ok"]) == (0, [])
        assert {one["check"] for one in findings} >= {"token", "permissions", "webhook", "routes", "sandbox"}
        gitea.push(path, "main", {"maths.py": UNFORMATTED})
        gitea.run_ci(path)
        [report] = wait_for("the report", lambda: gitea.issues(path))
        assert (report.author, gitea.pull_requests(path)) == (BOT, [])

    newcomer.file.write_text(newcomer.file.read_text().replace("mode: observe", "mode: fix"))
    with newcomer.serving():
        gitea.push(path, "main", {"maths.py": UNUSED_IMPORT.replace("number * 2", "number*2")})
        gitea.run_ci(path)
        [fix] = wait_for("the fix", lambda: gitea.pull_requests(path))
        gitea.merge(path, fix.number)
        wait_for("the merge", lambda: "merged" in newcomer("incidents").stdout)

    assert gitea.read_file(path, "main", "maths.py") == UNUSED_IMPORT


def test_an_organisation_gets_one_webhook(gitea, newcomer):
    new_repository(gitea)
    admin = Account(gitea.url, PERSON).new_token("hooks", ["write:organization"])

    for _ in range(2):
        done = newcomer.init(gitea, OWNER, "--url", newcomer.url, REGREEN_INIT_ADMIN_TOKEN=admin)

    [hook] = gitea.api("GET", f"/orgs/{OWNER}/hooks")
    gitea.api("DELETE", f"/orgs/{OWNER}/hooks/{hook['id']}")
    assert f"Renewed the webhook of {OWNER}:" in done.stdout
    assert {"workflow_run", "issues", "issue_comment", "pull_request_review"} < set(hook["events"])
