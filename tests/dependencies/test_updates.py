"""Patches on an update bot's branch."""

import pytest

from regreen_checks.dependencies.updates import undoes_update
from tests.checks.trees import Tree


def package(react, **more):
    return {"dependencies": {"react": react, "plugin": more.pop("plugin", "1.0.0")}, **more}


def npm_lock(**versions):
    return {"packages": {f"node_modules/{name}": {"version": version} for name, version in versions.items()}}


def state(number):
    return {
        "package.json": package(f"^{number}.0.0"),
        "package-lock.json": npm_lock(react=f"{number}.0.0", plugin="1.0.0"),
        "requirements.txt": f"Flask=={number}.0\nsix\n",
        "pyproject.toml": '[project]\ndependencies = ["anyio"]\n',
        "uv.lock": f'[[package]]\nname = "anyio"\nversion = "{number}.0"\n',
        "yarn.lock": f'"@a/b@*":\n  version "{number}.0.0"\n',
        "pnpm-lock.yaml": f"packages:\n  '@c/d@{number}.0.0':\n    resolution: {{}}\n",
        "go.mod": f"module a\n\nrequire example.com/x v1.{number}.0\n",
        "Dockerfile": f"FROM node:{number}0\n",
    }


BEFORE, UPDATED = state(1), state(2)


def verdict(patch):
    return undoes_update(Tree(BEFORE), Tree(UPDATED), Tree(UPDATED | patch), sorted(patch))


@pytest.mark.parametrize("path", [path for path in BEFORE if BEFORE[path] != UPDATED[path]])
def test_taking_any_file_back_undoes_the_update(path):
    assert path in verdict({path: BEFORE[path]})


@pytest.mark.parametrize(
    "patch",
    [
        {"package.json": package("^1.0.0 || ^2.0.0")},
        {"package.json": package("^2.0.0", overrides={"react": "1.5.0"})},
        {"package.json": {"dependencies": {"plugin": "1.0.0"}}},
        {"package-lock.json": b""},
        {"pyproject.toml": '[project]\ndependencies = ["anyio<2"]\n'},
        {"pyproject.toml": '[project]\ndependencies = ["anyio!=2.0"]\n'},
        {"pyproject.toml": "[project]\ndependencies = []\n"},
        {"constraints.txt": "flask<2\n"},
        {"Makefile": "test:\n\tpip install 'flask==1.1'\n"},
        {"go.mod": UPDATED["go.mod"] + "replace example.com/x => example.com/x v1.1.0\n"},
    ],
)
def test_a_cap_by_any_way_is_refused(patch):
    assert verdict(patch)


@pytest.mark.parametrize(
    "patch",
    [
        {},
        {"app.py": "import flask\n", "CHANGELOG.md": "No longer flask==1.0.\n"},
        {
            "package.json": package("^2.0.0", plugin="2.0.0"),
            "package-lock.json": npm_lock(react="2.1.0", plugin="2.0.0"),
        },
        {"requirements.txt": "Flask==2.0\r\nsix<2\r\nflask-login==0.6\r\n"},
        {"pyproject.toml": '[project]\ndependencies = ["anyio>=2"]\n'},
        {"Dockerfile": UPDATED["Dockerfile"] + "RUN true\n"},
    ],
)
def test_adapting_to_the_update_is_allowed(patch):
    assert verdict(patch) is None


@pytest.mark.parametrize(
    ("before", "updated", "patched"),
    [("", "return number*2\n", "return number + number\n"), ("node: '20.1'\n", "node: '22.3'\n", 'node:   "22.3"\n')],
)
def test_other_numbers_and_the_layout_of_a_versions_line_may_change(before, updated, patched):
    assert undoes_update(*(Tree({"file": text}) for text in (before, updated, patched)), ["file"]) is None
