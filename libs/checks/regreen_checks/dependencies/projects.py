"""The manifests and lock files that belong together, as a job for the mender."""

import re
from dataclasses import replace

from regreen_checks.dependencies.managers import cargo, go, npm, pip_tools, pnpm, poetry, uv, yarn
from regreen_checks.dependencies.managers.manager import Manager
from regreen_checks.dependencies.mender.job import NPM, PYPI, Job
from regreen_checks.dependencies.mender.locked import is_compiled, locked_versions
from regreen_checks.dependencies.mender.manifest import Section, decoded
from regreen_checks.dependencies.mender.ranges import floor, order
from regreen_checks.dependencies.mender.sections import canonical, sections
from regreen_checks.dependencies.scene import Scene
from regreen_checks.documents import exists, items, join, parent, read_toml, table, upwards
from regreen_checks.packages import install_root, manager_of, members, packages_around
from regreen_checks.requirements import Project
from regreen_repo.files import Files, paths_ending, read_text

MANAGERS: dict[str, Manager] = {
    "npm": npm.MANAGER,
    "pnpm": pnpm.MANAGER,
    "yarn": yarn.MANAGER,
    "uv": uv.MANAGER,
    "poetry": poetry.MANAGER,
    "pip-tools": pip_tools.MANAGER,
    "go": go.MANAGER,
    "cargo": cargo.MANAGER,
}

_PYTHON_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.(py|cfg)|tox\.ini"
    r"|((tests?|ci|dev|tools|docs?)/)?([\w.-]*(requirements|constraints)[\w.-]*|requirements/[\w.-]+)\.(txt|in)"
)
_INDEX = re.compile(r"(?m)^(--index-url|-i|--extra-index-url)[ =]+(https?://\S+)")


def node_job(scene: Scene, directory: str, manager: str | None = None) -> Job | None:
    """For the workspace that holds this folder."""
    if not (around := packages_around(scene.files, directory)):
        return None
    root = install_root(scene.files, around[0])
    packages = [root, *members(scene.files, root)]
    manifests = [join(each.directory, "package.json") for each in packages]
    local = [name for each in packages if isinstance(name := each.manifest.get("name"), str)]
    called = [call.program for call in scene.calls if call.program in ("pnpm", "yarn", "npm")]
    names = [name for name in (manager, *called, manager_of(scene.files, root)) if name]
    locks = next(filter(None, (MANAGERS[name].locks(scene.files, directory, scene.calls) for name in names)), [])
    if not locks and names[0] == "npm":
        locks = [npm.trial(root.directory, scene.calls)]
    return Job(NPM, manifests, locks, local=local, updated=scene.updated, directory=around[0].directory)


def python_job(scene: Scene, directory: str) -> Job | None:
    """For the nearest project around this folder, with the other members of its uv workspace."""
    files = scene.files
    root = next((folder for folder in upwards(directory) if _is_python_project(files, folder)), None)
    if root is None:
        return None
    locks = [lock for name in ("uv", "poetry") for lock in MANAGERS[name].locks(files, root, scene.calls)]
    locks = [lock for lock in locks if lock.directory == root or root in _uv_members(files, lock.path)]
    folders = dict.fromkeys([root, *(each for lock in locks for each in _uv_members(files, lock.path))])
    manifests = [path for folder in folders for path in _python_manifests(files, folder)]
    compiled = MANAGERS["pip-tools"].locks(files, root, scene.calls)
    manifests += [
        path
        for lock in compiled
        for path in lock.inputs or ()
        if path.endswith(".in") and path not in manifests and files.read(path) is not None
    ]
    written = {*manifests, *(lock.path for lock in locks)}
    locks = [replace(lock, inputs=[path for path in manifests if path.endswith(".toml")]) for lock in locks]
    locks += [lock for lock in compiled if written & set(lock.inputs or ())]
    return Job(
        PYPI,
        list(dict.fromkeys(manifests)),
        locks,
        local=sorted({name for folder in folders for name in _local_names(Project(files, folder))}),
        updated=scene.updated,
        index_options=_index_options(files, manifests),
        oldest_python=_oldest_python(files, root),
        directory=root,
    )


def sections_of(files: Files, job: Job) -> list[Section]:
    return [section for path in job.manifests for section in sections(path, decoded(files.read(path) or b""))]


def declared_names(files: Files, job: Job) -> set[str]:
    return {entry.name for section in sections_of(files, job) for entry in section.entries}


def locked_version(files: Files, job: Job, name: str) -> str:
    """The highest that the job's lock files hold, or nothing."""
    held = (locked_versions(lock.path, read_text(files, lock.path)) for lock in job.locks if lock.path)
    return max((version for versions in held for version in versions.get(name, ())), key=order, default="")


def _is_python_project(files: Files, folder: str) -> bool:
    """A folder of tests or docs with its own requirements belongs to the project around it."""
    if folder != "." and re.fullmatch(r"requirements|tests?|ci|dev|tools|docs?", folder.rpartition("/")[2]):
        return False
    found = Job(manifests=_python_manifests(files, folder))
    return bool(sections_of(files, found)) or exists(files, folder, "uv.lock")


def _python_manifests(files: Files, folder: str) -> list[str]:
    start = "" if folder == "." else f"{folder}/"
    likely = paths_ending(files, ".toml", "setup.py", ".cfg", ".ini", ".txt", ".in")
    paths = [path for path in likely if path.startswith(start) and _PYTHON_MANIFEST.fullmatch(path, len(start))]
    return [path for path in paths if not (path.endswith(".txt") and is_compiled(read_text(files, path)))]


def _local_names(project: Project) -> list[str]:
    sources = table(project.pyproject, "tool", "uv", "sources")
    return [project.name, *(canonical(name) for name, source in sources.items() if "index" not in table(source))]


def _uv_members(files: Files, lock: str) -> list[str]:
    local = re.findall(r'(?m)^source = \{ (?:editable|virtual) = "([^"]+)"', read_text(files, lock))
    folders = [join(parent(lock), folder) for folder in local]
    return [parent(lock), *(folder for folder in folders if not folder.startswith(("/", "..")))]


def _index_options(files: Files, manifests: list[str]) -> list[str]:
    found: list[str] = []
    for path in manifests:
        if path.endswith(".toml"):
            tool = table(read_toml(files, path), "tool")
            indexes = [
                (each, each.get("default") is True) for each in map(table, items(table(tool, "uv").get("index")))
            ]
            sources = map(table, items(table(tool, "poetry").get("source")))
            indexes += [(each, each.get("priority", "primary") in ("primary", "default")) for each in sources]
            for index, replaces_the_public_one in (each for each in indexes if "url" in each[0]):
                is_first = replaces_the_public_one and not any(each.startswith("--index-url") for each in found)
                found.append(f"--{'' if is_first else 'extra-'}index-url={index['url']}")
        else:
            stated = _INDEX.findall(read_text(files, path))
            found += [f"{'--index-url' if option == '-i' else option}={url}" for option, url in stated]
    return list(dict.fromkeys(found))


def _oldest_python(files: Files, root: str) -> str:
    pyproject = Project(files, root).pyproject
    stated = table(pyproject, "project").get("requires-python") or table(
        pyproject, "tool", "poetry", "dependencies"
    ).get("python")
    older = re.search(
        r"python_requires\s*=\W*?([>~]=[ \d.]+)",
        "".join(read_text(files, join(root, name)) for name in ("setup.cfg", "setup.py")),
    )
    lowest = floor(str(stated or (older[1] if older else "")))
    return lowest[2] if lowest and lowest[2].startswith("3.") else ""
