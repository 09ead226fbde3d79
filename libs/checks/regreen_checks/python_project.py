"""The virtual environment in which a project's own code runs."""

import re
import shlex
from collections.abc import Callable, Sequence

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from regreen_checks.calls import Call
from regreen_checks.documents import join, parent, table
from regreen_checks.launchers import Source
from regreen_checks.preparation import HOME, exports
from regreen_checks.programs import NEED_THE_PROJECT, python_linters
from regreen_checks.requirements import MAIN, MANIFESTS, Declared, Project, exact_version, parse, read_requirements
from regreen_checks.shell import Options, options, written
from regreen_events.checks import SetupStep
from regreen_repo.files import Files, paths_ending, paths_named, read_text

ENVIRONMENT = f"{HOME}/python"
NEW_ENVIRONMENT = f"python3 -m venv {ENVIRONMENT}"

_PIP = f"{ENVIRONMENT}/bin/python -m pip install --quiet"
_FILE_OPTIONS = ("-r", "--requirement", "-c", "--constraint")
_BUILDS_INTO_THE_TREE = re.compile(r"version[-_]file|write_to|ext[-_]modules|maturin|meson|scikit.build|cffi_modules")
_GROUPS_FOR = {"mypy": "typ|mypy", "pyright": "typ|pyright", "sphinx-build": "doc", "mkdocs": "doc", "pylint": "lint"}


def project_steps(
    declared: Declared, users: Sequence[Call], is_usable: Callable[[Requirement], bool], insist: bool
) -> list[SetupStep]:
    """Installs what the project declares for these programs. Nothing, if the caller's own programs will do."""
    project = declared.project
    wanted = _wanted(declared, users)
    undeclared = "install_requires" in read_text(project.files, join(project.directory, "setup.py"))
    programs = [Requirement(call.program) for call in users if call.program in NEED_THE_PROJECT[1:]]
    # The caller's Python may hold a package that the project forgot to declare.
    isolated = declared.locked or any(call.source is Source.PROJECT for call in users)
    if not (insist or undeclared or isolated) and all(
        each.name in NEED_THE_PROJECT and is_usable(each) for each in wanted
    ):
        return []
    wanted += [each for each in programs if each.name != "sphinx-build" and all(each.name != w.name for w in wanted)]
    lines, arguments = [NEW_ENVIRONMENT], shlex.join(sorted(set(map(str, wanted))))
    if declared.locked:
        lines.append(f"printf '%s\\n' {shlex.join(map(str, declared.locked))} > {ENVIRONMENT}/locked.txt")
        arguments += f" --constraint {ENVIRONMENT}/locked.txt"
    folders = _workspace_members(project)
    if project.installable:
        folders.append(project.directory)
    else:
        site = f"$({ENVIRONMENT}/bin/python -c 'import site; print(site.getsitepackages()[0])')"
        folder = f'"$PWD"/{shlex.quote(project.directory)}'
        lines.append(f"printf '%s\\n' {folder}/src {folder} > \"{site}/project.pth\"")
    arguments += "".join(f" --editable {shlex.quote(f'./{folder}')}" for folder in folders)
    if wanted or folders:
        lines.append(f"{_PIP} {arguments.strip()}")
    inputs = manifests(project.files) if folders else ()
    return [SetupStep(command="\n".join(lines), inputs=inputs, keeps=(ENVIRONMENT,)), *_rebuild(project)]


def explicit_install(files: Files, installs: Sequence[Call]) -> list[SetupStep]:
    """Runs the command's own installs, all into our environment."""
    lines = [
        NEW_ENVIRONMENT,
        f'export VIRTUAL_ENV="$PWD/{ENVIRONMENT}" UV_LINK_MODE=copy UV_PYTHON_DOWNLOADS=never',
        'export UV_PROJECT_ENVIRONMENT="$VIRTUAL_ENV" PATH="$VIRTUAL_ENV/bin:$PATH"',
    ]
    named: list[str] = []
    rebuilds: list[SetupStep] = []
    for call in installs:
        listed = _listed_files(call)
        if call.conditional and any(files.read(path) is None for path in listed):
            continue
        named += [path for each in listed for path in read_requirements(files, each)]
        own = [*exports(call.environment), f"cd ./{shlex.quote(call.directory)}", written(_editable(call))]
        lines.append(f"({' && '.join(own)})")
        for folder in _local_projects(call) if "pip" in call.words[:2] or call.program == "pip" else ["."]:
            rebuilds += _rebuild(Project(files, join(call.directory, folder.partition("[")[0])))
    step = SetupStep(command="\n".join(lines), inputs=manifests(files, *named), keeps=(ENVIRONMENT,))
    return [step, *dict.fromkeys(rebuilds)]


def asks_only_for(call: Call, names: Sequence[str]) -> bool:
    operands = _pip_options(call).operands[1:]
    wanted = [each.name for each in parse(operands)]
    return call.program == "pip" and not _listed_files(call) and 0 < len(operands) == sum(map(names.count, wanted))


