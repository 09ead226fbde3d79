"""Settings that are valid, and still cannot be what was meant."""

import stat
import subprocess
from collections.abc import Iterator
from pathlib import Path

from regreen.doctoring.findings import Check, Finding
from regreen.wiring import Installation
from regreen_config.secret_files import FOLDER
from regreen_providers.systems import CODE_HOSTS, instances

CONFIG = Check("config")


def check_config(installation: Installation) -> Iterator[Finding]:
    settings, file = installation.settings, installation.file
    source = f"{file} is valid" if file else "there is no regreen.yaml here, so only variables count"
    yield CONFIG.ok(f"{source}; the mode is {settings.policy.mode}")
    if not any(system in CODE_HOSTS for system, _, _ in instances(settings)):
        yield CONFIG.failed("no forge is configured", "Run `regreen init`, or go to the folder where you ran it.")
    if not settings.repositories:
        yield CONFIG.failed("the allow-list is empty", "List globs under `repositories`, such as acme/*.")
    if file:
        yield from _exposed(file.parent / FOLDER)


def _exposed(folder: Path) -> Iterator[Finding]:
    files = sorted(folder.glob("*.env"))
    others = stat.S_IRWXG | stat.S_IRWXO
    if files and folder.stat().st_mode & others and any(file.stat().st_mode & others for file in files):
        yield CONFIG.warning(f"other users can read {folder}", f"chmod -R go= {folder}")
    if files and subprocess.run(["git", "ls-files", "--", "*.env"], cwd=folder, capture_output=True).stdout:
        yield CONFIG.failed(f"git tracks {folder}", f"git rm -r --cached {folder}, and replace every secret in it.")
