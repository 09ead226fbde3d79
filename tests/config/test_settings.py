import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regreen_config.documents import InvalidSettings
from regreen_config.policy import JobKind, Mode, Policy
from regreen_config.settings import load_settings

FILE = """\
repositories: [acme/*]
github:
  token: from-the-file
  webhook_secret: also-from-the-file
policy: {attempts: 5}
policies:
  - {match: acme/*, mode: fix}
  - {match: "github:acme/bank", mode: shadow}
"""


def loaded(tmp_path, content):
    (tmp_path / "regreen.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(tmp_path / "regreen.yaml")


def test_variables_override_the_file_setting_by_setting(tmp_path, monkeypatch):
    monkeypatch.setenv("REGREEN_GITHUB__TOKEN", "from-a-variable")
    monkeypatch.setenv("REGREEN_REPOSITORIES", "a/*, gitlab:b/c,")

    found = loaded(tmp_path, FILE)

    assert set(found.secrets()) == {"from-a-variable", "also-from-the-file"}
    assert [found.allows(key) for key in ("github:A/x", "gitlab:b/c", "github:b/c", "github:acme/x")] == [1, 1, 0, 0]


def test_later_rules_change_only_what_they_state(tmp_path):
    found = loaded(tmp_path, FILE)

    policies = [found.policy_for(key) for key in ("github:acme/shop", "github:acme/bank", "github:other/x")]

    assert [(policy.mode, policy.attempts) for policy in policies] == [("fix", 5), ("shadow", 5), ("observe", 5)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    assert loaded(tmp_path, FILE.replace("\n", "\r\n").encode(encoding)) == loaded(tmp_path, FILE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("github:\n\ttoken: hunter2\n", "line 2"),
        ("- hunter2\n", "name: value"),
        ("github: {tokn: hunter2}\n", "github.tokn: there is no such setting"),
        ("policy: {mode: hunter2}\n", "'shadow', 'observe' or 'fix'"),
        ("#" * 300_000, "larger than"),
    ],
)
def test_a_mistake_is_named_without_its_value(tmp_path, content, cause):
    with pytest.raises(InvalidSettings, match=cause) as raised:
        loaded(tmp_path, content)

    assert "hunter2" not in str(raised.value)


@settings(derandomize=True)
@given(st.sampled_from(Mode), st.sampled_from(Mode), st.integers(0, 9), st.integers(0, 9))
def test_a_repository_can_only_narrow(granted_mode, asked_mode, granted, asked):
    server = Policy(mode=granted_mode, attempts=granted, reruns=granted, jobs={JobKind.RELEASE: ("ship",)})
    wish = f"mode: {asked_mode}\nattempts: {asked}\nreruns: {asked}\njobs: {{check: [ship], release: [tag]}}\n"

    policy = server.narrowed_by(wish.encode())

    assert list(Mode).index(policy.mode) == min(map(list(Mode).index, (granted_mode, asked_mode)))
    assert policy.attempts == policy.reruns == min(granted, asked)
    assert (policy.jobs[JobKind.CHECK], policy.jobs[JobKind.RELEASE]) == ((), ("ship", "tag"))


WIDE = "checks:\n  a: &a {run: x, setup: [" + "x, " * 200 + "]}\n" + "".join(f"  b{n}: *a\n" for n in range(200))
MERGES = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(18))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (WIDE, "more than 20,000 values"),
        (MERGES, "more than 20,000 values"),
        ("labels: &loop [*loop]", "nest too deeply"),
        ("labels: " + "[" * 2000, "nest too deeply"),
        ("protected: [a]\n\nprotected: [b]", "line 3: this name is on line 1 already"),
        ("guidance: {{ name }}", "in quotes"),
        *((f"guidance: {value}", "needs quotes") for value in ("2024-13-45", "!!timestamp x", "!!bool x", "!!int ''")),
        ("# caf\xe9", "not UTF-8"),
    ],
    ids=lambda value: value[:30],
)
def test_yaml_that_is_vast_or_would_be_misread_is_refused_with_the_cause(content, cause):
    with pytest.raises(InvalidSettings, match=cause):
        Policy().narrowed_by(content.encode("cp1252"))


def test_a_merge_may_be_overridden():
    policy = Policy().narrowed_by(b"checks:\n  a: &a {run: x, directory: web}\n  b: {<<: *a, run: y}")

    assert (policy.checks["b"].run, policy.checks["b"].directory) == ("y", "web")


@pytest.mark.parametrize("listed", ["a/*, b/*", "a/*; b/*;", "|\r\n  a/*\r\n\r\n  b/*\r\n"])
def test_a_list_may_be_written_with_commas_semicolons_or_lines(tmp_path, listed):
    assert Policy().narrowed_by(f"protected: {listed}".encode()).protected == ("a/*", "b/*")
    assert loaded(tmp_path, f"repositories: {listed}").repositories == ("a/*", "b/*")


def test_curly_quotes_do_not_become_part_of_a_secret(tmp_path):
    (tmp_path / "regreen-secrets").mkdir()
    (tmp_path / "regreen-secrets/operator.env").write_text("REGREEN_GITHUB__TOKEN=\u201cabc\u201d\n")

    with pytest.raises(InvalidSettings, match="line 1 has curly quotes"):
        loaded(tmp_path, FILE)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_no_break_spaces_from_a_web_page_count_as_spaces(encoding):
    # In UTF-16, the Korean word holds the two bytes that are a no-break space in UTF-8.
    typed = "mode: shadow\nprotected: [deploy/*, 스토어/*]\nreview:\n  forks: false\n"

    pasted = Policy().narrowed_by(typed.replace(" ", "\N{NO-BREAK SPACE}").encode(encoding))

    assert (pasted.mode, pasted.protected, pasted.review.forks) == ("shadow", ("deploy/*", "스토어/*"), False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mode: fix\nprotected: [\u201c*.tf\u201d]", "line 2: this value is in curly quotes"),
        ("protected:\n#  - deploy/*", "protected: it has no value"),
        ("mode:", "mode: it has no value"),
    ],
)
def test_what_would_be_misread_is_named(text, message):
    with pytest.raises(InvalidSettings, match=message):
        Policy().narrowed_by(text.encode())
