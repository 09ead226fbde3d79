"""The commands that a repository declares and that are safe to run as checks."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from regreen_checks.actions import interpreted
from regreen_checks.calls import Call, trace
from regreen_checks.documents import parent, relative
from regreen_checks.installs import Install, install_kind
from regreen_checks.jobs import Job, Pipeline, Step
from regreen_checks.makefiles import NAMES, Makefile
from regreen_checks.narrowing import real_work
from regreen_checks.packages import MANAGERS, all_packages, install_root, manager_of
from regreen_checks.pipelines import definitions, is_jenkinsfile, legs, legs_shown_as, read_pipeline
from regreen_checks.programs import compares_tree, rewrites
from regreen_checks.releases import command_releases, name_releases
from regreen_checks.shell import ROOT, Shell, is_literal, within
from regreen_checks.toxfiles import ToxFile
from regreen_repo.files import Files, paths_named

_SECRET = re.compile(r"\$\{\{[^}]*\bsecrets\b(?!\.(GITHUB|GITEA|CODECOV|COVERALLS)_)")
_WORKSPACE = re.compile(r"\$(\{)?(?:GITHUB_WORKSPACE|CI_PROJECT_DIR|WORKSPACE)(?(1)\}|\b)")
_REPORT_FILE = re.compile(r"\$\{?GITHUB_(?:STEP_SUMMARY|OUTPUT|ENV|PATH)\b\}?")
_EXPORTED = re.compile(r"""(?m)^echo ["']?(\w+)=([^"'\n]*?)["']? *>> *"?\$\{?GITHUB_ENV""")
_BUILDS = re.compile(r"\b(build|compile|generate|codegen|configure)\b|^(cmake|tsc)\b|^make( -j\S*| all)*$")
_SECRET_VARIABLE = re.compile(r"\$\{?\w*(TOKEN|SECRET|PASSWORD|_KEY)")
_ONLY_IN_CI = re.compile(rf"\$\{{\{{|\$\{{?(GITHUB|GITEA|RUNNER|CI)_|{_SECRET_VARIABLE.pattern}")
_REWRITING = {"--fix", "--write", "--in-place", "--apply", "--update-snapshot", "--updateSnapshot", "--snapshot-update"}


@dataclass(frozen=True)
class Declaration:
    command: str
    directory: str
    source: str
    """The file that declares it."""
    environment: Mapping[str, str] = field(default_factory=dict)
    spellings: tuple[str, ...] = ()
    """Other ways in which a log may show it."""
    before: tuple[Step, ...] = ()
    """The steps of its job that come first."""
    job: Job | None = None
    in_job: bool = False
    """It is a step of the job that failed."""
    name: str = ""
    needs_secret: bool = False

    @property
    def in_pipeline(self) -> bool:
        return self.job is not None


def declarations(files: Files, definition: str | None, job_name: str = "") -> Iterator[Declaration]:
    """Pipeline steps, with the named job's and `definition`'s first, then scripts, targets and tox environments."""
    yield from _pipeline_steps(files, definition, job_name)
    for package in all_packages(files):
        manager = manager_of(files, install_root(files, package))
        label = f"{package.manifest.get('name')}@{package.manifest.get('version', '')}"
        for name in package.scripts:
            spellings = [f"{each}{verb} {name}" for each in MANAGERS for verb in ("", " run", " run-script")]
            command = shlex.join([manager, "run", name])
            if not name.startswith("-"):
                yield Declaration(command, package.directory, "package.json", spellings=(*spellings, f"{label} {name}"))
    for path in paths_named(files, *NAMES, "tox.ini"):
        name, directory = path.rpartition("/")[2], parent(path)
        if name in NAMES:
            makefile = Makefile(files, directory, name)
            for target in filter(re.compile(r"\w[\w./:-]*").fullmatch, makefile.rules):
                spellings = [f"make -C {directory} {target}", *(["make"] if target == makefile.default_goal() else [])]
                yield Declaration(f"make {target}", directory, path, spellings=tuple(spellings))
        else:
            for target in filter(re.compile(r"\w[\w.-]*").fullmatch, ToxFile(files, directory).environments()):
                yield Declaration(f"tox -e {target}", directory, path, spellings=(f"tox run -e {target}",))


def is_safe(files: Files, declaration: Declaration, calls: Sequence[Call]) -> bool:
    """Whether it runs without the CI's secrets and values, publishes nothing, and cannot pass by fixing the fault."""
    if _ONLY_IN_CI.search(declaration.command) or command_releases(files, declaration.command, declaration.directory):
        return False
    # What is rewritten before git is asked for changes still fails the check.
    compared = max((number for number, call in enumerate(calls) if compares_tree(call)), default=0)
    secret = any(_SECRET_VARIABLE.search(" ".join(call.words)) for call in calls)
    return not (secret or any(map(_rewrites, calls[compared:])))


