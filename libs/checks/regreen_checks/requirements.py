"""The Python packages that a repository declares. Only names, extras, versions and markers get through."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from regreen_checks.documents import (
    Table,
    exists,
    items,
    join,
    parent,
    read_ini,
    read_toml,
    read_yaml,
    strings,
    table,
    upwards,
)
from regreen_checks.pipelines import definitions
from regreen_checks.toxfiles import ToxFile
from regreen_repo.files import Files, once_per_files, paths_ending, read_text

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "uv.lock", "poetry.lock", "pdm.lock", "Pipfile", "Pipfile.lock")
MAIN = ""
"""The group of what the project needs to run."""

_REQUIREMENTS_FILE = re.compile(r"(?:[\w-]+/)?(?:[\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.txt")
_PIP_INSTALL = re.compile(r"(?m)^[^#\n]*?\b(?:pip3?|pipx|uv tool) install ([^#;&|\n]*)")
_NOT_FROM_AN_INDEX = {"editable", "virtual", "git", "directory", "path", "reference"}
_ARCHIVE = re.compile(r"\.(whl|zip|tar|tgz|gz|bz2|xz|tbz|txz|tlz|lz|lzma)$")


def parse(lines: Iterable[str]) -> list[Requirement]:
    """Those lines that name a package of the index and apply to this machine."""
    found = []
    for line in lines:
        try:
            requirement = Requirement(re.split(r"(?:^|\s)(?:#|--)", line)[0].strip())
            applies = not requirement.marker or requirement.marker.evaluate()
        except (ValueError, KeyError):
            continue
        if applies and not requirement.url and not _ARCHIVE.search(requirement.name):
            requirement.name, requirement.marker = canonicalize_name(requirement.name), None
            found.append(requirement)
    return found


def exact_version(specifier: SpecifierSet) -> str | None:
    return next((each.version for each in specifier if each.operator == "==" and "*" not in each.version), None)


def read_requirements(files: Files, path: str) -> dict[str, list[Requirement]]:
    """A requirements file and those that it includes, by path."""
    found: dict[str, list[Requirement]] = {}
    waiting = [path]
    while waiting:
        if (path := waiting.pop()) not in found:
            text = read_text(files, path).replace("\\\n", " ")
            found[path] = parse(text.split("\n"))
            waiting += [join(parent(path), name) for name in re.findall(r"(?m)^(?:-r|--requirement)[ =]*(\S+)", text)]
    return found


@once_per_files
def _locked(files: Files, directory: str) -> list[Requirement]:
    """The lock file's versions, but for packages that it holds in several."""
    versions: dict[str, list[str]] = {}
    for name in ("uv.lock", "poetry.lock", "pdm.lock"):
        for package in map(table, items(read_toml(files, join(directory, name)).get("package"))):
            if not table(package, "source").keys() & _NOT_FROM_AN_INDEX:
                versions.setdefault(str(package.get("name")), []).append(str(package.get("version")))
    return parse(f"{name}=={found[0]}" for name, found in versions.items() if len(set(found)) == 1)


@dataclass(frozen=True)
class Project:
    """One folder's declarations."""

    files: Files
    directory: str

    @cached_property
    def pyproject(self) -> Table:
        return read_toml(self.files, join(self.directory, "pyproject.toml"))

    @cached_property
    def requirements_files(self) -> list[str]:
        """Relative to the folder."""
        start = "" if self.directory == "." else f"{self.directory}/"
        names = (path.removeprefix(start) for path in paths_ending(self.files, ".txt") if path.startswith(start))
        return [
            name
            for name in names
            if _REQUIREMENTS_FILE.fullmatch(name) and re.match(r"[^/]+$|(requirements|tests?|ci|dev|tools)/", name)
        ]

    @cached_property
    def groups(self) -> dict[str, list[Requirement]]:
        """Requirements under the name of their file, group or extra."""
        groups: dict[str, list[Requirement]] = {}
        for name in self.requirements_files:
            listed = read_requirements(self.files, join(self.directory, name)).values()
            groups[MAIN if name == "requirements.txt" else name] = [each for file in listed for each in file]
        for name, lines in self._manifest_groups():
            groups.setdefault(name, []).extend(parse(lines))
        return groups

    @property
    def name(self) -> str:
        named = table(self.pyproject, "project") or table(self.pyproject, "tool", "poetry")
        return canonicalize_name(str(named.get("name", "")))

    @property
    def installable(self) -> bool:
        poetry = table(self.pyproject, "tool", "poetry")
        builds = "build-system" in self.pyproject or exists(self.files, self.directory, "setup.py")
        return builds and poetry.get("package-mode") is not False

    def mentions(self) -> Iterator[Requirement]:
        """Every statement about a version, the most binding first."""
        for tool, settings in table(self.pyproject, "tool").items():
            yield from _required_version(tool, table(settings))
        for name in ("ruff.toml", ".ruff.toml"):
            yield from _required_version("ruff", read_toml(self.files, join(self.directory, name)))
        yield from _locked(self.files, self.directory)
        yield from (each for group in self.groups.values() for each in group)
        toxfile = ToxFile(self.files, self.directory)
        yield from parse(line for name in [*toxfile.environments(), "py"] for line in toxfile.lines(name, "deps"))

    def _manifest_groups(self) -> Iterator[tuple[str, list[str]]]:
        project, tool = table(self.pyproject, "project"), table(self.pyproject, "tool")
        yield MAIN, strings(project.get("dependencies"))
        yield "dev", strings(table(tool, "uv").get("dev-dependencies"))
        for groups in (table(project, "optional-dependencies"), table(tool, "pdm", "dev-dependencies")):
            yield from ((name, strings(lines)) for name, lines in groups.items())
        groups = table(self.pyproject, "dependency-groups")
        yield from ((name, _with_included_groups(groups, name, set())) for name in groups)
        for name, settings in table(tool, "hatch", "envs").items():
            yield name, strings(table(settings).get("dependencies"))
        poetry = table(tool, "poetry")
        yield MAIN, _from_poetry(table(poetry, "dependencies"))
        yield "dev", _from_poetry(table(poetry, "dev-dependencies"))
        for name, group in table(poetry, "group").items():
            yield name, _from_poetry(table(group, "dependencies"))
        setup = read_ini(self.files, join(self.directory, "setup.cfg"))
        yield MAIN, table(setup, "options").get("install_requires", "").split("\n")
        yield from ((name, text.split("\n")) for name, text in table(setup, "options.extras_require").items())


