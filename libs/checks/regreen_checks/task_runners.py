"""What turbo, nx and lerna run in each package. Which packages are affected is theirs to know, so all count."""

import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from regreen_checks.documents import Table, items, join, parent, read_json, strings, table
from regreen_checks.packages import Package, all_packages, install_root, members, packages_around
from regreen_checks.shell import options, written
from regreen_repo.files import Files, paths_named

TASK_RUNNERS = ("turbo", "nx", "lerna")

_FILTERS = ("--filter", "-F", "--scope", "--projects", "-p")
_VALUED = (*_FILTERS, "--concurrency", "--cache-dir", "--base", "--head", "--exclude", "--ignore", "-c", "--since")
_EXECUTORS = {"eslint:lint": "eslint", "linter:eslint": "eslint", "jest:jest": "jest", "vite:test": "vitest run"}


def tasks(files: Files, program: str, arguments: Sequence[str], directory: str) -> Iterator[tuple[str, str]]:
    """Each task's folder and script."""
    around = packages_around(files, directory)
    if not around:
        return
    root, given = install_root(files, around[0]), options(arguments, _VALUED)
    filters = [each for value in given.values(*_FILTERS) for each in value.split(",")]
    if program == "nx":
        yield from _nx(files, root, given.operands, given.values("-t", "--target", "--targets"), filters)
        return
    packages = members(files, root)
    if program == "lerna":
        patterns = read_json(files, join(root.directory, "lerna.json")).get("packages", "packages/*")
        packages = packages or members(files, Package(root.directory, {"workspaces": strings(patterns)}))
    if program == "lerna" and given.operands[:1] == ["exec"]:
        script = written(given.passed_on or given.operands[1:])
        yield from ((each.directory, script) for each in packages if _is_chosen(each, filters))
        return
    rooted = table(read_json(files, join(root.directory, "turbo.json")), "tasks")
    for task in given.operands[given.operands[:1] == ["run"] :]:
        owner, _, name = task.rpartition("#")
        chosen = [each for each in packages if owner != "//" and _is_chosen(each, [owner] if owner else filters)]
        for package in [*chosen, *([root] if f"//#{name}" in rooted else [])]:
            if name in package.scripts:
                yield package.directory, f"{package.scripts[name]} {written(given.passed_on)}"


def _is_chosen(package: Package, filters: Sequence[str]) -> bool:
    """A filter by git history or by dependents may choose any package."""
    names = (str(package.manifest.get("name")), f"./{package.directory}")
    wanted = [each for each in filters if not each.startswith("!")]
    fits = ("..." in each or "[" in each or any(fnmatchcase(name, each) for name in names) for each in wanted)
    return not wanted or any(fits)


def _nx(
    files: Files, root: Package, words: list[str], flagged: list[str], filters: list[str]
) -> Iterator[tuple[str, str]]:
    verb, *rest = words or [""]
    if verb == "format:check":
        yield root.directory, "prettier --check ."
        return
    if verb in ("run-many", "affected"):
        targets = [each for value in (*flagged, *rest) for each in value.split(",")]
    elif verb == "run" and rest:
        name, _, target = rest[0].partition(":")
        targets, filters = [target], [name]
    else:
        targets, filters = [verb.removeprefix("affected:")], rest[:1]
    for project in _nx_projects(files, root):
        for target in targets if _is_chosen(project, filters) else ():
            if settings := table(project.manifest, "targets", target):
                yield from _nx_target(root, project, settings)
            elif target in project.scripts:
                yield project.directory, project.scripts[target]
            elif target == "lint" and "@nx/eslint" in root.dependencies:
                yield project.directory, "eslint ."


def _nx_projects(files: Files, root: Package) -> list[Package]:
    found = {each.directory: each.manifest | table(each.manifest, "nx") for each in all_packages(files)}
    for path in paths_named(files, "project.json"):
        found[parent(path)] = found.get(parent(path), {}) | read_json(files, path)
    return [Package(folder, manifest) for folder, manifest in found.items() if folder != root.directory]


def _nx_target(root: Package, project: Package, settings: Table) -> Iterator[tuple[str, str]]:
    given = table(settings, "options")

    def placed(text: object) -> str:
        return str(text).replace("{projectRoot}", project.directory).replace("{workspaceRoot}", ".")

    listed = [settings.get("command"), given.get("command"), given.get("commands")]
    for command in items(listed):
        yield join(root.directory, placed(given.get("cwd", "."))), placed(table(command).get("command", command))
    if program := _EXECUTORS.get(str(settings.get("executor")).rpartition("/")[2]):
        patterns = strings(given.get("lintFilePatterns")) or [project.directory]
        limit = [f"--max-warnings={given['maxWarnings']}"] if "maxWarnings" in given else []
        yield root.directory, f"{program} {shlex.join([*map(placed, patterns), *limit])}"