def installed_by(call: Call, declared: Declared) -> set[str]:
    """The names of the packages that an install command asks for."""
    given, files = _pip_options(call), declared.project.files
    found = parse(given.operands[1:])
    found += [each for path in _listed_files(call) for file in read_requirements(files, path).values() for each in file]
    groups = given.values("--group") + [x for word in _local_projects(call) for x in re.split(r"[\[,\]]", word)[1:]]
    whole = call.program != "pip" and "pip" not in call.words
    found += [each for name, group in declared.project.groups.items() if whole or name in groups for each in group]
    return {each.name for each in found}


def manifests(files: Files, *more: str) -> tuple[str, ...]:
    """The files that can change what an install yields."""
    names = (*MANIFESTS, *more)
    return tuple(
        path
        for path in paths_ending(files, ".txt", *names)
        if path in more or path.rpartition("/")[2] in names or re.search(r"(requirements|constraints).*\.txt$", path)
    )


def _wanted(declared: Declared, users: Sequence[Call]) -> list[Requirement]:
    """The project's own requirements, and those of the groups that serve these programs."""
    project = declared.project
    launches = [call.launch for call in users if call.launch and call.launch.source is Source.PROJECT]
    asked = {group for launch in launches for group in launch.groups}
    purposes = "|".join({_GROUPS_FOR.get(call.program, "test") for call in users})
    groups = project.groups
    chosen = [name for name in groups if re.search(purposes, name) or name in asked or "*" in asked]
    # Files such as tests-min.txt and tests.txt are alternatives, not parts.
    chosen = [name for name in chosen if name in asked or not re.search(r"min|old|lowest|extra|integration", name)]
    programs = {call.program for call in users} - {"python"}
    for program in programs - {each.name for name in [MAIN, *chosen] for each in groups.get(name, [])}:
        chosen += [name for name in groups if any(each.name == program for each in groups[name])][:1]
    chosen = chosen or [name for name in groups if "dev" in name]
    wanted = [each for name in [MAIN, *chosen] for each in groups.get(name, [])]
    wanted += [each for own in wanted if own.name == project.name for x in own.extras for each in groups.get(x, [])]
    wanted += parse(package for launch in launches for package in launch.packages)
    wanted += [each for name in programs - {each.name for each in wanted} if (each := declared.requirement(name))]
    local = {project.name, *(Project(project.files, folder).name for folder in _workspace_members(project))}
    pins: dict[str, str | None] = {each.name: exact_version(each.specifier) for each in declared.locked}
    return [
        each
        for each in wanted
        if each.name not in (*local, *python_linters())
        # Of two pins for one package, the first holds.
        and (not (pin := exact_version(each.specifier)) or pins.setdefault(each.name, pin) == pin)
    ]


def _workspace_members(project: Project) -> list[str]:
    """The folders of the repository's other projects that this one depends on."""
    names = set(map(canonicalize_name, table(project.pyproject, "tool", "uv", "sources"))) - {project.name}
    folders = map(parent, paths_named(project.files, "pyproject.toml") if names else ())
    return [folder for folder in folders if Project(project.files, folder).name in names]


def _rebuild(project: Project) -> list[SetupStep]:
    """A build that writes into the tree, such as a version file or an extension, is not in the cached environment."""
    text = "".join(read_text(project.files, join(project.directory, name)) for name in ("pyproject.toml", "setup.py"))
    if not (project.installable and _BUILDS_INTO_THE_TREE.search(text)):
        return []
    pip = f"{ENVIRONMENT}/bin/python -m ensurepip >/dev/null\n{_PIP}"
    return [SetupStep(command=f"{pip} --no-deps --editable {shlex.quote('./' + project.directory)}")]


def _pip_options(call: Call) -> Options:
    return options(call.arguments, (*_FILE_OPTIONS, "--group", "-i", "--index-url", "--extra-index-url", "-f"))


def _listed_files(call: Call) -> list[str]:
    given = _pip_options(call)
    attached = [name[2:] for name, _ in given.given if name.startswith("-r") and name != "-r"]
    synced = given.operands[2:] if given.operands[:2] == ["pip", "sync"] else []
    return [join(call.directory, path) for path in (*given.values(*_FILE_OPTIONS), *attached, *synced)]


def _local_projects(call: Call) -> list[str]:
    return [word for word in _pip_options(call).operands if re.fullmatch(r"\.\.?(/[^.\[]*)?(\[.*\])?", word)]


def _editable(call: Call) -> list[str]:
    """The install, with the project linked and not copied, since a cached copy would go stale."""
    words: list[str] = ["python", "-m", "pip"] if call.program == "pip" else [call.program]
    for word in call.arguments:
        if word in _local_projects(call) and words[-1] not in ("-e", "--editable") and "pip" in words:
            words.append("--editable")
        if word not in ("--user", "--system", "--no-editable"):
            words.append(word)
    return words
