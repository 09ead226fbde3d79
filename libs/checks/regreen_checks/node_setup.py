"""Installs the Node packages that a check's programs need."""

import re
import shlex
from collections.abc import Callable, Sequence

from regreen_checks.calls import Call, manager_directory, manager_options
from regreen_checks.documents import exists, join, read_json, read_yaml, relative, table
from regreen_checks.installs import Install, install_kind
from regreen_checks.launchers import Source
from regreen_checks.packages import (
    LOCK_FILES,
    MANAGERS,
    Package,
    install_root,
    lock_files,
    manager_of,
    members,
    packages_around,
)
from regreen_checks.preparation import HOME, Preparation, exports
from regreen_checks.programs import NEED_THE_PROJECT, python_linters
from regreen_checks.shell import options, written
from regreen_events.checks import SetupStep
from regreen_repo.files import Files, once_per_files, read_text

_FETCHED = f"{HOME}/node"
_SETTINGS = (".npmrc", ".yarnrc", ".yarnrc.yml", "pnpm-workspace.yaml", ".pnpmfile.cjs")
_UTILITIES = {"echo", "true", "false", "exit", "test", "set", "git", "cat", "ls", "grep", "diff", "mkdir", "rm", "cp"}
_PACKAGE = re.compile(r"(@\w[\w.-]*/)?\w[\w.-]*(@[\w.^~<>=* -]+)?")
_ONLY_GIT_HOOKS = re.compile(r"husky|simple-git-hooks|lefthook|only-allow|patch-package")


