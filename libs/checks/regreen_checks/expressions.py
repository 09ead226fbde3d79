"""The expressions of Actions workflows and of GitLab's rules. What only the CI knows stays unknown."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import re2  # type: ignore[import-untyped]

UNKNOWN: Any = object()
EXPRESSION = re.compile(r"\$\{\{(.*?)\}\}", re.DOTALL)

_ACTIONS_TOKEN = re.compile(r"'(?:[^']|'')*'|-?\d[\d.]*|[\w-]+|&&|\|\||[=!<>]=|\S")
_GITLAB_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|/(?:\\.|[^/\\])*/[a-z]*|\$\{?\w+\}?|\w+|&&|\|\||[=!][=~]|\S""")
_LITERALS = {"true": True, "false": False, "null": None}


class Partial(dict[str, Any]):
    """A context of which only some names are known. In a plain one, a missing name is null."""


def evaluate(expression: str, context: Mapping[str, Any]) -> Any:
    return _Actions(_ACTIONS_TOKEN.findall(expression), context).whole()


def holds(condition: str, context: Mapping[str, Any]) -> bool | None:
    """Whether an `if:` lets its job or step run, or None if that cannot be told."""
    return _truth(evaluate(EXPRESSION.sub(r"(\1)", condition), context)) if condition.strip() else True


def rule_holds(condition: str, variables: Mapping[str, Any]) -> bool | None:
    """The same for one of GitLab's."""
    return _truth(_GitLab(_GITLAB_TOKEN.findall(condition), variables).whole())


def fill(text: str, context: Mapping[str, Any]) -> str:
    """The text with every expression replaced whose value is known."""

    def value(match: re.Match[str]) -> str:
        found = evaluate(match[1], context)
        return match[0] if found is UNKNOWN or isinstance(found, dict | list) else as_text(found)

    return EXPRESSION.sub(value, text)


def filled(value: Any, context: Mapping[str, Any]) -> Any:
    """Likewise through a document, where a lone expression may also give a list or a mapping."""
    if isinstance(value, dict):
        return {key: filled(each, context) for key, each in value.items()}
    if isinstance(value, list):
        return [filled(each, context) for each in value]
    if not isinstance(value, str):
        return as_text(value)
    found = evaluate(match[1], context) if (match := EXPRESSION.fullmatch(value.strip())) else None
    return filled(found, {}) if isinstance(found, dict | list) else fill(value, context)


