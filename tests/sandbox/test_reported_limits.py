"""What `heal` says when a command passes one of the sandbox's limits."""

from tests.checkouts import Checkout, json_lines, run_regreen


def heal(tmp_path, files, command, **settings):
    project = Checkout(tmp_path / "project", files)
    environment = {"REGREEN_HOME": str(tmp_path / "state"), **settings}
    [healed] = json_lines(run_regreen("heal", project.folder, "--run", command, "--json", environment=environment))
    return healed


def test_a_check_that_passes_the_memory_limit_is_said_to(tmp_path):
    healed = heal(tmp_path, {}, "python3 -c 'bytearray(1 << 30)'", REGREEN_SANDBOX__MEMORY_MB="256")

    assert healed["outcome"] == "reported"
    assert "ran out of memory at 256 MB" in healed["reason"]


def test_a_fixers_change_that_is_too_large_is_named(tmp_path):
    healed = heal(tmp_path, {"data": "old"}, "truncate --size 65M data && git diff --stat --exit-code")

    assert healed["outcome"] == "reported"
    assert "change to data was left out" in healed["reason"]
