"""Packages go on coming from where they came from."""

import re
from collections import defaultdict
from collections.abc import Iterator

from regreen_checks.documents import join, parent, upwards
from regreen_checks.manifests import MANIFEST
from regreen_events.verdicts import Verdict
from regreen_guards.commands import script_text
from regreen_guards.documents import leaves, parse
from regreen_guards.packages import DEPENDENCY_KEY, PACKAGE_SETTINGS, is_compiled
from regreen_guards.roles import LOCK_FILE
from regreen_guards.source import Edit, Patch, Source, gained, shown

_URL = r"""(?:[a-z+]{2,20}://|git@)[^\s"'<>,)}]+"""
# In a lock file, other addresses are of funding pages and deprecation notes.
_LOCKED = re.compile(
    rf"""\b(resolved|resolution|tarball|registry|source|remote|url|index"""
    rf"""|git)"?[ :=]{{1,4}}"?(?:[\w@/.-]{{1,200}}@)?({_URL})"""
)
_NPM_ARCHIVE = re.compile(r"(.*?)/((?:@[^/]+/)?[^/]+)/-/")
_TOML_NAME = re.compile(r'(?m)^name = "([^"\n]+)"$')
_SOURCE_KEY = re.compile(
    r"(?i)registr|index|^sources?$|repositor(?:ies|y)$|^patch$|^replace|find-links|mirror|packagesources"
)
_NAMES_A_SOURCE = re.compile(
    r"(?im)(?:--(?:(?:extra-|default-)?index(?:-url)?|registry|find-links|trusted-host)|^-[if]|\bpip3? install -i"
    r"|\b(?:PIP_(?:EXTRA_)?INDEX_URL|UV_(?:DEFAULT_|EXTRA_)?INDEX(?:_URL)?|npm_config_registry|GOPROXY)"
    r"|config set registry)"
    r"""[ =:]{1,3}["']?[^\s"']+"""
)
_TRUSTS_ANYONE = re.compile(r"(?i)strict-?ssl ?[=: ] ?false|verify_ssl ?= ?false|trusted-host|allow-?insecure")
_REPLACED_MODULE = re.compile(r"=>[ \t]*(\S+)")
_SHORTHAND = re.compile(r"(?:github|gitlab|bitbucket|gist):.*|[\w-]+/[\w.-]+(?:#.*)?")
_NEARBY = ("package.json", ".npmrc", ".yarnrc.yml", "pyproject.toml", "uv.toml", "Cargo.toml", "Gemfile", "Pipfile")


def registries_stay(patch: Patch) -> Iterator[Verdict]:
    for edit in patch.edits:
        if not edit.new.exists:
            continue
        if LOCK_FILE.search(edit.path):
            yield from _in_lock_file(edit, patch)
            continue
        old, new = _sources(edit.old), _sources(edit.new)
        if added := new - old:
            yield edit.refuse("changed-registry", f"takes packages from {shown(min(added))}")
        elif old - new and (PACKAGE_SETTINGS.search(edit.path) or is_compiled(edit.new)):
            yield edit.refuse("changed-registry", f"stops taking packages from {shown(min(old - new))}")
        elif _names_sources(edit.new) and (found := gained(_TRUSTS_ANYONE, edit.old.text, edit.new.text)):
            yield edit.refuse("changed-registry", f"stops verifying a registry, with {shown(found)}")


def _names_sources(source: Source) -> bool:
    return bool(PACKAGE_SETTINGS.search(source.path) or MANIFEST.search(source.path))


def _without_login(url: str) -> str:
    return re.sub(r"//[^/@]*@", "//", url, count=1).rstrip("/")


def _host(url: str) -> str:
    scheme, _, rest = _without_login(url).rpartition("://")
    return f"{scheme.rpartition('+')[2]}://{rest.partition('/')[0]}".lower()


def _sources(source: Source) -> set[str]:
    if not _names_sources(source):
        return {_without_login(it) for it in _NAMES_A_SOURCE.findall(script_text(source))}
    text = "\n".join(
        line.partition(" #")[0] for line in source.lines if not line.lstrip().startswith(("//", "*", "/*", ";"))
    )
    if source.name in ("go.mod", "go.work"):
        return set(_REPLACED_MODULE.findall(text))
    document = parse(source) if MANIFEST.search(source.path) and source.name != "setup.py" else None
    if source.name == "setup.py" or source.name.endswith(".gemspec"):
        found = re.findall(rf"@ ?({_URL})", text)
    elif document is None and source.name.endswith((".json", ".toml", ".xml")) and MANIFEST.search(source.path):
        found = re.findall(_URL, text)
    elif document is None:
        found = re.findall(_URL, text) + [it for it in _NAMES_A_SOURCE.findall(text) if "://" not in it]
    else:
        found = [url for keys, value in leaves(document) for url in _in_entry(source.name, keys, value)]
    # Another revision or release of the same repository is no other source.
    return {re.sub(r"(?:#|\.git\b|@[^/]*$|/(?:archive|releases)/).*", "", _without_login(url)) for url in found}


def _in_entry(name: str, keys: tuple[str, ...], value: str) -> list[str]:
    is_dependency = any(map(DEPENDENCY_KEY.search, keys))
    is_about_itself = (
        keys[:1] == ("repository",) or keys[:2] == ("package", "repository") or "urls" in keys or "poetry" in keys[-2:]
    )
    if not (is_dependency or any(map(_SOURCE_KEY.search, keys))) or (is_about_itself and not is_dependency):
        return []
    if name == "package.json" and is_dependency and _SHORTHAND.fullmatch(value):
        return [value]
    return re.findall(_URL, value)


def _origins(source: Source) -> dict[str, set[str]]:
    """By package, where its name can be told. The empty name has the hosts of all of them."""
    found: defaultdict[str, set[str]] = defaultdict(set)
    parts = _TOML_NAME.split(source.text)
    for name, text in zip(["", *parts[1::2]], parts[::2], strict=True):
        for key, url in _LOCKED.findall(text):
            if (key == "url" and source.name.endswith(".json")) or source.name == "composer.lock":
                continue
            found[""].add(_host(url))
            if archive := _NPM_ARCHIVE.match(_without_login(url)[:2000]):
                found[archive[2]].add(archive[1])
            elif key in ("registry", "remote") or url.startswith(("registry+", "sparse+")):
                found[name or key].add(_without_login(url))
    return found


def _in_lock_file(edit: Edit, patch: Patch) -> Iterator[Verdict]:
    old, new = _origins(edit.old), _origins(edit.new)
    moved = [origin for name in new if name and old.get(name) for origin in new[name] - old[name]]
    unknown = new[""] - old[""]
    if unknown:
        # The lock file may be catching up with what a person declared.
        nearby = (patch.base(join(folder, name)) for folder in upwards(parent(edit.path)) for name in _NEARBY)
        sources = [url for source in nearby if source.exists for url in _sources(source)]
        unknown -= {_host(url) for url in sources}
        if any("://" not in url for url in sources):
            unknown = {host for host in unknown if not re.search(r"github|gitlab|bitbucket", host)}
    if not moved and unknown and not old[""] and patch.by_tool and not edit.new.name.startswith("pnpm"):
        yield edit.draft("first-registry", f"names a registry for the first time: {shown(min(unknown))}")
    elif moved or unknown:
        yield edit.refuse("changed-registry", f"takes packages from {shown(min(moved or unknown))}")
