"""Recognise the files that hold credentials, in folders that are otherwise fit to show."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

_SECRET = re.compile(
    r"""
      \.(ssh|aws|azure|gnupg|kube|docker|config|git|git-credentials|gitconfig|netrc|pypirc|condarc|pgpass|envrc)
    | \.?(npmrc|yarnrc(\.yml)?) | pip\.conf | uv\.toml | settings(-security)?\.xml | activate\.d
    | \.env\..* | .*\.(env|key|p12|pfx|password) | .*key.*\.pem | id_(rsa|dsa|ecdsa|ed25519).*
    | .*(credential|secret|token|password)s?\.(json|toml|ya?ml|ini|txt|conf) | auth\.(json|toml)
    | \.?(credentials|secrets?|token) | \..*[-_]token
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PACKAGE_CONTENT = re.compile(
    r"lib(32|64)?|include|share|man|pkgs?|testdata|node_modules|site-packages|python\d[\d.]*t?"
)
_CODE = (".py", ".go", ".js", ".rb", ".rs")
MOST_ENTRIES = 20_000


# Every job looks at the same thousands of names.
@lru_cache(maxsize=2 * MOST_ENTRIES)
def is_secret(name: str) -> bool:
    return _SECRET.fullmatch(name) is not None


def secrets_in(folder: Path) -> Iterator[Path]:
    """Credential files and sockets, nearest first. What package managers installed is not searched."""
    pending, seen = deque([str(folder)]), 0
    while pending and seen < MOST_ENTRIES:
        with suppress(OSError):
            for entry in list(os.scandir(pending.popleft())):
                seen += 1
                if entry.is_symlink():
                    continue
                if (is_secret(entry.name) and not _is_package(entry)) or not (entry.is_file() or entry.is_dir()):
                    yield Path(entry.path)
                elif entry.is_dir() and folder.name != "node_modules" and not _PACKAGE_CONTENT.fullmatch(entry.name):
                    pending.append(entry.path)


def _is_package(entry: os.DirEntry[str]) -> bool:
    """Source code about credentials, such as Go's `token`."""
    return entry.name.isalpha() and entry.is_dir() and any(file.suffix in _CODE for file in Path(entry).iterdir())
