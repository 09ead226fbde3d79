"""The changes that a pod reports. Nothing in them is taken on trust."""

import re

from pydantic import BaseModel, ValidationError

from regreen_sandbox.changes import SMALLEST_CHARGE, Changes
from regreen_sandbox.interface import ChangedFile
from regreen_sandbox.pods.wire import Broken, Wire

_NO_PATH_OF_A_TREE = re.compile(r"(^|/)(\.{0,2}|\.git)(/|\Z)|[\x00\ud800-\udfff]", re.IGNORECASE)


class _Written(BaseModel):
    path: str
    executable: bool
    symlink: bool


class _Listing(BaseModel):
    written: list[_Written]
    deleted: list[str]
    left_out: list[str]


def receive_changes(wire: Wire, most: int) -> Changes:
    try:
        listing = _Listing.model_validate(wire.hear())
    except ValidationError:
        raise Broken("its list of changes is malformed") from None
    if any(map(_NO_PATH_OF_A_TREE.search, (*listing.deleted, *(each.path for each in listing.written)))):
        raise Broken("it names a path that is not the tree's")
    changes = Changes(dict.fromkeys(listing.deleted), listing.left_out)
    for each in listing.written:
        content = wire.receive(most)
        if (most := most - max(len(content), SMALLEST_CHARGE)) < 0:
            raise Broken("it sent more than is allowed")
        changes.files[each.path] = ChangedFile(content, each.executable, each.symlink)
    return changes
