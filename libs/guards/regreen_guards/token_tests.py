"""Read the tests of JavaScript, Go, Rust, Ruby, Java, C# and their like from tokens and brackets."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from regreen_guards import token_assertions
from regreen_guards.roles import Language
from regreen_guards.source import Source
from regreen_guards.suites import OUTSIDE_TESTS, Assertion, Context, Test
from regreen_guards.tokens import Token, joined

# No look-ahead goes further than this many tokens, which keeps the reading linear.
_REACH = 400
# Real tests need a few steps of look-ahead for each token. Only absurd nesting needs this many.
_STEPS_PER_TOKEN = 30

_NAMED_BY_TEXT = {"it", "test", "specify", "scenario", "xit", "xtest", "fit", "Run"}
_ATTRIBUTE = re.compile(r"test|rstest|Test|(?:Parameterized|Repeated)Test|Fact|Theory|TestCase|(?:Data)?TestMethod")
_CASE_ATTRIBUTES = {"InlineData", "TestCase", "DataRow", "case", "test_case"}
_TABLE = re.compile(r"each|of|in|(?:Value|Csv)Source|\w*(?i:cases|tests|table|examples|fixtures|scenarios)")
_ASSERTING = re.compile(
    r"(?:debug_)?assert\w*|refute\w*|expect|is_expected|should|Should|verify|fail|\w*Assert|(?:EXPECT|ASSERT)_\w+"
)
_ON_A_CONTEXT = re.compile(
    r"(?:not|strict|deep|loose|doesNot|not(?:Deep|Strict))?(?i:equals?|same|ok|is|match|throws?|rejects)"
    r"|true|false|truthy|falsy|error|ifError|has|type|throwsAsync"
)
_CONTEXTS = {"t", "st", "tt", "tap", "test", "sst", "s2t"}
_GO_FAILURES = {"Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"}
_RETHROWS = re.compile(r"throw|raise|fail|assert|Assert|expect|reject|done\(\w|^\((?:done|t\.\w+)$")
_EXPECTS_FAILURE = re.compile(r"[\w.]*Throws<?\s?(?:Assert\w*(?:Error|Exception)|Throwable|XunitException)")
_HARMLESS_RESULT = re.compile(r"(?:Ok\(\(\)\)|(?:done|\w+\.end|Promise\.resolve)\(\)|null|nil|true|undefined|0)?")


@dataclass(frozen=True)
class _Region:
    end: int
    test: Test
    context: Context
    condition: tuple[int, int] | None = None


def read_tests(source: Source) -> list[Test]:
    return _Reader(source).read()


def _constants(tokens: list[Token]) -> dict[str, Token]:
    """The names that are declared once, as a number or a string that cannot change."""
    declared = Counter(first.text for first, second in pairwise(tokens) if second.text in ("=", "=>"))
    found = {}
    for keyword, name, equals, value, following in zip(*(tokens[start:] for start in range(5)), strict=False):
        is_whole = following.text == ";" or (following.line > value.line and following.is_word)
        if keyword.text == "const" and equals.text == "=" and is_whole and token_assertions.is_constant([value]):
            found[name.text] = value
    return {name: value for name, value in found.items() if declared[name] == 1}


class _Reader:
    def __init__(self, source: Source) -> None:
        self._tokens, self._ends, self._language = source.tokens, source.closers, source.language
        self._starts = {end: start for start, end in self._ends.items()}
        self._tests = [Test(OUTSIDE_TESTS)]
        self._regions = [_Region(len(self._tokens), self._tests[0], Context())]
        self._function_ends = [len(self._tokens)]
        self._exits: list[int] = []
        """For each way out that lies behind us, the end of the function that it leaves."""
        self._uses = Counter(token.text for token in self._tokens)
        self._constants = _constants(self._tokens)
        self._attributed = self._pending_cases = 0
        self._steps_left = _STEPS_PER_TOKEN * (len(self._tokens) + _REACH)

    def read(self) -> list[Test]:
        for index, token in enumerate(self._tokens):
            if self._steps_left < 0:
                raise RecursionError
            while self._regions[-1].end < index:
                self._regions.pop()
            for ends in (self._function_ends, self._exits):
                while ends and ends[-1] < index:
                    ends.pop()
            if token.text in ("=>", "->", "function", "func"):
                self._enter_function(index)
            if token.is_word:
                self._count_cases(index)
                if not self._open_test(index):
                    self._follow_control(index)
                    self._note_assertion(index)
        return self._tests

    def _text(self, index: int) -> str:
        return self._tokens[index].text if 0 <= index < len(self._tokens) else ""

    def _level(self, start: int) -> Iterator[int]:
        """The tokens from `start` on that are in no deeper bracket, up to the end of the bracket around them."""
        index = start
        for _ in range(_REACH):
            if index >= len(self._tokens) or self._text(index) in (")", "]", "}"):
                return
            self._steps_left -= 1
            yield index
            index = self._ends.get(index, index) + 1

    def _next(self, start: int, *marks: str) -> int | None:
        return next((index for index in self._level(start) if self._text(index) in marks), None)

    def _statement_end(self, start: int) -> int:
        last = start
        for index in self._level(start):
            on_a_new_line = index > start and self._tokens[index].line > self._tokens[last].line
            is_continued = self._text(index) in (".", "?.") or self._text(last) in (",", ".", "=", "=>", "&&", "||")
            if self._text(index) == ";" or (on_a_new_line and not is_continued):
                break
            last = min(self._ends.get(index, index), len(self._tokens) - 1)
        return last

    def _enter(self, end: int, context: Context, condition: tuple[int, int] | None = None) -> None:
        self._regions.append(_Region(end, self._regions[-1].test, context, condition))

    def _enter_function(self, index: int) -> None:
        is_arrow = not self._tokens[index].is_word
        if self._language is Language.RUST or (body := index + 1 if is_arrow else self._next(index + 1, "{")) is None:
            return
        end = self._ends[body] if self._text(body) == "{" else self._statement_end(body)
        self._function_ends.append(end)
        start = self._starts.get(index - 1, index - 1) if is_arrow else index
        start -= self._text(start - 1) == "async"
        name = (
            self._text(start - 2) if self._text(start - 1) in ("=", ":=") else "" if is_arrow else self._text(index + 1)
        )
        is_local = self._regions[-1].test.name and self._text(start - 3) != "." and name.isidentifier()
        if (
            is_local
            and self._uses[name] == 1
            and (is_arrow or self._text(index - 1) not in ("(", ",", ":", "=", "return"))
        ):
            self._enter_conditional(end)

    def _enter_conditional(self, end: int, *, dead: bool = False, swallowed: bool = False) -> None:
        context = self._regions[-1].context
        self._enter(end, Context(context.conditions + 1, 0, context.swallowed or swallowed, context.dead or dead))

    def _open_test(self, index: int) -> bool:
        found = self._named_by_text(index) or self._named_function(index)
        if found:
            self._tests.append(test := Test(found[0], cases=self._pending_cases))
            self._pending_cases = 0
            self._function_ends.append(found[1])
            self._regions.append(_Region(found[1], test, self._regions[-1].context))
        return bool(found)

    def _named_by_text(self, index: int) -> tuple[str, int] | None:
        if self._text(index) not in _NAMED_BY_TEXT:
            return None
        if self._text(index - 1) == "." and self._text(index - 2) not in {*_CONTEXTS, "Deno", "QUnit"}:
            return None
        if self._language is Language.RUBY:
            block = self._next(index + 1, "do", "{")
            if block is None or block not in self._ends or self._tokens[block].line > self._tokens[index].line + 1:
                return None
            return token_assertions.plain(self._tokens[index + 1 : block][:20]).strip('"') or "it", self._ends[block]
        call = index + 1
        for _ in range(3):
            if self._text(call) == ".":
                call += 2
                if self._text(call - 1) in ("each", "for", "skipIf", "runIf"):
                    call = self._ends.get(call, call) + 1
        if self._text(call) != "(" or (comma := self._next(call + 1, ",")) is None:
            return None
        return token_assertions.plain(self._tokens[call + 1 : comma][:20]).strip('"') or "it", self._ends[call]

    def _named_function(self, index: int) -> tuple[str, int] | None:
        word, name = self._text(index), self._text(index + 1)
        if word == "def" and name.startswith("test") and index in self._ends:
            return name, self._ends[index]
        if word in ("func", "function") and self._language is not Language.JAVASCRIPT:
            is_test, start = bool(re.match(r"(?:Test|Fuzz|Example)(?![a-z])|test", name)), index + 1
            if self._language is Language.GO and (name == "TestMain" or name.startswith("test")):
                return None
        elif word in ("TEST", "TEST_F", "TEST_P") and name == "(":
            return joined(self._tokens[index + 2 : index + 5]), self._ends.get(self._ends[index + 1] + 1, index)
        else:
            is_attribute = self._text(index - 1) in ("@", "[", "::") and index > self._attributed
            is_test = (
                is_attribute and self._language in (Language.RUST, Language.BRACES) and bool(_ATTRIBUTE.fullmatch(word))
            )
            start = (self._ends[index + 1] if name == "(" else index) + 1
            start += self._text(start) == "]"
        body = self._next(start, "{", "=>", ";") if is_test else None
        if body is None:
            return None
        calls = [each for each in self._level(start) if each < body and self._text(each) == "("]
        named = [each - 1 for each in calls if self._tokens[each - 1].is_word or self._tokens[each - 1].is_string]
        if not named or "private" in (self._text(each) for each in range(start, named[-1])[-8:]):
            return None
        self._attributed = body
        return self._text(named[-1]), self._ends.get(body) or self._statement_end(body)

    def _count_cases(self, index: int) -> None:
        word, rows = self._text(index), 0
        if word in _CASE_ATTRIBUTES and self._text(index - 1) == "[":
            rows = 1
        elif word == "struct" and self._text(index - 1) == "]" and self._text(index + 1) == "{":
            rows = self._rows(self._ends[index + 1] + 1)
        elif _TABLE.fullmatch(word):
            # Steps over `(`, `=`, `vec!` and `ints =` to the table itself.
            ahead = [self._text(each) for each in range(index + 1, index + 6)]
            found = re.match(r"(?:\( )?(?:(?:\w+ )?= )?(?:vec ! |& )?[\[{]", " ".join(ahead))
            rows = self._rows(index + len(found[0].split())) if found else 0
        if word in ("forEach", "each") and self._text(index - 2) == "]" and not rows:
            rows = self._rows(self._starts.get(index - 2, -1))
            if self._text(index - 3) == "[":
                self._enter_conditional(self._ends.get(index + 1, index), dead=True)
        elif word == "range" and self._text(index + 2) == "[" and ":" in (self._text(index + 3), self._text(index + 4)):
            rows = -1
        if self._text(index - 1) in ("[", "@") and self._regions[-1].test is self._tests[0]:
            self._pending_cases += rows
        else:
            self._regions[-1].test.cases += rows

    def _rows(self, opener: int) -> int:
        if self._text(opener) not in ("[", "{"):
            return 0
        index, end, rows = opener + 1, self._ends[opener], 0
        while index < end:
            rows += self._text(index - 1) == "," or index == opener + 1
            index = self._ends.get(index, index) + 1
        return rows

    def _follow_control(self, index: int) -> None:
        word, region = self._text(index), self._regions[-1]
        context = region.context
        if self._text(index - 1) == ".":
            end = self._ends.get(index + 1, index)
            if word == "then" and self._text(end + 2) == "catch":
                self._enter_handled(end, end + 3, self._ends.get(end + 3, end))
            return
        if word in ("if", "unless", "while", "else", "setTimeout", "setImmediate"):
            self._enter_branch(index, replace(context, conditions=context.conditions + 1))
        elif word in ("try", "begin", "catch_unwind"):
            self._enter_attempt(index)
        elif word in ("return", "continue", "break", "next") and (word != "next" or self._language is Language.RUBY):
            rest = self._tokens[index + 1 : min(self._statement_end(index) + 1, index + 9)]
            result = re.sub(r"^(?:if|unless)\b.*", "", joined(rest))
            if _HARMLESS_RESULT.fullmatch(result):
                self._exits.append(self._function_ends[-1])

    def _enter_branch(self, index: int, context: Context) -> None:
        word, start = self._text(index), index + 1
        if word == "else" and self._text(start) == "if":
            return
        if self._language is Language.RUBY:
            if index not in self._ends:
                return
            body, end = self._statement_end(start) + 1, self._ends[index]
        elif word.startswith("set"):
            body, end = start, self._ends.get(start, start)
        else:
            has_parentheses = self._language not in (Language.GO, Language.RUST) and word != "else"
            body = self._ends.get(start, start) + 1 if has_parentheses else start
            if self._language in (Language.GO, Language.RUST):
                body = self._go_block(start)
            end = self._ends[body] if self._text(body) == "{" else self._statement_end(body)
        condition = self._tokens[start : min(body, start + _REACH)]
        is_never = token_assertions.is_constant(condition) and token_assertions.plain(condition) not in ("true", "1")
        self._enter(end, replace(context, dead=context.dead or is_never), (start, body) if word == "if" else None)

    def _go_block(self, start: int) -> int:
        """The brace that opens the block, and not that of a literal in the condition."""
        braces = (index for index in self._level(start) if self._text(index) == "{")
        return next((it for it in braces if self._text(self._ends[it] + 1) not in (";", ")", "!=", "==", "{")), start)

    def _enter_attempt(self, index: int) -> None:
        if self._language is Language.RUBY:
            end = self._ends.get(index, index)
            start = self._next(index + 1, "rescue", "end") or end
            handler = (start, end) if self._text(start) == "rescue" else None
        elif self._text(index) == "catch_unwind":
            end, handler = self._ends.get(index + 1, index), (index, index)
        else:
            end = self._ends.get(index + 1, index)
            block = self._next(end + 1, "{") if self._text(end + 1) == "catch" else None
            handler = None if block is None else (block, self._ends[block])
        if handler:
            self._enter_handled(end, *handler)

    def _enter_handled(self, end: int, handler_start: int, handler_end: int) -> None:
        handling = joined(self._tokens[handler_start : min(handler_end, handler_start + _REACH)], strings=False)
        self._enter_conditional(end, swallowed=not _RETHROWS.search(handling))

    def _note_assertion(self, index: int) -> None:
        region = self._regions[-1]
        context = region.context
        word, following = self._text(index), self._text(index + 1)
        assertion: Assertion | None = None
        if self._language is Language.GO and word in ("t", "b", "tb") and self._text(index + 2) in _GO_FAILURES:
            start, end = region.condition or (index, index + 3)
            clauses = token_assertions.split(self._tokens[start : min(end, start + _REACH)], ";") or [[]]
            assertion = token_assertions.of_condition(clauses[-1], fails_if=True)
            context = replace(context, conditions=context.conditions - bool(region.condition))
        elif self._starts_assertion(index):
            tokens = [self._constants.get(token.text, token) for token in self._chain(index)]
            self._steps_left -= len(tokens)
            words = [token.text for token in tokens]
            if self._language is Language.RUBY and (cut := {"if", "unless", "rescue"} & set(words)):
                tokens = tokens[: min(map(words.index, cut))]
                context = replace(context, conditions=context.conditions + 1, swallowed="rescue" in cut)
            if self._text(index - 1) in ("&&", "||", "?"):
                context = replace(context, conditions=context.conditions + 1)
            assertion = token_assertions.of_chain(tokens, self._language)
            if _EXPECTS_FAILURE.match(assertion.text):
                self._enter_conditional(index + len(tokens), swallowed=True)
        elif following == "(" and word not in ("if", "for", "while", "switch", "catch", "function", "func", "async"):
            region.test.calls.add(word)
        if assertion:
            region.test.assertions.append(replace(assertion, context=replace(context, exits=len(self._exits))))

    def _starts_assertion(self, index: int) -> bool:
        word, previous, following = self._text(index), self._text(index - 1), self._text(index + 1)
        if word in _CONTEXTS:
            return following == "." and previous != "." and bool(_ON_A_CONTEXT.fullmatch(self._text(index + 2)))
        if not (_ASSERTING.fullmatch(word) or (word == "require" and self._language is Language.GO)):
            return False
        if previous in ("function", "fn", "func", "def", "void", "import", "const", "static", "use"):
            return False
        if following == ".":
            # An import such as `org.junit.Assert.assertEquals` is a chain that calls nothing.
            return previous != "." or word == "should" or self._text(index + 3) == "("
        is_keyword = word == "assert" and self._language is Language.BRACES
        return following in ("(", "!", "<") or self._language is Language.RUBY or is_keyword

    def _chain(self, index: int) -> list[Token]:
        if self._language is Language.RUBY or self._text(index + 1) not in ("(", "!", ".", "<"):
            return self._tokens[index : min(self._statement_end(index) + 1, index + _REACH)]
        end = index + 1
        while end < index + _REACH:
            if self._text(end) == "(":
                end = self._ends[end] + 1
            elif self._text(end) in (".", "<"):
                end += 2
            elif self._text(end) in ("!", ">") and self._text(end + 1) == "(":
                end += 1
            else:
                break
        return self._tokens[index : min(end, index + _REACH)]
