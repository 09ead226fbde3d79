"""What an update bot changed, and whether a patch on its branch takes that back."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from regreen_checks.dependencies.mender.locked import is_lock, locked_versions
from regreen_checks.dependencies.mender.ranges import admits, floor, order
from regreen_checks.dependencies.mender.sections import entries
from regreen_checks.manifests import REQUIREMENTS
from regreen_repo.files import Files, read_text

_HAS_ENTRIES = re.compile(rf"(^|/)(package\.json|pyproject\.toml|setup\.(py|cfg)|tox\.ini)$|{REQUIREMENTS.pattern}")
_VERSION_OR_DIGEST = re.compile(r"\b[0-9a-f]{12,}\b|\d+(?:\.\w+)*")
_PROSE_OR_SUMS = re.compile(r"\.(md|rst|adoc|sum)$|(^|/)vendor/")


@dataclass(frozen=True)
class Update:
    name: str
    version: str
    """The lowest version that it asks for, if it names one."""


def updated_packages(before_update: Files, updated: Files) -> list[Update]:
    found = []
    for path in sorted(filter(_may_list_packages, {*before_update.paths(), *updated.paths()})):
        old, new = read_text(before_update, path), read_text(updated, path)
        if old == new:
            continue
        if is_lock(path, new):
            found += _raised(path, old, new)
        elif _HAS_ENTRIES.search(path):
            for name, _, spec in sorted(_stated(path, new) - _stated(path, old)):
                found.append(Update(name, lowest[2] if (lowest := floor(spec)) else ""))
    return found


def undoes_update(before_update: Files, updated: Files, patched: Files, changed: Iterable[str]) -> str | None:
    """Why the step from `updated` to `patched`, in the `changed` files, undoes, lowers or caps the update."""
    updates = updated_packages(before_update, updated)
    for path in changed:
        old, new, now = (read_text(files, path) for files in (before_update, updated, patched))
        if is_lock(path, new):
            reasons = _in_lock(path, old, new, now)
        elif _HAS_ENTRIES.search(path):
            reasons = _in_manifest(path, old, new, now, updates)
        else:
            reasons = _in_lines(path, old, new, now)
        if reason := next(reasons, None) or next(_held_back(path, new, now, updates), None):
            return reason
    return None


def _may_list_packages(path: str) -> bool:
    return is_lock(path, "") or path.endswith(".txt") or bool(_HAS_ENTRIES.search(path))


def _stated(path: str, text: str) -> set[tuple[str, str, str]]:
    return {(entry.name, entry.section, entry.spec.replace(" ", "")) for entry in entries(path, text)}


def _raised(path: str, old: str, new: str) -> list[Update]:
    were = locked_versions(path, old)
    return [
        Update(name, max(versions - were[name], key=order))
        for name, versions in locked_versions(path, new).items()
        if name in were and versions - were[name]
    ]


def _in_lock(path: str, old: str, new: str, now: str) -> Iterator[str]:
    if new and not now:
        yield f"it deletes {path}, which holds the update"
    locked = locked_versions(path, now)
    for update in _raised(path, old, new):
        if update.name in locked and max(map(order, locked[update.name])) < order(update.version):
            yield f"it takes {update.name} back from {update.version} in {path}"


def _in_manifest(path: str, old: str, new: str, now: str, updates: list[Update]) -> Iterator[str]:
    before, after, patched = (_stated(path, text) for text in (old, new, now))
    for name, _, spec in sorted(after - before - patched):
        yield f"it changes the update of {name} to {spec} in {path}"
    for update in updates:
        specs = [spec for name, _, spec in patched - after if name == update.name]
        if any(name == update.name for name, _, _ in after) and all(name != update.name for name, _, _ in patched):
            yield f"it removes {update.name}, which the update is for, from {path}"
        elif any(_caps(spec, update.version, npm=path.endswith(".json")) for spec in specs):
            yield f"it caps {update.name}, which the update is for, in {path}"


def _caps(spec: str, version: str, npm: bool) -> bool:
    if version and (lowest := floor(spec)) and order(lowest[2]) > order(version):
        return False
    return "<" in spec or not admits(spec, version or "0", npm)


def _in_lines(path: str, old: str, new: str, now: str) -> Iterator[str]:
    """For other ecosystems' manifests, workflows and Dockerfiles. An update changes a line in its versions alone."""
    if _PROSE_OR_SUMS.search(path):
        return
    replaced = {_VERSION_OR_DIGEST.sub("", line) for line in _lines(old) - _lines(new)}
    written = "\n".join(line for line in _lines(new) - _lines(old) if _VERSION_OR_DIGEST.sub("", line) in replaced)
    before, after, patched = (Counter(_VERSION_OR_DIGEST.findall(text)) for text in (old, new, now))
    if any(before[each] < after[each] > patched[each] for each in _VERSION_OR_DIGEST.findall(written)):
        yield f"it changes a version that the update set in {path}"


def _held_back(path: str, new: str, now: str, updates: list[Update]) -> Iterator[str]:
    """An override, a replacement or an install command that brings in an older version by another way."""
    if _PROSE_OR_SUMS.search(path) or (is_lock(path, new) and not path.endswith("go.mod")):
        return
    added = "\n".join(_lines(now) - _lines(new))
    for update in (each for each in updates if each.version):
        name = "[-_.]".join(map(re.escape, re.split(r"[-_.]", update.name)))
        between = r"""(?:\[[\w,-]*\])?["']?\s*(?:[:=]\s*["']|@|==|~=|(?=<)|\sv|\s--precise\s)"""
        for cap, version in re.findall(rf"(?i)(?<![\w@.-]){name}{between}\s*(<?)[=^~v]*(\d[\w.+-]*)", added):
            if order(version) < order(update.version) or (cap and order(version) == order(update.version)):
                yield f"it holds {update.name} below {update.version} in {path}"


def _lines(text: str) -> set[str]:
    return {" ".join(line.split()) for line in text.split("\n")}
