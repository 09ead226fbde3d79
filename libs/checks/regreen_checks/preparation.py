"""What a check needs before it runs, gathered piece by piece."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from regreen_checks.shell import ROOT, is_literal
from regreen_events.checks import SetupStep

HOME = ".git/regreen"
"""Where set-up puts its programs. Git never lists what is in the throw-away `.git`, and linters skip it by default."""
SHORTCUTS = f"{HOME}/shortcuts"

# Prints the named wheel that comes with Python, where its distribution has left that in one of the two usual places.
_BUNDLED_WHEEL = (
    "import ensurepip, glob, sys, sysconfig; "
    'folder = sysconfig.get_config_var("WHEEL_PKG_DIR") or ensurepip.__path__[0] + "/_bundled"; '
    'print(max(glob.glob(f"{folder}/{sys.argv[1]}-*.whl"), default=""))'
)


@dataclass
class Preparation:
    steps: list[SetupStep] = field(default_factory=list)
    tool_folders: list[str] = field(default_factory=list)
    _last_folders: list[str] = field(default_factory=list)
    _shortcuts: dict[str, dict[str, str]] = field(default_factory=dict)

    def use_python(self, version: str) -> None:
        """Makes `python` mean this version, for set-up and check alike."""
        name, folder = shlex.quote(f"python{version}"), f"{HOME}/interpreter"
        lines = [
            f"real=$(PYENV_VERSION={shlex.quote(version)} {name} -c 'import sys; print(sys.executable)')",
            f"mkdir -p {folder} && cd {folder}",
            """printf '#!/usr/bin/env bash\\nexec %q "$@"\\n' "$real" > python""",
            f"chmod +x python && cp python python3 && cp python {name}",
        ]
        self.steps.insert(0, SetupStep(command="\n".join(lines)))
        self._last_folders.append(folder)

    def skip(self, words: Sequence[str]) -> None:
        """Makes this very command do nothing in the check, because set-up has run it."""
        self._shortcut(words, "", "exit 0")

    def bypass(self, words: Sequence[str], program: str) -> None:
        """Makes a command that starts with these words run `program`, which set-up has fetched, with the rest."""
        self._shortcut(words, "*", f'shift {len(words) - 1}; exec {shlex.quote(program)} "$@"')

    def adjust(self, words: Sequence[str], options: str = "", variable: str = "") -> None:
        """Gives a command that starts with these words more options or a variable, which may refer to `$root`."""
        arguments = f'{shlex.join(words[1:])} {options} "${{@:{len(words)}}}"'
        self._shortcut(words, "*", f"set -- {arguments}" + (variable and f"; export {variable}"))

    def finish(self) -> tuple[tuple[SetupStep, ...], tuple[str, ...]]:
        """The set-up steps and the folders for PATH."""
        steps, folders = list(dict.fromkeys(self.steps)), [*self.tool_folders, *self._last_folders]
        if self._shortcuts:
            # Last and never cached, so that no other step meets a shortcut.
            lines = [f"mkdir -p {SHORTCUTS}"]
            for program, cases in self._shortcuts.items():
                lines.append(f"printf %s {shlex.quote(_script(program, cases))} > {SHORTCUTS}/{shlex.quote(program)}")
            steps.append(SetupStep(command="\n".join([*lines, f"chmod +x {SHORTCUTS}/*"])))
            folders.insert(0, SHORTCUTS)
        return tuple(steps), tuple(dict.fromkeys(folders))

    def _shortcut(self, words: Sequence[str], ending: str, action: str) -> None:
        if "/" not in words[0] and all(map(is_literal, words)):
            pattern = shlex.quote("".join(f"{word} " for word in words[1:])) + ending
            self._shortcuts.setdefault(words[0], {})[pattern] = action


def _script(program: str, cases: dict[str, str]) -> str:
    """Stands first on PATH under a program's name, and passes every other use on to the real one."""
    return "\n".join(
        [
            "#!/usr/bin/env bash",
            f'root="${{0%/{SHORTCUTS}/*}}"',
            'case "$*${1+ }" in',
            *(f"  {pattern}) {action};;" for pattern, action in cases.items()),
            "esac",
            f'real=$(PATH="${{PATH//"$root/{SHORTCUTS}:"}}"; command -v {shlex.quote(program)})',
            '[ -n "$real" ] && exec "$real" "$@"',
            'echo "${0##*/}: command not found" >&2; exit 127\n',
        ]
    )


def exports(environment: Mapping[str, str]) -> list[str]:
    """Lines that give a set-up step the variables that its command had."""
    return [
        f"export {name}={shlex.quote(value)}"
        for name, value in environment.items()
        if name.isidentifier() and is_literal(value) and ROOT not in value
    ]


def tool_environment(folder: str, arguments: Iterable[str]) -> str:
    """Lines that make a virtual environment with what pip is asked for. Adding pip itself would take the longest."""
    lines = [
        f"python3 -m venv --without-pip {folder}",
        f'bundled() {{ python3 -I -c {shlex.quote(_BUNDLED_WHEEL)} "$1"; }}',
        # Before Python 3.12 every environment had setuptools, so older linters import it without asking for it.
        "pip_wheel=$(bundled pip) setuptools_wheel=$(bundled setuptools)",
        f'[ -z "$setuptools_wheel" ] || python3 -I -m zipfile -e "$setuptools_wheel" {folder}/lib/*/site-packages',
        f'[ -n "$pip_wheel" ] || {folder}/bin/python -m ensurepip >/dev/null',
        f'PYTHONPATH="$pip_wheel" {folder}/bin/python -m pip install --quiet {shlex.join(arguments)}',
    ]
    return "\n".join(lines)
