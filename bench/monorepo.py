"""From a red run of an npm monorepo to its open pull request, cold and warm, and `regreen heal` on the same.

Usage: python -m bench.monorepo [FILES...]

Each workspace has a generated index of its modules, and a commit adds a module without bringing the index along.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.burst import cpu_seconds
from scripts.programs import tool_path
from tests.checkouts import Checkout, run_regreen
from tests.dependencies.registry import serving
from tests.forges.github.double import GitHubDouble
from tests.forges.records import BOT, Job
from tests.forges.repository import git
from tests.stories.installation import Installation, wait_for

SIZES = (5_000, 50_000)
FILES_IN_A_WORKSPACE = 100
INSTALL, CHECK = "npm ci", "npm run check"
NOVELTY = "export const novelty = 1;\n"

INDEXER = """\
const fs = require("fs");
require("steady");
for (const folder of fs.readdirSync("packages").map((name) => `packages/${name}`)) {
  require.resolve(require(`../${folder}/package.json`).name);
  const modules = fs.readdirSync(`${folder}/src`, { recursive: true }).filter((name) => name.endsWith(".js"));
  const exporting = modules.sort().filter((name) => fs.readFileSync(`${folder}/src/${name}`).includes("export"));
  const index = exporting.map((name) => `export * from "./src/${name}";\\n`).join("");
  if (index === fs.readFileSync(`${folder}/index.js`, "utf8")) continue;
  if (process.argv.includes("--check")) {
    console.error(`${folder}/index.js is out of date, run npm run generate`);
    process.exitCode = 1;
  } else fs.writeFileSync(`${folder}/index.js`, index);
}
"""


def workspace(number: int, rng: random.Random) -> dict[str, str]:
    modules = sorted(f"area{index % 8}/module{index}.js" for index in range(FILES_IN_A_WORKSPACE - 2))
    manifest = {
        "name": f"@shop/part{number}",
        "version": "1.0.0",
        "scripts": {"build": "node build.js", "test": "node --test"},
        "dependencies": {"host": "^2"} | ({f"@shop/part{rng.randrange(number)}": "*"} if number else {}),
    }
    files = {
        f"src/{name}": "".join(f'export const v{line} = "{rng.randbytes(8).hex()}";\n' for line in range(40))
        for name in modules
    }
    files["package.json"] = json.dumps(manifest, indent=2)
    files["index.js"] = "".join(f'export * from "./src/{name}";\n' for name in modules)
    return {f"packages/part{number}/{name}": text for name, text in files.items()}


def monorepo(size: int, registry: str) -> dict[str, str]:
    rng = random.Random(size)
    manifest = {
        "name": "shop",
        "workspaces": ["packages/*"],
        "scripts": {"check": "node tools/index.js --check", "generate": "node tools/index.js"},
        "devDependencies": {"steady": "^1"},
    }
    files = {
        "package.json": json.dumps(manifest, indent=2),
        "tools/index.js": INDEXER,
        ".gitignore": "node_modules\n",
        ".npmrc": f"registry={registry}/\naudit=false\nfund=false\nupdate-notifier=false\n",
    }
    for number in range(size // FILES_IN_A_WORKSPACE):
        files |= workspace(number, rng)
    return files


def plainly(command: str, folder: Path) -> tuple[float, str]:
    began = time.perf_counter()
    done = subprocess.run(["bash", "-ec", command], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return time.perf_counter() - began, done.stdout.decode()


class Shop:
    """The repository on the forge, and a plain checkout in which its CI's commands run."""

    def __init__(self, regreen: Installation, folder: Path, files: dict[str, str]) -> None:
        self.regreen, self.forge, self.folder = regreen, regreen.forge, folder
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        plainly("npm install --package-lock-only", folder)
        few = {name: (folder / name).read_text() for name in ("package.json", "package-lock.json")}
        with self.forge.hold_webhooks():
            self.path = self.forge.create_repository("shop", few, {"check": f"{INSTALL}\n{CHECK}"})
            self._import(files)
        self.install = plainly(INSTALL, folder)[0]
        self.checks: list[float] = []

    def _import(self, files: dict[str, str]) -> None:
        """As one pack, which is how a forge keeps them."""
        start = "commit refs/heads/main\ncommitter Pat <pat@example.com> 1 +0000\ndata 0\nfrom refs/heads/main^0\n"
        stream = start + "".join(f"M 644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items())
        bare = self.forge.repository(self.path).folder
        subprocess.run(["git", "fast-import", "--quiet", "--depth=0"], cwd=bare, input=stream.encode(), check=True)
        git(bare, "config", "pack.window", "0")

    def red_to_pull_request(self, number: int) -> tuple[float, float]:
        """By the clock, and in CPU time of Regreen with all that it starts."""
        forge, home, index = self.forge, f"packages/part{number}", f"packages/part{number}/index.js"
        added = {f"{home}/src/novelty.js": NOVELTY}
        (self.folder / home / "src/novelty.js").write_text(NOVELTY)
        seconds, output = plainly(CHECK, self.folder)
        self.checks.append(seconds)
        with forge.hold_webhooks() as held:
            forge.push(self.path, "main", added)
            forge.script_run(self.path, [Job("check", "failed", output)])
        known, used, began = len(self.fixes), cpu_seconds(self.regreen.front), time.perf_counter()
        forge.deliver(held[-1])
        wait_for("the pull request", lambda: len(self.fixes) > known, seconds=600)
        spent = time.perf_counter() - began, cpu_seconds(self.regreen.front) - used
        self.regreen.settle()
        plainly("node tools/index.js", self.folder)
        fix, expected = self.fixes[-1], (self.folder / index).read_text()
        assert (fix.draft, forge.read_file(self.path, fix.branch, index)) == (False, expected), fix.body
        forge.merge(self.path, fix.number)
        forge.script_run(self.path, [Job("check", "passed")])
        self.regreen.settle()
        return spent

    @property
    def fixes(self) -> list:
        return [pull for pull in self.forge.pull_requests(self.path) if pull.author == BOT]


def heal(project: Checkout, home: Path) -> tuple[float, float]:
    project.commit({"packages/part2/src/novelty.js": NOVELTY})
    used, began = sum(os.times()[2:4]), time.perf_counter()
    done = run_regreen("heal", project.folder, "--run", CHECK, "--json", environment={"REGREEN_HOME": str(home)})
    assert json.loads(done.stdout)["outcome"] == "fixed", done
    return time.perf_counter() - began, sum(os.times()[2:4]) - used


def measure(size: int, registry: str) -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        GitHubDouble() as forge,
        Installation(forge, Path(scratch, "regreen")) as regreen,
    ):
        os.environ["npm_config_cache"] = f"{scratch}/npm"  # noqa: SIM112
        shop = Shop(regreen, Path(scratch, "plain"), monorepo(size, registry))
        # Regreen would take a third one in a day for a fix that something keeps undoing.
        cold, warm = map(shop.red_to_pull_request, range(2))
        clone = plainly(f"git clone --quiet --no-local {forge.repository(shop.path).folder} clone", Path(scratch))[0]
        healed = heal(Checkout(Path(scratch, "clone")), Path(scratch, "state"))
    times = [*cold, *warm, *healed, clone, shop.install, min(shop.checks)]
    row = ("| {:.1f} s ({:.1f}) " * 3 + "| {:.1f} s " * 3 + "|").format(*times)
    print(f"| {size:,} files in {size // FILES_IN_A_WORKSPACE} workspaces {row}", flush=True)


def main() -> None:
    os.environ["PATH"] = tool_path("bubblewrap", "node")
    print("A fix takes one install when cold, and three runs of the tool: before, to fix, and after.\n")
    print(f"| Monorepo | Cold (CPU) | Warm (CPU) | `heal`, cold (CPU) | Plain clone | `{INSTALL}` | `{CHECK}` |")
    print("|---" * 7 + "|")
    with serving() as registry:
        for size in map(int, sys.argv[1:] or SIZES):
            measure(size, registry)


if __name__ == "__main__":
    main()
