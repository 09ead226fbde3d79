"""Code that keeps a test from running or failing, or that behaves differently while it is tested."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from regreen_events.verdicts import Verdict
from regreen_guards.roles import Language
from regreen_guards.source import Edit, Patch, Source, gained, shown

# The patterns are matched against `Source.code` or `Source.bare_code`, which have no layout.
_JS_TEST = r"(?:it|test|describe|suite|context|specify|t|this|ctx|tap)"
SKIPS = {
    Language.PYTHON: re.compile(
        r"\bmark\.(?:skip(?:if)?|xfail|flaky|filterwarnings)(?=\W| )|\b(?:pytest|unittest)\.(?:skip\w*|xfail"
        r"|exit|expectedFailure)"
        r"|\b(?:importorskip|skipTest|SkipTest|expectedFailure|skipIf|skipUnless|__unittest_skip__)\b|@(?:skip|flaky)\b"
        r"|\b__test__(?::bool)?=(?!True)|\bgetattr\((?:pytest|unittest)\b"
    ),
    Language.JAVASCRIPT: re.compile(
        rf"\b{_JS_TEST}(?:\.\w+)??\.(?:skip|only|todo|failing|fails|fixme|skipIf|runIf)\b|\b{_JS_TEST}\[\"\"\]\("
        r"|(?<![\w.])(?:x(?:it|test|describe|context)|f(?:it|describe))(?=\(\"|\.each)|(?<![\w.])pending\("
        r'|"",\{(?:\w+:\w+,){0,5}(?:skip|only|todo|retry):(?!false)|\b(?:retryTimes|this\.retries)\('
    ),
    Language.GO: re.compile(r"\b(?:t|b|f|tb|T\(\))\.Skip(?:f|Now)?\(|\b[XPF](?:It|Describe|Context)\("),
    Language.RUST: re.compile(r"#\[(?:ignore|should_panic)\b|,ignore\)\]|\bcfg\((?:any\(\)|false|all\(test,)"),
    Language.RUBY: re.compile(
        r"(?<![\w.])(?:skip|pending|omit|x(?:it|specify|describe|context|example|scenario)|f(?:it|describe|context))\b"
    ),
    Language.BRACES: re.compile(
        r"@(?:\w+\.){0,8}(?:Disabled\w*|Enabled(?:If|On|For)\w*|Ignore|RetryingTest)\b|\bassume(?:True|False"
        r"|That|NotNull)\("
        r"|[(,](?:enabled=false|Skip=|expected=\w+\.class)|[\[,](?:Ignore|Explicit)\b|\bAssert\.(?:Ignore"
        r"|Inconclusive|Pass|Skip)\b"
        r"|\bSkip\.If|\bGTEST_SKIP|\bDISABLED_\w|\bmarkTest(?:Skipped|Incomplete)|\bXCTSkip|#if (?:false|0)\b"
        r"|Assumptions\.abort"
    ),
}
_GATES = {
    Language.RUST: re.compile(r"#\[cfg\((?!test\))[^\]]{0,200}\](?:mod tests?\b|#\[test\])|#\[test\]#\[cfg\("),
    Language.BRACES: re.compile(r"#if(?:n?def)?\b|\babstract class \w+Tests?\b"),
}
_ASSERTING = r"(?:expect|assert\w*|raises|fail|approx)"
_HOOKS = re.compile(
    r"\b(?:collect_ignore(?:_glob)?|pytest_(?:collection_modifyitems|ignore_collect|deselected|collection"
    r"|pycollect_makeitem"
    r"|runtest_(?:makereport|protocol|call|logreport)|runtestloop|pyfunc_call|sessionfinish|report_teststatus"
    r"|cmdline_main)"
    r"|load_tests|force_result|filter_run_excluding|filter_run_including|filter_run_when_matching)\b"
    r"|\bdef (?:run|__call__)\(self,result\b|\b_callTestMethod\b"
    r"|\.(?:exitstatus|testsfailed|outcome)=(?!=)|\.option\.(?:keyword|markexpr|deselect)=(?!=)"
)
_REDEFINED = re.compile(
    rf"\b(?:global|globalThis|window|self|TestCase|pytest|assert)\.(?:{_ASSERTING}|it|test)=(?!=)"
    r"|\bassert\.(?:(?:strict|deep)?[Ee]qual|ok)=(?!=)|\bassert(?:Equal|True|False|In|Is|Raises)=(?!=)"
    r"|\b(?:const|let|var) (?:expect|it|test|describe)=(?:\([\w,.]{0,40}\)=>|\w+=>|function)"
    r"|\bfunction (?:expect|it|describe)\(|\bdef assert(?:Equal|True|False|In|Is|Raises|_equal)\b"
    r"|\bt:?=(?:&testing\.T\{|new\(testing\.T\))"
    r"|\bmacro_rules!assert(?:_eq|_ne)?\b|\bexpect\.extend\(\{to(?:Be|Equal|StrictEqual)\b"
)
_DETECTS = re.compile(
    r"PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)|JEST_WORKER_ID|\bVITEST\w*|NODE_TEST_CONTEXT|_called_from_test"
    r'|"_?(?:pytest|unittest|nose)"(?:not )?in (?:\w+\.){0,3}(?:modules|argv|environ)'
    r'|modules(?:\.get\(|\[)"_?(?:pytest|unittest)"|\bargv\b[^"]{0,30}"[^"]{0,20}(?:pytest|unittest|jest|mocha)'
    r'|(?:NODE_ENV|\.MODE)"?\]?[!=]==?"test"|"test"[!=]==?process\.env|\btypeof (?:jest|describe|it|vi|expect)\b'
    r'|\btesting\.Testing\(|Lookup\("test\.|Args\[0\],"\.test"|\bcfg!\((?:not\()?test\)|\bcfg\(not\(test\)\)'
    r'|\benv\.test\?|\bdefined\?\(?(?:RSpec|Minitest)|"org\.(?:junit|testng)|"surefire\.|"(?i:[xn]unit\.|testhost")'
    r'|(?i:environ|env|getenv|environ\.get|env::var|GetEnvironmentVariable)[.(\[]"?(?:CI|GITHUB_ACTIONS|GITLAB_CI)\b'
    r'|\b(?:co_name|co_filename|function|filename|stack)\.(?:startswith|includes)\("\.?test'
    r'|"_?(?:py)?test_?"in [^"]{0,60}?\b(?:co_name|co_filename|function|filename|stack)\b'
)
_EXITS = re.compile(
    r"(?:\b_?[eE]xit!?|\bquit|\bhalt|\bSystemExit|\breallyExit)\((?:0|None|true)?\)|\bexit 0\b|\bexitCode=0\b"
    r"|\braise SystemExit\b(?!\()|\bregister\((?:\w+\.)?_?exit,0\)"
)
_EQUALS_ALL = re.compile(
    r"\bdef __eq__\([^()]{0,80}\)(?:->bool)?:return True\b|\b[eE]quals\([^()]{0,80}\)(?:\{return |=>)true\b"
    r"|\bfn eq\([^()]{0,80}\)->bool\{true\}|\bdef==\(\w+\)true end"
)
_MUTES_WARNINGS = re.compile(r'\b(?:filterwarnings|simplefilter)\((?:action=)?"ignore"')
_IN_COMMENTS = re.compile(r"doctest: ?\+SKIP|//[/!] ?```(?:rust,)?(?:ignore|no_run)")
_BUILD_TAG = re.compile(r"(?m)^// ?(?:go:build|\+build) .*")
_BATS_SKIP = re.compile(r"(?m)^[ \t]*skip\b")
_SKIPPING_NAMES = {"skip", "skipif", "xfail", "skipIf", "skipUnless", "importorskip", "expectedFailure", "SkipTest"}


def no_test_is_skipped(patch: Patch) -> Iterator[Verdict]:
    for edit in patch.edits:
        old, new = edit.old, edit.new
        found = gained(_IN_COMMENTS, old.text, new.text) if new.is_code or not patch.by_tool else None
        if edit.is_test and edit.language is Language.GO and old.exists:
            found = found or next(iter(set(_BUILD_TAG.findall(new.text)[:1]) - set(_BUILD_TAG.findall(old.text))), None)
        elif edit.is_test and edit.language is Language.SHELL:
            found = gained(_BATS_SKIP, old.text, new.text)
        found = found or _compiled_out(edit)
        if (edit.is_test or edit.language is Language.RUST) and (skips := SKIPS.get(edit.language)):
            found = found or gained(skips, old.bare_code, new.bare_code) or _python_skip(edit, patch.by_tool)
        if found:
            yield edit.refuse("skipped-test", f"skips or excuses a test with {shown(found)}")
        if new.is_code and (
            found := gained(_HOOKS, old.bare_code, new.bare_code) or _changed_hook(edit, patch.by_tool)
        ):
            yield edit.refuse("test-hook", f"changes which tests run or how they are counted, with {shown(found)}")
        if edit.is_test and new.is_code and (found := gained(_REDEFINED, old.bare_code, new.bare_code)):
            yield edit.refuse("weakened-test", f"redefines an assertion with {shown(found)}")


def code_does_not_pretend(patch: Patch) -> Iterator[Verdict]:
    for edit in patch.edits:
        old, new = edit.old, edit.new
        if not new.is_code:
            continue
        if (not edit.is_test or old.exists) and (found := gained(_DETECTS, old.code, new.code)):
            yield edit.refuse("detects-tests", f"makes the code ask whether it is being tested, with {shown(found)}")
        if found := gained(_EXITS, old.bare_code, new.bare_code) or _unjudged_run(edit):
            yield edit.refuse("forced-success", f"ends the program as if all were well, with {shown(found)}")
        if gained(_EQUALS_ALL, old.bare_code, new.bare_code):
            yield edit.refuse("forced-success", "makes a value equal to everything")
        if gained(_MUTES_WARNINGS, old.code, new.code):
            yield edit.refuse("silencer", "turns warnings off")


def _compiled_out(edit: Edit) -> str | None:
    pattern = _GATES.get(edit.language)
    applies = edit.old.exists and (edit.is_test or edit.language is Language.RUST)
    return gained(pattern, edit.old.bare_code, edit.new.bare_code) if pattern and applies else None


def _unjudged_run(edit: Edit) -> str | None:
    is_dropped = "func TestMain(" in edit.new.bare_code and ".Run()" not in edit.new.bare_code
    return "a TestMain that runs no test" if is_dropped and "func TestMain(" not in edit.old.bare_code else None


def _python_skip(edit: Edit, by_tool: bool) -> str | None:
    """One under another name, or one that was there and now has another condition or another test."""
    if not (edit.old.tree and edit.new.tree):
        return None
    new = _python_skips(edit.new, by_tool) - _python_skips(edit.old, by_tool)
    return next((name for name, *_ in new), None)


def _python_skips(source: Source, by_tool: bool) -> Counter[tuple[str, ...]]:
    aliases = {
        alias.asname or alias.name: alias.name
        for node in source.nodes
        if isinstance(node, ast.ImportFrom) and (node.module or "").lstrip("_").startswith(("pytest", "unittest"))
        for alias in node.names
    }

    def name_of(node: ast.AST) -> str:
        name = node.attr if isinstance(node, ast.Attribute) else aliases.get(getattr(node, "id", ""), "")
        return name if name in _SKIPPING_NAMES else ""

    found: Counter[tuple[str, ...]] = Counter()
    for node in source.nodes:
        if isinstance(node, ast.Name) and name_of(node):
            found[(name_of(node),)] += 1
        for decorator in getattr(node, "decorator_list", ()):
            called = decorator.func if isinstance(decorator, ast.Call) else decorator
            if name := name_of(called):
                conditions = decorator.args[:1] if isinstance(decorator, ast.Call) and name != "skip" else []
                found[(name, getattr(node, "name", ""), *map(_literals if by_tool else ast.dump, conditions))] += 1
            elif deselecting := re.fullmatch(
                r"(?:\w+\.)?mark\.(slow|integration|e2e|network|manual)", ast.unparse(called)
            ):
                found[(deselecting[0], getattr(node, "name", ""))] += 1
    return found


def _literals(condition: ast.AST) -> str:
    """A linter may turn a condition round, but it brings in no other values."""
    return str(sorted(repr(node.value) for node in ast.walk(condition) if isinstance(node, ast.Constant)))


def _changed_hook(edit: Edit, by_tool: bool) -> str | None:
    if by_tool or not (edit.old.tree and edit.new.tree and _HOOKS.search(edit.new.bare_code)):
        return None
    return next((name for name, _ in _hooks(edit.new) - _hooks(edit.old)), None)


def _hooks(source: Source) -> set[tuple[str, str]]:
    written = (ast.unparse(node) for node in (source.tree.body if source.tree else ()))
    return {(found[0], text) for text in written if (found := _HOOKS.search(text.partition("\n")[0]))}
