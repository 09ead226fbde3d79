import pytest

from tests.forges.gitea.server import Account
from tests.forges.records import BOT
from tests.onboarding.administration import Administration
from tests.onboarding.newcomer import new_repository
from tests.scripted_model import ScriptedModel, error
from tests.servers.process import free_port
from tests.stories.installation import wait_for

on_github = pytest.mark.parametrize("forge", ["github"], indirect=True)


def troubles(newcomer, *arguments, **variables):
    code, findings = newcomer.lines("doctor", *arguments, **variables)
    bad = [one for one in findings if one["status"] in ("failed", "warning")]
    assert all(one["mend"] for one in bad)
    assert code == any(one["status"] == "failed" for one in bad)
    return "\n".join("{status} {check}: {detail} {mend}".format_map(one) for one in bad)


def test_before_anything_is_set_up(newcomer):
    newcomer.file.with_suffix(".yml").touch()
    found = troubles(newcomer)
    assert "failed config: no forge is configured Run `regreen init`" in found
    assert "regreen.yml is not read" in found
    newcomer.file.write_text("polcy: {mode: fix}")
    assert "the nearest is policy" in troubles(newcomer)


@pytest.mark.parametrize("forge", ["github", "gitlab", "gitea"], indirect=True)
def test_a_token_that_only_reads(forge, newcomer):
    if forge.host != "gitea":
        Administration(forge)
    newcomer.configure(forge, new_repository(forge), write=False)

    observing = troubles(newcomer, "--only", "forges")
    fixing = troubles(newcomer, "--only", "forges", REGREEN_POLICY__MODE="fix")

    assert "may not push, which fix mode does Give it the" in observing.partition("failed")[0]
    assert "failed permissions" in next(line for line in observing.splitlines() if "may not comment" in line)
    assert "warning permissions" not in fixing


@pytest.mark.parametrize("forge", ["github", "gitlab"], indirect=True)
def test_a_token_that_writes_is_found_out_with_nothing_written(forge, newcomer):
    Administration(forge)
    newcomer.configure(forge, path := new_repository(forge), policy={"mode": "fix"})

    assert troubles(newcomer) == ""
    assert (forge.branches(path), forge.issues(path), forge.pull_requests(path)) == (["main"], [], [])


def test_each_scope_of_a_real_token_is_told_apart(gitea, newcomer):
    path = new_repository(gitea, {".regreen.yml": "revert: false\n"})
    no_issues = Account(gitea.url, BOT).new_token("no-issues", ["write:repository", "read:user"])
    newcomer.init(gitea, path, REGREEN_INIT_TOKEN=no_issues, REGREEN_INIT_READ_TOKEN=gitea.write_token)

    found = troubles(newcomer)

    assert "may not comment and open issues, which observe mode does Give it the scope write:issue" in found
    assert "may not ask who has write access, which fix mode does Give it the scope read:organization" in found
    assert "the read-only token may push" in found
    assert "the nearest is reverts" in found
    assert ("may not push" in found, gitea.issues(path), gitea.pull_requests(path)) == (False, [], [])


@on_github
def test_a_refused_token_is_told_by_doctor_and_by_serve(forge, newcomer):
    newcomer.configure(forge, "*", github={"api_url": forge.api_url, "token": "long-since-revoked"})

    found = troubles(newcomer)
    with newcomer.serving() as process:
        wait_for("the warning", lambda: "github refuses our token" in process.output(), 20)

    assert "failed token: github: the token is refused" in found
    assert "long-since-revoked" not in found + process.output()


@on_github
def test_a_token_that_is_missing_is_not_called_refused(forge, newcomer):
    newcomer.configure(forge, "*", github={"api_url": forge.api_url})

    assert "failed token: github: there is none here" in troubles(newcomer, "--only", "forges")


@on_github
def test_a_glob_that_matches_nothing(forge, newcomer):
    Administration(forge)
    path = new_repository(forge)
    policies = [{"match": "acme/*", "mode": "fix"}, {"match": f"{path}.git", "mode": "observe"}]
    newcomer.configure(forge, path, repositories=[path, "acme"], policies=policies)

    listed, ruled = troubles(newcomer, "--only", "forges").splitlines()

    assert listed.startswith("warning config: acme under `repositories` matches no repository")
    assert (f"{path}.git under `policies`" in ruled, f"such as {path}," in ruled) == (True, True)


@on_github
def test_a_route_that_is_off(forge, newcomer):
    newcomer.configure(forge, new_repository(forge), github={"api_url": forge.api_url, "token": forge.read_token})

    assert "warning routes" in troubles(newcomer, "--url", newcomer.url)
    with newcomer.serving():
        assert "there is no such route Give the collector the webhook secret" in troubles(
            newcomer, "--url", newcomer.url
        )


def test_servers_that_are_away_and_a_missing_sandbox(newcomer):
    nowhere = f"hunter2-is-the-password@127.0.0.1:{free_port()}"
    urls = {"DATABASE": f"postgresql://me:{nowhere}/x", "NATS": f"nats://{nowhere}", "REDIS": f"redis://:{nowhere}"}

    found = troubles(newcomer, PATH=str(newcomer.folder), **{f"REGREEN_{name}_URL": url for name, url in urls.items()})

    assert all(f"credentials in REGREEN_{name}_URL" in found for name in urls)
    assert "warning sandbox: bubblewrap (bwrap) is not on PATH" in found
    assert "hunter2" not in found


def test_the_kubernetes_sandbox_is_checked_only_in_the_operators_pod(newcomer):
    assert "the operator's pod" in troubles(newcomer, "--only", "sandbox", REGREEN_SANDBOX__KIND="kubernetes")


def test_each_model_is_asked(newcomer):
    with ScriptedModel() as server:
        server.says({"ready": True})
        server.says(error(401, "Incorrect API key"), model="locked")
        models = {"voters": {"main": server.model()}, "editor": server.model("locked")}
        newcomer.file.write_text(str({"models": models}))

        _, findings = newcomer.lines("doctor", "--only", "models")

    voter, editor = findings
    assert (voter["status"], editor["status"]) == ("ok", "failed")
    assert ("120 tokens" in voter["detail"], "api_key" in editor["mend"]) == (True, True)
