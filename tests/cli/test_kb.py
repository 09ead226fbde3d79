import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from regreen.commands import kb
from regreen.errors import UsageError
from tests.knowledge.examples import model_folder, serving

SAMPLES = Path(__file__).parent.parent / "knowledge/samples"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REGREEN_HOME", str(tmp_path / "home"))


def run(*arguments):
    done = CliRunner().invoke(kb.app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def rows(*arguments):
    return [json.loads(line) for line in run(*arguments, "--json").stdout.splitlines()]


def process(*arguments, **variables):
    command = [Path(sys.executable).with_name("regreen"), *arguments]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_import_search_export_and_prune(tmp_path, monkeypatch):
    assert "Read 6 cases for github:acme/shop: 6 added" in run("import", SAMPLES, "--repo", "acme/shop").stdout
    [again] = rows("import", SAMPLES, "--repo", "github:acme/shop")
    assert (again["added"], again["changed"], again["unchanged"]) == (0, 0, 6)
    assert [row["incident"] for row in rows("search", "磁盘")] == ["OPS-2"]
    assert [row["incident"] for row in rows("search", "ops-2")] == ["OPS-2"]
    shown = run("search", "pin", "compiler").stdout
    assert "rejected: Pin 1.79\n    reason: We follow stable" in shown
    assert run("search", "pin", "--repo", "other/*").stdout == "No case matches.\n"

    (tmp_path / "all.jsonl").write_text(export := run("export").stdout)
    monkeypatch.setenv("REGREEN_HOME", str(tmp_path / "another"))
    run("import", "all.jsonl")
    assert run("export", "--json").stdout == export

    assert run("prune").stdout == "Pruned 0 cases.\n"
    assert rows("prune", "--older-than", 30, "--dry-run") == [{"pruned": 6, "dry_run": True}]
    assert rows("prune", "--older-than", 30) == [{"pruned": 6, "dry_run": False}]
    assert rows("export") == []


def test_an_import_with_no_repository_says_where_it_shows():
    assert "show in no pull request" in run("import", SAMPLES / "postmortem.md").stderr
    assert [row["repo"] for row in rows("search", "dangling")] == ["kb:imported"]


def test_a_bare_path_is_on_the_only_host_and_is_refused_where_there_are_two(monkeypatch):
    monkeypatch.setenv("REGREEN_GITLAB__TOKEN", "a-gitlab-token")
    assert rows("import", SAMPLES, "--repo", "acme/shop")[0]["repositories"] == ["gitlab:acme/shop"]
    monkeypatch.setenv("REGREEN_GITEA__TOKEN", "a-gitea-token")
    for named in ("acme/shop", "https://github.com/acme/shop", "shop", "github:acme/*"):
        with pytest.raises(UsageError, match="--repo gitlab:OWNER/NAME"):
            run("import", SAMPLES, "--repo", named)


@pytest.mark.parametrize("typed", ["acme/shop/", "acme/shop.git", "github:acme/shop.git", "github: acme/shop"])
def test_a_repository_as_people_type_it(typed):
    assert rows("import", SAMPLES / "postmortem.md", "--repo", typed)[0]["repositories"] == ["github:acme/shop"]


@pytest.mark.parametrize("typed", ["github:shop", "github.com:acme/shop", "github.com/acme/shop", "acme / shop"])
def test_a_key_under_which_no_case_would_be_found_is_refused(typed):
    with pytest.raises(UsageError, match="github:OWNER/NAME"):
        run("import", SAMPLES / "postmortem.md", "--repo", typed)


def test_a_bad_file_stops_the_whole_import(tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"title": "a"}\n{"title"\n')
    done = process("kb", "import", SAMPLES, "bad.jsonl", "--json")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert "bad.jsonl, line 3 is not valid JSON" in done.stderr
    assert rows("export") == []


def test_a_search_by_meaning(monkeypatch):
    monkeypatch.setenv("REGREEN_KNOWLEDGE__LOCAL_MODEL", str(model_folder()))
    run("import", SAMPLES / "tickets.csv")
    assert rows("embed") == [{"embedded": 3, "notes": []}]
    [row] = rows("search", "unreliable sign-in check, breaks at night")
    assert (row["incident"], row["match"]["by"]) == ("OPS-3", ["meaning"])


def test_the_default_model_comes_from_the_hub_once_when_asked_for_and_words_do_without_it():
    run("import", SAMPLES / "tickets.csv")
    with serving(lambda *_: (404, {})) as gone:
        pass
    done = process("kb", "search", "mirror overloaded again", "--json")
    assert (done.returncode, json.loads(done.stdout)["incident"]) == (0, "OPS-1")
    [note] = done.stderr.splitlines()
    assert "by words alone" in note
    assert "regreen kb embed" in note
    assert not Path("home/models").exists()
    failed = process("kb", "embed", HF_ENDPOINT=gone)
    assert (failed.returncode, "no route to the model hub" in failed.stderr) == (1, True)
    assert process("kb", "embed").stdout == "Embedded 3 cases.\n"
    assert process("kb", "search", "mirror overloaded again", HF_ENDPOINT=gone).stderr == ""


def test_no_model_library_is_imported_for_words_or_by_diagnose(tmp_path):
    run("import", SAMPLES)
    (tmp_path / "log").write_text("something odd went wrong\n")
    for arguments in (("kb", "search", "mirror"), ("diagnose", "log")):
        done = process(*arguments, PYTHONPROFILEIMPORTTIME="1")
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert (done.returncode, "typer" in imported) == (0, True)
        assert not imported & {"fastembed", "onnxruntime", "litellm", "huggingface_hub", "numpy"}
