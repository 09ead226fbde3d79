"""The settings file: a new one, or what a person's own still lacks."""

from collections.abc import Mapping
from pathlib import Path

import yaml

from regreen.errors import UsageError
from regreen_config.connections import Connection
from regreen_config.settings import Settings

_TEXT = """\
# Regreen's settings. Secrets are in regreen-secrets/, and `regreen schema` describes every setting.

# Only these are watched.
{repositories}
policy:
  # shadow writes nothing, observe only reports, and fix also re-runs jobs and opens pull requests.
  mode: observe

{systems}"""


def write_new(file: Path, glob: str, api_urls: Mapping[str, str]) -> None:
    systems = {system: {"api_url": url} for system, url in api_urls.items()}
    repositories = yaml.safe_dump({"repositories": [glob]})
    with file.open("x", encoding="utf-8") as new:
        new.write(_TEXT.format(repositories=repositories, systems=yaml.safe_dump(systems, sort_keys=False)))
    # Under Compose another user reads it.
    file.chmod(0o644)


def instance_at(settings: Settings, file: Path, system: str, api_url: str) -> tuple[str, Connection]:
    """The instance that is for this server. A token must never be stored under another server's name."""
    section = getattr(settings, system)
    for name, connection in settings.connections(system).items():
        if connection.api_url.lower() == api_url.lower():
            return name, connection
    if not file.exists():
        return system, type(section)(api_url=api_url)
    wanted: dict[str, object] = {"api_url": api_url}
    lines = yaml.safe_dump({system: {"instances": {"other": wanted}} if section.model_fields_set else wanted})
    raise UsageError(f"{file} is yours, so it is left alone. Add this to it, and run this again:\n\n{lines}")
