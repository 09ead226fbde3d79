import html
import json
import os
import pty
import re
import subprocess

import pytest

from regreen.errors import UsageError
from regreen.initialising.finding import find_target
from regreen_config.connections import Network
from regreen_config.settings import load_settings
from tests.checkouts import REGREEN, Checkout
from tests.forges.records import BOT, OWNER
from tests.onboarding.administration import ADMIN_TOKEN, CODE, Administration
from tests.onboarding.newcomer import web_url

PUBLIC = "https://regreen.example.com"
on_doubles = pytest.mark.parametrize("forge", ["github", "gitlab"], indirect=True)
on_github = pytest.mark.parametrize("forge", ["github"], indirect=True)


@pytest.fixture
def shop(forge):
    return forge.create_repository("shop", {}, {"style": "true"})


def secret_of(hook):
    return hook.get("token") or hook["config"]["secret"]


@pytest.mark.parametrize(
    ("source", "system", "api_url", "found"),
    [
        ("git@github.com:acme/shop.git", None, None, "github https://api.github.com acme/shop"),
        ("ssh://git@ssh.github.com:443/acme/shop", None, None, "github https://api.github.com acme/shop"),
        (" https://me:pw@www.GitHub.com/acme/shop/tree/main ", None, None, "github https://api.github.com acme/shop"),
        ("github.com/orgs/acme/repositories", None, None, "github https://api.github.com acme"),
        ("https://acme.ghe.com/acme/*", None, None, "github https://api.acme.ghe.com acme"),
        ("https://gitlab.com/a/b/c/-/pipelines?page=2", None, None, "gitlab https://gitlab.com/api/v4 a/b/c"),
        ("https://gitlab.com/groups/a/b/", None, None, "gitlab https://gitlab.com/api/v4 a/b"),
        ("ssh://git@git.test:2222/a/b.git", "gitea", None, "gitea https://git.test/api/v1 a/b"),
        ("http://git.test/git/a/b.git", None, "http://git.test/git/api/v1/", "gitea http://git.test/git/api/v1 a/b"),
    ],
)
def test_addresses_as_people_paste_them(source, system, api_url, found):
    target = find_target(source, system, api_url, Network())

    assert f"{target.system} {target.api_url} {target.path}" == found


