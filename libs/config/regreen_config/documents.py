"""Read a YAML settings file, and explain what is wrong with one."""

import codecs
import re
from collections.abc import Iterable
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from regreen_config.names import nearest_setting

MAX_BYTES = 256 * 1024
MAX_VALUES = 20_000
MAX_DEPTH = 40
_TOO_DEEP = f"values nest too deeply; {MAX_DEPTH} levels are the most"
_IN_CURLY_QUOTES = re.compile("[\u2018\u201c\u201e][^\u2018-\u201e]*[\u2019\u201c\u201d]")


class InvalidSettings(ValueError):
    """The message names the file or setting and the cause, and never repeats a value."""


class _Loader(yaml.SafeLoader):
    """Aliases can make a short file vast, or endless. Of a name that is given twice, YAML would drop the first."""

    def construct_document(self, node: yaml.Node) -> Any:
        waiting, seen = [(node, 0)], 0
        while waiting:
            one, depth = waiting.pop()
            parts = one.value if isinstance(one, yaml.SequenceNode) else []
            if isinstance(one, yaml.MappingNode):
                _require_plain_names(key for key, _ in one.value)
                parts = [value for _, value in one.value]
            elif isinstance(one, yaml.ScalarNode) and not one.style and _IN_CURLY_QUOTES.fullmatch(one.value):
                raise _Refused(one, "this value is in curly quotes; use straight ones")
            seen += len(parts)
            if seen > MAX_VALUES:
                raise _Refused(one, f"there are more than {MAX_VALUES:,} values, with aliases written out")
            if depth > MAX_DEPTH:
                raise _Refused(one, _TOO_DEEP)
            waiting += ((part, depth + 1) for part in parts)
        return super().construct_document(node)


class _Refused(Exception):
    def __init__(self, node: yaml.Node, why: str) -> None:
        super().__init__(f"line {node.start_mark.line + 1}: {why}")


def _require_plain_names(keys: Iterable[yaml.Node]) -> None:
    lines: dict[str, int] = {}
    for key in keys:
        if not isinstance(key, yaml.ScalarNode):
            raise _Refused(key, "a name must be text; put a value that starts with a brace in quotes")
        if key.value in lines and key.value != "<<":
            raise _Refused(key, f"this name is on line {lines[key.value]} already; join the two")
        lines[key.value] = key.start_mark.line + 1


def parse_document(content: bytes, name: str) -> dict[str, Any]:
    if len(content) > MAX_BYTES:
        raise InvalidSettings(f"{name} is larger than {MAX_BYTES // 1024} KiB")
    try:
        text = content.decode("utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8")
        # Text from a web page has no-break spaces, which YAML would take for a part of a name or a glob.
        document = yaml.load(text.replace("\N{NO-BREAK SPACE}", " "), _Loader)
    except _Refused as refusal:
        raise InvalidSettings(f"{name}, {refusal}") from None
    except RecursionError:
        raise InvalidSettings(f"{name}: {_TOO_DEEP}") from None
    except (UnicodeDecodeError, yaml.reader.ReaderError):
        raise InvalidSettings(f"{name} is not UTF-8 text, or holds a control character") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InvalidSettings(f"{name}{line} is not valid YAML: {error.problem}") from None
    except (ValueError, LookupError, AttributeError):
        raise InvalidSettings(f"{name} is not valid YAML: a date, number or tagged value needs quotes") from None
    if document is None:
        return {}
    if not isinstance(document, dict) or not all(isinstance(key, str) for key in document):
        raise InvalidSettings(f"{name} must hold `name: value` lines")
    return document


def explain(error: ValidationError, name: str, root: type[BaseModel] | None = None) -> InvalidSettings:
    """With `root`, the model that was being read, an unknown setting is told with the nearest known one."""
    problems = []
    # A misspelt name also makes the right one missing, so it is told first.
    for problem in sorted(error.errors(), key=lambda one: one["type"] != "extra_forbidden")[:5]:
        place, what = list(map(str, problem["loc"])), problem["msg"]
        if problem["type"] == "extra_forbidden":
            what = "there is no such setting" + (f"; the nearest is {nearest_setting(root, place)}" if root else "")
        elif problem["input"] is None:
            what = "it has no value; give it one, or remove its line"
        elif problem["type"] == "model_type":
            what = "it must hold `name: value` lines, indented and with a space after each colon"
        problems.append(f"{'.'.join(place)}: {what}")
    return InvalidSettings(f"{name}: {'; '.join(problems)}")


def fold_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def listed(value: object) -> object:
    """One item may stand for a list of it."""
    return value if value is None or isinstance(value, list | tuple) else [value]
