import random

import pytest

from regreen_config.documents import InvalidSettings
from regreen_config.names import ANY_ITEM, setting_names
from regreen_config.settings import Settings, load_settings
from regreen_config.variables import require_known, variable_of


@pytest.fixture
def file(tmp_path):
    (tmp_path / "regreen-secrets").mkdir()
    (tmp_path / "regreen.yaml").touch()
    return tmp_path / "regreen.yaml"


@pytest.mark.parametrize(
    ("content", "meant"),
    [
        ("repositorys: [a/b]", "repositories"),
        ("poll-seconds: 5", "poll_seconds"),
        ("github: {tokn: x}", "github.token"),
        ("gitea: {url: x}", "gitea.api_url"),
        ("mode: fix", "policy.mode"),
        ("policies: [{match: a/*, mod: fix}]", "policies.0.mode"),
        ("gitlab: {instances: {work: {apiurl: x}}}", "gitlab.instances.work.api_url"),
        ("models: {voters: {main: {nmae: x}}}", "models.voters.main.name"),
        ("policy: {rules: [{pattern: x, categroy: lint}]}", "policy.rules.0.category"),
    ],
)
def test_in_the_file(file, content, meant):
    file.write_text(content)

    with pytest.raises(InvalidSettings, match=rf"no such setting; the nearest is {meant}($|;)"):
        load_settings(file)


@pytest.mark.parametrize(
    ("wrong", "meant"),
    [
        ("REGREEN_GITHUB_TOKEN", "REGREEN_GITHUB__TOKEN"),
        ("REGREEN_DATABSE_URL", "REGREEN_DATABASE_URL"),
        ("REGREEN_POLICY__MOOD", "REGREEN_POLICY__MODE"),
        ("REGREEN_CONFG", "REGREEN_CONFIG"),
        ("REGREEN_GITLAB__INSTANCES__WORK__TOKN", "REGREEN_GITLAB__INSTANCES__WORK__TOKEN"),
    ],
)
def test_as_a_variable(monkeypatch, wrong, meant):
    monkeypatch.setenv(wrong, "hunter2")

    with pytest.raises(InvalidSettings, match=f"{wrong} is no setting; the nearest is {meant}$"):
        load_settings(None)


def test_a_colon_with_no_space_after_it(file):
    file.write_text("policy:\n  mode:fix\n")

    with pytest.raises(InvalidSettings, match=r"policy: .* a space after each colon"):
        load_settings(file)


def test_every_setting_has_a_variable_and_a_lost_letter_is_refused():
    variables = [variable_of(name) for name in setting_names(Settings) if ANY_ITEM not in name]
    require_known(variables, Settings, "variables")

    for variable in random.Random(1).sample([each for each in variables if not each.endswith("NAME")], 8):
        with pytest.raises(InvalidSettings, match="the nearest is"):
            require_known([variable[:-1]], Settings, "variables")


def test_what_kubernetes_sets_for_a_service_is_no_mistake(monkeypatch):
    for service in ("REGREEN", "REGREEN_CONSOLE", "REGREEN_NATS"):
        for name in ("SERVICE_HOST", "SERVICE_PORT", "SERVICE_PORT_HTTP", "PORT_80_TCP", "PORT_80_TCP_ADDR"):
            monkeypatch.setenv(f"{service}_{name}", "80")
        monkeypatch.setenv(f"{service}_PORT", "tcp://192.0.2.1:80")
    assert load_settings(None).nats_url is None

    monkeypatch.setenv("REGREEN_PORT", "8080")
    with pytest.raises(InvalidSettings, match="REGREEN_PORT is no setting"):
        load_settings(None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_service_reads_only_its_own_secrets(file, monkeypatch, encoding):
    file.write_text("GitHub: {token: from-the-file, api_url: 'https://git.example.com'}")
    for name, line in {
        "reading": "REGREEN_GITHUB__TOKEN=reads",
        "operator": "export REGREEN_GITHUB__TOKEN = 'wri${te}s' # the bot's",
        "webhooks": "REGREEN_GITHUB__WEBHOOK_SECRET=signs",
    }.items():
        (file.parent / f"regreen-secrets/{name}.env").write_bytes(f"{line}\r\n".encode(encoding))

    assert load_settings(file, ["planner"]).secrets() == ("reads",)
    assert load_settings(file, ["collector"]).secrets() == ("reads", "signs")
    assert load_settings(file).secrets() == ("wri${te}s", "signs")
    assert load_settings(file, ["operator", "console"]).secrets() == ("wri${te}s",)
    assert load_settings(file).github.api_url == "https://git.example.com"
    monkeypatch.setenv("REGREEN_GITHUB__TOKEN", "from-a-variable")
    assert load_settings(file, ["operator"]).secrets() == ("from-a-variable",)


@pytest.mark.parametrize(
    ("line", "cause"), [("hunter2", "line 1 is not of the form"), ("GITHUB_TOKEN=hunter2", "REGREEN_GITHUB__TOKEN")]
)
def test_a_mistake_among_the_secrets(file, line, cause):
    (file.parent / "regreen-secrets/operator.env").write_text(line)

    with pytest.raises(InvalidSettings, match=rf"operator\.env.*{cause}") as raised:
        load_settings(file)

    assert "hunter2" not in str(raised.value)
