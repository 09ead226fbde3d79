import gzip
import json
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from tests.checkouts import Checkout
from tests.logs.jobs import FAILED_TEST, github

LOG = github("pytest", FAILED_TEST)


@pytest.fixture
def diagnose(tmp_path):
    def run(*arguments, stdin=b"", **logs):
        for name, content in logs.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        command = [Path(sys.executable).with_name("regreen"), "diagnose", *arguments]
        return subprocess.run(command, input=stdin, cwd=tmp_path, capture_output=True, check=False)

    return run


def answers(done):
    assert (done.returncode, done.stderr) == (0, b"")
    return [json.loads(line) for line in done.stdout.splitlines()]


def refusal(done):
    assert (done.returncode, done.stdout) == (2, b"")
    [message] = done.stderr.decode().splitlines()
    return message


def test_json_has_one_object_for_each_log_in_order(diagnose):
    offline = github("git fetch", "fatal: Could not resolve host: git.example")
    test, network = answers(diagnose("--json", "a", "-", a=LOG, stdin=offline.encode()))
    assert (test["category"], test["transient"], test["tool"]) == ("test", False, "pytest")
    assert (network["category"], network["transient"]) == ("network", True)
    assert test["causes"] == [{key: value for key, value in test.items() if key not in ("causes", "notes")}]
    raw = LOG.split("\n")
    for span in test["evidence"]:
        for number, text in zip(range(span["start"], span["end"] + 1), span["text"].split("\n"), strict=True):
            assert raw[number - 1].endswith(text)


def test_the_report_numbers_its_lines(diagnose):
    report = diagnose("a", a=LOG).stdout.decode()
    assert report.startswith("Cause: pytest: test_discount failed: assert 100 == 90\n  category test")
    assert "  17 | E       assert 100 == 90\n" in report


def test_a_log_reads_the_same_however_it_was_saved(diagnose):
    clean = LOG.removeprefix("\ufeff")
    forms = {
        "clean": clean,
        "crlf": clean.replace("\n", "\r\n"),
        "bom": "\ufeff" + clean,
        "utf16": clean.replace("\n", "\r\n").encode("utf-16"),
        "utf16be": ("\ufeff" + clean).encode("utf-16-be"),
        "colours": clean.replace("assert", "\x1b[1;31massert\x1b[0m").replace("FAILED", "\x1b[31mFAILED\x1b[m"),
        "invalid": clean.encode().replace(b"pathspec", b"path\xff\xc3spec\x00"),
        "wide": clean.replace("pathspec", "x" * 10_000_000),
        "unfinished": clean.rstrip(),
        "a name with spaces and é": clean,
    }
    results = answers(diagnose("--json", *forms, **forms))
    assert dict(zip(forms, results, strict=True)) == dict.fromkeys(forms, results[0])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "a: the log is empty"),
        (b"\xef\xbb\xbf \r\n\n", "a: the log is empty"),
        (Random(0).randbytes(5000), "a: the log is binary, not text"),
        (gzip.compress(LOG.encode()), "a: the log is binary: it is compressed with gzip; unpack it first"),
    ],
    ids=["empty", "blank", "binary", "gzip"],
)
def test_what_is_no_log_is_refused(diagnose, content, message):
    assert refusal(diagnose("a", a=content)) == f"regreen: {message}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "cannot read missing: No such file or directory"),
        (["."], "cannot read .: Is a directory"),
        (["-"], "standard input: the log is empty"),
        (["-", "--passing", "-"], "standard input can be read only once"),
        (["a", "--passing", "missing"], "cannot read missing: No such file or directory"),
        (["a", "--repo", "missing"], "--repo: missing is not a folder"),
        (["a", "--repo", "."], "--repo: git cannot list the files of .; is it a checkout?"),
    ],
)
def test_wrong_arguments_are_explained(diagnose, arguments, message):
    assert refusal(diagnose(*arguments, a=LOG)) == f"regreen: {message}"


def test_a_passing_log_from_a_pipe_serves_every_log(diagnose):
    usual = "Error: telemetry endpoint is unset\n"
    log = f"the bundle is 12 kB over its allowance\n{usual}"
    for answer in answers(diagnose("--json", "a", "a", "--passing", "-", a=log, stdin=usual.encode())):
        assert answer["summary"] == "the bundle is 12 kB over its allowance"


def test_an_empty_passing_log_is_noted(diagnose):
    [answer] = answers(diagnose("--json", "a", "--passing", "b", a=LOG, b=""))
    assert (answer["category"], answer["notes"]) == ("test", ["The passing log was not used: the log is empty."])


def test_a_checkout_gives_its_own_paths(diagnose, tmp_path):
    Checkout(tmp_path / "repo", {"src/café app.py": ""})
    log = "would reformat /srv/agent/7/src/café app.py\n"
    [answer] = answers(diagnose("--json", "a", "--repo", "repo", a=log))
    assert answer["summary"] == "black: src/café app.py is not formatted"
    assert answer["findings"][0]["path"] == "src/café app.py"


def test_a_checkout_gives_its_rules(diagnose, tmp_path):
    policy = """
mode: fix
rules:
  - pattern: 'seat pool \\w+ is drained'
    category: Resources
    transient: yes
    summary: No simulator licence was free
"""
    Checkout(tmp_path / "repo", {".regreen.yml": policy})
    [answer] = answers(
        diagnose("--json", "a", "--repo", "repo", a="seat pool eu is drained\nerror: the simulator did not start")
    )
    assert (answer["category"], answer["transient"]) == ("resources", True)
    assert answer["summary"] == "No simulator licence was free"


def test_a_wrong_rule_is_explained(diagnose, tmp_path):
    Checkout(tmp_path / "repo", {".regreen.yml": "rules: [{pattern: '(?<!a)b', category: test}]"})
    message = refusal(diagnose("a", "--repo", "repo", a=LOG))
    assert message.startswith("regreen: .regreen.yml: rules.0.pattern: ")
    assert "no look-around" in message
