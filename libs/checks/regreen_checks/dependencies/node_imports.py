"""Declares a Node package that the project imports and does not list."""

import re
from dataclasses import replace

from regreen_checks.dependencies.mender.job import Addition, Job
from regreen_checks.dependencies.mender.published import NPM_NAME
from regreen_checks.dependencies.mender.ranges import is_range
from regreen_checks.dependencies.names import NODE_STANDARD, is_slip
from regreen_checks.dependencies.projects import locked_version, node_job, sections_of
from regreen_checks.dependencies.scene import Scene, are_for_development, text_of
from regreen_checks.dependencies.shipping import as_fix
from regreen_checks.documents import join, parent
from regreen_checks.fix import Fix, as_typed
from regreen_checks.packages import all_packages, packages_around
from regreen_logs.diagnosis import Cause
from regreen_repo.files import Files, read_text

_MISSING = re.compile(
    r"(?:Cannot find (?:module|package)|Can't resolve|Could not resolve|[Ff]ailed to resolve import"
    r"""|Unable to resolve path to module) ['"]((?:@[\w.-]+/)?\w[\w.-]*)(?:/[^'"\s]*)?['"]"""
    r"|tried to access ((?:@[\w.-]+/)?\w[\w.-]*), but it isn't declared"
)
_SOURCE = re.compile(r"\.([cm]?[jt]sx?|vue|svelte|astro)$")
_ALIASES = re.compile(r"(^|/)([jt]sconfig[\w.]*\.json|(vite|vitest|webpack|jest|babel)\.config\.\w+)$")
_COMMANDS = {"npm": "npm install", "pnpm": "pnpm add", "yarn": "yarn add"}


def applies(cause: Cause) -> bool:
    return bool(_packages(cause))


def fix(scene: Scene) -> Fix | None:
    job, additions = None, []
    for name in _packages(scene.cause):
        for directory, importers in _importers(scene.files, name).items():
            own = node_job(scene, directory)
            if own and own.manifests == (job or own).manifests and (addition := _addition(scene, own, name, importers)):
                job = own
                additions.append(addition)
    if not job:
        return None
    add = _COMMANDS[job.locks[0].manager if job.locks else "npm"]
    typed = [
        (f"{add} {'-D ' * (section != 'dependencies')}{each.name}", parent(path))
        for each in additions
        for path, section in each.places
    ]
    names = " and ".join(list(dict.fromkeys(each.name for each in additions))[:3])
    return as_fix(scene, [replace(job, additions=additions)], f"declare {names}", as_typed(typed))


def _packages(cause: Cause) -> list[str]:
    named = dict.fromkeys("".join(groups) for groups in _MISSING.findall(text_of(cause)))
    return [name for name in named if NPM_NAME.fullmatch(name) and name == name.lower() and name not in NODE_STANDARD]


def _importers(files: Files, name: str) -> dict[str, list[str]]:
    """The files that import it, by the folder of their package, where no package around them declares it."""
    imports = re.compile(rf"""\b(from|import|require)\s*\(?\s*['"]{re.escape(name)}(/[^'"\s]*)?['"]""")
    found: dict[str, list[str]] = {}
    for path in filter(_SOURCE.search, files.paths()):
        if "node_modules/" not in path and name in (text := read_text(files, path)) and imports.search(text):
            # A package.json with no name and no dependencies only sets the folder's type of module.
            around = [
                each for each in packages_around(files, parent(path)) if "name" in each.manifest or each.dependencies
            ]
            around = around or packages_around(files, parent(path))
            if around and not any(name in package.dependencies for package in around):
                found.setdefault(around[0].directory, []).append(path)
    return found


def _addition(scene: Scene, job: Job, name: str, importers: list[str]) -> Addition | None:
    files = scene.files
    paths = [path for path in files.paths() if "node_modules/" not in path]
    sources = set(filter(_SOURCE.search, paths)).difference(importers)
    own = {part for path in sources for part in _SOURCE.sub("", path).split("/")}
    own |= {str(package.manifest.get("name")) for package in all_packages(files)}
    alias = re.compile(rf"""['"^]({re.escape(name)}|{re.escape(name.partition("/")[0])}/[*(].*?)['"$]*\s*:""")
    if name in own or any(alias.search(read_text(files, path)) for path in paths if _ALIASES.search(path)):
        return None
    entries = [entry for section in sections_of(files, job) for entry in section.entries]
    version = locked_version(files, job, name)
    spec = next(
        (
            each.spec
            for each in entries
            if each.name == name and (is_range(each.spec) or each.spec.startswith("catalog:"))
        ),
        "",
    )
    if not (version or spec) and is_slip(name, [*own, *NODE_STANDARD, *(entry.name for entry in entries)]):
        return None
    section = "devDependencies" if are_for_development(importers, job.directory) else "dependencies"
    required = re.compile(rf"""\brequire\s*\(\s*['"]{re.escape(name)}""")
    commonjs = any(required.search(read_text(files, path)) for path in importers)
    return Addition(
        name, [[join(job.directory, "package.json"), section]], spec=spec, version=version, commonjs=commonjs
    )
