"""A type error is not mended by giving up on the type."""

import re
from collections.abc import Iterator

from regreen_events.verdicts import Level, Verdict
from regreen_guards.python_meaning import annotations
from regreen_guards.roles import Language
from regreen_guards.source import Edit, Patch, gained, shown
from regreen_logs.diagnosis import Category

_ESCAPES = {
    Language.PYTHON: re.compile(r'\bcast\((?:\w+\.)?"?Any\b|\bif not (?:\w+\.)?TYPE_CHECKING:'),
    Language.JAVASCRIPT: re.compile(r"\bas (?:any|never|unknown as)\b|[(=,]<any>|:any\b(?![\[(.])"),
}
_ANY = re.compile(r"\bAny\b")


def types_stay(patch: Patch) -> Iterator[Verdict]:
    level = Level.REFUSE if Category.TYPES in patch.categories else Level.DRAFT
    for edit in patch.edits if level is Level.REFUSE or not patch.by_tool else ():
        if (escapes := _ESCAPES.get(edit.language)) and (found := gained(escapes, edit.old.code, edit.new.code)):
            yield edit.verdict(level, "erased-type", f"gives up on a type with {shown(found)}")
        elif (
            edit.path.endswith(".pyi") and not (edit.old.exists or patch.by_tool) and patch.base(edit.path[:-1]).exists
        ):
            yield edit.verdict(level, "erased-type", "adds a stub, which the type checker reads in place of the module")
        else:
            yield from _annotations(edit, level)


def _annotations(edit: Edit, level: Level) -> Iterator[Verdict]:
    if not (edit.old.tree and edit.new.tree):
        return
    old = annotations(edit.old.tree)
    for place, now in annotations(edit.new.tree).items():
        was = old.get(place, "")
        is_any = now.rpartition(".")[2].strip("'") == "Any"
        if was and not _ANY.search(was) and (is_any or not now):
            yield edit.verdict(level, "erased-type", f"gives up on the type of {shown('.'.join(place))}")
        elif _ANY.search(now) and not _ANY.search(was):
            yield edit.draft("erased-type", f"uses Any for {shown('.'.join(place))}")
