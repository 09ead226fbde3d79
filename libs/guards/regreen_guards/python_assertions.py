"""How much one Python assertion demands."""

import ast
from collections.abc import Iterator, Mapping

from regreen_guards.suites import Assertion, Strength, slack_of_digits, strength_of_matcher

Known = Mapping[str, ast.expr]
"""The names that a test gives a value exactly once."""

_COMPARISONS: dict[str, type[ast.cmpop]] = {
    **dict.fromkeys(("Equal", "Equals", "ListEqual", "DictEqual", "SetEqual", "TupleEqual", "MultiLineEqual"), ast.Eq),
    "NotEqual": ast.NotEq,
    "NotEquals": ast.NotEq,
    "Is": ast.Is,
    "IsNot": ast.IsNot,
    "In": ast.In,
    "NotIn": ast.NotIn,
    "Less": ast.Lt,
    "LessEqual": ast.LtE,
    "Greater": ast.Gt,
    "GreaterEqual": ast.GtE,
}
_WITH_NONE: dict[str, type[ast.cmpop]] = {"IsNone": ast.Is, "IsNotNone": ast.IsNot}
_OPPOSITES: dict[type[ast.cmpop], type[ast.cmpop]] = {ast.Eq: ast.NotEq, ast.Is: ast.IsNot, ast.In: ast.NotIn}
_OPPOSITES |= {opposite: operator for operator, opposite in _OPPOSITES.items()}
_EXPECTING = {"raises", "warns", "assertRaises", "assertRaisesRegex", "assertRaisesRegexp", "assertWarns"}
_TOLERANCES = {"rel", "abs", "rel_tol", "abs_tol", "rtol", "atol", "delta"}
_NEARNESS = {"approx": 1e-6, "isclose": 1e-9, "allclose": 1e-5, "assert_allclose": 1e-7, "assertAlmostEqual": 1e-7}
_PURE = {"sum", "len", "min", "max", "abs", "round", "sorted", "int", "float", "str", "bool", "list", "any", "all"}
BROAD_ERRORS = {"Exception", "BaseException", "AssertionError"}


def last_name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def is_constant(node: ast.AST, known: Known) -> bool:
    """Made of literals alone, so that it says nothing of the code under test."""
    pure = set()
    for part in ast.walk(node):
        if isinstance(part, ast.Call) and getattr(part.func, "id", "") in _PURE:
            pure.add(part.func)
        elif isinstance(part, ast.Await | ast.Attribute | ast.Call):
            return False
        # A list or a dictionary may have been filled since.
        if isinstance(part, ast.Name) and part not in pure and not isinstance(known.get(part.id), ast.Constant):
            return False
    return True


def of_condition(node: ast.expr, known: Known) -> Iterator[Assertion]:
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for part in node.values:
            yield from of_condition(part, known)
        return
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        inner = node.operand
        if isinstance(inner, ast.Compare) and (opposite := _OPPOSITES.get(type(inner.ops[0]))):
            node = ast.Compare(inner.left, [opposite()], inner.comparators[:1])
    subject = node.left if isinstance(node, ast.Compare) else node
    yield Assertion(ast.unparse(node), ast.unparse(subject), _strength(node, known), _slack(node, known))


def of_call(call: ast.Call, known: Known) -> Iterator[Assertion]:
    name, arguments = last_name(call.func), call.args
    kind = name.removeprefix("assert")
    if name in _EXPECTING and arguments:
        yield _expected_error(call)
    elif not name.lstrip("_").startswith("assert") and name != "fail":
        return
    elif kind in _COMPARISONS and len(arguments) >= 2:
        yield from of_condition(ast.Compare(arguments[0], [_COMPARISONS[kind]()], [arguments[1]]), known)
    elif kind in _WITH_NONE and arguments:
        yield from of_condition(ast.Compare(arguments[0], [_WITH_NONE[kind]()], [ast.Constant(None)]), known)
    elif kind in ("True", "_", "False") and arguments:
        yield from of_condition(ast.UnaryOp(ast.Not(), arguments[0]) if kind == "False" else arguments[0], known)
    else:
        subject = ast.unparse(arguments[0] if arguments else call.func)
        strength = Strength.VAGUE if kind == "CountEqual" else strength_of_matcher(name)
        yield Assertion(ast.unparse(call), subject, strength, _tolerance(call, known))


