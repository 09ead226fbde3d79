"""Read a YAML settings file, and explain what is wrong with one."""

from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from regreen_config.names import nearest_setting

MAX_BYTES = 256 * 1024


class InvalidSettings(ValueError):
    """The message names the file or setting and the cause, and never repeats a value."""


def parse_document(content: bytes, name: str) -> dict[str, Any]:
    if len(content) > MAX_BYTES:
        raise InvalidSettings(f"{name} is larger than {MAX_BYTES // 1024} KiB")
    try:
        document = yaml.safe_load(content)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InvalidSettings(f"{name}{line} is not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise InvalidSettings(f"{name} is not valid YAML text") from None
    if document is None:
        return {}
    if not isinstance(document, dict) or not all(isinstance(key, str) for key in document):
        raise InvalidSettings(f"{name} must hold `name: value` lines")
    return document


def explain(error: ValidationError, name: str, root: type[BaseModel] | None = None) -> InvalidSettings:
    """With `root`, the model that was being read, an unknown setting is told with the nearest known one."""
    problems = []
    # A misspelt name also makes the right one missing, so it is told first.
    for problem in sorted(error.errors(include_input=False), key=lambda one: one["type"] != "extra_forbidden")[:5]:
        place, what = list(map(str, problem["loc"])), problem["msg"]
        if problem["type"] == "extra_forbidden":
            what = "there is no such setting" + (f"; the nearest is {nearest_setting(root, place)}" if root else "")
        elif problem["type"] == "model_type":
            what = "it must hold `name: value` lines, indented and with a space after each colon"
        problems.append(f"{'.'.join(place)}: {what}")
    return InvalidSettings(f"{name}: {'; '.join(problems)}")


def fold_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value
