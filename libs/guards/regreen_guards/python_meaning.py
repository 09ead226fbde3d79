"""A Python file without its layout, comments, docstrings, annotations and unused imports."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from regreen_guards.python_assertions import last_name

_NO_EFFECT = {"typing", "typing_extensions", "collections.abc"}
_PLAIN_BASES = {"object", "Protocol", "Generic", "TypedDict", "ABC"}


def means_the_same(old: ast.Module, new: ast.Module, *, exports_imports: bool) -> bool:
    """With `exports_imports`, as in an `__init__.py`, every import counts as used."""
    before, after = _Essence(old), _Essence(new)
    if before.shape != after.shape:
        return False
    used = before.names | (set(before.imports) if exports_imports else {"*"})
    if any(before.imports.get(name) != after.imports.get(name) for name in used):
        return False
    # Importing runs code, so a new import is harmless only where it serves an annotation.
    mentioned = {node.id for node in ast.walk(new) if isinstance(node, ast.Name)}
    added = ((name, it) for name, origins in after.imports.items() for it in origins - before.imports.get(name, set()))
    return all(name in mentioned or module in _NO_EFFECT or module == "__future__" for name, (module, _) in added)


class _Essence:
    def __init__(self, module: ast.Module) -> None:
        self.names: set[str] = set()
        self.imports: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        self.shape = self._shape(module, has_fields=False)

    def _shape(self, node: object, *, has_fields: bool) -> object:
        if isinstance(node, list):
            return [self._shape(it, has_fields=has_fields) for each in node for it in self._kept(each, has_fields)]
        if not isinstance(node, ast.AST):
            return repr(node)
        if isinstance(node, ast.Name):
            self.names.add(node.id)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            self.names.add(node.value)
        elif isinstance(node, ast.ClassDef):
            # Dataclasses and their like turn annotations into behaviour.
            has_fields = bool(node.decorator_list) or any(last_name(base) not in _PLAIN_BASES for base in node.bases)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            has_fields = False
        left_out = {"kind", "type_comment", "type_ignores", "returns", *(["annotation"] * isinstance(node, ast.arg))}
        fields = (value for name, value in ast.iter_fields(node) if name not in left_out)
        return [type(node), *(self._shape(value, has_fields=has_fields) for value in fields)]

    def _kept(self, node: object, has_fields: bool) -> Iterator[object]:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                module = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else alias.name
                self.imports[alias.asname or alias.name.partition(".")[0]].add((module, alias.name))
        elif isinstance(node, ast.AnnAssign) and not has_fields:
            yield from [ast.Assign([node.target], node.value)] if node.value else []
        elif isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING" and not node.orelse:
            for statement in node.body:
                list(self._kept(statement, has_fields))
        elif not (isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))):
            yield node


def annotations(module: ast.Module) -> dict[tuple[str, ...], str]:
    """By the names that lead to each place that could have one. A place without one has the empty text."""
    found: dict[tuple[str, ...], str] = {}
    pending: list[tuple[tuple[str, ...], ast.AST]] = [((), module)]
    while pending:
        path, node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            path = (*path, node.name)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            found[(*path, "return")] = ast.unparse(node.returns) if node.returns else ""
        elif isinstance(node, ast.arg | ast.AnnAssign):
            name = node.arg if isinstance(node, ast.arg) else ast.unparse(node.target)
            found[(*path, name)] = ast.unparse(node.annotation) if node.annotation else ""
        pending += [(path, child) for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)]
    return found
