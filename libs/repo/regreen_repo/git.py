"""Run the git program with nothing of the user's or the machine's git settings."""

import base64
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from regreen_repo.remote import Remote

TIMEOUT_SECONDS = 900
_INHERITED = ("PATH", "TMPDIR", "GIT_EXEC_PATH", "GIT_SSL_CAINFO", "SSL_CERT_FILE", "SSL_CERT_DIR")
_PROXIES = ("http_proxy", "https_proxy", "no_proxy", "HTTPS_PROXY", "NO_PROXY")
# A lower limit of the machine's stays.
_LIMITING = 'ulimit -c 0; [ "$(ulimit -f)" -lt "$0" ] 2>/dev/null || ulimit -f "$0"; exec "$@"'


class GitError(RuntimeError):
    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


def git(
    *arguments: str | Path, cwd: Path, stdin: bytes = b"", environment: Mapping[str, str] = {}, largest_file: int = 0
) -> bytes:
    """Git is ended if it writes a file of more than `largest_file` bytes."""
    limited = ["/bin/sh", "-c", _LIMITING, str(largest_file // 512)] if largest_file else []
    clean = {name: os.environ[name] for name in _INHERITED + _PROXIES if name in os.environ} | {
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_LITERAL_PATHSPECS": "1",
        "LC_ALL": "C",
    }
    try:
        done = subprocess.run(
            [*limited, "git", *arguments],
            cwd=cwd,
            input=stdin,
            env={**clean, **environment},
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"git {arguments[0]} took more than {TIMEOUT_SECONDS} s") from None
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip()
        raise GitError(f"git {arguments[0]}: {complaint}", done.stdout.decode(errors="replace"))
    return done.stdout


def settings(values: Mapping[str, str]) -> dict[str, str]:
    """Git settings as variables, which unlike arguments are hidden from other users' process lists."""
    environment = {"GIT_CONFIG_COUNT": str(len(values))}
    for number, (key, value) in enumerate(values.items()):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment


def access_to(remote: Remote) -> dict[str, str]:
    if remote.git_folder:
        return {"GIT_CONFIG_GLOBAL": str(Path(__file__).with_name("local.gitconfig"))}
    # Git would send the header on to wherever a redirect points.
    values = {"http.followRedirects": "false", "http.lowSpeedLimit": "1", "http.lowSpeedTime": "120"}
    # A pack is there whole or not at all. Unpacked, a fetch that is cut short leaves commits without their files.
    values |= {"fetch.unpackLimit": "1", "gc.autoPackLimit": "200"}
    if remote.password:
        login = base64.b64encode(f"{remote.username}:{remote.password}".encode()).decode()
        values["http.extraHeader"] = f"Authorization: Basic {login}"
    return settings(values)
