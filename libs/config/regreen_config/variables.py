"""Refuse a `REGREEN_` variable that nothing reads: it is a setting that was meant to take effect."""

import re
from collections.abc import Iterable, Mapping

from pydantic import BaseModel

from regreen_config.documents import InvalidSettings
from regreen_config.names import ANY_ITEM, filled_in, nearest, setting_names

PREFIX = "REGREEN_"
NOT_SETTINGS = (
    "REGREEN_CONFIG",
    "REGREEN_INIT_TOKEN",
    "REGREEN_INIT_READ_TOKEN",
    "REGREEN_INIT_ADMIN_TOKEN",
    "REGREEN_INIT_JENKINS_TOKEN",
)
"""The variables that commands read for themselves."""

# Kubernetes sets these in every pod for each Service of its namespace, such as one named `regreen-console`.
_OF_A_SERVICE = re.compile(r"\w+_(SERVICE_HOST|SERVICE_PORT(_\w+)?|PORT_\d+_(TCP|UDP|SCTP)(_ADDR|_PORT|_PROTO)?)")
_SERVICE_ADDRESS = re.compile(r"(tcp|udp|sctp)://")


def variable_of(name: Iterable[str]) -> str:
    return PREFIX + "__".join(name).upper()


def meant_as_settings(environment: Mapping[str, str]) -> list[str]:
    return [
        name
        for name, value in environment.items()
        if value
        and name.upper().startswith(PREFIX)
        and name not in NOT_SETTINGS
        and not _OF_A_SERVICE.fullmatch(name)
        and not (name.endswith("_PORT") and _SERVICE_ADDRESS.match(value))
    ]


def require_known(variables: Iterable[str], root: type[BaseModel], source: str) -> None:
    problems = []
    for variable in sorted(variables):
        given = variable.upper().removeprefix(PREFIX).lower().split("__")
        if given[0] in root.model_fields and len(given) == 1 and variable.upper().startswith(PREFIX):
            continue
        known = [variable_of(filled_in(name, given)) for name in setting_names(root) if ANY_ITEM not in name]
        if variable.upper() not in known:
            meant = nearest(variable, dict.fromkeys([*known, *NOT_SETTINGS]))
            problems.append(f"{variable} is no setting; the nearest is {meant}")
    if problems:
        raise InvalidSettings(f"{source}: {'; '.join(problems[:5])}")
