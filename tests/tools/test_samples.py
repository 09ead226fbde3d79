"""Each tool's output, real where the tool was at hand and otherwise written after its format."""

# ruff: noqa: RUF001

from pathlib import Path

import pytest

from regreen_logs.general_signs import ALARMS, NOISE, WRAPPERS
from regreen_logs.patterns import LinePatterns, PatternSet
from regreen_logs.reasons import REASONS
from regreen_logs.rulebook import compiled
from regreen_tools import counts
from regreen_tools.registry import all_tools
from tests.logs.jobs import SYSTEMS, diagnosis_of

SAMPLES = {path.stem: path.read_text() for path in sorted(Path(__file__).with_name("samples").glob("*.log"))}

# The category, then the first finding's path, line, code and test.
EXPECTED = {
    "actionlint": ("lint", ".github/workflows/ci.yml", 9, "expression", None),
    "apt": ("dependency", None, None, None, None),
    "audit": ("policy", None, None, "smallvec", None),
    "bandit": ("lint", "src/cart.py", 6, "B307", None),
    "bazel": ("test", None, None, None, "//cart:cart_test"),
    "biome.format": ("format", "src/cart.js", None, "format", None),
    "biome.github": ("lint", "/ci/shop/src/cart.js", 2, "lint/suspicious/noDoubleEquals", None),
    "biome.lint": ("lint", "src/cart.js", 2, "lint/suspicious/noDoubleEquals", None),
    "black": ("format", "/ci/shop/src/my cart.py", None, None, None),
    "bun": ("lockfile", None, None, None, None),
    "bundler": ("dependency", None, None, None, None),
    "bundlers.esbuild": ("compile", "src/main.js", 1, None, None),
    "bundlers.webpack": ("compile", "./src/main.js", 2, None, None),
    "cargo-test": ("test", "src/lib.rs", 4, None, "adds_up"),
    "cargo": ("lockfile", "/ci/shop/Cargo.lock", None, None, None),
    "cc.link": ("compile", None, None, None, None),
    "cc": ("compile", "src/cart.c", 2, None, None),
    "clang-format": ("format", "src/main.c", 1, None, None),
    "clang-tidy": ("lint", "/ci/shop/src/cart.cpp", 9, "modernize-use-nullptr", None),
    "clippy": ("lint", "src/lib.rs", 1, "needless_return", None),
    "cmake": ("dependency", "CMakeLists.txt", 3, "find_package", None),
    "codespell": ("lint", "src/cart.py", 5, None, None),
    "commitlint": ("policy", None, None, "type-empty", None),
    "conda": ("dependency", None, None, "PackagesNotFoundError", None),
    "cspell": ("lint", "README.md", 2, None, None),
    "ctest.gtest": ("test", "/ci/shop/test/cart_test.cc", 12, None, "Cart.AddsUp"),
    "ctest": ("test", None, None, None, "adds_up"),
    "dart": ("lint", "lib/cart.dart", 1, "unused_import", None),
    "dependabot": ("dependency", None, None, "dependency_file_not_resolvable", None),
    "docker": ("config", None, None, None, None),
    "dotnet": ("compile", "/ci/shop/src/Cart.cs", 14, "CS0103", None),
    "dotnet.test": ("test", "/ci/shop/tests/CartTests.cs", 11, None, "Shop.Tests.CartTests.AddsUp"),
    "elixir": ("test", "test/cart_test.exs", 5, None, "adds up (Shop.CartTest)"),
    "eslint": ("lint", "/ci/shop/src/cart.js", 3, "prefer-const", None),
    "flake8": ("lint", "src/cart.py", 1, "F401", None),
    "flow": ("types", "src/cart.js", 4, None, None),
    "git": ("generated", "api/schema.json", None, None, None),
    "go-test": ("test", "cart_test.go", 6, None, "TestTotal"),
    "go-test.verbose": ("test", "cart_test.go", 6, None, "TestTotal"),
    "go.build": ("compile", "./cart.go", 5, None, None),
    "go.sum": ("lockfile", "go.sum", None, None, None),
    "go.tidy": ("lockfile", "go.mod", None, None, None),
    "go.vet": ("lint", "cart.go", 5, None, None),
    "gofmt.diff": ("format", "cart.go", None, None, None),
    "gofmt": ("format", "cart.go", None, None, None),
    "gofmt.rewritten": ("format", "cart.go", None, None, None),
    "golangci-lint": ("lint", "cart/store.go", 31, "errcheck", None),
    "gradle": ("test", "CartTest.java", 14, None, "CartTest > addsUp()"),
    "haskell": ("compile", "src/Cart.hs", 7, None, None),
    "isort": ("format", "/ci/shop/src/cart.py", None, None, None),
    "javac.kotlin": ("compile", "/ci/shop/app/src/Cart.kt", 8, None, None),
    "javac": ("compile", "src/Cart.java", 2, None, None),
    "javac.maven": ("compile", "/ci/shop/src/main/java/Cart.java", 9, None, None),
    "jest": ("test", "cart.test.js", 3, None, "cart › adds up"),
    "link-check": ("lint", "docs/setup.md", None, None, None),
    "make": ("config", None, None, None, None),
    "markdownlint.cli2": ("lint", "README.md", 1, "MD022", None),
    "markdownlint": ("lint", "README.md", 1, "MD022", None),
    "maven.checkstyle": ("lint", "src/Cart.java", 3, "UnusedImports", None),
    "maven": ("test", None, None, None, "shop.CartTest.addsUp"),
    "minitest": ("test", "test/cart_test.rb", 6, None, "CartTest#test_adds_up"),
    "mocha": ("test", "m.js", 4, None, "cart adds up"),
    "mypy": ("types", "src/cart.py", 7, "return-value", None),
    "npm": ("lockfile", None, None, "ms", None),
    "oxlint": ("lint", "src/cart.js", 2, "eslint(no-debugger)", None),
    "php": ("test", "/ci/shop/tests/CartTest.php", 12, None, "Shop\\CartTest::testAddsUp"),
    "pip-tools": ("dependency", None, None, "six", None),
    "pip-tools.stale": ("lockfile", "requirements.txt", None, None, None),
    "pip.conflict": ("dependency", None, None, "six", None),
    "pip": ("dependency", None, None, "six", None),
    "playwright": ("test", "e2e/cart.spec.ts", 4, None, "cart › adds up"),
    "pnpm.9": ("lockfile", None, None, "ERR_PNPM_OUTDATED_LOCKFILE", None),
    "pnpm": ("lockfile", None, None, "ERR_PNPM_OUTDATED_LOCKFILE", None),
    "poetry.install": ("lockfile", "poetry.lock", None, None, None),
    "poetry.lock": ("lockfile", "poetry.lock", None, None, None),
    "poetry.resolve": ("dependency", None, None, None, None),
    "pre-commit.own": ("format", "docs/set up.md", None, "trailing-whitespace", None),
    "prettier": ("format", "src/cart.ts", None, None, None),
    "pydocstyle": ("lint", "src/cart.py", 1, "D100", None),
    "pylint": ("lint", "src/cart.py", 1, "C0114", None),
    "pyright": ("types", "/ci/shop/src/cart.py", 7, "reportReturnType", None),
    "pytest": ("test", "test_cart.py", 6, None, "TestCart.test_total"),
    "python.module": ("dependency",),
    "python.syntax": ("compile", "/ci/shop/src/bad.py", 1, "SyntaxError", None),
    "rspec": ("test", "./spec/cart_spec.rb", 6, None, "Cart adds up"),
    "rubocop": ("lint", "lib/cart.rb", 3, "Style/StringLiterals", None),
    "ruff.concise": ("lint", "src/cart.py", 9, "F821", None),
    "ruff": ("lint", "src/cart.py", 1, "F401", None),
    "rustc": ("compile", "src/lib.rs", 1, "E0308", None),
    "rustdoc": ("lint", "src/lib.rs", 1, None, None),
    "rustfmt": ("format", "/ci/shop/src/lib.rs", 1, None, None),
    "sbt": ("test", "CartSpec.scala", 9, None, "adds up"),
    "shellcheck": ("lint", "run.sh", 2, "SC2086", None),
    "sphinx": ("lint", "/ci/shop/docs/index.rst", 4, None, None),
    "stylelint": ("lint", "src/a.css", 1, "color-no-invalid-hex", None),
    "tap.node": ("test", "/ci/shop/m.js", 3, None, "adds up"),
    "task-runners": ("config",),
    "terraform.fmt": ("format", "main.tf", None, None, None),
    "terraform": ("config", "main.tf", 2, None, None),
    "tox": ("config",),
    "tsc": ("types", "src/cart.ts", 1, "TS2322", None),
    "tsc.pretty": ("types", "src/cart.ts", 1, "TS2322", None),
    "ty": ("types", "src/cart.py", 7, "invalid-explicit-return", None),
    "typos": ("lint", "./src/cart.py", 5, None, None),
    "unittest": ("test", "/ci/shop/test_cart.py", 6, None, "test_total (test_cart.TestCart.test_total)"),
    "uv.lock": ("lockfile", "uv.lock", None, None, None),
    "uv.resolve": ("dependency", None, None, None, None),
    "uv.sync": ("lockfile", "uv.lock", None, None, None),
    "vitest": ("test", "cart.test.js", 3, None, "cart > adds up"),
    "xctest": ("test", "/ci/shop/Tests/CartTests.swift", 9, None, "CartTests.testAddsUp"),
    "yamllint": ("lint", "app.yml", 2, "key-duplicates", None),
    "yamllint.parsable": ("lint", "app.yml", 2, "key-duplicates", None),
    "yarn.berry": ("lockfile", None, None, "YN0028", None),
    "yarn": ("lockfile", None, None, None, None),
}


