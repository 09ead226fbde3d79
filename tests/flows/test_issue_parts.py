"""Finding the place, judging a new test's failure and comparing checks, on real git and real runners' output."""

import subprocess
import sys

import pytest

from regreen_checks.images import Images
from regreen_checks.suites import suites_of
from regreen_config.policy import Policy
from regreen_events.checks import Check, CheckRun
from regreen_planner.editing.comparing import Logs, compare
from regreen_planner.editing.desk import Desk
from regreen_planner.flows.issues.locating import locate
from regreen_planner.flows.issues.premise import new_test_names, why_it_shows_nothing
from regreen_repo.mirror import Mirror
from regreen_repo.remote import Remote
from regreen_tools import counts
from tests.checkouts import Checkout
from tests.forges.workflows import write_workflow

CART = """\
class OutOfStock(Exception):
    pass


def average_price(prices):
    return sum(prices) / len(prices)


def reserve(item, count):
    if count > 3:
        raise OutOfStock(f"cannot reserve {count} of {item} at once")
    return count + 1
"""
SOURCES = {
    "src/shop/cart.py": CART,
    "src/shop/pay.py": 'def pay():\n    raise ValueError("余额不足无法支付")\n',
    "web/basket.js": "class Basket {\n  applyCoupon(code) {\n    return code.trim();\n  }\n}\n",
    "java/com/acme/Till.java": "class Till {\n  public int openDrawer(int key) {\n    return 1 / key;\n  }\n}\n",
    "tests/test_cart.py": "def test_reserve():\n    assert 'at once'\n",
    "README.md": "It says: cannot reserve\n",
}


def desk_on(folder, files):
    checkout = Checkout(folder / "checkout", files)
    remote = Remote(str(checkout.folder), git_folder=checkout.folder / ".git")
    return Desk(Mirror(folder / "mirror.git", remote, {}), checkout.head(), ".")


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    return desk_on(tmp_path_factory.mktemp("shop"), SOURCES)


@pytest.mark.parametrize(
    ("report", "first"),
    [
        (
            'Traceback (most recent call last):\r\n  File "/home/me/run.py", line 3, in <module>\r\n    main()\r\n'
            '  File "/venv/lib/python3.12/site-packages/shop/cart.py", line 41, in average_price\r\n'
            "    return sum(prices) / len(prices)\r\nZeroDivisionError: division by zero",
            ("src/shop/cart.py", 6),
        ),
        ('File "C:\\work\\shop\\src\\shop\\cart.py", line 12, in reserve', ("src/shop/cart.py", 12)),
        ("TypeError: x\n    at Basket.applyCoupon (/srv/app/web/basket.js:3:17)", ("web/basket.js", 3)),
        ("java.lang.ArithmeticException\n\tat com.acme.Till.openDrawer(Till.java:3)", ("java/com/acme/Till.java", 3)),
        ('I only get "cannot reserve 5 of apples at once".', ("src/shop/cart.py", 11)),
        ("点击支付后提示“余额不足无法支付”", ("src/shop/pay.py", 2)),
        ("调用average_price时结果不对", ("src/shop/cart.py", 5)),
        ("`cart.reserve` takes one too many", ("src/shop/cart.py", 9)),
        ("applyCoupon ignores the case", ("web/basket.js", 2)),
        ("openDrawer(0) blows up", ("java/com/acme/Till.java", 2)),
        ("See pay.py:900", ("src/shop/pay.py", 0)),
    ],
)
def test_a_report_leads_to_its_file_and_line(desk, report, first):
    assert [(place.path, place.line) for place in locate(report, desk)][:1] == [first]


@pytest.mark.parametrize(
    "report",
    [
        "It is slow and I do not like the colour.",
        'File "/usr/lib/python3.12/cart.py", line 3 and ../../etc/passwd:1',
        'Error: \0 "--no-index /etc/passwd" `-e`',
        "a_b" * 100_000 + "\n" + "x/" * 100_000,
    ],
    ids=range(4),
)
def test_a_report_that_names_nothing_of_the_repository_leads_nowhere(desk, report):
    assert locate(report, desk) == []


class Bench:
    """Runs a command on files, and keeps the logs as the store would."""

    def __init__(self, folder):
        self.folder, self.blobs = folder, {}
        self.logs = Logs(self.blobs.__getitem__)

    def run(self, command, files):
        name = str(len(self.blobs))
        desk = desk_on(self.folder / name, files)
        script = command.replace("python ", f"{sys.executable} ").replace("ruff ", f"{sys.executable} -m ruff ")
        done = subprocess.run(["sh", "-c", f"{script} 2>&1"], cwd=self.folder / name / "checkout", capture_output=True)
        self.blobs[name] = log = f"$ {command}\n".encode() + done.stdout
        facts = {"passed": done.returncode == 0, "exit_code": done.returncode, "tests": counts.tests_run(log)}
        return CheckRun(check=Check(command=command), commit=desk.commit, seconds=0, log=name, **facts), desk.files


PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q"
UNITTEST, NODE = "python -m unittest", "node --test"
OLD = "from cart import *\n\n\ndef test_old():\n    assert reserve('a', 0)\n"
ZERO = "ZeroDivisionError: division by zero"


def with_pytest(body):
    return PYTEST, {"test_cart.py": f"{OLD}\n\ndef test_new():\n    {body}\n"}


def with_unittest(body):
    head = "import unittest\nfrom cart import *\n\n\nclass T(unittest.TestCase):\n    def test_new(self):\n"
    return UNITTEST, {"test_new.py": f"{head}        {body}\n"}


