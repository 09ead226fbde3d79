"""Turns a job into a fix: a command that runs the mender, and the set-up that puts it and its tools in the sandbox."""

import base64
import io
import shlex
import zipfile
from collections.abc import Sequence
from functools import cache
from importlib.resources import files as package_files

from packaging.requirements import Requirement

from regreen_checks.building import check_for, version_on_path
from regreen_checks.dependencies import mender
from regreen_checks.dependencies.lock_checks import LOCK_CHECKS
from regreen_checks.dependencies.mender.job import NPM, Job
from regreen_checks.dependencies.projects import MANAGERS
from regreen_checks.dependencies.scene import Scene
from regreen_checks.fix import Fix, as_typed
from regreen_checks.preparation import HOME, tool_environment
from regreen_events.checks import SetupStep

_PROGRAM = f"{HOME}/mender.pyz"
_ENVIRONMENT = f"{HOME}/package-managers"


def as_fix(scene: Scene, jobs: Sequence[Job], description: str, by_hand: str = "") -> Fix:
    """`by_hand` is the package managers' own commands, unless it is given."""
    locks = [(job, lock) for job in jobs for lock in job.locks]
    setup = [SetupStep(command=f"mkdir -p {HOME} && echo {_archive()} | base64 -d > {_PROGRAM}")]
    folders: list[str] = []
    for job, lock in locks:
        if job.registry == NPM:
            own = check_for(scene.files, shlex.join(LOCK_CHECKS[lock.manager]), lock.directory)
            setup += own.setup
            folders += own.tool_folders
    tools = {tool(scene.files, lock) for _, lock in locks if (tool := MANAGERS[lock.manager].python_tool)}
    if missing := sorted(tool for tool in tools if not _is_on_path(Requirement(tool))):
        setup.append(
            SetupStep(command=tool_environment(_ENVIRONMENT, ["--no-compile", *missing]), keeps=(_ENVIRONMENT,))
        )
        folders.append(f"{_ENVIRONMENT}/bin")
    check = scene.check.model_copy(
        update={
            "command": "\n".join(f"python3 -I {_PROGRAM} \\\n  {shlex.quote(job.dumps())}" for job in jobs),
            "directory": ".",
            "setup": tuple(dict.fromkeys(setup)),
            "tool_folders": tuple(dict.fromkeys(folders)),
            "installs": True,
            # That set-up rests on this machine's Python and Node, and a job's image may have only one of them.
            "image": None if all(MANAGERS[lock.manager].registry for _, lock in locks) else scene.check.image,
        }
    )
    paths = [path for job in jobs for path in job.manifests]
    paths += [path for _, lock in locks for path in (lock.path, *lock.also_writes) if path]
    vendors = [lock for _, lock in locks if "vendor" in lock.then]
    typed = [
        (" && ".join(map(shlex.join, [lock.command, *([lock.then] if lock in vendors else [])])), lock.directory)
        for _, lock in locks
    ]
    return Fix(check, tuple(dict.fromkeys(paths)), description, by_hand or as_typed(typed), any_file=bool(vendors))


def _is_on_path(tool: Requirement) -> bool:
    version = version_on_path(tool.name)
    return version is not None and not tool.extras and tool.specifier.contains(version, prereleases=True)


@cache
def _archive() -> str:
    """The mender's sources as a zip file that Python runs, in base 64."""
    package = mender.__name__.split(".")
    sources = {"/".join([*package[:depth], "__init__.py"]): b"" for depth in (1, 2)}
    sources["__main__.py"] = f"from {mender.__name__}.main import main\nmain()\n".encode()
    for file in package_files(mender).iterdir():
        if file.name.endswith(".py"):
            sources["/".join([*package, file.name])] = file.read_bytes()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, source in sorted(sources.items()):
            archive.writestr(zipfile.ZipInfo(name), source, zipfile.ZIP_DEFLATED)
    return base64.b64encode(buffer.getvalue()).decode()
