import json
import ssl
import sys
from functools import partial
from pathlib import Path

import httpx
import pytest

from regreen_checks.registries import registries_for, token_placeholders, without_moved_locks
from regreen_config.connections import Network
from regreen_config.documents import InvalidSettings
from regreen_config.settings import Settings, load_settings
from regreen_providers.http import transport_for
from regreen_sandbox.gateway import Routes, gateway
from regreen_sandbox.interface import ChangedFile, Command, JobResult
from regreen_sandbox.registries import registry_for
from tests.checks.trees import Tree
from tests.sandbox.private_index import BASIC, PASSWORD, USER, WHEEL, PrivateIndex

TOOLS = Path(sys.executable).parent
EVERYTHING = 'env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline /regreen/launch; grep -ra "" "$HOME" || true'


@pytest.fixture
def index(tmp_path):
    with PrivateIndex(tmp_path) as server:
        yield server


def routes(index):
    return Routes(partial(transport_for, Network(ca_bundle=index.ca_bundle, no_proxy="127.0.0.1")))


def registries(index, files=None, repo="github:acme/shop", token=PASSWORD, **more):
    login = {"username": USER, "token": token, "repositories": "acme/*", **more}
    listed = {
        "python": {"kind": "pypi", "url": f"{index.url}/pypi/simple/", **login},
        "node": {"kind": "npm", "url": f"{index.url}/npm", "scopes": ["acme"], **login},
    }
    return registries_for(Settings(registries=listed).registries, repo, Tree(files or {}))


def install(make_rig, index, script, files=None, **options):
    """What the script printed and changed, once it is clear that the password shows nowhere."""
    rig = make_rig(path=[TOOLS], routes=routes(index))
    commands = Command(script, network=True), Command(EVERYTHING, network=True)
    result = rig.run(*commands, files=files, registries=registries(index, files, **options), wants_changes=True)
    left = [path.read_bytes() for path in rig.folder.parent.rglob("*") if path.is_file()]
    for content in (*left, *(each.output for each in result.commands)):
        assert PASSWORD.encode() not in content
        assert BASIC.encode() not in content
    changes = {path: file.content.decode(errors="replace") for path, file in result.changes.items() if file}
    return result.commands[0].output.decode(), changes


def test_pip_reads_the_default_index(make_rig, index):
    script = "pip install --quiet --target lib acme-tool; cat lib/acme_tool.py"
    assert "ANSWER = 42" in install(make_rig, index, script, default=True)[0]


def test_uv_locks_the_real_address_of_the_index_that_the_project_names(make_rig, index):
    project = f"""
        [project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = ["acme-tool"]
        [[tool.uv.index]]\nurl = "{index.url}/pypi/simple"\ndefault = true"""
    script = "uv lock && uv run --locked python -c 'import acme_tool; print(acme_tool.ANSWER)'"
    output, changes = install(make_rig, index, script, {"pyproject.toml": project})
    assert output.endswith("42\n")
    assert f'"{index.url}/pypi/files/{WHEEL}"' in changes["uv.lock"]
    assert changes["uv.lock"].count("://") == changes["uv.lock"].count(index.url)


@pytest.mark.parametrize("tls", [True, False])
def test_npm_installs_a_scope_and_its_install_script_learns_nothing(make_rig, tmp_path, tls):
    files = {"package.json": json.dumps({"dependencies": {"@acme/tool": "1"}})}
    script = "npm install --omit-lockfile-registry-resolved=false && npm ci && node -p 'require(\"@acme/tool\")'"
    with PrivateIndex(tmp_path, tls) as index:
        output, changes = install(make_rig, index, script, files)
    assert output.endswith("42\n")
    assert "npm_lifecycle_event=postinstall" in changes["node_modules/@acme/tool/seen.txt"]
    locked = json.loads(changes["package-lock.json"])["packages"]["node_modules/@acme/tool"]
    assert locked["resolved"] == f"{index.url}/npm/@acme/tool/-/tool-1.0.0.tgz"


@pytest.mark.parametrize(("manager", "lock"), [("pnpm@9.15.9", "pnpm-lock.yaml"), ("yarn@1.22.22", "yarn.lock")])
def test_other_managers_are_fetched_through_the_gateway_and_use_it(make_rig, index, manager, lock):
    files = {"package.json": json.dumps({"dependencies": {"@acme/tool": "1"}})}
    script = f"npx --yes {manager} install && node -p 'require(\"@acme/tool\")'"
    output, changes = install(make_rig, index, script, files)
    assert output.endswith("42\n"), output
    assert changes[lock].count("://") == changes[lock].count(index.url)


