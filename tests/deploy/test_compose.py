import json
import re
import subprocess

import httpx
import pytest

from tests.checkouts import json_lines
from tests.deploy.composed import Stack, compose_config
from tests.forges.systems import SYSTEMS
from tests.onboarding.administration import CODE, Administration
from tests.onboarding.newcomer import Newcomer, new_repository, web_url
from tests.samples import CLEAN, UNFORMATTED
from tests.servers.mesh import SERVERS
from tests.stories.installation import wait_for


@pytest.fixture(scope="module")
def forge():
    with SYSTEMS["gitlab"]() as double:
        yield double


@pytest.fixture(scope="module")
def shop(forge):
    return new_repository(forge)


@pytest.fixture(scope="module")
def stack(forge, shop, tmp_path_factory):
    newcomer = Newcomer(tmp_path_factory.mktemp("compose"))
    assert newcomer.init(forge, shop).returncode == 0
    newcomer.file.write_text(newcomer.file.read_text().replace("mode: observe", "mode: fix"))
    (newcomer.secrets / "models.env").write_text("REGREEN_MODELS__RETRIES=1\n")
    config = compose_config(newcomer.folder)
    assert (config.returncode, config.stderr) == (0, "")
    return Stack(config.stdout, tmp_path_factory.mktemp("containers"))


@pytest.fixture(scope="module")
def running(stack):
    with stack.up():
        yield stack


def test_with_no_secrets_it_does_not_start(tmp_path):
    config = compose_config(tmp_path)

    assert config.returncode != 0
    assert "regreen-secrets" in config.stderr


def test_each_service_has_only_its_own_secrets(stack, forge):
    def holders(text):
        return {name for name in stack.services if text in json.dumps(stack.environment(name))}

    assert holders(forge.write_token) == {"operator"}
    assert holders(forge.read_token) == {"collector", "diagnoser", "planner", "console"}
    assert holders("WEBHOOK_SECRET") == {"collector"}
    assert holders("REGREEN_MODELS") == {"diagnoser", "planner"}
    assert holders(stack.environment("redis")["REDIS_PASSWORD"]) == {"redis", "operator"}


def test_containers_have_no_privileges_and_ports_are_on_loopback(stack):
    for name, service in stack.services.items():
        loosened = [option for option in service["security_opt"] if not option.startswith("no-new-privileges")]

        assert (service["read_only"], service["cap_drop"], bool(loosened)) == (True, ["ALL"], name == "operator")
        assert not {"privileged", "cap_add", "network_mode", "pid"} & service.keys()
        assert [port["host_ip"] for port in service.get("ports", [])] == ["127.0.0.1"] * (
            name in ("collector", "console")
        )


def test_an_apps_key_reaches_the_operator_whole(tmp_path):
    newcomer = Newcomer(tmp_path)
    with SYSTEMS["github"]() as github:
        Administration(github)
        newcomer("init", f"{web_url(github)}/acme", "--app-code", CODE, REGREEN_INIT_READ_TOKEN=github.read_token)

    operator = Stack(compose_config(newcomer.folder).stdout, tmp_path).environment("operator")

    assert operator["REGREEN_GITHUB__PRIVATE_KEY"] == github.access.private_key().decode()


def test_the_services_complete_a_fix(running, forge, shop):
    forge.webhook_secret = running.environment("collector")["REGREEN_GITLAB__WEBHOOK_SECRET"]
    forge.send_webhooks_to(f"http://127.0.0.1:{running.ports['collector']}")

    forge.push(shop, "main", {"maths.py": UNFORMATTED})
    forge.run_ci(shop)

    [fix] = wait_for("the fix", lambda: forge.pull_requests(shop))
    assert (forge.read_file(shop, fix.branch, "maths.py"), fix.draft) == (CLEAN, False)
    token = subprocess.check_output(**running.regreen("console", "token"), text=True).strip()
    incidents = f"http://127.0.0.1:{running.ports['console']}/api/v1/incidents"
    assert httpx.get(incidents, trust_env=False).status_code == 401
    assert shop in httpx.get(incidents, headers={"Authorization": f"Bearer {token}"}, trust_env=False).text


def test_each_server_demands_its_credential(running):
    def servers(process):
        findings = json_lines(subprocess.run(**process, capture_output=True, text=True))
        return [one["status"] for one in findings]

    doctor = running.regreen("operator", "doctor", "--only", "servers", "--json")
    bare = {name: re.sub(r"//[^/@]*@", "//", value) for name, value in doctor["env"].items()}

    assert servers(doctor) == ["ok"] * len(SERVERS)
    # Each refuses, and then doctor says that the operator would not start without credentials.
    assert servers(doctor | {"env": bare}) == ["failed"] * (len(SERVERS) + 1)
