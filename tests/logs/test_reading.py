"""Which lines are evidence, in logs that mislead."""

import tracemalloc
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from regreen_logs.cleaning import clean_log
from regreen_logs.paths import TrackedPaths
from regreen_logs.steps import failed_commands
from regreen_logs.team_rules import TeamRule
from regreen_tools.diagnose import diagnose
from tests.logs.jobs import FAILED_TEST, SYSTEMS, TIDYING, TOLERATED, cause_of, diagnosis_of, github, github_step, shown

UNUSED = "src/cart.py:1:1: F401 'os' imported but unused"


def uploads(count):
    return "".join(f"Uploaded part {number} of the coverage report\n" for number in range(count))


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_failed_test_is_shown_whole_without_other_steps_errors(system):
    evidence = shown(cause_of(system("pytest", FAILED_TEST)))
    for part in ("_ test_discount _", ">       assert price(", "E       assert 100", "test_prices.py:8", "1 failed"):
        assert part in evidence
    assert TOLERATED not in evidence
    assert TIDYING not in evidence


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_failing_command_is_found(system):
    assert failed_commands(system("pytest -q", FAILED_TEST).encode()) == ["pytest -q"]


@pytest.mark.parametrize(("before", "after"), [(0, 5000), (150_000, 0), (100_000, 150_000)])
def test_a_cause_is_found_anywhere_in_a_long_step(before, after):
    log = github("./run", f"{uploads(before)}{FAILED_TEST}\n{uploads(after)}")
    cause, short = cause_of(log), cause_of(github("./run", FAILED_TEST))
    assert (cause.findings, cause.fingerprint) == (short.findings, short.fingerprint)
    span = cause.evidence[0]
    assert log.split("\n")[span.start - 1].endswith(span.text.split("\n")[0])


def test_memory_does_not_grow_with_the_log():
    class Endless:
        def __init__(self, blocks):
            self.blocks = iter([(uploads(25_000) + "error: one of many\n").encode()] * blocks)

        def read(self, size):
            return next(self.blocks, b"")

    def peak(blocks):
        tracemalloc.start()
        diagnose(Endless(blocks))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(36) < 1.2 * peak(12)


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_stored_log_is_diagnosed_like_the_raw_one(system):
    raw = system("pytest", FAILED_TEST).encode()
    assert diagnosis_of(b"".join(clean_log([raw]))) == diagnosis_of(raw)


def test_a_tests_name_may_have_accents():
    [finding] = cause_of(FAILED_TEST.replace("test_discount", "test_café")).findings
    assert (finding.test, finding.line) == ("test_café", 8)


def test_a_wrapper_far_below_does_not_hide_the_cause():
    output = f"#9 3.21 src/cart.c:2:10: error: 'total' undeclared\n{uploads(80)}"
    output += 'ERROR: failed to solve: process "/bin/sh -c make" did not complete successfully: exit code: 2'
    cause = cause_of(github("docker build .", output))
    assert (cause.category, cause.tool, cause.findings[0].path) == ("compile", "cc", "src/cart.c")


def test_an_error_that_a_failed_test_printed_is_no_cause_of_its_own():
    printed = "AssertionError\n----- Captured stdout call -----\nfixture.c:1:1: error: unknown type name 'nope'"
    [cause] = diagnosis_of(github("pytest", FAILED_TEST.replace("AssertionError", printed))).causes
    assert cause.category == "test"


def test_separate_causes_are_reported_separately_and_behaviour_comes_first():
    log = github_step("flake8", UNUSED, 1) + github_step("pytest", FAILED_TEST, 1)
    test, lint = diagnosis_of(log).causes
    assert (test.tool, lint.tool) == ("pytest", "flake8")
    assert UNUSED in shown(lint)
    assert UNUSED not in shown(test)


def test_a_step_that_fails_because_of_an_earlier_one_is_not_the_cause():
    log = github_step("./bundle", "error: the entry point is gone", 1) + github_step(
        "ls dist", "ls: dist: not found", 2
    )
    assert cause_of(log).summary == "error: the entry point is gone"


