"""Installs the Python packages that a check's programs need.

Linters get an environment of their own, of which only their commands go on PATH: it is quick to make, and it leaves
`python` alone. Whatever imports the project runs in a second one.
"""

import itertools
import re
import shlex
from collections.abc import Callable, Sequence
from functools import cache, partial

from packaging.requirements import Requirement

from regreen_checks.calls import Call
from regreen_checks.documents import join, relative
from regreen_checks.installs import IN_AN_ENVIRONMENT, Install, install_kind
from regreen_checks.launchers import Source
from regreen_checks.preparation import HOME, Preparation, exports, tool_environment
from regreen_checks.programs import NEED_THE_PROJECT, python_linters
from regreen_checks.python_project import (
    ENVIRONMENT,
    NEW_ENVIRONMENT,
    asks_only_for,
    explicit_install,
    installed_by,
    manifests,
    project_steps,
)
from regreen_checks.requirements import Declared, has_upper_bound, parse
from regreen_checks.shell import is_literal, options, written
from regreen_events.checks import SetupStep
from regreen_repo.files import Files, read_text

TOX = ".tox"

_TOOLS = f"{HOME}/tools"
_HOOKS = f"{HOME}/pre-commit"
_MANAGERS = ("uv", "poetry", "pdm", "pipenv", "tox", "pre-commit")

# A linter whose default excludes are overridden walks into `.git` too. So each run copies an environment's code out
# of the tree, and leaves only shell scripts that start its programs.
_MOVE_OUT = """\
for inside in {environments}; do
  outside=$(mktemp -d "$HOME/.environment-XXXXXX")
  cp -a "$inside/." "$outside"
  rm -rf "$inside"/{{lib,lib64,include,share,src}} "$inside"/bin/*.py
  for program in "$outside"/bin/*; do
    stub="$inside/bin/${{program##*/}}"
    if [ -x "$program" ] && [ -f "$program" ] && [ "$stub" = "${{stub%.py}}" ]; then
      rm -f "$stub"; printf '#!/usr/bin/env bash\\nexec %q "$@"\\n' "$program" > "$stub"; chmod +x "$stub"
    fi
  done
done"""


