"""The script that starts a command in its container, on top of the image's own environment."""

import shlex
from collections.abc import Mapping
from pathlib import Path

from regreen_sandbox import folders, registries
from regreen_sandbox.gateway import Gateway
from regreen_sandbox.interface import Command, Job
from regreen_sandbox.launch import Places, base_environment, limited
from regreen_sandbox.pods import layout
from regreen_sandbox.pods.layout import LENT, TREE

_PLACES = Places(TREE, layout.HOME, Path("/tmp"), layout.DOWNLOADS, path=())
# Images point these at folders of their own, which are read-only here. Without them, tools use the home folder.
_UNSET = "CARGO_HOME GOPATH GRADLE_USER_HOME MAVEN_CONFIG REGREEN_HOME KUBERNETES_SERVICE_HOST"


def launcher(job: Job, command: Command, indexes: Mapping[str, str], gateway: Gateway | None) -> str:
    """`indexes` are the operator's own settings for package managers."""
    # The image has no account for our user, and some tools need a name.
    environment = base_environment({}, _PLACES, command.network) | {"USER": "regreen"}
    if gateway:
        environment |= {**indexes, **registries.default_variables(job.registries)}
    environment |= command.environment
    if gateway:
        environment |= registries.gateway_variables(gateway.address, layout.STEP / layout.AUTHORITIES)
    own = environment.pop("PATH")
    first = shlex.quote("".join(f"{TREE / folders.within_tree(folder)}:" for folder in job.tool_folders))
    path = f"""{first}{shlex.quote(own) if own else '"$PATH"'}:{LENT}/bin"""
    variables = shlex.join(f"{name}={value}" for name, value in environment.items())
    line = f'"$env" -- {variables} PATH={path} "$bash" -e -c -- {shlex.quote(command.script)} bash'
    programs = "".join(f"{name}=$(command -v {name}) || {name}={LENT}/bin/{name}\n" for name in ("env", "bash"))
    return f"unset {_UNSET}\n{programs}{limited(line, command, TREE, job.limits)}"
