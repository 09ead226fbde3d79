"""What may be right, but needs a person's judgement."""

import re
from collections import Counter
from collections.abc import Iterator

from regreen_checks.manifests import MANIFEST, REQUIREMENTS
from regreen_events.verdicts import Level, Verdict
from regreen_guards import python_meaning, token_meaning
from regreen_guards.documents import leaves, parse
from regreen_guards.packages import DEPENDENCY_KEY, is_compiled
from regreen_guards.roles import LOCK_FILE, SNAPSHOT, Language
from regreen_guards.source import Edit, Patch, Source

MAX_FILES = 10
MAX_LINES = 200

_VERSION = re.compile(r"(?<!\d)\d+(?:\.[\w-]+)+")


def a_person_should_look(patch: Patch) -> Iterator[Verdict]:
    for edit in patch.edits:
        if not edit.new.exists:
            yield edit.draft("deleted-file", "deletes a file")
        elif edit.old.exists and edit.old.content == edit.new.content:
            continue
        elif SNAPSHOT.search(edit.path):
            if edit.old.text.split() != edit.new.text.split() and not (patch.by_tool and edit.new.is_code):
                yield edit.draft("snapshot", "changes what a test expects")
        elif not patch.by_tool and (verdict := _by_hand(edit)):
            yield verdict
    lines = sum(_changed_lines(edit) for edit in patch.edits if not LOCK_FILE.search(edit.path))
    if not patch.by_tool and (len(patch.edits) > MAX_FILES or lines > MAX_LINES):
        reason = f"is large: {lines} lines in {len(patch.edits)} files"
        yield Verdict(level=Level.DRAFT, guard="large-diff", reason=reason, path="")


def _changed_lines(edit: Edit) -> int:
    old, new = (Counter(source.text.split("\n")) for source in (edit.old, edit.new))
    return (old - new).total() + (new - old).total()


def _by_hand(edit: Edit) -> Verdict | None:
    if LOCK_FILE.search(edit.path) or is_compiled(edit.old):
        return edit.draft("lock-file", "edits a lock file without its package manager")
    if edit.old.exists and _means_the_same(edit.old, edit.new):
        return None
    if edit.is_test:
        return edit.draft("test-edit", "edits a test" if edit.old.exists else "adds a test")
    if edit.language is Language.PROSE or (MANIFEST.search(edit.path) and _only_dependencies(edit.old, edit.new)):
        return None
    return edit.draft("business-logic", "changes what the code does" if edit.old.exists else "adds a file")


def _means_the_same(old: Source, new: Source) -> bool:
    if old.language is Language.PYTHON:
        if not (old.tree and new.tree):
            return False
        exports = old.name in ("__init__.py", "conftest.py")
        has_same_examples = re.findall(r">>> .*\n.*", old.text) == re.findall(r">>> .*\n.*", new.text)
        return has_same_examples and python_meaning.means_the_same(old.tree, new.tree, exports_imports=exports)
    if old.is_code:
        return token_meaning.means_the_same(old, new)
    if document := parse(old):
        return document == parse(new) and old.name.endswith((".json", ".toml", ".yml", ".yaml", ".ini", ".cfg"))
    before, after = ([line.rstrip() for line in source.lines if line.strip()] for source in (old, new))
    has_comments = old.language is Language.SHELL and old.text.partition("\n")[0] == new.text.partition("\n")[0]
    return before == after and (has_comments or old.text.split() == new.text.split())


def _only_dependencies(old: Source, new: Source) -> bool:
    if REQUIREMENTS.search(old.path) or old.name == "go.mod":
        return True
    before, after = parse(old), parse(new)
    if before is None or after is None:
        return _VERSION.sub("", old.text) == _VERSION.sub("", new.text)
    changed = set(leaves(before)) ^ set(leaves(after))
    return all(any(map(DEPENDENCY_KEY.search, keys)) and keys[0] != "scripts" for keys, _ in changed)