class PythonSetup:
    def __init__(
        self,
        files: Files,
        preparation: Preparation,
        on_path: Callable[[str], bool],
        version_on_path: Callable[[str], str | None],
        version_in_ci: Callable[[str], str | None],
    ) -> None:
        self._version_in_ci = cache(version_in_ci)
        self._files, self._preparation = files, preparation
        self._on_path, self._version_on_path = on_path, version_on_path
        self._declared = cache(partial(Declared, files))
        self._tools: dict[str, list[Requirement]] = {}
        """By the name of the program."""

    def prepare(self, calls: Sequence[Call]) -> None:
        lints = any(call.program in python_linters() for call in calls)
        calls = [call for call in calls if not call.tox_environment]
        installs = [call for call in calls if install_kind(call) is Install.PYTHON]
        # Installing only the installers leaves the project's packages to us.
        if all(asks_only_for(call, ("pip", "setuptools", "wheel", "uv", "poetry", "pdm")) for call in installs):
            installs = []
        covered = {name for call in installs for name in installed_by(call, self._declared(call.directory))}
        covered -= {name for name in covered & python_linters().keys() if self._version_in_ci(name)}
        self._note_tools([call for call in calls if call.program not in covered or call.source is Source.PYPI])
        links = self._expected_environments(calls)
        users = [call for call in calls if self._needs_project(call)]
        steps = explicit_install(self._files, installs) if installs else []
        if users and not installs:
            steps = project_steps(self._declared(users[0].directory), users, self._is_usable, insist=bool(links))
        steps += self._as_in_ci(users) if steps else []
        if links and not (steps or self._tools):
            steps = [SetupStep(command=NEW_ENVIRONMENT, keeps=(ENVIRONMENT,))]
        self._add_environments(steps)
        if links:
            self._link(links, ENVIRONMENT if steps else _TOOLS)
        for call in calls:
            self._bypass_launcher(call)
            self._prepare_runner(call)
        made = [folder for folder, used in ((_TOOLS, self._tools), (ENVIRONMENT, steps)) if used]
        if made and lints:
            self._preparation.steps.append(SetupStep(command=_MOVE_OUT.format(environments=" ".join(made))))

    def prepare_for_install(self, calls: Sequence[Call]) -> None:
        """For a check that is itself an install: its package manager, and an empty environment for pip to fill."""
        self._note_tools(calls)
        fills = any(install_kind(call) is Install.PYTHON and call.program == "pip" for call in calls)
        self._add_environments([SetupStep(command=NEW_ENVIRONMENT)] if fills else [])

    def _note_tools(self, calls: Sequence[Call]) -> None:
        for call in calls:
            if install_kind(call) is Install.PYTHON_TOOL:
                operands = options(call.arguments, ("--python", "--with")).operands
                for each in parse(operands[operands.index("install") + 1 :]):
                    declared = None if each.specifier else self._declared(call.directory).requirement(each.name)
                    self._tools[each.name] = [self._pinned(declared or each)]
            elif call.program not in self._tools and (requirements := self._tool_requirements(call)):
                self._tools[call.program] = list(map(self._pinned, requirements))

    def _pinned(self, requirement: Requirement) -> Requirement:
        """At the version that the CI used, if its log tells and the repository allows it."""
        version = self._version_in_ci(requirement.name)
        if not (version and requirement.specifier.contains(version)):
            return requirement
        return Requirement(f"{requirement.name}[{','.join(sorted(requirement.extras))}]=={version}")

    def _as_in_ci(self, users: Sequence[Call]) -> list[SetupStep]:
        """Brings the programs in the project's environment to the CI's versions."""
        names = {call.program for call in users if call.program in NEED_THE_PROJECT[1:]}
        loose = [self._declared(users[0].directory).requirement(name) or Requirement(name) for name in sorted(names)]
        if not (pins := [str(pinned) for each in loose if (pinned := self._pinned(each)) != each]):
            return []
        python = f"{ENVIRONMENT}/bin/python"
        command = f"{python} -m ensurepip >/dev/null\n{python} -m pip install --quiet {shlex.join(pins)}"
        return [SetupStep(command=command, keeps=(ENVIRONMENT,))]

    def _tool_requirements(self, call: Call) -> list[Requirement]:
        """What to install for a program that needs no project. Nothing, if it is unknown or the caller's will do."""
        declared = self._declared(call.directory)
        asked = parse(call.launch.packages if call.launch else ())
        if call.source is Source.PYPI:
            return [each if each.specifier else declared.requirement(each.name) or each for each in asked]
        if call.program == "pip-compile":
            return [declared.requirement("pip-tools") or Requirement("pip-tools")]
        if call.program not in (*_MANAGERS, *python_linters()):
            return []
        prefixes = python_linters().get(call.program, ())
        names = {each.name for each in declared.mentions if each.name.startswith(prefixes)}
        asked += filter(None, map(declared.requirement, names))
        own = declared.requirement(call.program)
        in_ci = self._version_in_ci(call.program)
        # A pre-commit hook's version says nothing about a job that installs the tool itself.
        if in_ci and own and not own.specifier.contains(in_ci) and not declared.is_required(call.program):
            own = None
        insists = bool(asked or in_ci) or "/" in call.words[0]
        if own is None and call.program == "poetry":
            own = _poetry_that_wrote(self._files, declared.project.directory)
        if own is None and (insists or call.program in _MANAGERS):
            own = Requirement(call.program)
        if own is None or (not insists and self._is_usable(own)):
            return []
        return asked if any(each.name == own.name for each in asked) else [own, *asked]

    def _is_usable(self, requirement: Requirement) -> bool:
        """Whether the caller's own copy will do."""
        if has_upper_bound(requirement) or requirement.extras or not self._on_path(requirement.name):
            return False
        version = self._version_on_path(requirement.name) if requirement.specifier else None
        return version is None or requirement.specifier.contains(version, prereleases=True)

    def _needs_project(self, call: Call) -> bool:
        if call.program in (*python_linters(), *self._tools, *_MANAGERS) or call.is_wrapper or install_kind(call):
            return False
        if call.program in NEED_THE_PROJECT or call.source in (Source.PROJECT, Source.MODULE):
            return True
        groups = self._declared(call.directory).project.groups.values()
        return call.source is None and any(each.name == call.program for group in groups for each in group)

    def _expected_environments(self, calls: Sequence[Call]) -> list[str]:
        """The folders in which the commands make or expect a virtual environment."""
        found = []
        for call in calls:
            if install_kind(call) is Install.ENVIRONMENT:
                operands = options(call.arguments, ("-p", "--python", "--prompt")).operands
                found.append(join(call.directory, [".venv", *operands[call.program == "uv" :]][-1]))
            word = call.words[-1] if call.program in ("source", ".") else call.typed[0]
            if match := IN_AN_ENVIRONMENT.fullmatch(word):
                found.append(join(call.directory, match[1]))
        inside = {path for path in found if is_literal(path) and not path.startswith(("/", "..", "~")) and path != "."}
        return sorted(path for path in inside if not any(each.startswith(f"{path}/") for each in self._files.paths()))

    def _add_environments(self, for_project: list[SetupStep]) -> None:
        preparation = self._preparation
        if self._tools:
            wanted = sorted({str(each) for requirements in self._tools.values() for each in requirements})
            commands = shlex.join(f"../bin/{name}" for name in sorted(self._tools))
            lines = [
                tool_environment(_TOOLS, wanted),
                f"mkdir {_TOOLS}/commands && ln -s {commands} {_TOOLS}/commands",
            ]
            preparation.steps.append(SetupStep(command="\n".join(lines), keeps=(_TOOLS,)))
            preparation.tool_folders.append(f"{_TOOLS}/commands")
        if for_project:
            preparation.steps += for_project
            preparation.tool_folders.append(f"{ENVIRONMENT}/bin")

    def _link(self, paths: Sequence[str], environment: str) -> None:
        lines = ["mkdir -p .git/info"]
        if self._tools and environment != _TOOLS:
            lines.append(f'ln -sf "$PWD"/{_TOOLS}/commands/* {environment}/bin/')
        for path in map(shlex.quote, paths):
            lines += [f'[ -e ./{path} ] || ln -s "$PWD"/{environment} ./{path}', f"echo /{path} >> .git/info/exclude"]
        self._preparation.steps.append(SetupStep(command="\n".join(lines)))

    def _bypass_launcher(self, call: Call) -> None:
        """A launcher would reach for the network, or for another Python, to find what set-up has installed."""
        if not call.launch or call.source is Source.NPM or install_kind(call):
            return
        words = call.launch.words
        if call.program in self._tools or (call.source is not Source.MODULE and words[-1] != "-m"):
            self._preparation.bypass((*words, call.words[0]), call.words[0] if "/" in call.words[0] else call.program)
        elif call.source is not Source.MODULE:
            self._preparation.bypass(words[:-1], "python")

    def _prepare_runner(self, call: Call) -> None:
        """tox and pre-commit build their own environments in set-up, and only use them in the check."""
        if call.program == "tox":
            words = ("tox", *itertools.takewhile("--".__ne__, call.arguments))
            lines = [*exports(call.environment), f"{written(words)} --notest --develop --workdir {TOX}"]
            inputs, keeps = manifests(self._files, "tox.ini", "tox.toml"), join(call.directory, TOX)
            self._preparation.adjust(words, options=f"--skip-pkg-install --workdir {TOX}")
        elif call.program == "pre-commit" and call.arguments[:1] == ("run",):
            lines = [f'PRE_COMMIT_HOME="$PWD"/{relative(_HOOKS, call.directory)} pre-commit install-hooks']
            inputs, keeps = (".pre-commit-config.yaml",), _HOOKS
            self._preparation.adjust(("pre-commit", "run"), variable=f'PRE_COMMIT_HOME="$root"/{_HOOKS}')
        else:
            return
        step = SetupStep(command="\n".join(lines), directory=call.directory, inputs=inputs, keeps=(keeps,))
        self._preparation.steps.append(step)


def _poetry_that_wrote(files: Files, directory: str) -> Requirement | None:
    """Another major version would rewrite the whole lock file."""
    major = re.match(r"#.* by Poetry (\d+)\.", read_text(files, join(directory, "poetry.lock")), re.ASCII)
    return Requirement(f"poetry=={major[1]}.*") if major else None