@pytest.mark.parametrize("source", ["acme/shop", "git.test:3000/acme/shop", "https://github.com/", "https://[", ""])
def test_what_names_no_repository_is_refused(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    with pytest.raises(UsageError, match=r"give a|names no repository"):
        find_target(source, None, None, Network())


@on_doubles
def test_from_a_checkout_twice(forge, shop, newcomer):
    administration, checkout = Administration(forge), Checkout(newcomer.folder, forge.ci_files({"style": "true"}))
    checkout.git("remote", "add", "origin", f"{web_url(forge)}/{shop}.git".replace("//", "//me:hunter2@"))
    tokens = {"TOKEN": f"{forge.write_token}\r\n", "READ_TOKEN": forge.read_token, "ADMIN_TOKEN": ADMIN_TOKEN}

    first = newcomer("init", "--url", f"{PUBLIC}/", **{f"REGREEN_INIT_{name}": one for name, one in tokens.items()})
    written = {file: file.read_text() for file in [newcomer.file, *newcomer.secrets.glob("*.env")]}
    again = newcomer("init", "--url", f"{PUBLIC}/webhooks/{forge.host}", REGREEN_INIT_ADMIN_TOKEN=ADMIN_TOKEN)

    assert (first.returncode, again.returncode) == (0, 0), first.stderr + again.stderr
    assert "own CI" in first.stdout
    assert {file: file.read_text() for file in written} == written
    settings = load_settings(newcomer.file)
    connection, [hook] = getattr(settings, forge.host), administration.hooks[shop]
    assert (settings.repositories, settings.policy.mode, settings.database_url) == ((shop,), "observe", None)
    assert connection.token.get_secret_value() == forge.write_token
    assert secret_of(hook) == connection.webhook_secret.get_secret_value()
    assert f"{PUBLIC}/webhooks/{forge.host}" in hook.get("config", hook).values()
    assert hook.get("note_events") or {"issue_comment", "pull_request_review"} < set(hook["events"])
    assert {file.stat().st_mode & 0o777 for file in newcomer.secrets.glob("*.env")} == {0o600}
    assert checkout.git("status", "--porcelain") == "?? regreen.yaml"
    assert not any(secret in first.stdout + written[newcomer.file] for secret in (*settings.secrets(), "hunter2"))
    assert ADMIN_TOKEN not in "".join(written.values())


@on_doubles
def test_a_whole_organisation(forge, shop, newcomer):
    administration, other = Administration(forge), forge.create_repository("other", {}, {"style": "true"})

    refused = newcomer.init(forge, OWNER, "--url", PUBLIC)
    assert (refused.returncode, load_settings(newcomer.file).repositories) == (1, (f"{OWNER}/*",))
    assert "REGREEN_INIT_ADMIN_TOKEN" in refused.stdout

    newcomer.init(forge, shop, "--all", "--url", PUBLIC, REGREEN_INIT_ADMIN_TOKEN=ADMIN_TOKEN)
    assert {place: len(hooks) for place, hooks in administration.hooks.items()} == {OWNER: 1}

    administration.groups_have_hooks = False
    newcomer.init(forge, OWNER, "--url", PUBLIC, REGREEN_INIT_ADMIN_TOKEN=ADMIN_TOKEN)
    assert [len(administration.hooks[path]) for path in (shop, other)] == [1, 1]


@on_github
def test_nothing_is_written_until_the_forge_agrees(forge, shop, newcomer):
    for path, token, cause in [
        (shop, "", "set REGREEN_INIT_TOKEN"),
        (shop, "a-wrong-token", "refuses the token"),
        (shop, "Bearer abc", "stray character"),
        (f"{OWNER}/shpo", forge.write_token, f"sees no repository at {OWNER}/shpo"),
    ]:
        done = newcomer.init(forge, path, REGREEN_INIT_TOKEN=token)

        assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert list(newcomer.folder.iterdir()) == []


@on_github
def test_a_persons_files_stay_theirs(forge, shop, newcomer):
    newcomer.file.write_text(mine := "# Mine\ngithub:\n  api_url: https://other.example.com/api/v3\n")
    other_server = newcomer.init(forge, shop)
    assert (other_server.returncode, newcomer.secrets.exists()) == (2, False)
    assert f"instances:\n    other:\n      api_url: {forge.api_url}" in other_server.stderr

    newcomer.file.write_text(mine := f"{mine}  instances:\n    other:\n      api_url: {forge.api_url}\n")
    newcomer.secrets.mkdir()
    (newcomer.secrets / "operator.env").write_text("# Mine too\r\nREGREEN_GITHUB__TOKEN=for-the-other")
    done = newcomer.init(forge, shop)

    github = load_settings(newcomer.file).github
    assert (newcomer.file.read_text(), f"Add {shop} to its `repositories`" in done.stdout) == (mine, True)
    assert (newcomer.secrets / "operator.env").read_text().startswith("# Mine too")
    assert github.token.get_secret_value() == "for-the-other"
    assert github.instances["other"].token.get_secret_value() == forge.write_token


@on_github
def test_a_github_app(forge, shop, newcomer):
    administration, address = Administration(forge), f"{web_url(forge)}/{OWNER}"

    newcomer("init", address, "--github-app", "--url", PUBLIC)
    page = (newcomer.folder / "regreen-github-app.html").read_text()
    made = newcomer("init", address, "--app-code", f"{web_url(forge)}/?code={CODE}")
    spent = newcomer("init", address, "--app-code", CODE)

    manifest = json.loads(html.unescape(re.search(r"(?s)readonly>(.*)</textarea>", page)[1]))
    writes = {subject for subject, level in manifest["default_permissions"].items() if level == "write"}
    assert writes == {"actions", "contents", "issues", "pull_requests"}
    assert (manifest["public"], manifest["hook_attributes"]) == (False, {"url": administration.app["url"]})
    assert f"/organizations/{OWNER}/settings/apps/new" in page
    assert (made.returncode, spent.returncode, "works once" in spent.stderr) == (0, 2, True)
    assert load_settings(newcomer.file, ["collector"]).secrets() == (administration.app["secret"],)
    assert "remove its app_id first" in newcomer.init(forge, shop).stderr
    administration.app["url"] = None
    _, findings = newcomer.lines("doctor")
    assert "acts as regreen[bot]" in str(findings)
    assert "may push, open pull requests, comment and open issues, re-run jobs" in str(findings)


@pytest.mark.parametrize("forge", ["jenkins"], indirect=True)
def test_jenkins_beside_its_code_host(forge, shop, newcomer):
    Administration(forge)
    forge.run_ci(shop)
    token = f"{BOT}:{forge.jenkins_tokens[BOT]}"

    done = newcomer.init(forge, shop, "--jenkins", forge.jenkins_url, REGREEN_INIT_JENKINS_TOKEN=token)

    assert done.returncode == 0, done.stderr
    assert load_settings(newcomer.file, ["collector"]).jenkins.webhook_secret
    code, findings = newcomer.lines("doctor")
    assert (code, f"jenkins: the token acts as {BOT}" in str(findings)) == (0, True), findings


@on_github
def test_at_a_terminal_tokens_are_asked_for_and_not_shown(forge, shop, newcomer):
    ours, theirs = pty.openpty()
    command, shown = [REGREEN, "init", f"{web_url(forge)}/{shop}"], b""
    options = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, cwd=newcomer.folder, start_new_session=True, **options) as child:
        os.close(theirs)
        for prompt, answer in [(b"write): ", forge.write_token), (b"none): ", ""), (b"starts watching", "")]:
            while prompt not in shown:
                shown += os.read(ours, 4096)
            os.write(ours, f"{answer}\n".encode())
    os.close(ours)

    assert (child.returncode, forge.write_token.encode() in shown) == (0, False)
    assert load_settings(newcomer.file).github.token.get_secret_value() == forge.write_token
    assert not (newcomer.secrets / "reading.env").exists()
