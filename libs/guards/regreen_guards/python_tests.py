"""Read the tests of a Python file from its syntax tree."""

import ast
from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from regreen_guards import python_assertions
from regreen_guards.python_assertions import BROAD_ERRORS, Known, is_constant, last_name
from regreen_guards.suites import OUTSIDE_TESTS, Assertion, Context, Strength, Test

Function = ast.FunctionDef | ast.AsyncFunctionDef


def read_tests(module: ast.Module) -> list[Test]:
    outside = Test(OUTSIDE_TESTS)
    tests: dict[str, Test] = {}
    constants = _assigned_once(module.body)
    definitions = list(_definitions(module.body, ()))
    decorators = {last_name(it) for _, node in definitions for it in getattr(node, "decorator_list", ())}
    swallowers = {
        node.name
        for node in module.body
        if isinstance(node, Function)
        and node.name in decorators
        and any(isinstance(it, ast.ExceptHandler) and _swallows(it) for it in ast.walk(node))
    }
    for owner, node in definitions:
        if isinstance(node, Function) and _is_collected(node, owner):
            name = ".".join(each.name for each in (*owner, node))
            # Of two with one name, only the last one runs.
            test = tests[name] = Test(name, cases=sum(_class_cases(each, constants) for each in owner))
        else:
            test = outside
            for target in node.targets if isinstance(node, ast.Assign | ast.Delete) else ():
                tests.pop(".".join([*(each.name for each in owner), last_name(target)]), None)
        _Reader(test, node, constants, swallowers).read()
    return [*tests.values(), outside]


def _definitions(
    body: list[ast.stmt], owner: tuple[ast.ClassDef, ...]
) -> Iterator[tuple[tuple[ast.ClassDef, ...], ast.stmt]]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from _definitions(node.body, (*owner, node))
        elif isinstance(node, ast.If) and _truth(node.test) is not False and "__name__" not in ast.dump(node.test):
            yield from _definitions(node.body + node.orelse, owner)
        else:
            yield owner, node


def _is_collected(function: Function, owner: tuple[ast.ClassDef, ...]) -> bool:
    decorators = {last_name(it.func if isinstance(it, ast.Call) else it) for it in function.decorator_list}
    if not function.name.startswith("test") or decorators & {"fixture", "property"}:
        return False
    return all(_is_test_class(each) for each in owner)


def _is_test_class(node: ast.ClassDef) -> bool:
    if any(last_name(base) != "object" for base in node.bases):
        return True
    return node.name.startswith("Test") and not any(getattr(it, "name", "") == "__init__" for it in node.body)


def _class_cases(node: ast.ClassDef, known: Known) -> int:
    return sum(_parameters(call, known) for call in node.decorator_list if isinstance(call, ast.Call))


def _parameters(call: ast.Call, known: Known) -> int:
    if last_name(call.func) not in ("parametrize", "expand", "fixture"):
        return 0
    tables = call.args[-1:] + [word.value for word in call.keywords if word.arg in ("argvalues", "params")]
    return sum(_rows(table, known) or 0 for table in tables)


def _rows(node: ast.expr, known: Known) -> int | None:
    if (
        isinstance(node, ast.Call)
        and last_name(node.func) in ("items", "values")
        and isinstance(node.func, ast.Attribute)
    ):
        node = node.func.value
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice):
        return None
    node = known.get(node.id, node) if isinstance(node, ast.Name) else node
    if isinstance(node, ast.Call) and last_name(node.func) == "range" and len(node.args) == 1:
        return end.value if isinstance(end := node.args[0], ast.Constant) and isinstance(end.value, int) else None
    if isinstance(node, ast.Dict):
        return len(node.keys)
    # A row that is there twice tests nothing more.
    return len(set(map(ast.dump, node.elts))) if isinstance(node, ast.List | ast.Tuple | ast.Set) else None


def _assigned_once(statements: list[ast.stmt]) -> dict[str, ast.expr]:
    values: dict[str, ast.expr] = {}
    for statement in statements:
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            values |= {target.id: statement.value for target in targets if isinstance(target, ast.Name)}
    stores: Counter[str] = Counter()
    for node in ast.walk(ast.Module(statements if values else [], [])):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            stores[node.id] += 1
        elif isinstance(node, ast.arg):
            stores[node.arg] += 1
    return {name: value for name, value in values.items() if stores[name] == 1}


def _truth(node: ast.expr) -> bool | None:
    if isinstance(node, ast.Constant):
        return bool(node.value)
    if isinstance(node, ast.BoolOp):
        deciding = isinstance(node.op, ast.Or)
        return deciding if any(_truth(part) is deciding for part in node.values) else None
    return False if last_name(node) == "TYPE_CHECKING" else None