def command_and_output(name):
    text = SAMPLES[name].rstrip()
    commands = [line[2:] for line in text.split("\n") if line.startswith("$ ")]
    return " && ".join(commands) or "./check", "\n".join(line for line in text.split("\n") if not line.startswith("$ "))


def cause_by_its_tool(name, log):
    return next(cause for cause in diagnosis_of(log).causes if cause.tool == name.partition(".")[0])


def test_every_tool_has_a_sample():
    assert {name.partition(".")[0] for name in SAMPLES} == {tool.name for tool in all_tools()}
    assert SAMPLES.keys() == {*EXPECTED, "pre-commit"}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_failure_reads_the_same_on_every_ci_system(name):
    logs = [SAMPLES[name], *(system(*command_and_output(name)) for system in SYSTEMS)]
    causes = [cause_by_its_tool(name, log) for log in logs]
    for cause in causes:
        first = [(each.path, each.line, each.code, each.test) for each in cause.findings[:1]]
        assert (cause.category, *(first[0] if first else ())) == EXPECTED[name]
        assert not cause.transient
    assert len({cause.fingerprint for cause in causes}) == 1


def test_the_quick_matcher_agrees_with_plain_regular_expressions():
    patterns = [sign.pattern for tool in all_tools() for sign in tool.signs]
    patterns += [sign.pattern for sign in (*ALARMS, *WRAPPERS, *NOISE, *REASONS)]
    quick = LinePatterns(patterns)
    for line in {line for text in SAMPLES.values() for line in text.split("\n")}:
        plain = [index for index, pattern in enumerate(patterns) if compiled(pattern).search(line)]
        assert list(quick.found_in(line.encode())) == plain, line


