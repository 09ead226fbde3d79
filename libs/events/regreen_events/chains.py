"""A hash chain: each entry is canonical JSON that holds the SHA-256 of the one before."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

Links = tuple[tuple[str, str], ...]
"""Each entry's text and hash, in order."""


@dataclass(frozen=True)
class Entry:
    kind: str
    at: str
    actor: str
    data: dict[str, Any]
    hash: str


class BrokenChain(ValueError):
    pass


def hash_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def checked(chain: str, links: Links) -> list[Entry]:
    entries: list[Entry] = []
    for position, (text, digest) in enumerate(links):
        if hash_of(text) != digest:
            raise BrokenChain(f"entry {position} of {chain} was changed")
        fields = from_json(text)
        if (fields["chain"], fields["previous"]) != (chain, entries[-1].hash if entries else None):
            raise BrokenChain(f"entry {position} of {chain} does not follow the one before")
        entries.append(Entry(fields["kind"], fields["at"], fields["actor"], fields["data"], digest))
    return entries


def with_evidence(incident: str, read: Callable[[str], Links]) -> list[Entry]:
    """An incident's entries, and then those of each run's chain that it rests on, all checked."""
    entries = checked(incident, read(incident))
    for link in [entry.data["evidence"] for entry in entries if "evidence" in entry.data]:
        earlier = checked(link["chain"], read(link["chain"]))
        if link["hash"] not in {entry.hash for entry in earlier}:
            raise BrokenChain(f"{link['chain']} is not as the incident found it")
        entries += earlier
    return entries