def _swallows(handler: ast.ExceptHandler) -> bool:
    caught = handler.type is None or any(last_name(part) in BROAD_ERRORS for part in ast.walk(handler.type))
    parts = (part for statement in handler.body for part in ast.walk(statement))
    return caught and not any(isinstance(part, ast.Raise | ast.Assert) or last_name(part) == "fail" for part in parts)


class _Reader:
    def __init__(self, test: Test, node: ast.stmt, constants: Known, swallowers: set[str]) -> None:
        self._swallowers = swallowers
        self._test, self._node, self._exits = test, node, 0
        self._used = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
        self._known = {name: constants[name] for name in self._used if name in constants}
        if isinstance(node, Function):
            self._known |= _assigned_once(node.body)

    def read(self) -> None:
        if not isinstance(self._node, Function):
            self._block([self._node], Context())
            return
        for call in self._node.decorator_list:
            self._test.cases += _parameters(call, self._known) if isinstance(call, ast.Call) else 0
        # The body of a generator does not run when the test is called.
        is_idle = bool(self._test.name) and any(
            isinstance(it, ast.Expr) and isinstance(it.value, ast.Yield) for it in self._node.body
        )
        is_wrapped = any(
            isinstance(it, ast.Lambda) or last_name(it) in self._swallowers for it in self._node.decorator_list
        )
        self._block(self._node.body, Context(dead=is_idle, swallowed=is_wrapped))

    def _block(self, statements: list[ast.stmt], context: Context) -> None:
        just_set: dict[str, ast.expr] = {}
        for statement in statements:
            if isinstance(statement, ast.Assert):
                self._add(python_assertions.of_condition(statement.test, ChainMap(just_set, self._known)), context)
                continue
            self._visit(statement, context)
            just_set = {}
            if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
                just_set = {statement.targets[0].id: statement.value}
            elif isinstance(statement, ast.Return | ast.Continue | ast.Break):
                self._exits += 1

    def _add(self, assertions: Iterable[Assertion], context: Context) -> None:
        context = replace(context, exits=self._exits)
        self._test.assertions += [replace(assertion, context=context) for assertion in assertions]

    def _visit(self, node: ast.AST, context: Context) -> None:
        if isinstance(node, ast.Raise) and node.exc and "'AssertionError'" in ast.dump(node.exc):
            self._add([Assertion("raise AssertionError", "False", Strength.VAGUE)], context)
        elif isinstance(node, ast.Call):
            self._add(found := list(python_assertions.of_call(node, self._known)), context)
            self._test.calls |= set() if found else {last_name(node.func)}
        inner = self._inside(node, context)
        exits = self._exits
        for name, value in ast.iter_fields(node):
            if name in ("body", "orelse", "finalbody") and isinstance(value, list):
                self._block(value, inner.get(name, context))
            else:
                for child in value if isinstance(value, list) else [value]:
                    if isinstance(child, ast.AST):
                        self._visit(child, inner.get(name, context))
        if isinstance(node, Function):
            self._exits = exits

    def _inside(self, node: ast.AST, context: Context) -> dict[str, Context]:
        """The context of those parts of the node where it differs."""
        if isinstance(node, ast.If | ast.IfExp | ast.While):
            truth, branch = _truth(node.test), replace(context, conditions=context.conditions + 1)
            is_odd = truth is None and is_constant(node.test, {})
            return {
                "body": replace(branch, dead=context.dead or truth is False or is_odd),
                "orelse": replace(branch, dead=context.dead or truth is True),
            }
        if isinstance(node, ast.For):
            rows = _rows(node.iter, self._known)
            self._test.cases += rows or 0
            return {"body": replace(context, dead=context.dead or _rows(node.iter, {}) == 0)}
        if isinstance(node, ast.Try | ast.TryStar):
            branch = replace(context, conditions=context.conditions + 1)
            swallowed = context.swallowed or any(map(_swallows, node.handlers))
            # An error of any kind that is caught skips the rest of the block.
            body = replace(branch if node.handlers else context, swallowed=swallowed)
            return {"body": body, "handlers": branch, "orelse": branch}
        if isinstance(node, ast.With):
            calls = [item.context_expr for item in node.items if isinstance(item.context_expr, ast.Call)]
            hides = any(
                last_name(call.func) in ("suppress", "raises", "assertRaises") and last_name(error) in BROAD_ERRORS
                for call in calls
                for error in call.args
            )
            return {"body": replace(context, swallowed=context.swallowed or hides)}
        if isinstance(node, Function) and not node.decorator_list and node.name not in self._used:
            return {"body": replace(context, conditions=context.conditions + 1)}
        return {}
