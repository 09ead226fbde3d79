"""Recognises the commands that install or resolve packages."""

import re
from enum import Enum, auto

from regreen_checks.calls import Call, manager_options
from regreen_checks.packages import MANAGERS
from regreen_checks.shell import options


class Install(Enum):
    NODE = auto()
    NODE_GLOBAL = auto()
    PYTHON = auto()
    PYTHON_TOOL = auto()
    ENVIRONMENT = auto()
    """Makes an empty virtual environment."""
    RESOLVE = auto()
    """Needs a registry, but leaves nothing in the tree for a check to use."""
    SYSTEM = auto()
    """Changes the machine, which a sandbox may not do. Its programs must be there already."""


IN_AN_ENVIRONMENT = re.compile(r"(.*env[^/]*)/bin/[^/]+")

_STARTS = {
    Install.PYTHON: ("pip install", "uv pip install", "uv pip sync", "uv sync", "poetry install", "poetry sync",
                     "pdm install", "pdm sync", "pipenv install", "pipenv sync"),
    Install.PYTHON_TOOL: ("pipx install", "uv tool install"),
    Install.ENVIRONMENT: ("venv", "virtualenv", "uv venv"),
    Install.RESOLVE: ("uv lock", "poetry lock", "pdm lock", "go mod download", "cargo fetch", "pip-compile",
                      "piptools compile", "uv pip compile", "uv export", "go mod tidy", "go mod verify",
                      "cargo update", "cargo metadata", "poetry check"),
    Install.SYSTEM: ("apt", "apt-get", "apk", "dnf", "yum", "brew", "corepack", "uv python install"),
}  # fmt: skip
_WHOLE_WORDS = {kind: tuple(f"{start} " for start in starts) for kind, starts in _STARTS.items()}


def install_kind(call: Call) -> Install | None:
    if call.is_wrapper or ("/" in call.typed[0] and not IN_AN_ENVIRONMENT.fullmatch(call.typed[0])):
        return None
    if call.program in MANAGERS:
        given = manager_options(call)
        bare_yarn = call.program == "yarn" and not given.operands and not given.values("-v", "--version")
        if not bare_yarn and given.operands[:1] not in (["ci"], ["clean-install"], ["install"], ["i"], ["add"]):
            return None
        return Install.NODE_GLOBAL if {"-g", "--global"} & set(call.words) else Install.NODE
    named = " ".join([call.program, *options(call.arguments).operands, ""])
    return next((kind for kind, starts in _WHOLE_WORDS.items() if named.startswith(starts)), None)


def is_preamble(call: Call) -> bool:
    """Whether it only prepares the shell or prints something."""
    if call.program in ("source", "."):
        return call.words[-1].endswith("/activate")
    prints = call.program in ("set", "echo", "true") or call.arguments in (("--version",), ("-V",))
    return prints and "/" not in call.words[0]
