"""A test must not replace the very code that it tests."""

import ast
import re
import sys
from collections.abc import Iterator
from itertools import islice
from posixpath import basename, dirname

from regreen_events.verdicts import Verdict
from regreen_guards.documents import leaves, parse
from regreen_guards.python_assertions import last_name
from regreen_guards.roles import COLLECTED, Language
from regreen_guards.settings import holds_settings
from regreen_guards.source import Edit, Patch, Source, shown

MAX_TESTS_PER_CONFTEST = 200

_FAKE = re.compile(r"(?i)fake|mock|stub|dummy")
_TEST_AFFIXES = re.compile(r"(?:[._-](?:test|spec)|Tests?|Spec|IT)?\.\w+$|^test_")
_WHOLE_MODULE = re.compile(
    r'\b(?:jest|vi|mock)\.(?:mock|doMock|unstable_mockModule|module)\("[.@~][^"]{0,300}?([\w-]+)(?:\.\w+)?"'
)
_WHOLE_CLASS = re.compile(
    r"\b(?:mock|mockStatic|mockk)\((\w+)\.class|\b(?:Mock|Substitute\.For|mockk)<(\w+)>"
    r"|@Mock(?:Bean)? (?:private )?(\w+)"
    r"|\b(?:instance_double|allow_any_instance_of)\((\w+)"
)
_ONE_FUNCTION = re.compile(
    r'\bspyOn\([\w.]{1,200},"(\w+)"\)\.(?:mock(?:Ret|Res|Impl)|and\.)|\b(?:stub|mock\.method)\([\w.]{1,200},"(\w+)"'
    r"|\.to receive\(:(\w+)\)\.and_return|\.stub\(?:(\w+)|\b(\w+)=(?:jest|vi)\.fn\(|\.prototype\.(\w+)=(?!=)"
)
_ASSERTED = re.compile(r"\b(?:expect|assert\w*+(?:\.\w++)?)\W([^;]{0,120}?)\)")
_DEFINED = re.compile(
    r"\b(?:function (\w+)\(|(?:const|let|var) (\w+)=(?:async ?)?(?:function|\([\w,]{0,80}\)=>|\w+=>))"
)
_IMPORTED = re.compile(r'(?:import|const|let|var) ?([\w{},]{1,400}?) ?(?:from|=require\()"\.')


def code_under_test_is_real(patch: Patch) -> Iterator[Verdict]:
    for edit in patch.edits:
        if holds_settings(edit.new.name) and (found := _mapped(edit.new) - _mapped(edit.old)):
            yield edit.refuse("mocked-subject", f"has the tests load {shown(min(found))} in place of the real code")
        if edit.is_test and edit.new.exists and edit.new.is_code:
            found = _in_python(edit, patch) if edit.language is Language.PYTHON else _in_tokens(edit)
            if found:
                yield edit.refuse("mocked-subject", f"replaces {shown(min(found))}, which the test is there to test")


def _mapped(source: Source) -> set[str]:
    """The stand-ins for modules of code. Those for styles and pictures are usual."""
    return {
        value
        for keys, value in leaves(parse(source) or {})
        if {"moduleNameMapper", "alias"} & set(keys)
        and _FAKE.search(value)
        and not re.search("css|svg|png|jpg", keys[-1])
    }


def _in_tokens(edit: Edit) -> set[str]:
    def new(pattern: re.Pattern[str]) -> set[str]:
        before, after = ({it[it.lastindex or 0] for it in pattern.finditer(each.code)} for each in (edit.old, edit.new))
        return after - before

    subject = _TEST_AFFIXES.sub("", basename(edit.path)).replace("_", "").lower()
    asserted = {
        word for found in _ASSERTED.findall(edit.old.bare_code) for word in re.findall(r"\.?\b(\w+)(?=\(|$)", found)
    }
    called = {word for found in _ASSERTED.findall(edit.old.bare_code) for word in re.findall(r"\b(\w+)\(", found)}
    imported = {word for found in _IMPORTED.findall(edit.old.code) for word in re.findall(r"\w+", found)}
    wholes = {name for name in new(_WHOLE_MODULE) | new(_WHOLE_CLASS) if name.lower() in (subject, "described_class")}
    methods = new(_ONE_FUNCTION) & (asserted if edit.language is Language.RUBY else called)
    return wholes | methods | (new(_DEFINED) & imported)


def _in_python(edit: Edit, patch: Patch) -> set[str]:
    if not (edit.old.tree and edit.new.tree):
        return set()
    was, now = _imports(edit.old), _imports(edit.new)
    replaced = _replaced(edit.new, was | now) - _replaced(edit.old, was | now)
    replaced |= {
        was[name] for name in was.keys() & now.keys() if _FAKE.search(now[name]) and not _FAKE.search(was[name])
    }
    replaced = {name for name in replaced if name.partition(".")[0] not in sys.stdlib_module_names}
    if not replaced:
        return set()
    tests = [edit.old]
    if basename(edit.path) == "conftest.py":
        nearby = (it for it in patch.files.paths() if it.startswith(dirname(edit.path)) and COLLECTED[0].search(it))
        tests = [patch.base(path) for path in islice(nearby, MAX_TESTS_PER_CONFTEST)]
    called = {name for test in tests for name in _called(test)}
    names = {name.rpartition(".")[2] for name in called}
    methods = {name for name in replaced if set(name.split(".")[-2:]) <= names and "." in name}
    return (replaced & called) | methods


def _imports(source: Source) -> dict[str, str]:
    found: dict[str, str] = {}
    for node in source.nodes:
        if isinstance(node, ast.ImportFrom):
            found |= {it.asname or it.name: f"{node.module or ''}.{it.name}".lstrip(".") for it in node.names}
        elif isinstance(node, ast.Import):
            found |= {it.asname: it.name for it in node.names if it.asname}
            found |= {(root := it.name.partition(".")[0]): root for it in node.names if not it.asname}
    return found


def _qualified(node: ast.AST, imports: dict[str, str]) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_qualified(node.value, imports)}.{node.attr}"
    if isinstance(node, ast.Constant):
        return str(node.value)
    return imports.get(node.id, "") if isinstance(node, ast.Name) else ""


def _called(source: Source) -> set[str]:
    imports = _imports(source)
    return {_qualified(node.func, imports) for node in source.nodes if isinstance(node, ast.Call)}


def _replaced(source: Source, imports: dict[str, str]) -> set[str]:
    found = set()
    for node in source.nodes:
        if isinstance(node, ast.Call) and node.args and last_name(node.func) in ("patch", "object", "setattr"):
            is_dotted = isinstance(node.args[0], ast.Constant)
            if not any(word.arg == "wraps" for word in node.keywords):
                found.add(".".join(_qualified(part, imports) for part in node.args[: 1 if is_dotted else 2]))
        elif isinstance(node, ast.Assign):
            found |= {_qualified(target, imports) for target in node.targets}
    body = source.tree.body if source.tree else []
    defined = (node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef))
    return {name for name in found | {imports.get(name, "") for name in defined} if name and name[0] != "."}
