"""Settings that are valid, and still cannot be what was meant."""

import stat
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from regreen.doctoring.findings import Check, Finding
from regreen.wiring import Installation
from regreen_config.globs import matches_repository
from regreen_config.names import nearest
from regreen_config.secret_files import FOLDER
from regreen_config.settings import SETTINGS_FILE, Settings
from regreen_events.forge import Repo
from regreen_providers.systems import CODE_HOSTS, instances

CONFIG = Check("config")


def check_config(installation: Installation) -> Iterator[Finding]:
    settings, file = installation.settings, installation.file
    source = f"{file} is valid" if file else "there is no regreen.yaml here, so only variables count"
    yield CONFIG.ok(f"{source}; the mode is {settings.policy.mode}")
    if not file and (misnamed := Path(SETTINGS_FILE).with_suffix(".yml")).exists():
        yield CONFIG.failed(f"{misnamed} is not read", f"Rename it to {SETTINGS_FILE}.")
    if not any(system in CODE_HOSTS for system, _, _ in instances(settings)):
        yield CONFIG.failed("no forge is configured", "Run `regreen init`, or go to the folder where you ran it.")
    if not settings.repositories:
        yield CONFIG.failed("the allow-list is empty", "List globs under `repositories`, such as acme/*.")
    if file:
        yield from _exposed(file.parent / FOLDER)


def check_globs(settings: Settings, repos: Sequence[Repo]) -> Iterator[Finding]:
    """A misspelt one leaves a repository unwatched, or in a mode that was not meant for it."""
    globs = [("repositories", glob) for glob in settings.repositories]
    globs += [("policies", glob) for rule in settings.policies for glob in rule.match]
    for place, glob in globs:
        if repos and not any(matches_repository(repo.key, [glob]) for repo in repos):
            meant = nearest(glob, (repo.path for repo in repos))
            mend = f"Write a path or a glob, such as {meant}, and give the account access."
            yield CONFIG.warning(f"{glob} under `{place}` matches no repository that a token sees", mend)


def _exposed(folder: Path) -> Iterator[Finding]:
    files = sorted(folder.glob("*.env"))
    others = stat.S_IRWXG | stat.S_IRWXO
    if files and folder.stat().st_mode & others and any(file.stat().st_mode & others for file in files):
        yield CONFIG.warning(f"other users can read {folder}", f"chmod -R go= {folder}")
    if files and subprocess.run(["git", "ls-files", "--", "*.env"], cwd=folder, capture_output=True).stdout:
        yield CONFIG.failed(f"git tracks {folder}", f"git rm -r --cached {folder}, and replace every secret in it.")
