"""Tells an import that is merely unused from one that is there for its side effect or for other modules."""

import ast
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from regreen_logs.paths import TrackedPaths
from regreen_tools.fixing import Failure
from regreen_tools.mender.source import parse_python

_REPORTS = tuple(
    map(
        re.compile,
        (
            r"['`](?P<name>[\w.]+)(?: as \w+)?['`] imported but unused",
            r"Unused import (?P<name>[\w.]+)",
            r"Unused (?P<name>[\w.]+) imported (?:as|from)",
        ),
    )
)
_ACTS_ON_IMPORT = re.compile(
    r"(?:^|[._])(?:readline|rlcompleter|(?:site|user)customize|mplot3d|experimental|monkey(?:patch)?|patche[sd]|auto"
    r"|autoload|plugins?|hdf5plugin|rioxarray|janitor|pillow_\w+|hvplot|accessors?|scienceplots|tensorflow_text)$"
    r"|\.experimental\.enable_"
)
_SAYS_SO = re.compile(
    r"^[^#]*#.*(?:side.effect|regist|re-?export|monkey|activat|enabl|needed|required|keep)", re.IGNORECASE
)
_REGISTERS = re.compile(r"regist|route|receiver|listens|connect|task|command|handler|hook|app\.|fixture|given|step")


@dataclass(frozen=True)
class _Import:
    path: str
    node: ast.Import | ast.ImportFrom
    alias: ast.alias

    @property
    def module(self) -> str:
        node = self.node
        return "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else self.alias.name

    @property
    def full_name(self) -> str:
        if isinstance(self.node, ast.Import):
            return self.module
        return self.module + "." * bool(self.node.module) + self.alias.name

    @property
    def bound(self) -> str:
        return self.alias.asname or self.alias.name.partition(".")[0]

    @property
    def importer(self) -> str:
        """The last part of the name by which others import its file."""
        folder, file = posixpath.split(self.path)
        return posixpath.basename(folder) if file.startswith("__init__.") else file.partition(".")[0]


def unused_imports(failure: Failure) -> dict[str, dict[str, bool]]:
    """For each file, the full name of each import that was reported in it, and whether it can go without a trace."""
    tracked = TrackedPaths(failure.tracked)
    can_go = {each: is_idle for path in failure.paths for each, is_idle in _reported_in(path, failure, tracked).items()}
    can_go |= dict.fromkeys(_taken_by_others([each for each in can_go if can_go[each]], failure), False)
    found: dict[str, dict[str, bool]] = {path: {} for path in failure.paths}
    for each, goes in can_go.items():
        found[each.path][each.full_name] = goes and found[each.path].get(each.full_name, True)
    return found


def _reported_in(path: str, failure: Failure, tracked: TrackedPaths) -> dict[_Import, bool]:
    """With whether each is idle, as far as its own file and what it imports can tell."""
    messages = [finding.message for finding in failure.findings.get(path, ())]
    reported = {found["name"] for message in messages for pattern in _REPORTS if (found := pattern.search(message))}
    if not reported or not (tree := parse_python(content := failure.read(path) or b"")):
        return {}
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    every = [_Import(path, node, alias) for node in statements for alias in node.names]
    unused = [each for each in every if reported & {each.full_name, each.alias.name}]
    still_loaded = {each.module for each in every if each not in unused}
    text = content.decode(errors="replace")
    return {
        each: not (
            _is_used_unseen(each, tree, text)
            or (_is_tried(each, tree) and each.module not in still_loaded)
            or _is_exported(each)
            or _acts_on_import(each, failure, tracked, still_loaded)
        )
        for each in unused
    }


def _is_standard(each: _Import) -> bool:
    return each.module.partition(".")[0] in sys.stdlib_module_names


def _is_tried(each: _Import, tree: ast.Module) -> bool:
    """As a test of whether a package is there."""
    return any(isinstance(node, ast.Try) and node.handlers and each.node in node.body for node in ast.walk(tree))


