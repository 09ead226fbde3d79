"""Tools on the caller's PATH work inside, however they were installed."""

import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.sandbox.rig import CANARY, setup, write

SITE = f"lib/python{sysconfig.get_python_version()}/site-packages"
WORKS = "#!/bin/sh\necho works"
REAL_FOLDER = '$(dirname "$(readlink -f "$0")")'


def environment(folder, files, symlinks=True):
    venv.create(folder, symlinks=symlinks)
    return write(folder, {"bin/tool": f"#!{folder}/bin/python\nimport ssl, shop"} | files)


@pytest.mark.parametrize(
    ("root", "folder", "variable"),
    [
        (".pyenv", "shims", "PYENV_ROOT"),
        (".asdf", "shims", "ASDF_DATA_DIR"),
        (".local/share/mise", "shims", "MISE_DATA_DIR"),
        (".volta", "bin", "VOLTA_HOME"),
    ],
)
def test_a_version_managers_shim(make_rig, way, home, root, folder, variable):
    shim = f'#!/bin/sh\nexec "${{{variable}:-$HOME/{root}}}/installs/1/tool"'
    write(home / root, {f"{folder}/tool": shim, "installs/1/tool": WORKS})
    assert make_rig(way, [home / root / folder]).output("tool") == "works"


def test_mise_gets_its_versions_but_not_its_variables(make_rig, home):
    config = f'[env]\nTOKEN = "{CANARY}"\n[tools]\nnode = "22"\n[tasks]\nx = "{CANARY}"'
    write(home, {".local/share/mise/shims/tool": WORKS, ".config/mise/config.toml": config})
    rig = make_rig(path=[home / ".local/share/mise/shims"])
    assert rig.output("cat ~/.config/mise/config.toml") == '[tools]\nnode = "22"'