def as_text(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def matches_pattern(pattern: str, text: str) -> bool | None:
    """`pattern` is GitLab's `/regex/flags`."""
    body, _, flags = pattern.removeprefix("/").rpartition("/")
    options = re2.Options()
    options.log_errors, options.case_sensitive = False, "i" not in flags
    try:
        return bool(re2.compile(body, options).search(text))
    except re2.error:
        return None


def _truth(value: Any) -> bool | None:
    return None if value is UNKNOWN else value not in (None, False, "")


class _Reader(ABC):
    """Evaluates as it parses. The two languages differ only in their operands and comparisons."""

    def __init__(self, tokens: Sequence[str], context: Mapping[str, Any]) -> None:
        self._tokens, self._context = list(reversed(tokens)), context

    def whole(self) -> Any:
        try:
            value = self._either()
        except (ValueError, TypeError, IndexError, RecursionError):
            return UNKNOWN
        return UNKNOWN if self._tokens else value

    def _take(self, *wanted: str) -> str | None:
        return self._tokens.pop() if self._tokens and self._tokens[-1] in wanted else None

    def _either(self) -> Any:
        return self._chain("||", lambda: self._chain("&&", self._comparison))

    def _chain(self, operator: str, operand: Callable[[], Any]) -> Any:
        value, deciding = operand(), operator == "||"
        while self._take(operator):
            other = operand()
            if value is UNKNOWN:
                # `unknown && false` is false whichever way it goes.
                value = other if _truth(other) is deciding and isinstance(other, bool) else UNKNOWN
            elif _truth(value) is not deciding:
                value = other
        return value

    def _comparison(self) -> Any:
        left = self._operand()
        if not (operator := self._take("==", "!=", "=~", "!~", "<", "<=", ">", ">=")):
            return left
        right = self._operand()
        return UNKNOWN if left is UNKNOWN or right is UNKNOWN else self._compare(left, operator, right)

    def _operand(self) -> Any:
        if self._take("!"):
            truth = _truth(self._operand())
            return UNKNOWN if truth is None else not truth
        if self._take("("):
            value = self._either()
            self._tokens.pop()
            return value
        return self._value(self._tokens.pop())

    @abstractmethod
    def _value(self, token: str) -> Any: ...

    @abstractmethod
    def _compare(self, left: Any, operator: str, right: Any) -> Any: ...


class _GitLab(_Reader):
    def _value(self, token: str) -> Any:
        if token[0] == "$":
            return self._context.get(token.strip("${}"), UNKNOWN)
        return token[1:-1] if token[0] in "'\"" else _LITERALS.get(token, token)

    def _compare(self, left: Any, operator: str, right: Any) -> Any:
        same = matches_pattern(as_text(right), as_text(left)) if "~" in operator else left == right
        return UNKNOWN if same is None else same == (operator[0] == "=")


class _Actions(_Reader):
    def _value(self, token: str) -> Any:
        if token[0] == "'":
            return token[1:-1].replace("''", "'")
        if token in _LITERALS or token.lstrip("-")[:1].isdigit():
            return _LITERALS.get(token, token)
        value = self._call(token.lower()) if self._take("(") else self._context.get(token.lower(), UNKNOWN)
        while step := self._take(".", "["):
            value = _member(value, self._tokens.pop() if step == "." else self._either())
            self._take("]" if step == "[" else "")
        return value

    def _call(self, name: str) -> Any:
        arguments = []
        while not self._take(")"):
            arguments.append(self._either())
            self._take(",")
        if name in ("success", "always", "failure", "cancelled"):
            return name in ("success", "always")
        if any(each is UNKNOWN for each in arguments):
            return UNKNOWN
        texts = [as_text(each) for each in arguments]
        folded = [text.lower() for text in texts]
        functions: dict[str, Callable[[], Any]] = {
            "contains": lambda: folded[1] in (_folded(arguments[0]) if isinstance(arguments[0], list) else folded[0]),
            "startswith": lambda: folded[0].startswith(folded[1]),
            "endswith": lambda: folded[0].endswith(folded[1]),
            "format": lambda: re.sub(r"\{(\d+)\}", lambda found: texts[int(found[1]) + 1], texts[0]),
            "join": lambda: [*texts, ","][1].join(map(as_text, arguments[0])),
            "fromjson": lambda: json.loads(texts[0]),
        }
        return functions[name]() if name in functions else UNKNOWN

    def _compare(self, left: Any, operator: str, right: Any) -> Any:
        if operator in ("==", "!="):
            same = _folded([left]) == _folded([right]) or not (_truth(left) or _truth(right))
            return same == (operator == "==")
        difference = float(left) - float(right)
        return (difference == 0 and "=" in operator) or (difference < 0 if "<" in operator else difference > 0)


def _folded(values: Sequence[object]) -> list[str]:
    return [as_text(each).lower() for each in values]


def _member(value: Any, key: Any) -> Any:
    if value is UNKNOWN or key is UNKNOWN or key == "*":
        return UNKNOWN
    if isinstance(value, list):
        return value[int(key)]
    if not isinstance(value, dict):
        return None
    missing = UNKNOWN if isinstance(value, Partial) else None
    found = next((each for name, each in value.items() if name.lower() == as_text(key).lower()), missing)
    if isinstance(found, str):  # Our YAML keeps every scalar as text.
        return UNKNOWN if "${{" in found else {"true": True, "false": False}.get(found, found)
    return found