def _may_be_a_fixture(each: _Import) -> bool:
    return isinstance(each.node, ast.ImportFrom) and not _is_standard(each) and each.module != "pytest"


def _is_used_unseen(each: _Import, tree: ast.Module, text: str) -> bool:
    """As a comment says, as a pytest fixture, or in a doctest or a type comment."""
    lines = text.split("\n")
    above = [line for line in lines[: each.node.lineno - 1][-1:] if line.lstrip().startswith("#")]
    if not _is_standard(each) and any(map(_SAYS_SO.search, [*above, lines[min(each.alias.lineno, len(lines)) - 1]])):
        return True
    if _may_be_a_fixture(each) and any(isinstance(node, ast.arg) and node.arg == each.bound for node in ast.walk(tree)):
        return True
    name = re.escape(each.bound)
    imports_it_itself = re.search(rf">>> .*import .*\b{name}\b", text)
    return not imports_it_itself and bool(re.search(rf"(?:>>> |# type: (?!ignore)|usefixtures\().*\b{name}\b", text))


def _is_exported(each: _Import) -> bool:
    file = posixpath.basename(each.path)
    return (file.startswith("__init__.") and not _is_standard(each)) or (
        file == "conftest.py" and _may_be_a_fixture(each)
    )


def _taken_by_others(imports: Sequence[_Import], failure: Failure) -> Iterator[_Import]:
    """The repository is read once for all of them."""
    by_importer = defaultdict(list)
    for each in imports:
        by_importer[each.importer.encode(errors="surrogateescape")].append(each)
    for other in (path for path in failure.tracked if imports and path.endswith(".py")):
        content = failure.read(other) or b""
        named = (each for importer, its in by_importer.items() if importer in content for each in its)
        yield from (each for each in named if each.path != other and _takes(content, each))


def _takes(content: bytes, each: _Import) -> bool:
    if each.bound.encode() not in content:
        return False
    module, name = re.escape(each.importer), re.escape(each.bound)
    imports_it = rf"from\s+[\w.]*\b{module}\s+import\s+(?:\([^)]*\b{name}\b|.*\b{name}\b|\*[\s\S]*\b{name}\b)"
    return bool(re.search(rf"{imports_it}|\b{module}\.{name}\b".encode(errors="surrogateescape"), content))


def _acts_on_import(each: _Import, failure: Failure, tracked: TrackedPaths, still_loaded: set[str]) -> bool:
    if _is_standard(each):
        return each.full_name in ("readline", "rlcompleter")
    if whole := _own_module(each.full_name, each.path, failure, tracked):
        # Defining a subclass is how models and plugins make themselves known.
        return _has_effects(whole) or any(isinstance(node, ast.ClassDef) and node.bases for node in whole.body)
    if source := _own_module(each.module, each.path, failure, tracked):
        return each.module not in still_loaded and _has_effects(source)
    return bool(_ACTS_ON_IMPORT.search(each.full_name) or each.module.endswith("mplot3d"))


def _own_module(name: str, importer: str, failure: Failure, tracked: TrackedPaths) -> ast.Module | None:
    bare = name.lstrip(".")
    start = posixpath.join(importer, *[".."] * (len(name) - len(bare))) if name != bare else ""
    stem = posixpath.normpath(posixpath.join("/", start, bare.replace(".", "/")))
    endings = (f"{stem}.py", f"{stem}/__init__.py")
    paths = sorted(path for ending in endings for path in tracked.ending_in(ending.lstrip("/")))
    return next(filter(None, (parse_python(failure.read(path) or b"") for path in paths)), None)


def _has_effects(module: ast.Module) -> bool:
    for node in module.body:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            return True
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Attribute | ast.Subscript):
            return True
        if any(_REGISTERS.search(ast.unparse(decorator)) for decorator in getattr(node, "decorator_list", ())):
            return True
    return False
