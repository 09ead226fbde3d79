"""How much one assertion demands, read from its tokens."""

import re

from regreen_guards.roles import Language
from regreen_guards.suites import Assertion, Strength, slack_of_digits, strength_of_matcher
from regreen_guards.tokens import Token, closers, joined

_LITERAL_WORDS = {"true", "false", "null", "nil", "undefined", "None"}
_BOOLEAN = re.compile(r"(?i)(?:^|[._])(?:debug_)?(?:assert|ok|true|istrue|asserttrue|assume|that)$")
_NUMBER = re.compile(r"(-?\d[\d_]*(?:\.\d+)?(?:[eE][-+]?\d+)?)[a-zA-Z]?\w{0,3}")
_ANY_ERROR = re.compile(r"\b(?:Exception|Throwable|StandardError|Error)\b(?![.(]\w*\()")
_EXPECTS_ERROR = re.compile(r"(?i)throw|raise|reject")
_MESSAGE_FIRST = re.compile(r"^(?:assert|require)\.[A-Z]")


def split(tokens: list[Token], separator: str) -> list[list[Token]]:
    """At the separators that are in no bracket."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text in ("(", "[", "{")) - (token.text in (")", "]", "}"))
        if token.text == separator and depth == 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def is_constant(tokens: list[Token]) -> bool:
    words = (token for token in tokens if token.is_word or token.text.startswith('"`'))
    return bool(tokens) and all(word.text[0].isdigit() or word.text in _LITERAL_WORDS for word in words)


def plain(tokens: list[Token]) -> str:
    """Without the marks that formatters add and remove."""
    return joined(token for token in tokens if token.text not in ("(", ")", ",", ";"))


def of_chain(tokens: list[Token], language: Language) -> Assertion:
    """For `expect(a).toBe(b)`, `assertEquals(a, b)`, `assert_equal a, b` and the like."""
    name, calls = _links(tokens, language)
    if language is Language.GO and calls and _MESSAGE_FIRST.match(name):
        calls[0] = calls[0][1:]
    arguments = [argument for call in calls for argument in call]
    if len(calls) == 1 and arguments and _BOOLEAN.search(name):
        found = of_condition(arguments[0], fails_if=False)
        return Assertion(plain(tokens), found.subject, found.strength, found.slack)
    subject = next((argument for argument in arguments if not is_constant(argument)), [])
    strength = strength_of_matcher(name)
    if _EXPECTS_ERROR.search(name) and strength is Strength.PARTIAL:
        expected = [argument for argument in arguments if not {"=>", "->", "function"} & {it.text for it in argument}]
        details = joined(token for argument in (calls[-1] if len(calls) > 1 else expected) for token in argument)
        is_any = (_ANY_ERROR.search(details + name) and '"' not in details) or not (details or "<" in name)
        strength = Strength.VAGUE if is_any else Strength.EXACT if '"' in details else Strength.PARTIAL
    elif arguments and "fail" not in name.lower() and _is_settled(name, calls, arguments):
        strength = Strength.NONE
    elif re.search(r"expect\.(?:any|\w+Containing)|\banything\b", joined(tokens, strings=False)):
        strength = strength.lowered()
    elif any(argument[0].text == "typeof" or plain(argument) in ("true", "false") for argument in arguments):
        strength = Strength.VAGUE
    slack = _slack(name, arguments)
    return Assertion(plain(tokens), plain(subject), min(strength, Strength.PARTIAL) if slack else strength, slack)


def of_condition(tokens: list[Token], *, fails_if: bool) -> Assertion:
    """With `fails_if`, the condition describes the failure, as in Go."""
    alternatives = split(tokens, "&&" if fails_if else "||")
    text, marks = plain(tokens), {token.text for token in tokens}
    equal = next((mark for mark in (("!=",) if fails_if else ("===", "==")) if mark in marks), None)
    bound = next((mark for mark in ("<", "<=", ">", ">=") if mark in marks), None)
    sides = split(tokens, equal or bound or "")
    slack = None
    if any(map(is_constant, alternatives)) or (len(sides) == 2 and plain(sides[0]) == plain(sides[1])):
        strength = Strength.VAGUE if text == ("true" if fails_if else "false") else Strength.NONE
    elif equal:
        strength = Strength.EXACT
    elif bound and len(sides) == 2:
        strength, limit = Strength.PARTIAL, _number(sides[1])
        slack = limit if limit is None or (bound[0] == "<") != fails_if else -limit
    else:
        strength = strength_of_matcher(_links(tokens, Language.BRACES)[0].lstrip("!"))
    return Assertion(
        text, plain(sides[0]) if sides else "", strength.lowered() if alternatives[1:] else strength, slack
    )


def _is_settled(name: str, calls: list[list[list[Token]]], arguments: list[list[Token]]) -> bool:
    """Whether its outcome is the same whatever the code does."""
    if len(arguments) > 1 and plain(arguments[0]) == plain(arguments[1]):
        return True
    is_fluent = len(calls) > 1 and bool(calls[0]) and name.lower().startswith(("expect.", "assertthat."))
    compares = strength_of_matcher(name) is Strength.EXACT and len(arguments) > 1
    return is_constant(calls[0][0]) if is_fluent else compares and all(map(is_constant, arguments[:2]))


def _links(tokens: list[Token], language: Language) -> tuple[str, list[list[list[Token]]]]:
    """The names of a chain, joined by dots, and the arguments of each call in it."""
    ends = closers(tokens, Language.BRACES)
    names: list[str] = []
    calls: list[list[list[Token]]] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        if token.text in ("(", "{"):
            calls.append(split(tokens[index + 1 : ends[index]], ","))
            index = ends[index]
        elif language is Language.RUBY and index and tokens[index - 1].is_word and token.text != ".":
            if names[-1] not in ("to", "not_to", "to_not"):
                calls.append(split(tokens[index:], ","))
                break
            names.append(token.text)
        elif token.is_word or token.text == "<":
            names.append(token.text)
        index += 1
    # NUnit's `Assert.That(a, Is.EqualTo(b))` has its matcher among the arguments.
    if calls and len(calls[0]) > 1 and calls[0][1][0].text in ("Is", "Does", "Has", "Throws"):
        inner, more = _links(calls[0][1], language)
        return f"assertThat.{inner}", [calls[0][:1], *(more or [[]])]
    return ".".join(names), calls


def _slack(name: str, arguments: list[list[Token]]) -> float | None:
    name, last = name.lower(), _number(arguments[-1]) if arguments else None
    if "tobecloseto" in name:
        return slack_of_digits(last if last is not None and len(arguments) > 2 else 2)
    if "within" in name and len(arguments) > 2 and "be_within" in name:
        return _number(arguments[1])
    if last is None:
        return None
    if re.search(r"less|below|most", name):
        return last
    if re.search(r"greater|above|least", name):
        return -last
    if len(arguments) < 3 or not re.search(r"equal|close|delta|epsilon|within|near", name):
        return None
    # xUnit's third argument counts digits.
    return slack_of_digits(last) if name == "assert.equal" and last.is_integer() else last


def _number(tokens: list[Token]) -> float | None:
    found = _NUMBER.fullmatch(joined(tokens).rpartition(":")[2][:40])
    return float(found[1].replace("_", "")) if found else None
