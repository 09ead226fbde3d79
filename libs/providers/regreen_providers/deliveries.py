"""What the providers' webhooks have in common."""

import hashlib
import hmac
from typing import TypeVar

from pydantic import SecretStr

from regreen_events.forge import Repo
from regreen_providers.errors import MalformedDelivery
from regreen_providers.incoming import Pushed, Unused
from regreen_providers.shapes import decode

T = TypeVar("T")


def is_same(given: str, expected: str) -> bool:
    """In constant time, for any text. Nothing matches an empty secret."""
    return bool(expected) and hmac.compare_digest(given.encode(errors="backslashreplace"), expected.encode())


def hex_signature(secret: SecretStr, body: bytes) -> str:
    return hmac.new(secret.get_secret_value().encode(), body, "sha256").hexdigest()


def content_key(event: str, body: bytes) -> str:
    return hashlib.sha256(ascii(event).encode() + body).hexdigest()


def read_payload(shape: type[T], body: bytes | str) -> T:
    return decode(shape, body, MalformedDelivery, "The delivery")


def unused_event(event: str, repo: Repo | None = None) -> Unused:
    return Unused(f"Regreen does not use {event[:80]!a} events", repo)


def push_notice(repo: Repo, ref: str, commit: str, before: str | None) -> Pushed | Unused:
    branch = ref.removeprefix("refs/heads/")
    if branch == ref:
        return Unused("the push is not to a branch", repo)
    if not commit.strip("0"):
        return Unused("the push deleted a branch", repo)
    return Pushed(repo, branch, commit, before)