def earlier_installs(files: Files, declaration: Declaration) -> list[Call]:
    """The installs of the job's earlier steps. If one needs the CI's values, the manifests must do instead."""
    found: list[Call] = []
    for step in filter(lambda each: each.script, declaration.before):
        script = re.sub(r"\$\{\{.*?\}\}", "$EXPRESSION", step.script)
        calls = trace(files, script, step.directory, step.environment).calls
        found += [call for call in calls if install_kind(call) and not call.tox_environment]
    unusable = {install_kind(call) for call in found if not all(map(is_literal, call.words))}
    return [call for call in found if install_kind(call) not in (*unusable, Install.SYSTEM)]


def earlier_builds(files: Files, declaration: Declaration) -> list[Step]:
    """The job's earlier steps that make what this one uses, if they can run here."""
    found = []
    for step in (each for each in declaration.before if each.script not in declaration.command):
        calls = trace(files, step.script, step.directory, step.environment).calls
        builds = any(_BUILDS.search(" ".join(call.words)) for call in calls if not call.through)
        foreign = any(install_kind(call) or call.program in ("docker", "curl", "wget") for call in calls)
        if builds and not foreign and is_safe(files, Declaration(step.script, step.directory, ""), calls):
            found.append(step)
    return found


def _pipeline_steps(files: Files, definition: str | None, job_name: str) -> Iterator[Declaration]:
    seen: set[str] = set()
    for path in dict.fromkeys([*([definition] if definition else []), *definitions(files)]):
        pipeline = read_pipeline(files, path)
        own = legs_shown_as(files, pipeline, job_name) if job_name and definition in (None, path) else []
        # Jenkins may name the stage around the one that failed.
        settled = bool(own) and path == definition and not is_jenkinsfile(path)
        for number, job in enumerate(own if settled else [*own, *legs(files, pipeline)]):
            if not (job.has_environment or name_releases(job.name)):
                for each in _steps(files, pipeline, interpreted(files, job), in_job=number < len(own)):
                    # The legs of a matrix mostly repeat one another.
                    if (key := repr((path, job.key, each.command, each.directory, each.environment))) not in seen:
                        seen.add(key)
                        yield each
        if settled:
            return


def _steps(files: Files, pipeline: Pipeline, job: Job, in_job: bool) -> Iterator[Declaration]:
    before: list[Step] = []
    shell = Shell()
    exported: dict[str, str] = {}
    for step in job.steps:
        if not step.script or step.action or not is_literal(step.directory):
            before.append(replace(step, script=""))
            continue
        if not pipeline.one_shell:
            shell = Shell(within(".", step.directory))
        values = {**exported, **step.environment, **shell.environment}
        root = relative(".", shell.directory)
        placed = {name: _WORKSPACE.sub(ROOT, value).replace(ROOT, root) for name, value in values.items()}
        plain = {name: value for name, value in placed.items() if is_literal(value)}
        script = _runnable(step)
        unresolved = any(re.search(rf"\$\{{?{re.escape(name)}\b", script) for name in values.keys() - plain.keys())
        if not (unresolved or step.tolerated or name_releases(step.name)):
            yield Declaration(
                command=_with_generators(files, script, shell.directory, before),
                directory=shell.directory,
                source=pipeline.path,
                environment=plain,
                spellings=(*step.spellings, step.script),
                before=tuple(before),
                job=job,
                in_job=in_job,
                name=step.name,
                needs_secret=job.has_secrets or any(map(_SECRET.search, values.values())),
            )
        before.append(Step(script, shell.directory, plain))
        exported |= dict(_EXPORTED.findall(step.script))
        if pipeline.one_shell:
            shell.variables = plain | shell.variables
            list(shell.read(script))


def _runnable(step: Step) -> str:
    """The script as it runs outside the CI, with nothing to report to and the tree somewhere else."""
    script = _REPORT_FILE.sub("/dev/null", _WORKSPACE.sub("$(git rev-parse --show-toplevel)", step.script.strip()))
    return f"set -o pipefail\n{script}" if step.pipefail and re.search(r"(?<!\|)\|(?!\|)", script) else script


def _with_generators(files: Files, script: str, directory: str, before: Sequence[Step]) -> str:
    """A step that only asks git what changed is a check of the steps before it."""
    if "git" not in script:
        return script
    calls = trace(files, script, directory).calls
    if real_work(calls) or not any(map(compares_tree, calls)):
        return script
    lines = []
    for step in before:
        inner = trace(files, step.script, step.directory, step.environment).calls
        makes = real_work(inner) or any(install_kind(call) is Install.RESOLVE for call in inner)
        if makes and not _ONLY_IN_CI.search(step.script):
            folder = shlex.quote(f"./{relative(step.directory, directory)}")
            lines.append(step.script if step.directory == directory else f"(cd {folder}\n{step.script}\n)")
    return "\n".join([*lines, script])


def _rewrites(call: Call) -> bool:
    formats = call.program in ("yapf", "autopep8", "goimports") and {"-w", "-i"} & set(call.arguments)
    unchecked = call.arguments[:1] == ("fmt",) and not call.is_wrapper and not {"--check", "-check"} & set(call.words)
    return bool(rewrites(call) or formats or unchecked or _REWRITING & set(call.arguments))