LAYOUTS = {
    "nvm": (
        ".nvm/versions/node/v22/bin",
        {
            ".nvm/versions/node/v22/bin/tool": Path("../lib/node_modules/tool/cli.js"),
            ".nvm/versions/node/v22/lib/node_modules/tool/cli.js": "#!/usr/bin/env node\nrequire('dep')",
            ".nvm/versions/node/v22/lib/node_modules/dep/index.js": "console.log('works')",
        },
    ),
    "node_modules": (
        "shop/node_modules/.bin",
        {
            "shop/node_modules/.bin/tool": Path("../tool/cli.js"),
            "shop/node_modules/tool/cli.js": "#!/usr/bin/env node\nrequire('dep')",
            "shop/node_modules/dep/index.js": "console.log('works')",
        },
    ),
    "rustup": (
        ".cargo/bin",
        {
            ".cargo/bin/rustup": '#!/bin/sh\nexec "${RUSTUP_HOME:-$HOME/.rustup}/toolchains/stable/bin/rustc"',
            ".cargo/bin/cargo": Path("rustup"),
            ".cargo/bin/tool": Path("rustup"),
            ".rustup/toolchains/stable/bin/rustc": WORKS,
        },
    ),
    "conda": (
        "conda/bin",
        {
            "conda/bin/tool": f'#!/bin/sh\ncat "{REAL_FOLDER}/../ssl/x"',
            "conda/ssl/x": "works",
            "conda/conda-meta/x": "",
        },
    ),
    "go": (
        "go/bin",
        {
            "go/bin/tool": f'#!/bin/sh\ncat "{REAL_FOLDER}/../src/go/token/token.go"',
            "go/src/go/token/token.go": "works",
            "go/pkg/tool/x": "",
        },
    ),
    "chain of symlinks": (
        "linked",
        {
            "linked": Path("dotfiles/bin"),
            "dotfiles/bin/tool": Path("../../apps/current/bin/tool"),
            "apps/current": Path("1.2"),
            "apps/1.2/bin/tool": f'#!/bin/sh\n. "{REAL_FOLDER}/../lib/common"',
            "apps/1.2/lib/common": "echo works",
        },
    ),
    "scripts": (
        "../my scripts",
        {"../my scripts/tool": '#!/bin/sh\n. "$(dirname "$0")/common"', "../my scripts/common": "echo works"},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_installation(make_rig, home, layout):
    entry, files = LAYOUTS[layout]
    write(home, files | {"broken/bin/loop": Path("loop"), "broken/bin/dangling": Path("nowhere")})
    assert make_rig(path=[home / "missing", home / "broken/bin", home / entry]).output("tool") == "works"


@pytest.mark.parametrize("symlinks", [True, False])
def test_a_virtual_environment(make_rig, home, symlinks):
    folder = environment(home / "envs/lint", {f"{SITE}/shop.py": "print('works')"}, symlinks)
    assert make_rig(path=[folder / "bin"]).output("tool") == "works"


@pytest.mark.parametrize("by", ["symlink", "copy", "wrapper"])
def test_a_pipx_or_uv_tool(make_rig, home, by):
    tool = environment(home / ".local/share/uv/tools/shop", {f"{SITE}/shop.py": "print('works')"}) / "bin/tool"
    exposed = {"symlink": tool, "copy": tool.read_text(), "wrapper": f'#!/bin/sh\nexec "{tool}" "$@"'}[by]
    write(home, {".local/bin/tool": exposed})
    assert make_rig(path=[home / ".local/bin"]).output("tool") == "works"


def test_pip_user(make_rig, way, home):
    python = Path(sys.executable).resolve()
    write(home / ".local", {"bin/tool": f"#!{python}\nimport shop", f"{SITE}/shop.py": "print('works')"})
    assert make_rig(way, [home / ".local/bin"]).output("tool") == "works"


def test_an_editable_install_shows_its_code_and_not_its_project(make_rig, home):
    project = write(home / "shop", {"shop/__init__.py": "print('works')", "pyproject.toml": "", "notes": CANARY})
    folder = environment(home / "env", {f"{SITE}/shop.pth": str(project)})
    assert make_rig(path=[folder / "bin"]).output(f"tool; grep -rs {CANARY} {home} || true") == "works"


def test_a_tool_installed_while_we_run(make_rig, home):
    rig = make_rig(path=[write(home / "bin", {})])
    assert rig.run("tool").commands[0].exit_code == 127
    write(home, {"apps/bin/tool": WORKS, "bin/tool": home / "apps/bin/tool"})
    assert rig.output("tool") == "works"


@pytest.fixture
def checkout(home):
    files = {".git/HEAD": "", "src/shop/__init__.py": "print('uncommitted')", "src/new.py": CANARY, ".env": CANARY}
    return write(home / "shop", files | {"bin/check": "#!/bin/sh\necho uncommitted"})


def listing(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize("by", ["path file", "finder"])
def test_an_editable_install_of_the_checkout_runs_the_trees_code(make_rig, way, checkout, by):
    finder = f"""
import sys, importlib.machinery as m
MAPPING: dict[str, str] = {{'shop': '{checkout}/src/shop'}}
class Finder:
    def find_spec(name, *_):
        return m.PathFinder.find_spec(name, [MAPPING[name] + '/..']) if name in MAPPING else None
sys.meta_path.append(Finder)
"""
    by_finder = {f"{SITE}/shop.pth": "import __editable___shop_finder", f"{SITE}/__editable___shop_finder.py": finder}
    environment(checkout / ".venv", by_finder if by == "finder" else {f"{SITE}/shop.pth": f"{checkout}/src"})
    before, rig = listing(checkout), make_rig(way, [checkout / ".venv/bin", checkout / "bin", checkout])
    files = {"src/shop/__init__.py": "print('committed')", "bin/check": "#!/bin/sh\necho committed"}
    script = "export PYTHONDONTWRITEBYTECODE=1; tool; .venv/bin/tool; check"
    result = rig.run(script, files=files, stands_in_for=checkout, wants_changes=True)
    assert (result.commands[0].output.split(), result.changes) == ([b"committed"] * 3, {})
    assert listing(checkout) == before


def test_the_checkouts_node_modules_is_lent_and_never_written(make_rig, way, checkout):
    write(checkout / "node_modules", {".bin/tool": WORKS})
    before, rig = listing(checkout), make_rig(way, [checkout / "node_modules/.bin"])
    assert rig.output("mkdir node_modules/.cache; tool", stands_in_for=checkout) == "works"
    steps = (setup("mkdir node_modules; touch node_modules/fresh", "node_modules"),)
    assert rig.output("ls -A node_modules", stands_in_for=checkout, setup=steps) == "fresh"
    assert listing(checkout) == before


def test_nothing_else_of_the_checkout_shows(make_rig, checkout, home):
    environment(checkout / ".venv", {f"{SITE}/shop.pth": f"{checkout}/src"})
    write(checkout, {".git/objects/pack": CANARY, "lib/x": CANARY})
    (home / "link").symlink_to(checkout)
    rig = make_rig(path=[home / "link/.venv/bin", checkout / "bin", checkout])
    script = f"pwd; ls -A {home}/link/; ls bin; grep -rs {CANARY} {home} || true"
    output = rig.output(script, files={"bin/a": ""}, stands_in_for=home / "link")
    assert output.split() == [str(checkout), ".venv", "bin", "a"]


def test_a_virtual_environment_from_set_up_works_in_the_next_tree(make_rig, way):
    python = Path(sys.executable).resolve()
    script = f"{python.name} -m venv --without-pip env; echo 'print(42)' > env/{SITE}/shop.py; env/bin/python -c"
    steps = (setup(f"{script} 'import sys; print(sys.executable)' > env/made-at", "env"),)
    rig = make_rig(way, [python.parent])
    for _ in range(2):
        job = rig.job('"$(cat env/made-at)" -m shop', setup=steps)
        result = rig.sandbox.run(job)
        assert result.commands[0].output == b"42\n"
        shutil.rmtree(job.tree)
    assert len(result.setup) == (1 if way == "unconfined" else 0)
