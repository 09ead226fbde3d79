"""The folder of secrets beside the settings file: files of variables, each for the services that need them."""

import codecs
import io
from collections.abc import Iterable
from pathlib import Path

from dotenv.parser import parse_stream

from regreen_config.documents import InvalidSettings

FOLDER = "regreen-secrets"
READING = "reading.env"
WEBHOOKS = "webhooks.env"
MODELS = "models.env"
CONSOLE = "console.env"
OPERATOR = "operator.env"
_CURLY_QUOTES = "\u2018\u201c\u201e"
FILES_OF = {
    "collector": (READING, WEBHOOKS),
    "diagnoser": (READING, MODELS),
    "planner": (READING, MODELS),
    "console": (READING, CONSOLE),
    "operator": (OPERATOR,),
}


def secret_files(folder: Path, services: Iterable[str]) -> list[Path]:
    """A later one overrides an earlier one, so a process that runs the operator has the token that can write."""
    wanted = {name for service in services for name in FILES_OF[service]}
    files = (folder / name for name in (READING, WEBHOOKS, MODELS, CONSOLE, OPERATOR) if name in wanted)
    return [file for file in files if file.exists()]


def read_text(file: Path) -> str:
    content = file.read_bytes()
    try:
        return content.decode("utf-16" if content.startswith((codecs.BOM_LE, codecs.BOM_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidSettings(f"{file} is not UTF-8 text") from None


def read_variables(file: Path) -> dict[str, str]:
    variables = {}
    for line in parse_stream(io.StringIO(read_text(file), newline=None)):
        # A line that is only a word may be a pasted secret, so it is not repeated.
        if line.error or (line.key and line.value is None):
            raise InvalidSettings(f"{file}, line {line.original.line} is not of the form NAME=value")
        if line.value and line.value.startswith(tuple(_CURLY_QUOTES)):
            raise InvalidSettings(f"{file}, line {line.original.line} has curly quotes; use straight ones, or none")
        if line.key and line.value:
            variables[line.key] = line.value
    return variables
