"""The image is really built and run: `make check-image`. Its name keeps it out of `make test`."""

import json
import shutil
from pathlib import Path

import pytest

from tests.checkouts import Checkout
from tests.deploy import image
from tests.samples import FORMAT, RUFF_SETTINGS, UNFORMATTED

SERVE = """
regreen "$@" 2>/tmp/log &
until curl --fail --silent http://127.0.0.1:8080/readyz; do kill -0 $! || break; sleep 0.2; done
kill $!; wait $!; stopped=$?
cat /tmp/log >&2; exit $stopped
"""
GENERATOR = """\
const fs = require("fs");
fs.writeFileSync("names.txt", require("./names.json").sort().join("\\n") + "\\n");
"""


@pytest.fixture(scope="module")
def built():
    image.build()
    with image.mounted() as parts:
        yield parts


@pytest.fixture
def container(built, tmp_path):
    (tmp_path / "state").mkdir()
    return image.Container(*built, tmp_path / "state")


def heal(container, files, command, path=""):
    checkout = Checkout(container.state / "sample", files)
    for file in [checkout.folder, *checkout.folder.rglob("*")]:
        shutil.chown(file, int(container.user))
    # The state folder is hidden from the sandbox, so the sample and its tools move out of it.
    script = f'cp -r ~/* /tmp; PATH={path}$PATH regreen heal /tmp/sample --run "$0" --json'
    done = container.run("bash", "-c", script, command)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def test_it_is_not_root_and_has_no_way_out(container):
    facts = "id -u; grep CapBnd /proc/self/status; tail -n +3 /proc/net/dev | cut -d: -f1; touch /opt/regreen/x"

    done = container.run("bash", "-c", facts)

    assert done.stdout.split() == ["10001", "CapBnd:", "0" * 16, "lo"]
    assert "Read-only file system" in done.stderr
    assert container.config["Entrypoint"] == ["regreen"]


def test_everything_is_compiled(container):
    [packages] = container.root.glob("opt/regreen/lib/python*/site-packages")
    sources = [file for name in ("regreen*", "litellm") for file in packages.glob(f"{name}/**/*.py")]

    assert len(sources) > 1000
    assert [file for file in sources if not any(file.parent.glob(f"__pycache__/{file.stem}.*.pyc"))] == []


def test_it_starts_with_no_internet_and_stops_cleanly(container):
    done = container.run("bash", "-c", SERVE, "serve", *container.config["Cmd"])

    assert (done.returncode, all(json.loads(done.stdout).values())) == (0, True), done.stderr
    assert "serving collector, diagnoser, planner, operator, console" in done.stderr
    assert "bubblewrap" not in done.stderr


def test_it_heals_a_python_sample_in_its_sandbox(container):
    # With no network the formatter cannot be installed, so it is brought along.
    (container.state / "tools").mkdir()
    shutil.copy(Path(shutil.which("ruff")).resolve(), container.state / "tools")

    healed = heal(container, {"maths.py": UNFORMATTED, **RUFF_SETTINGS}, FORMAT, path="/tmp/tools:")

    assert (healed["outcome"], healed["proven"], healed["sandboxed"]) == ("fixed", True, True), healed


def test_it_heals_a_node_sample_with_its_own_toolchain(container):
    package = json.dumps({"scripts": {"generate": "node generate.js"}})
    files = {"package.json": package, "generate.js": GENERATOR, "names.json": '["b", "a"]', "names.txt": "a\n"}

    healed = heal(container, files, "npm run generate && git diff --exit-code")

    assert (healed["outcome"], healed["proven"], healed["sandboxed"]) == ("fixed", True, True), healed
