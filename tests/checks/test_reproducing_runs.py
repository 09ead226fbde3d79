"""Checks that were worked out from a workflow, run with the real tools."""

import sys

from regreen_checks.building import check_for
from regreen_checks.reproducing import FailedJob
from regreen_checks.runner import Runner
from regreen_checks.selecting import failing_step
from regreen_sandbox.interface import Limits
from tests.checks.test_reproducing import UGLY, WORKFLOW, reproduce, workflow
from tests.checks.trees import Tree, output, passed, run


def test_a_monorepos_formatter_runs_with_no_build(sandbox):
    root = {"workspaces": ["packages/*"], "devDependencies": {"prettier": "3.3.3"}, "scripts": {"prepare": "exit 9"}}
    files = {"package.json": root, "packages/web/src/a.js": "let  a\n", "packages/api/b.js": "let  b\n"}
    for name in ("api", "web"):
        files[f"packages/{name}/package.json"] = {"name": name, "scripts": {"lint": "prettier --check ."}}
    files |= workflow({"run": "npm install"}, {"run": "npx turbo run build lint"})
    check = reproduce(files, "ci", "npx turbo run build lint", UGLY)
    assert "[warn] src/a.js" in output(run(sandbox, Tree(files), check))
    assert passed(run(sandbox, Tree(files | {"packages/web/src/a.js": "let a;\n"}), check))


def test_an_action_runs_at_the_version_in_the_log(sandbox):
    tree = Tree(workflow({"uses": "astral-sh/ruff-action@v3"}))
    job = FailedJob("ci", log=b"Successfully installed ruff version 0.5.7\n")
    check = failing_step(tree, ["astral-sh/ruff-action@v3"], (), WORKFLOW, job)
    assert output(run(sandbox, tree, check.model_copy(update={"command": "ruff -V"}))) == "ruff 0.5.7\n"


def test_the_jobs_python_is_the_checks_python(sandbox):
    version = "{}.{}".format(*sys.version_info)
    check = check_for(Tree({"a": ""}), "command -v python; python -V", python=version)
    assert f"/interpreter/python\nPython {version}." in output(run(sandbox, Tree({"a": ""}), check))


def test_a_failed_set_up_is_ours_and_names_its_cause(sandbox, tmp_path):
    tree = Tree({"requirements.txt": "ruff==0.0.0.1\n"})
    check = check_for(tree, "ruff check")
    seen, _ = Runner(sandbox, Limits()).describe(check, "0" * 40, run(sandbox, tree, check))
    assert (seen.in_setup, seen.passed) == (True, False)
    assert seen.setup_failure.startswith("Regreen's own set-up failed at `")
    assert "ruff==0.0.0.1" in seen.setup_failure.partition("`: ")[2]
