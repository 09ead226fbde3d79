"""The script that starts a command: its limits, its folder and an environment built from an allow-list."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from regreen_sandbox.folders import within_tree
from regreen_sandbox.interface import Command, Limits

STARTED = "[regreen: started]"
"""Printed first, to tell a command's failure from the sandbox's own."""
PASSED_ON = re.compile(
    r"LANG|LANGUAGE|LC_[A-Z]+|TZ|(PYENV|RBENV|NODENV|ASDF_\w+)_VERSION|RUSTUP_TOOLCHAIN|JAVA_HOME|CONDA_PREFIX"
)
ALWAYS = {
    "CI": "true",
    "NO_COLOR": "1",
    "TERM": "dumb",
    "LANG": "C.UTF-8",
    "PYTHONUNBUFFERED": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "UV_LINK_MODE": "copy",
    "RUSTUP_AUTO_INSTALL": "0",
    "COREPACK_ENABLE_AUTO_PIN": "0",
    "npm_config_update_notifier": "false",
    "npm_config_audit": "false",
    "npm_config_fund": "false",
}
# Without these, a package manager retries for a minute before it says that there is no network.
OFFLINE = {"npm_config_offline": "true", "PIP_RETRIES": "0", "UV_OFFLINE": "1", "CARGO_NET_OFFLINE": "true"}
DOWNLOAD_CACHES = {
    "npm_config_cache": "npm",
    "YARN_CACHE_FOLDER": "yarn",
    "COREPACK_HOME": "corepack",
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "UV_PYTHON_INSTALL_DIR": "python",
}


@dataclass(frozen=True)
class Places:
    """Where a command finds things."""

    tree: Path
    home: Path
    temporary: Path
    downloads: Path
    path: Sequence[Path]


def base_environment(environ: Mapping[str, str], places: Places, network: bool) -> dict[str, str]:
    return {
        **ALWAYS,
        **{name: value for name, value in environ.items() if PASSED_ON.fullmatch(name)},
        **({} if network else OFFLINE),
        **{name: str(places.downloads / folder) for name, folder in DOWNLOAD_CACHES.items()},
        "npm_config_logs_dir": str(places.home / ".npm/_logs"),
        "MISE_TRUSTED_CONFIG_PATHS": str(places.tree),
        "HOME": str(places.home),
        "TMPDIR": str(places.temporary),
        "PATH": ":".join(map(str, places.path)),
    }


def launch_script(command: Command, environment: Mapping[str, str], tree: Path, bash: str, limits: Limits) -> str:
    """The environment is set last, so that nothing in it can act before the limits do."""
    variables = [f"{name}={value}" for name, value in environment.items()]
    run = ["/usr/bin/env", "-i", "--", *variables, bash, "-e", "-c", "--", command.script, "bash"]
    return limited(shlex.join(run), command, tree, limits)


def limited(line: str, command: Command, tree: Path, limits: Limits) -> str:
    """A script for any shell that runs `line` in the command's folder and under the limits."""
    return f"""
        printf %s {shlex.quote(STARTED)}
        ulimit -c 0
        ulimit -d {max(limits.memory_bytes >> 10, 1)} 2>/dev/null
        cd {shlex.quote(str(tree / within_tree(command.directory)))} 2>/dev/null || {{
            printf 'The repository has no folder %s\\n' {shlex.quote(command.directory)}
            exit 1
        }}
        {line} </dev/null
        exit $?
    """
