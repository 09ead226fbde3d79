"""Makes the check that runs a declared command as the CI ran it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from regreen_checks.building import check_for
from regreen_checks.calls import Call, trace
from regreen_checks.declared import Declaration, earlier_builds, earlier_installs
from regreen_checks.documents import join
from regreen_checks.images import Images, machine_in
from regreen_checks.installs import Install, install_kind
from regreen_checks.machine import Machine
from regreen_checks.narrowing import reads_only_source, real_work
from regreen_checks.obstacles import LANGUAGES, lacking_toolchains, obstacle_to
from regreen_checks.packages import packages_around
from regreen_checks.versions import logged_version
from regreen_config.checks import StatedCheck
from regreen_config.globs import matches
from regreen_events.checks import Check, SetupStep
from regreen_repo.files import Files

_NO_SCRIPTS = "export npm_config_ignore_scripts=true YARN_IGNORE_SCRIPTS=true"


@dataclass(frozen=True)
class FailedJob:
    """What the CI tells of a job. All of it is outside text, which only selects."""

    name: str = ""
    """None is known for a log that came by itself."""
    step: str | None = None
    log: bytes = b""
    siblings_passed: bool = False
    machine: Machine = field(default_factory=Machine)
    images: Images = field(default_factory=Images)


def stated_check(files: Files, stated: Mapping[str, StatedCheck], job: FailedJob, family: str) -> Check | None:
    """The first of the policy's checks that is for this job. It is taken at its word, so nothing is an obstacle."""
    for name, each in stated.items():
        if any(shown.lower() == name.lower() or matches(shown, each.jobs) for shown in (job.name, family)):
            image = job.images.choose(None)
            if each.setup is None:
                has, logged = (machine_in(image, None) if image else job.machine).has, partial(logged_version, job.log)
                check = check_for(files, each.run, each.directory, each.env, on_path=has, version_in_ci=logged)
                return check.model_copy(update={"image": image})
            steps = (SetupStep(command=line, directory=each.directory) for line in each.setup)
            folders = (join(each.directory, name) for name in (".venv/bin", "node_modules/.bin"))
            return Check(
                command=each.run,
                directory=each.directory,
                environment=each.env,
                setup=tuple(steps),
                tool_folders=tuple(folders),
                image=image,
            )
    return None


def reproduction(files: Files, declared: Declaration, job: FailedJob, whole: Declaration | None = None) -> Check:
    """`whole` is the command that `declared` was cut from."""
    if image := job.images.choose(declared.job):
        job = replace(job, machine=machine_in(image, declared.job))
    calls = trace(files, declared.command, declared.directory, declared.environment).calls
    source_only = all(map(reads_only_source, real_work(calls)))
    earlier = earlier_installs(files, declared)
    if whole:
        inside = trace(files, whole.command, whole.directory, whole.environment).calls
        earlier += [call for call in inside if install_kind(call) and not call.tox_environment]
        # A linter's version is in the log or the manifests, and it needs none of the project's packages.
        earlier = [call for call in earlier if install_kind(call) not in (Install.PYTHON, Install.SYSTEM)]
    check = check_for(
        files,
        declared.command,
        declared.directory,
        declared.environment,
        earlier=earlier,
        builds=[] if source_only and (whole or not _uses_types(calls)) else earlier_builds(files, declared),
        on_path=job.machine.has,
        version_in_ci=partial(logged_version, job.log),
        python=_other_python(declared, job.machine) if not source_only or _runs_on_python(calls) else None,
    ).model_copy(update={"image": image})
    if whole:
        check = _as_part(files, check, whole, calls)
    if declared.job and not source_only:
        lacking = lacking_toolchains(declared.job, job.machine).items()
        others = [
            f"It ran on {LANGUAGES[language]} {here}, where the job has {version}."
            for language, version in lacking
            if (here := job.machine.version(language))
        ]
        check = check.model_copy(update={"caveats": (*check.caveats, *others)})
    obstacle = obstacle_to(check, declared, calls, job.machine, job.siblings_passed) if job.name else None
    return check.model_copy(update={"obstacle": obstacle})


def _uses_types(calls: Sequence[Call]) -> bool:
    """Some of eslint's rules read what a build makes."""
    return any(call.program == "eslint" for call in calls)


def _runs_on_python(calls: Sequence[Call]) -> bool:
    """These parse with the interpreter's own grammar, or ask for one version of it."""
    return any(call.program in ("flake8", "pyflakes", "pre-commit", "tox") for call in calls)


def _other_python(declared: Declaration, machine: Machine) -> str | None:
    wanted = declared.job.toolchains.get("python") if declared.job else None
    return wanted if wanted and wanted != machine.version("python") and machine.has_python(wanted) else None


def _as_part(files: Files, check: Check, whole: Declaration, calls: Sequence[Call]) -> Check:
    steps = list(check.setup)
    if not _uses_types(calls):  # A package's install scripts often build it.
        steps = [
            step.model_copy(update={"command": f"{_NO_SCRIPTS}\n{step.command}"})
            if any(keep.endswith("node_modules") for keep in step.keeps)
            else step
            for step in steps
            if not re.fullmatch(r"npm run (install|postinstall|prepare)", step.command)
        ]
    around = [package for call in calls for package in packages_around(files, call.directory)]
    folders = [*check.tool_folders, *(join(package.directory, "node_modules/.bin") for package in around)]
    shown = whole.command if "\n" not in whole.command else f"{whole.command.splitlines()[0]} ..."
    caveat = f"It is only the part of `{shown[:120]}` that checks the failing files' style. The rest was not run."
    return check.model_copy(
        update={"setup": tuple(steps), "tool_folders": tuple(dict.fromkeys(folders)), "caveats": (caveat,)}
    )
