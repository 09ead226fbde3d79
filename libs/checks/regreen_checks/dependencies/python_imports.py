"""Declares a Python package that the project imports and does not list."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from regreen_checks.dependencies.mender.job import Addition, Job
from regreen_checks.dependencies.mender.manifest import MAIN, Section
from regreen_checks.dependencies.mender.published import PYPI_NAME
from regreen_checks.dependencies.mender.sections import BUILD, canonical
from regreen_checks.dependencies.names import PYTHON_NAMESPACES, PYTHON_PACKAGES, PYTHON_STANDARD, is_slip
from regreen_checks.dependencies.projects import declared_names, locked_version, python_job, sections_of
from regreen_checks.dependencies.scene import Scene, are_for_development, text_of
from regreen_checks.dependencies.shipping import as_fix
from regreen_checks.documents import parent
from regreen_checks.fix import Fix
from regreen_logs.diagnosis import Cause
from regreen_repo.files import Files, paths_ending, read_text

_MISSING = re.compile(
    r"""(?:No module named|library stub for module named|Unable to import) ['"]([A-Za-z][\w.]{0,100})['"]"""
    r"""|Import "([A-Za-z][\w.]{0,100})" could not be resolved|'(\w{1,100})' imported but missing from""",
    re.ASCII,
)


def applies(cause: Cause) -> bool:
    return bool(_modules(cause))


def fix(scene: Scene) -> Fix | None:
    job, additions = None, {}
    for missing in _modules(scene.cause):
        for module, importers in _importers(scene.files, missing).items():
            first = next((path for path in importers if path in scene.named_paths), importers[0])
            own = python_job(scene, parent(first))
            if own and own == (job or own) and (addition := _addition(scene, own, module, importers)):
                job, additions[addition.name] = own, addition
    if not job:
        return None
    names = " and ".join(list(additions)[:3])
    by_hand = f"# add {names} to {next(iter(additions.values())).places[0][0]}".replace("\n", " ")
    return as_fix(scene, [replace(job, additions=list(additions.values()))], f"declare {names}", by_hand)


def places_for(scene: Scene, job: Job, for_development: bool) -> list[list[str]]:
    """The sections of the job's first project that the check installs and that suit the purpose."""
    project = job.directory
    found = [
        section
        for section in sections_of(scene.files, job)
        if section.name != BUILD
        and "constraints" not in section.path
        and (not section.path.endswith(".toml") or parent(section.path) == project)
    ]
    commands = " ".join(word for call in scene.calls for word in call.words)
    programs = {call.program for call in scene.calls} - {"python", "pip", "uv", "poetry", "tox"}

    def is_installed(section: Section) -> bool:
        name = re.sub(r"\.in$", ".txt", section.path.rpartition("/")[2])
        if name == "tox.ini":
            return any(call.tox_environment for call in scene.calls)
        return bool(re.search(rf"(?<![\w-]){re.escape(name if name.endswith('.txt') else section.name)}\b", commands))

    def rank(section: Section) -> tuple[bool, ...]:
        has_program = any(entry.name in programs for entry in section.entries)
        is_alternative = bool(re.search(r"min|old|lowest", section.name))
        return is_installed(section), not is_alternative, has_program, "test" in section.name

    def serves(section: Section) -> bool:
        return bool(
            re.search(r"test|dev", section.name + section.path) or any(e.name in programs for e in section.entries)
        )

    if for_development and (
        groups := [each for each in found if (each.name != MAIN or parent(each.path) != project) and serves(each)]
    ):
        best = max(groups, key=rank)
        return [[best.path, best.name]]
    main = [
        each for each in found if each.name == MAIN and not re.search(r"(^|/)(tests?|docs?|ci|dev|tools)/", each.path)
    ]
    stated = [each for each in main if each.entries]
    # A project's own list and a requirements file beside it are often kept alike.
    lists = {each.path.endswith((".txt", ".in")): each for each in reversed(stated or main[:1])}
    return [[each.path, each.name] for each in lists.values()]


def _modules(cause: Cause) -> list[str]:
    named = dict.fromkeys("".join(groups) for groups in _MISSING.findall(text_of(cause)))
    return [module for module in named if module.partition(".")[0] not in PYTHON_STANDARD]


def _importers(files: Files, missing: str) -> dict[str, list[str]]:
    """The files that import it, by the part of the name that one package provides."""
    found: dict[str, list[str]] = {}
    for path in paths_ending(files, ".py"):
        if missing.partition(".")[0] in (text := read_text(files, path)):
            imported = (name for name in _imports(text) if f"{name}.".startswith(f"{missing}."))
            for module in dict.fromkeys(map(_provided_part, imported)):
                found.setdefault(module, []).append(path)
    return found


def _provided_part(module: str) -> str:
    parts = module.split(".")
    return ".".join(parts[: 3 if parts[:2] == ["google", "cloud"] else 2 if parts[0] in PYTHON_NAMESPACES else 1])


def _imports(text: str) -> Iterator[str]:
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError):
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _addition(scene: Scene, job: Job, module: str, importers: list[str]) -> Addition | None:
    name, declared = canonical(PYTHON_PACKAGES.get(module, module)), declared_names(scene.files, job)
    sources = set(paths_ending(scene.files, ".py", ".pyi", ".pyx")).difference(importers)
    own = {part for path in sources for part in path.rpartition(".")[0].split("/")}
    own |= {part for path in importers for part in path.split("/")[:-1]}
    version = locked_version(scene.files, job, name)
    if not PYPI_NAME.fullmatch(name) or module in own or {name, canonical(module)} & declared:
        return None
    of_declared = [each for each, package in PYTHON_PACKAGES.items() if package in declared]
    if not version and is_slip(module, [*own, *PYTHON_STANDARD, *declared, *of_declared]):
        return None
    places = places_for(scene, job, are_for_development(importers, job.directory))
    return Addition(name, places, module, version=version) if places else None