def with_node(body):
    head = "const assert = require('assert');\nconst { test } = require('node:test');\n"
    return NODE, {"cart.test.js": f"{head}test('an empty cart', () => {{ {body} }});\n"}


@pytest.mark.parametrize(
    ("test", "report", "flaw"),
    [
        (with_pytest("assert reserve('a', 1) == 1"), "one too many", None),
        (with_pytest("average_price([])"), ZERO, None),
        (with_pytest("reserve('pears', 4)"), "It says cannot reserve 4 of pears at once", None),
        (with_pytest("import pytest; pytest.raises(OutOfStock, reserve, 'a', -1)"), "no error for -1", None),
        (with_pytest("average_price([])"), "one too many", "does not report"),
        (with_pytest("reserve('a', 4)"), "one too many", "does not report"),
        (with_pytest("reserv('a', 1)"), "one too many", "does not report"),
        (with_pytest("reserve()"), "TypeError: unsupported operand type(s) for +", "does not report"),
        (with_pytest("import nowhere"), "ModuleNotFoundError", "did not get to run"),
        (with_pytest("assert (1"), "", "did not get to run"),
        ((PYTEST, {"test_cart.py": OLD.replace("assert", "assert not")}), "", "not a new one"),
        (with_unittest("self.assertEqual(reserve('a', 1), 1)"), "", None),
        (with_unittest("average_price([])"), ZERO, None),
        (with_unittest("self.assertEquall(1, 2)"), ZERO, "does not report"),
        (with_unittest("reserve('a', 4)"), ZERO, "does not report"),
        (with_node("assert.strictEqual(1, 2)"), "", None),
        (with_node("null.length"), "TypeError: Cannot read properties of null (reading 'length')", None),
        (with_node("totl([])"), "the total is wrong", "does not report"),
        (with_node("require('./nowhere')"), "", "did not get to run"),
    ],
)
def test_only_a_new_test_that_fails_for_the_stated_reason_shows_a_bug(tmp_path, test, report, flaw):
    command, new = test
    bench, files = Bench(tmp_path), {"cart.py": CART, "test_cart.py": OLD}
    run, after = bench.run(command, files | new)
    names = new_test_names(desk_on(tmp_path / "before", files).files, after, new)

    why = why_it_shows_nothing(run, bench.logs.causes(run), names, report)

    assert not run.passed
    assert (why is None) if flaw is None else (flaw in (why or "")), (why, bench.blobs[run.log].decode())


RED = "def test_red():\n    assert 1 == 2\n"
GREEN = "def test_green():\n    assert True\n"


@pytest.mark.parametrize(
    ("command", "before", "after", "new"),
    [
        (PYTEST, RED + GREEN, f"\n\n{GREEN}{RED}", None),
        (PYTEST, RED + GREEN, RED + GREEN.replace("True", "False"), "test_green"),
        (PYTEST, RED + GREEN, RED.replace("2", "1") + GREEN.replace("True", "False"), "test_green"),
        (PYTEST, RED + GREEN, GREEN, "where 2 ran before"),
        (PYTEST, RED + GREEN, "import nowhere\n", "0 tests ran"),
        ("ruff check --select F", "import os\n", "\n\n\nimport os\n", None),
        ("ruff check --select F", "import os\n", "import os\nimport re\n", "re"),
    ],
)
def test_a_failure_that_was_there_before_is_told_from_a_new_one(tmp_path, command, before, after, new):
    bench = Bench(tmp_path)
    runs = [[bench.run(command, {"test_it.py": text})[0]] for text in (before, after)]

    [comparison] = compare(bench.logs, *runs)

    assert (comparison.new is None and comparison.old) if new is None else new in comparison.new


def commands(folder, files, **policy):
    suites = suites_of(desk_on(folder, files).files, Policy.model_validate(policy), Images())
    return [(suite.check.command, suite.runs_tests) for suite in suites]


def test_the_checks_run_in_the_policys_image(tmp_path):
    files = desk_on(tmp_path, {".gitlab-ci.yml": "unit:\n  script: pytest\n"}).files
    policy = Policy.model_validate({"checks": {"lint": {"run": "ruff check ."}}})

    suites = suites_of(files, policy, Images("python:3.13"))

    assert [suite.check.image for suite in suites] == ["python:3.13"] * 2


def test_the_checks_are_the_pipelines_tests_and_linters_and_nothing_that_publishes(tmp_path):
    jobs = {
        "lint": "ruff check tests",
        "unit": "python -m pytest -q",
        "greet": "echo test",
        "publish": "python -m pytest && twine upload dist/*",
        "nightly": "python -m pytest slow",
    }
    files = {".github/workflows/ci.yml": write_workflow(jobs), "Makefile": "test:\n\tpytest\n"}

    found = commands(tmp_path, files, jobs={"housekeeping": ["nightly"]})

    assert found == [("python -m pytest -q", True), ("ruff check tests", False)]


def test_a_stated_check_stands_for_its_job_and_one_that_only_a_rule_would_run_is_left_out(tmp_path):
    files = {".github/workflows/ci.yml": write_workflow({"unit": "python -m pytest"})}
    checks = {"tests": {"run": "./run", "jobs": "unit"}, "announce": {"run": "./tell-everyone"}}

    assert commands(tmp_path, files, checks=checks) == [("./run", True)]


def test_with_no_pipeline_the_usual_script_runs_the_tests(tmp_path):
    assert commands(tmp_path, {"Makefile": "test:\n\t./run\nclean:\n\trm -r x\n"}) == [("make test", True)]
