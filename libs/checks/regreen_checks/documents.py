"""A repository's structured files. One that is broken or too large reads as empty, since its tool will say why."""

import configparser
import itertools
import json
import posixpath
import tomllib
from collections.abc import Callable
from operator import itemgetter
from threading import Lock
from typing import Any

import yaml
from cachetools import LRUCache, cached
from yaml.composer import Composer
from yaml.cyaml import CParser  # type: ignore[attr-defined]
from yaml.resolver import BaseResolver

from regreen_repo.files import Files, once_per_files, read_text

Table = dict[str, Any]

MAX_YAML_CHARACTERS = 1 << 20
MAX_YAML_VALUES = 200_000


def table(value: object, *keys: str) -> Table:
    """The mapping under `keys`, or an empty one if something else is there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    """A list, flattened, from a place where a single value may stand for one."""
    if isinstance(value, list):
        return [each for item in value for each in items(item)]
    return [] if value is None else [value]


def strings(value: object) -> list[str]:
    return [item for item in items(value) if isinstance(item, str)]


def read_json(files: Files, path: str) -> Table:
    return _read(files, path, json.loads)


def read_toml(files: Files, path: str) -> Table:
    return _read(files, path, tomllib.loads)


def read_yaml(files: Files, path: str) -> Table:
    return _read(files, path, _parse_yaml)


def read_ini(files: Files, path: str) -> Table:
    return _read(files, path, _parse_ini)


def join(directory: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(directory, path))


def relative(path: str, directory: str) -> str:
    return posixpath.relpath(join("/", path), join("/", directory))


def parent(path: str) -> str:
    return posixpath.dirname(path) or "."


def upwards(directory: str) -> list[str]:
    """The folder and those around it, ending with the root."""
    parts = [] if directory == "." else directory.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts), 0, -1)] + ["."]


def lies_in(path: str, directory: str) -> bool:
    return directory == "." or path.startswith(f"{directory}/")


@once_per_files
def exists(files: Files, directory: str, name: str) -> bool:
    return files.read(join(directory, name)) is not None


@once_per_files
def _read(files: Files, path: str, parse: Callable[[str], object]) -> Table:
    try:
        return table(parse(text)) if (text := read_text(files, path)) else {}
    except (ValueError, RecursionError, yaml.YAMLError, configparser.Error):
        return {}


def _parse_ini(text: str) -> Table:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    return {name: dict(section) for name, section in parser.items()}


class _Loader(Composer, CParser, BaseResolver):
    """libyaml's parser without its composer, which would crash the process on deep nesting."""

    def __init__(self, text: str) -> None:
        CParser.__init__(self, text)
        Composer.__init__(self)
        BaseResolver.__init__(self)


def _parse_yaml(text: str) -> object:
    return _weighed_yaml(text)[0]


# One commit after another has the same pipelines.
@cached(LRUCache(2 * MAX_YAML_CHARACTERS, getsizeof=itemgetter(1)), lock=Lock())
def _weighed_yaml(text: str) -> tuple[object, int]:
    """Scalars stay text, so that `on` and `3.10` mean what they say. No tag builds an object."""
    if len(text) > MAX_YAML_CHARACTERS:
        raise ValueError("too large")
    values = itertools.count(1)

    def build(node: yaml.Node) -> object:
        if next(values) > MAX_YAML_VALUES:
            raise ValueError("too many values once aliases are expanded")
        if isinstance(node, yaml.SequenceNode):
            listed = [build(child) for child in node.value]
            return {"!reference": listed} if node.tag == "!reference" else listed
        if isinstance(node, yaml.MappingNode):
            own = {str(key.value): build(value) for key, value in node.value if isinstance(key, yaml.ScalarNode)}
            merged = reversed(items(own.pop("<<", None)))
            return {key: value for base in merged for key, value in table(base).items()} | own
        return node.value

    try:
        documents = list(yaml.compose_all(text, Loader=_Loader))  # type: ignore[arg-type]
    except yaml.YAMLError:
        # libyaml refuses some of what CI systems accept, such as an emoji escaped as JSON does it.
        documents = list(yaml.compose_all(text, Loader=yaml.BaseLoader))
    # A GitLab file may start with a document that declares its inputs.
    return build(documents[-1]) if documents else None, len(text) + 10 * next(values)
