"""Derived set-up, run for real: the right tool answers, offline."""

import pytest

from regreen_checks.building import check_for
from tests.checks.trees import Tree, output, passed, run

PINNED_RUFF = {"requirements-dev.txt": "ruff==0.1.15\n"}
NODE_PROJECT = {"package.json": {"scripts": {"v": "prettier --version"}, "devDependencies": {"prettier": "2.8.8"}}}
PACKAGE = """
[build-system]
requires = ["flit_core"]
build-backend = "flit_core.buildapi"
[project]
name = "shop"
version = "1"
description = "A shop"
dependencies = ["six==1.15.0"]
"""
SHOW_SHOP = "python -c 'import shop, six; print(shop.PRICE, six.__version__)'"


def answer(sandbox, files, command):
    tree = Tree(files)
    result = run(sandbox, tree, check_for(tree, command))
    assert passed(result), output(result)
    return output(result)


@pytest.mark.parametrize(
    "command",
    [
        "ruff --version",
        "python -m ruff --version",
        "uv run --frozen ruff --version",
        "poetry run python -m ruff --version",
        "uvx ruff@0.1.15 --version",
        ".venv/bin/ruff --version",
        "python3 -m venv env && . env/bin/activate && ruff --version",
    ],
)
def test_the_pinned_tool_runs_however_it_is_launched(sandbox, command):
    assert answer(sandbox, PINNED_RUFF, f"{command} && git status --short") == "ruff 0.1.15\n"


@pytest.mark.parametrize(
    "command",
    [
        "black --check --verbose --exclude docs .",
        "isort --show-files --skip docs .",
        "pip install isort==5.12.0 && isort --show-files --skip docs .",
    ],
)
def test_a_linter_without_its_default_excludes_does_not_see_our_environments(sandbox, command):
    said = answer(sandbox, {"requirements.txt": "black==23.1.0\nisort==5.12.0\n", "a.py": ""}, command)
    assert "a.py" in said
    assert ".git/regreen" not in said


def test_a_linter_has_setuptools_if_a_usual_environment_has(sandbox):
    script = "import sys; sys.version_info >= (3, 12) or __import__('pkg_resources').get_distribution('setuptools')"
    assert (
        answer(sandbox, PINNED_RUFF, f'ruff --version && .git/regreen/tools/bin/python -c "{script}"')
        == "ruff 0.1.15\n"
    )


def test_an_install_inside_a_make_target_is_done_beforehand(sandbox):
    makefile = "check: install\n\t@npm run -s v\n\t@ruff --version\ninstall:\n\t@npm install\n\t@pip install -r r.txt\n"
    files = NODE_PROJECT | {"Makefile": makefile, "r.txt": "ruff==0.1.15\n", ".gitignore": "node_modules"}
    assert answer(sandbox, files, "make check && git status --short") == "2.8.8\nruff 0.1.15\n"


def test_npx_fetches_beforehand(sandbox):
    assert answer(sandbox, {"a.js": ""}, "npx --yes prettier@2.8.8 --version") == "2.8.8\n"


@pytest.mark.parametrize("manager", ["yarn@1.22.22", "pnpm@9.15.9"])
def test_the_package_manager_is_the_one_that_the_repository_names(sandbox, manager):
    files = {"package.json": NODE_PROJECT["package.json"] | {"packageManager": manager}}
    name, version = manager.split("@")
    lines = answer(sandbox, files, f"{name} --version && {name} run v").splitlines()
    assert lines[0] == version
    assert "2.8.8" in lines


@pytest.mark.parametrize("command", [SHOW_SHOP, f"pip install .\n{SHOW_SHOP}"])
def test_a_cached_environment_imports_the_trees_own_code(sandbox, command):
    first = Tree({"pyproject.toml": PACKAGE, "src/shop/__init__.py": "PRICE = 1\n"})
    second = first.changed({"src/shop/__init__.py": "PRICE = 2\n"})
    assert output(run(sandbox, first, check_for(first, command))) == "1 1.15.0\n"
    result = run(sandbox, second, check_for(second, command))
    assert (output(result), result.setup) == ("2 1.15.0\n", ())


def test_tox_runs_offline(sandbox):
    files = {"tox.ini": "[testenv:lint]\nskip_install = true\ndeps = ruff==0.1.15\ncommands = ruff --version\n"}
    assert "\nruff 0.1.15\n" in answer(sandbox, files, "tox -e lint")


def test_an_unknown_program_is_not_found(sandbox):
    tree = Tree(PINNED_RUFF)
    result = run(sandbox, tree, check_for(tree, "no-such-linter ."))
    assert (result.setup, result.commands[0].exit_code) == ((), 127)