def test_refused_credentials_are_named_as_the_cause(make_rig, index):
    output, _ = install(make_rig, index, "npm view @acme/tool", token="expired-token")
    assert "ERROR: the private registry node refused our credentials (401)" in output


def test_another_repository_gets_none(index):
    assert registries(index, repo="github:other/shop") == ()


def client(opened, *authorities, proxy=None):
    context = ssl.create_default_context(cadata=b"".join([opened.authority, *authorities]).decode())
    return httpx.Client(proxy=proxy or opened.address, verify=context, trust_env=False)


def test_the_gateway_only_reads_and_only_for_its_own_step(index):
    page = f"{index.url}/pypi/simple/acme-tool/"
    with gateway(registries(index), routes(index)) as opened:
        stranger = client(opened, proxy=f"http://step:guess@127.0.0.1:{opened.port}")
        with stranger, pytest.raises(httpx.ProxyError, match="407"):
            stranger.get(page)
        own = client(opened)
        assert own.put(f"{index.url}/npm/@acme%2ftool").status_code == 405
        assert index.requests == []
        assert own.get(f"{index.url}/admin").status_code == 401
        for path, status in (("npm/whoami", 502), ("npm/missing", 404), ("pypi/simple/acme-tool/", 200)):
            answer = own.get(f"{index.url}/{path}")
            assert (answer.status_code, BASIC in answer.text, PASSWORD in answer.text) == (status, False, False)
    assert own.get(page).status_code == 407
    own.close()


def test_other_hosts_are_passed_through_unread(index, tmp_path):
    (tmp_path / "other").mkdir()
    with PrivateIndex(tmp_path / "other") as other, gateway(registries(index), Routes()) as outer:
        for way in (routes(index), Routes(proxy=lambda url: outer.address)):
            with gateway(registries(index), way) as opened, client(opened, other.ca_bundle.read_bytes()) as own:
                assert own.get(f"{other.url}/npm/whoami").status_code == 401
    assert other.requests == [("GET", "/npm/whoami", False)] * 2


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/npm/@acme%2ftool", "node"),
        ("/npm/auth/-/auth-1.0.0.tgz", "node"),
        ("/pypi/files/a%2Bb.whl", "python"),
        ("/npm-other/a", None),
        ("/npm/%2e%2e/admin", None),
        ("/npm/..;/admin", None),
        ("/npm/-/npm/v1/tokens", None),
        ("/npm/auth/acme", None),
    ],
)
def test_which_paths_get_the_credentials(index, path, name):
    found = registry_for(httpx.URL(index.url + path), registries(index))
    assert (found and found.name) == name


def test_a_lock_file_keeps_its_registry(index):
    def kept(after):
        result = JobResult((), (), {"web/yarn.lock": ChangedFile(after.encode())}, True)
        return bool(without_moved_locks(Tree({"web/yarn.lock": before}), result).changes)

    before = 'resolved "https://one.test/a/-/a-1.0.0.tgz#abc"\n'
    assert kept(before + 'resolved "https://two.test/@acme/a/-/a-1.0.0.tgz"\n')
    assert not kept(before.replace("one.test", "two.test/npm"))
    assert not registries(index, {"uv.lock": 'registry = "https://one.test/simple"'}, default=True)[0].for_uv


def test_a_settings_file_that_names_a_token_gets_a_stand_in():
    npmrc = "cache=${HOME}/x\n//one.test/:_authToken=${NPM_TOKEN}\n"
    assert list(token_placeholders(Tree({"web/.npmrc": npmrc}))) == ["NPM_TOKEN"]


def test_the_token_may_come_from_a_variable_and_counts_as_a_secret(tmp_path, monkeypatch):
    file = tmp_path / "regreen.yaml"
    file.write_text("registries: {corp: {kind: NPM, url: 'https://one.test/', repositories: acme/*}}")
    monkeypatch.setenv("REGREEN_REGISTRIES__CORP__TOKEN", f"{PASSWORD}\n")
    settings = load_settings(file)
    assert (settings.registries["corp"].authorization(), PASSWORD in settings.secrets()) == (f"Bearer {PASSWORD}", True)
    file.write_text("registries: {corp: {kind: npm, url: 'https://me:pw@one.test/', repositories: acme/*}}")
    with pytest.raises(InvalidSettings, match=r"registries\.corp\.url.*no user or password"):
        load_settings(file)