class Declared:
    """What the repository says about Python packages, as seen from one folder."""

    def __init__(self, files: Files, directory: str) -> None:
        self._files = files
        self._projects = [Project(files, folder) for folder in upwards(directory)]

    @cached_property
    def project(self) -> Project:
        """The nearest project that declares anything."""
        declaring = (each for each in self._projects if any(each.groups.values()) or each.installable)
        return next(declaring, self._projects[-1])

    @cached_property
    def locked(self) -> list[Requirement]:
        return next(filter(None, (_locked(self._files, project.directory) for project in self._projects)), [])

    @cached_property
    def mentions(self) -> list[Requirement]:
        own = [each for project in self._projects for each in project.mentions()]
        return [*own, *parse(_pipeline_installs(self._files)), *parse(_hook_versions(self._files))]

    def is_required(self, name: str) -> bool:
        """Whether a manifest names it, and not just a pipeline or a hook."""
        return any(each.name == name for project in self._projects for each in project.mentions())

    def requirement(self, name: str) -> Requirement | None:
        """The first exact version that fits the ranges stated before it, or else those ranges."""
        mentions = [each for each in self.mentions if each.name == name]
        if not mentions:
            return None
        found = Requirement(name)
        found.extras = {extra for each in mentions for extra in each.extras}
        for each in mentions:
            if (version := exact_version(each.specifier)) and found.specifier.contains(version, prereleases=True):
                found.specifier = SpecifierSet(f"=={version}")
                break
            if not version and not has_upper_bound(found):
                found.specifier &= each.specifier
        return found


def has_upper_bound(requirement: Requirement) -> bool:
    return any(each.operator not in (">", ">=") for each in requirement.specifier)


def _required_version(tool: str, settings: Table) -> list[Requirement]:
    version = str(settings.get("required-version") or settings.get("required_version") or "")
    # Black takes a bare major version.
    bare = f"=={version}.*" if version.isdigit() else f"=={version}"
    return parse([tool + (bare if version[0].isdigit() else version)]) if version else []


def _with_included_groups(groups: Table, name: str, seen: set[str]) -> list[str]:
    if name in seen:
        return []
    seen.add(name)
    included = [str(table(item).get("include-group")) for item in items(groups.get(name))]
    return strings(groups.get(name)) + [line for each in included for line in _with_included_groups(groups, each, seen)]


def _from_poetry(dependencies: Table) -> list[str]:
    lines = []
    for name, value in dependencies.items():
        details = table(value)
        version = details.get("version", value)
        if name != "python" and isinstance(version, str) and not details.get("optional"):
            extras = ",".join(strings(details.get("extras")))
            lines.append(f"{name}[{extras}]{_poetry_range(version.strip())}; {details.get('markers', '')}".rstrip("; "))
    return lines


def _poetry_range(version: str) -> str:
    if not (match := re.fullmatch(r"([\^~])\s*(\d+(?:\.\d+)*)(\S*)", version)):
        return "" if version == "*" or "|" in version else re.sub(r"^(?=\d)", "==", version)
    parts = [int(part) for part in match[2].split(".")]
    first_nonzero = next((index for index, part in enumerate(parts) if part), len(parts) - 1)
    kept = first_nonzero if match[1] == "^" else min(1, len(parts) - 1)
    return f">={match[2]}{match[3]},<" + ".".join(map(str, [*parts[:kept], parts[kept] + 1]))


@once_per_files
def _pipeline_installs(files: Files) -> list[str]:
    texts = (read_text(files, path).replace("\\\n", " ") for path in definitions(files))
    lines = (line for text in texts if " install " in text for line in _PIP_INSTALL.findall(text))
    return list(dict.fromkeys(word.strip("'\"") for line in lines for word in line.split()))


def _hook_versions(files: Files) -> Iterator[str]:
    for repo in map(table, items(read_yaml(files, ".pre-commit-config.yaml").get("repos"))):
        name = str(repo.get("repo")).rstrip("/").rpartition("/")[2].removesuffix(".git")
        name = re.sub(r"^mirrors-|-pre-commit(-mirror)?$", "", name)
        version = re.fullmatch(r"v?(\d+(?:\.\w+)+)", str(repo.get("rev")))
        yield f"{name}=={version[1]}" if version else name
        for hook in items(repo.get("hooks")):
            yield from strings(table(hook).get("additional_dependencies"))