class NodeSetup:
    def __init__(
        self,
        files: Files,
        preparation: Preparation,
        on_path: Callable[[str], bool],
        version_in_ci: Callable[[str], str | None],
    ) -> None:
        self._version_in_ci = version_in_ci
        self._files, self._preparation, self._on_path = files, preparation, on_path
        self._roots: dict[str, Package] = {}
        self._own_installs: dict[str, list[Call]] = {}
        self._fetched: dict[str, str] = {}

    def prepare(self, calls: Sequence[Call]) -> None:
        for call in calls:
            self._note(call)
        self._install_fetched()
        # A check may ask git whether the install changed a file, and the cache would hide that.
        watched = any(call.program == "git" and {"diff", "status"} & set(call.words) for call in calls)
        for root in self._roots.values():
            self._install(root, cached=not (watched and root.directory in self._own_installs))

    def prepare_for_install(self, calls: Sequence[Call]) -> None:
        """For a check that is itself an install: only its package manager."""
        for call in calls:
            if call.program in MANAGERS:
                self._note_manager(call)
        self._install_fetched()

    def _install_fetched(self) -> None:
        if self._fetched:
            wanted = shlex.join(self._fetched.values())
            command = f"npm install --global --prefix {_FETCHED} -- {wanted}"
            self._preparation.steps.append(SetupStep(command=command, keeps=(_FETCHED,)))
            self._preparation.tool_folders.insert(0, f"{_FETCHED}/bin")

    def _note_manager(self, call: Call) -> None:
        """Fetches yarn or pnpm if the repository names its version or the machine has none."""
        around = packages_around(self._files, manager_directory(call))
        self._need_manager(call.program, install_root(self._files, around[0]) if around else Package(".", {}))

    def _note(self, call: Call) -> None:
        kind = install_kind(call)
        around = packages_around(self._files, manager_directory(call) if call.program in MANAGERS else call.directory)
        if call.program in MANAGERS:
            self._note_manager(call)
        if kind is Install.NODE_GLOBAL:
            for spec in options(call.arguments).operands[1:]:
                self._fetch(spec)
        elif kind is Install.NODE:
            root = install_root(self._files, around[0]) if around else Package(call.directory, {})
            self._need(root, call)
            earlier = self._own_installs.setdefault(root.directory, [])
            if not (earlier and call.conditional) and all(call.words != each.words for each in earlier):
                earlier.append(call)
        elif not kind:
            self._note_program(call, around)

    def _note_program(self, call: Call, around: list[Package]) -> None:
        owner = next((package for package in around if self._provides(package, call.program)), None)
        if call.launch and call.source is Source.NPM:
            declared = {name for package in around for name in package.dependencies}
            missing = [spec for spec in call.launch.packages if "@" in spec[1:] or not (owner or spec in declared)]
            if missing and all(map(_PACKAGE.fullmatch, missing)):
                for spec in missing:
                    self._fetch(spec)
                self._preparation.bypass((*call.launch.words, call.words[0]), call.program)
        if not owner and _uses_packages(call):
            owner = next((each for each in around if each.dependencies or members(self._files, each)), None)
        if owner:
            self._need(install_root(self._files, owner), call)

    def _provides(self, package: Package, program: str) -> bool:
        names = {name.rpartition("/")[2].removesuffix("-cli") for name in package.dependencies}
        if program in names or (program == "tsc" and "typescript" in names):
            return program not in (*MANAGERS, "make", "diff")
        return program in _locked_programs(self._files, package.directory)

    def _need(self, root: Package, call: Call) -> None:
        self._roots[root.directory] = root
        self._need_manager(manager_of(self._files, root), root)
        for package in [*packages_around(self._files, call.directory), root]:
            self._preparation.tool_folders.append(join(package.directory, "node_modules/.bin"))

    def _need_manager(self, manager: str, root: Package) -> None:
        pinned = re.match(rf"{manager}@(\d+)[\w.-]*", str(root.manifest.get("packageManager")))
        lock = read_text(self._files, join(root.directory, "yarn.lock")) if manager == "yarn" else ""
        berry = re.search(r"(?m)^__metadata:\n +version: (\d{1,3})\b", lock)
        if manager == "npm" or (not (pinned or berry) and self._on_path(manager)):
            return
        if manager == "yarn":
            spec = pinned[0] if pinned else "yarn@" + ("1" if not berry else "3" if int(berry[1]) < 7 else "4")
            self._fetch(spec if re.match(r"yarn@1\b", spec) else spec.replace("yarn", "@yarnpkg/cli-dist"))
        else:
            lock_version = str(read_yaml(self._files, join(root.directory, "pnpm-lock.yaml")).get("lockfileVersion"))
            self._fetch(pinned[0] if pinned else "pnpm@" + {"5": "7", "6": "8"}.get(lock_version[:1], "10"))

    def _fetch(self, spec: str) -> None:
        name = spec[0] + spec[1:].partition("@")[0] if spec else ""
        if _PACKAGE.fullmatch(spec) and name != "npm":
            version = self._version_in_ci(name) if spec in (name, f"{name}@latest") else None
            self._fetched.setdefault(name, f"{name}@{version}" if version else spec)

    def _install(self, root: Package, cached: bool) -> None:
        packages = [root, *members(self._files, root)]
        own = self._own_installs.get(root.directory, [])
        locked = bool(lock_files(self._files, root))
        lines = [line for call in own for line in _own_install(call, root, locked)] or [
            self._usual_install(root, locked)
        ]
        keeps = [join(package.directory, "node_modules") for package in packages]
        if exists(self._files, root.directory, ".yarnrc.yml"):
            # Plug'n'Play puts loose files in the tree, which no cache restores.
            cached &= read_yaml(self._files, join(root.directory, ".yarnrc.yml")).get("nodeLinker") == "node-modules"
        step = SetupStep(
            command="\n".join(lines),
            directory=root.directory,
            inputs=self._inputs(root, packages),
            keeps=tuple(keeps) if cached else (),
        )
        self._preparation.steps.append(step)
        if cached and "--ignore-scripts" not in step.command:
            self._preparation.steps += [step for package in packages for step in _lifecycle(package)]

    def _usual_install(self, root: Package, locked: bool) -> str:
        manager = manager_of(self._files, root)
        if manager == "npm":
            return "npm ci" if locked else "npm install --no-package-lock"
        if manager == "yarn" and exists(self._files, root.directory, ".yarnrc.yml"):
            return "yarn install --immutable" if locked else "yarn install --no-immutable"
        return f"{manager} install {'--frozen-lockfile' if locked else '--no-lockfile'}"

    def _inputs(self, root: Package, packages: list[Package]) -> tuple[str, ...]:
        named = {join(root.directory, name) for name in (*LOCK_FILES, *_SETTINGS)}
        named |= {join(package.directory, "package.json") for package in packages}
        folders = tuple(join(root.directory, name) + "/" for name in ("patches", ".yarn/patches", ".yarn/releases"))
        for package in packages:
            specs = [
                str(spec)
                for key in package.manifest
                if key.endswith("ependencies")
                for spec in table(package.manifest, key).values()
            ]
            local = [join(package.directory, spec[5:]) for spec in specs if spec.startswith("file:")]
            named |= {*local, *(join(path, "package.json") for path in local)}
        return tuple(path for path in self._files.paths() if path in named or path.startswith(folders))


@once_per_files
def _locked_programs(files: Files, directory: str) -> set[str]:
    locked = table(read_json(files, join(directory, "package-lock.json")), "packages")
    return {name for path, entry in locked.items() if path.count("node_modules") == 1 for name in table(entry, "bin")}


def _own_install(call: Call, root: Package, locked: bool) -> list[str]:
    command = written(call.typed)
    if call.program == "npm" and not locked and "ci" not in call.words:
        command += " --no-package-lock"
    if call.directory != root.directory:
        command = f"(cd {shlex.quote(relative(call.directory, root.directory))} && {command})"
    return [*exports(call.environment), command]


def _lifecycle(package: Package) -> list[SetupStep]:
    """A package's own install scripts build from its sources into the tree, so a cached install lacks their work."""
    return [
        SetupStep(command=f"npm run {name}", directory=package.directory)
        for name in ("install", "postinstall", "prepare")
        if name in package.scripts and not _ONLY_GIT_HOOKS.search(package.scripts[name])
    ]


def _uses_packages(call: Call) -> bool:
    """Whether a program that no package declares is likely to load some."""
    if call.program in MANAGERS:
        return not call.is_wrapper and bool(manager_options(call).operands)
    foreign = call.program in (*_UTILITIES, *python_linters(), *NEED_THE_PROJECT)
    in_script = "npm" in call.through and not (call.is_wrapper or foreign)
    return in_script or call.program == "node" or call.source is Source.NPM or "node_modules/" in call.words[0]