def test_findings_that_a_passing_run_has_too_do_not_count():
    log = github("./check", f"{UNUSED}\nerror: the schema has two roots")
    assert cause_of(log).tool == "flake8"
    assert cause_of(log, passing=github_step("./check", UNUSED)).summary == "error: the schema has two roots"


@pytest.mark.parametrize(
    ("command", "form"),
    [("gofmt -l .", "pkg/f{}.go"), ("ruff check", "F401 [*] `os` imported but unused\n --> pkg/f{}.py:1:8\n")],
)
def test_every_file_of_a_long_list_is_a_finding_but_few_are_evidence(command, form):
    cause = cause_of(github(command, "\n".join(form.format(number) for number in range(600))))
    assert len({finding.path for finding in cause.findings}) == 600
    assert sum(span.end - span.start + 1 for span in cause.evidence) <= 30


@pytest.mark.parametrize("padding", [0, 1000])
def test_a_log_whose_lines_end_in_carriage_returns_gets_a_note(padding):
    log = "collecting tests\n" * padding + FAILED_TEST
    assert "carriage returns" in diagnosis_of(log.replace("\n", "\r")).notes[0]
    assert diagnosis_of(log.replace("\n", "\r\n")).notes == ()


def test_each_row_of_long_lists_gets_its_own_heading():
    files = {f"/app/{name}.js": rows for name, rows in (("a", 200), ("b", 1), ("c", 240))}
    log = "".join(
        f"\n{path}\n" + "".join(f"  {n + 1}:1  error  Unexpected var  no-var\n" for n in range(rows))
        for path, rows in files.items()
    )
    assert Counter(finding.path for finding in cause_of(log).findings) == files


@pytest.mark.parametrize("seed", range(40))
def test_a_shuffled_and_damaged_log_gets_evidence_that_stands_where_it_says(seed):
    random = Random(seed)
    samples = random.sample(sorted((Path(__file__).parents[1] / "tools/samples").iterdir()), 3)
    lines = random.choice(SYSTEMS)("make check", "\n".join(sample.read_text() for sample in samples)).split("\n")
    for _ in range(10):
        one, other = random.choices(range(len(lines)), k=2)
        lines[one], lines[other] = lines[other], lines[one][: random.randint(0, 80)]
    log = "\n".join(lines).encode()
    visible = b"".join(clean_log([log])).decode().split("\n")
    for cause in diagnosis_of(log, rules=[TeamRule("Warning", "network", transient=True)][: seed % 2]).causes:
        assert sum(span.end - span.start + 1 for span in cause.evidence) <= 30
        for span in cause.evidence:
            starts = [line[:100] for line in span.text.split("\n")]
            assert starts == [line[:100] for line in visible[span.start - 1 : span.end]]


def test_a_cut_log_is_noted_and_not_trusted():
    diagnosis = diagnosis_of(
        "curl: (6) Could not resolve host: a.example\nJob's log exceeded limit of 4194304 bytes.\n"
    )
    assert "cut at line 2" in diagnosis.notes[0]
    assert not diagnosis.causes[0].transient
    assert diagnosis.causes[0].confidence <= 0.6


@pytest.mark.parametrize(
    ("printed", "directory", "own"),
    [
        ("/home/runner/work/shop/shop/web/src/app.js", ".", "web/src/app.js"),
        ("D:\\a\\shop\\shop\\api\\src\\app.js", ".", "api/src/app.js"),
        ("./src/app.js", "web", "web/src/app.js"),
        ("src/app.js", ".", None),
        ("/ci/node_modules/x/web/src/app.js", ".", None),
        ("../../etc/passwd", ".", None),
    ],
)
def test_a_printed_path_is_resolved_only_where_that_is_certain(printed, directory, own):
    assert TrackedPaths(["web/src/app.js", "api/src/app.js"]).resolve(printed, directory) == own