def _expected_error(call: ast.Call) -> Assertion:
    errors = call.args[0].elts if isinstance(call.args[0], ast.Tuple) else call.args[:1]
    patterns = [word.value for word in call.keywords if word.arg == "match"]
    patterns += call.args[1:2] if "Regex" in last_name(call.func) else []
    is_matched = any(not isinstance(it, ast.Constant) or str(it.value or "").strip(".*+^$") for it in patterns)
    strength = Strength.EXACT if is_matched else Strength.PARTIAL
    if any(last_name(error) in ("Exception", "BaseException") for error in errors):
        strength = strength.lowered()
    return Assertion(ast.unparse(call), "raises", strength, len(errors))


def _strength(node: ast.expr, known: Known) -> Strength:
    if isinstance(node, ast.Constant):
        return Strength.NONE if node.value else Strength.VAGUE
    if is_constant(node, known) or (isinstance(node, ast.Tuple | ast.List | ast.Lambda | ast.GeneratorExp)):
        return Strength.NONE
    if isinstance(node, ast.BoolOp):
        return min(_strength(part, known) for part in node.values).lowered()
    if isinstance(node, ast.IfExp):
        return min(_strength(node.body, known), _strength(node.orelse, known)).lowered()
    if isinstance(node, ast.Compare):
        return _strength_of_comparison(node, known)
    if isinstance(node, ast.Call):
        if last_name(node.func) == "isinstance" and last_name(node.args[-1] if node.args else node) == "object":
            return Strength.NONE
        return strength_of_matcher(last_name(node.func))
    return Strength.VAGUE


def _strength_of_comparison(node: ast.Compare, known: Known) -> Strength:
    operator, sides = node.ops[0], [node.left, node.comparators[0]]
    left, right = map(ast.dump, sides)
    if left == right or (isinstance(operator, ast.GtE) and _calls(sides[0], "len") and _number(sides[1], {}) == 0):
        return Strength.NONE
    values = [known.get(side.id, side) if isinstance(side, ast.Name) else side for side in sides]
    if isinstance(operator, ast.Eq) and values != sides and ast.dump(values[0]) == ast.dump(values[1]):
        return Strength.VAGUE
    if isinstance(operator, ast.NotEq | ast.IsNot | ast.NotIn):
        return Strength.VAGUE
    if not isinstance(operator, ast.Eq | ast.Is):
        return Strength.PARTIAL
    # Linters turn `== True` into a bare condition.
    if any(isinstance(side, ast.Constant) and isinstance(side.value, bool) for side in sides):
        return Strength.VAGUE
    if any(last_name(side) == "ANY" or _calls(side, "type", "bool") for side in sides):
        return Strength.VAGUE
    is_partial = any(_calls(side, "approx", "len", "round", "min", "max") for side in sides)
    has_wildcard = any(last_name(part) == "ANY" for part in ast.walk(node))
    return Strength.PARTIAL if is_partial or has_wildcard else Strength.EXACT


def _calls(node: ast.expr, *names: str) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) in names


def _slack(node: ast.expr, known: Known) -> float | None:
    if isinstance(node, ast.Compare):
        operator, right = node.ops[-1], node.comparators[-1]
        if isinstance(operator, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            sign = 1 if isinstance(operator, ast.Lt | ast.LtE) else -1
            upper, lower = _number(right, known), _number(node.left, known)
            return sign * ((upper or 0) - (lower or 0)) if (upper, lower) != (None, None) else None
        if isinstance(operator, ast.In) and isinstance(right, ast.Tuple | ast.List | ast.Set):
            return len(right.elts)
    near = (part for part in ast.walk(node) if isinstance(part, ast.Call) and last_name(part.func) in _NEARNESS)
    return next((_tolerance(call, known) for call in near), None)


def _tolerance(call: ast.Call, known: Known) -> float | None:
    name = last_name(call.func)
    given = {word.arg: word.value for word in call.keywords}
    if name == "approx" and len(call.args) > 1:
        given["rel"] = call.args[1]
    elif name == "assertAlmostEqual" and len(call.args) > 2:
        given["places"] = call.args[2]
    numbers = {key: number for key, value in given.items() if (number := _number(value, known)) is not None}
    slacks = [number for key, number in numbers.items() if key in _TOLERANCES]
    slacks += [slack_of_digits(number) for key, number in numbers.items() if key in ("places", "decimal")]
    return max(slacks, default=_NEARNESS.get(name))


def _number(node: ast.expr, known: Known) -> float | None:
    node = known.get(node.id, node) if isinstance(node, ast.Name) else node
    try:
        value = ast.literal_eval(node)
        return float(value) if isinstance(value, int | float) else None
    except (ValueError, TypeError, OverflowError):
        return None
