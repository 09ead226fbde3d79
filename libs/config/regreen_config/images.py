"""Names of container images."""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator

from regreen_config.globs import matches

_PART = r"[a-z0-9]+(?:[._-]+[a-z0-9]+)*"
_NAME = re.compile(
    rf"(?:[A-Za-z0-9.-]+(?::\d+)?/)?{_PART}(?:/{_PART})*(?::\w[\w.-]*)?(?:@sha256:[0-9a-f]{{64}})?", re.ASCII
)


def is_image(name: str) -> bool:
    return len(name) <= 400 and _NAME.fullmatch(name) is not None


def matches_image(name: str, globs: Iterable[str]) -> bool:
    return is_image(name) and matches(_in_full(name), (glob if glob == "*" else _in_full(glob) for glob in globs))


def _in_full(name: str) -> str:
    """`node:22` is `library/node:22`."""
    return name if "/" in name else f"library/{name}"


def _image_or_none(name: str) -> str:
    if (name := name.strip()) and not is_image(name):
        raise ValueError("it must be an image's name, such as node:22 or registry.example.com/team/ci:1")
    return name


Image = Annotated[str, AfterValidator(_image_or_none)]
