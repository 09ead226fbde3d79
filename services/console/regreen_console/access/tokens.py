"""The console's tokens, and the one that is made when none is set."""

import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from regreen_config.console import Console
from regreen_config.documents import InvalidSettings
from regreen_console.access.callers import Caller

TOKEN_FILE = "console-token"


def needs_own_token(settings: Console) -> bool:
    return settings.token is None and settings.oidc is None


def make_token_if_missing(folder: Path) -> None:
    """Of two processes that start together, one's token wins whole. Only the owner can read it."""
    if not (folder / TOKEN_FILE).exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as unfinished, suppress(FileExistsError):
            print(f"rgn_{secrets.token_hex(24)}", file=unfinished, flush=True)
            os.link(unfinished.name, folder / TOKEN_FILE)


def with_own_token(settings: Console, folder: Path) -> Console:
    file = folder / TOKEN_FILE
    try:
        return Console(**(dict(settings) | {"token": file.read_text("utf-8-sig")}))
    except OSError as error:
        raise InvalidSettings(f"cannot read {file}: {error.strerror}") from None
    except (ValidationError, UnicodeError):
        raise InvalidSettings(f"{file} holds no usable token; delete it, and the next start makes one") from None


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


def holder_of(settings: Console, token: str) -> Caller | None:
    for name, known in settings.all_tokens().items():
        if same(token.strip(), known.token.get_secret_value()):
            return Caller(name, known.role)
    return None