def test_each_hook_that_fails_is_a_cause():
    causes = diagnosis_of(SAMPLES["pre-commit"]).causes
    assert {(cause.tool, cause.findings[0].path) for cause in causes} == {
        ("black", "src/fmt.py"),
        ("flake8", "src/cart.py"),
    }


@pytest.mark.parametrize(
    ("hook", "category"), [("ruff", "lint"), ("ruff-format", "format"), ("uv-lock", "lockfile"), ("tidy-up", "format")]
)
def test_a_hook_that_only_rewrites_files_is_judged_by_its_name(hook, category):
    [cause] = diagnosis_of(f"{hook}.......Failed\n- hook id: {hook}\n- files were modified by this hook\n").causes
    assert (cause.tool, cause.category, cause.findings[0].code) == ("pre-commit", category, hook)


def test_tools_that_print_alike_are_told_apart_by_their_hooks():
    log = "".join(
        f"{hook}..........Failed\n- hook id: {hook}\n- exit code: 1\n\n{hook}.py:1:1: F401 unused\n\n"
        for hook in ("ruff", "flake8")
    )
    found = {cause.tool: [each.path for each in cause.findings] for cause in diagnosis_of(log).causes}
    assert found == {"ruff": ["ruff.py"], "flake8": ["flake8.py"]}


@pytest.mark.parametrize("tool", all_tools(), ids=lambda tool: tool.name)
def test_patterns_suit_both_engines(tool):
    patterns = [tool.command, *tool.tests_run, *tool.did_nothing]
    for sign in tool.signs:
        patterns += [sign.pattern, *sign.above, *sign.below, *(sign.beside or ())[:1]]
    assert not PatternSet(patterns).found_in(b"")
    ends = [end for sign in tool.signs for end in (sign.until, sign.through, sign.since) if end]
    assert all(compiled(pattern) for pattern in [*patterns, *ends])


@pytest.mark.parametrize(
    ("name", "executed"),
    {
        "cargo-test": 1, "ctest": 1, "dotnet.test": 5, "jest": 1, "maven": 4, "minitest": 3, "mocha": 1, "php": 4,
        "playwright": 7, "pytest": 1, "rspec": 3, "tap.node": 1, "unittest": 1, "vitest": 1, "flake8": None,
    }.items(),
)  # fmt: skip
def test_executed_tests_are_counted(name, executed):
    for log in (SAMPLES[name], *(system(*command_and_output(name)) for system in SYSTEMS)):
        assert counts.tests_run(log.encode()) == executed
        assert counts.tests_run(log.replace(" fail", " \x1b[31mfail").encode()) == executed


@pytest.mark.parametrize(
    ("log", "is_empty"),
    [
        ("=== 3 skipped in 0.01s ===", True),
        ("No tests found, exiting with code 0", True),
        ("?   \texample.com/shop\t[no test files]", True),
        ("test result: ok. 0 passed; 0 failed; 2 ignored; 0 measured", True),
        (" NX   No tasks were run", True),
        ("?   \texample.com/shop/cmd\t[no test files]\nok  \texample.com/shop\t0.01s", False),
        ("All checks passed!", False),
    ],
)
def test_a_run_that_checked_nothing_is_told_from_a_pass(log, is_empty):
    assert (counts.did_nothing(log.encode()) is not None) == is_empty
