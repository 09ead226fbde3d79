"""What a confined command cannot reach. Every target is a canary that the test makes."""

import os
import socket

import pytest

from regreen_sandbox.host import host_sandbox
from regreen_sandbox.interface import Command, SandboxUnavailable
from tests.sandbox.rig import CANARY, Rig, setup, write

CREDENTIALS = """
    .ssh/id_ed25519 .aws/credentials .netrc .npmrc .pypirc .cargo/credentials.toml .config/gh/hosts.yml
    .git-credentials .local/share/keyrings/login notes.txt work/shop/.env work/shop/notes.txt work/plan.txt
    bin/.env bin/deploy/api-token.txt conda/.condarc conda/etc/npmrc
"""
TOOL = "#!/bin/sh\necho works"


def search(*folders):
    return f"grep -rsl {CANARY} {' '.join(map(str, folders))} || true"


@pytest.mark.parametrize(
    ("entry", "working_folder"),
    [
        *((folder, "") for folder in ("bin", ".local/bin", ".cargo/bin", "conda/bin", "work/shop/bin", "")),
        *((".", folder) for folder in ("", "work", "work/shop")),
    ],
)
def test_a_folder_on_path_brings_its_tools_and_no_credentials(make_rig, home, monkeypatch, entry, working_folder):
    write(
        home, dict.fromkeys(CREDENTIALS.split(), CANARY) | {"conda/conda-meta/history": "", "work/shop/.git/HEAD": ""}
    )
    write(home / working_folder / entry, {"tool": TOOL})
    monkeypatch.chdir(home / working_folder)
    rig = make_rig(path=[entry if entry == "." else home / entry])
    assert rig.output(f"tool; {search(home, '~')}") == "works"


def test_a_linked_script_does_not_bring_its_neighbours(make_rig, home):
    write(home, {"private/tool": TOOL, "private/diary": CANARY, "bin/tool": home / "private/tool"})
    assert make_rig(path=[home / "bin"]).output(f"tool; {search(home)}") == "works"


def test_our_state_is_hidden_inside_a_visible_folder(make_rig, tmp_path):
    files = {"tool": TOOL, "regreen.yaml": CANARY, "state/db": CANARY}
    shown = write(tmp_path / "scripts", files)
    make_rig(path=[shown])
    rig = Rig(shown / "state/work", host_sandbox(shown / "cache", hidden=[shown / "state", shown / "regreen.yaml"]))
    rig.run("true", scope="other", setup=(setup(f"mkdir kept; echo {CANARY} > kept/file", "kept"),))
    script = f"tool; cat own; {search(shown)}"
    assert rig.output(script, files={"own": "own"}) == "works\nown"


def test_only_the_tree_takes_writes(make_rig, tmp_path):
    tools = write(tmp_path / "scripts", {"tool": TOOL})
    targets = [tools / "tool", tools / "new", tmp_path / "new"]
    script = "".join(f"echo changed > {target} || true\n" for target in targets)
    make_rig(path=[tools]).output(script)
    assert [target.exists() and target.read_text() for target in targets] == [TOOL, False, False]


def test_the_system_is_an_allow_list_and_gives_no_privilege(confined):
    script = """
        grep CapEff /proc/self/status; grep NoNewPrivs /proc/self/status; whoami >/dev/null; echo > /dev/null
        for path in /run /var /etc/shadow /etc/ssh /etc/ssl/private; do test ! -e $path; done
        for path in / /usr /etc /dev /proc/sys/kernel/core_pattern; do test ! -w $path; done
    """
    assert confined.output(script).split() == ["CapEff:", "0" * 16, "NoNewPrivs:", "1"]


def test_root_cannot_alter_the_devices(confined):
    options = confined.output("awk '$5 == \"/dev/null\" {print $6}' /proc/self/mountinfo").split(",")
    assert "ro" in options or os.getuid() != 0


def test_only_a_command_with_network_reaches_our_listener(make_rig):
    rig = make_rig()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f": > /dev/tcp/127.0.0.1/{listener.getsockname()[1]}"
        assert [rig.run(Command(connect, network=network)).commands[0].passed for network in (False, True)] == [
            False,
            True,
        ]


def test_it_has_a_loopback_of_its_own(make_rig):
    server = "net.createServer(client => client.end('served')).listen(8080, '127.0.0.1').unref()"
    assert make_rig().output(f"node -e \"{server}; net.connect(8080, 'localhost').pipe(process.stdout)\"") == "served"


def test_a_socket_in_a_tool_folder_is_covered(make_rig, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "scripts", {"tool": TOOL}))
    with socket.socket(socket.AF_UNIX) as agent:
        agent.bind("agent")
        monkeypatch.chdir(tmp_path)
        rig = make_rig(path=[tmp_path / "scripts"])
        assert rig.output(f"test ! -S {tmp_path}/scripts/agent; tool") == "works"


def test_a_symlink_left_by_set_up_leads_no_cache_step_out_of_the_tree(confined, tmp_path):
    ours = write(tmp_path / "ours", {"node_modules/file": CANARY})
    steps = (setup(f"ln -s {ours} web; ln -s {ours} node_modules", "web/node_modules", "node_modules"),)
    for _ in range(2):
        assert confined.output(search("web/", "node_modules/"), setup=steps) == ""
    assert (ours / "node_modules/file").read_text() == CANARY


def test_a_command_cannot_change_the_download_caches(confined):
    fetched = 'mkdir -p "$npm_config_cache"; echo honest > "$npm_config_cache/tool"'
    confined.output("true", setup=(setup(fetched),))
    for network in (False, True):
        confined.run(Command(fetched.replace("honest", "faked"), network=network))
    assert confined.output('cat "$npm_config_cache/tool"') == "honest"
    assert not confined.run('cat "$npm_config_cache/tool"', scope="other").commands[0].passed


def test_without_bubblewrap_only_the_users_own_job_runs(make_rig):
    rig = make_rig("unconfined")
    result = rig.run("true")
    assert not result.confined
    job = rig.job("touch ran", users_own=False)
    with pytest.raises(SandboxUnavailable, match=r"No permissions to create new namespace.*user namespaces"):
        rig.sandbox.run(job)
    assert list(job.tree.iterdir()) == []


def test_a_missing_bubblewrap_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "install the bubblewrap package" in host_sandbox(tmp_path).why_unconfined()


def test_a_sandbox_that_breaks_is_not_a_failed_check(tmp_path, monkeypatch):
    bwrap = write(tmp_path / "bwrap", {"bwrap": "#!/bin/sh\nexit 0"})
    monkeypatch.setenv("PATH", f"{bwrap}:/usr/bin:/bin")
    rig = Rig(tmp_path, host_sandbox(tmp_path / "cache"))
    with pytest.raises(SandboxUnavailable, match="did not start"):
        rig.run("true")
