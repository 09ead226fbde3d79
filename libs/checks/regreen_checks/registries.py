"""A repository's private registries as the sandbox takes them, and the lock files that must not change theirs."""

import re
from collections.abc import Mapping
from dataclasses import replace

from regreen_config import registries
from regreen_config.globs import matches_repository
from regreen_repo.files import Files, paths_named, read_text
from regreen_sandbox.interface import JobResult, Registry

_LOCK_FILE = re.compile(r"(.*/)?(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|[\w.-]+\.lock|pylock.*\.toml)")
_ARCHIVE = re.compile(rb"""(https?://[^/\s"']+)/[^\s"'#?]*?([^/\s"'#?]+\.(?:tgz|whl|tar\.gz|zip))(?=["'#?\s,}])""")
_TOKEN_VARIABLE = re.compile(r"(?im)^.*(?:auth|password|username).*?\$\{(\w+)\}")


def registries_for(configured: Mapping[str, registries.Registry], repo_key: str, files: Files) -> tuple[Registry, ...]:
    return tuple(
        Registry(
            name=name,
            kind=each.kind,
            url=each.url,
            authorization=each.authorization(),
            secret=each.token.get_secret_value() if each.token else "",
            downloads=each.downloads,
            default=each.default,
            scopes=each.scopes,
            # uv calls a lock file stale if its index differs, and then moves every package.
            for_uv=all(each.url in read_text(files, path) for path in paths_named(files, "uv.lock")),
        )
        for name, each in configured.items()
        if matches_repository(repo_key, each.repositories)
    )


def token_placeholders(files: Files) -> dict[str, str]:
    """Yarn and pnpm cannot read a settings file that names an unset variable. The gateway replaces what they send."""
    texts = (read_text(files, path) for path in paths_named(files, ".npmrc", ".yarnrc.yml"))
    return {name: "added-by-the-gateway" for text in texts for name in _TOKEN_VARIABLE.findall(text)}


def without_moved_locks(files: Files, result: JobResult) -> JobResult:
    """Leaves out a lock file in which a package that stayed the same now comes from another host."""
    moved = []
    for path, changed in result.changes.items():
        if changed and _LOCK_FILE.fullmatch(path):
            before, after = _hosts(files.read(path) or b""), _hosts(changed.content)
            if any(not hosts <= before[archive] for archive, hosts in after.items() if archive in before):
                moved.append(path)
    # The manifest without its lock file would be half a fix.
    return replace(result, changes={}, changes_left_out=(*result.changes_left_out, *moved)) if moved else result


def _hosts(lock: bytes) -> dict[bytes, set[bytes]]:
    found: dict[bytes, set[bytes]] = {}
    for match in _ARCHIVE.finditer(lock):
        scope = re.search(rb"/(@[\w.-]+)", match[0])
        found.setdefault((scope[1] if scope else b"") + match[2], set()).add(match[1])
    return found
