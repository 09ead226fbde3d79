"""Seeded inputs for `bench.inputs`. Each maker takes a size, and gives text or a change."""

import json
import random
from functools import cache

STAMP = "2027-01-01T10:00:00.0000000Z "
ENDING = "##[error]Process completed with exit code 1.\n"


@cache
def vocabulary() -> list[str]:
    chance = random.Random(1)
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    return ["".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(20_000)]


def word(number: int) -> str:
    return vocabulary()[number % len(vocabulary())]


def prose(chance: random.Random, words: int) -> str:
    return " ".join(word(int(len(vocabulary()) ** chance.random())) for _ in range(words))


def module(number: int) -> str:
    return f"src/part_{number // 100}/{word(number)}/index.py"


def passed_tests(count: int) -> str:
    return "".join(f"{STAMP}tests/test_{word(n // 20)}.py::test_{word(n)} PASSED [ 50%]\n" for n in range(count))


def failed_tests(count: int, first: int = 0) -> str:
    names = [f"test_{word(n)}_{n}" for n in range(first, first + count)]
    reports = "".join(
        f"{'_' * 20} {name} {'_' * 20}\n\n    def {name}():\n>       assert total({n}) == {n + 1}\n"
        f"E       assert {n} == {n + 1}\n\ntests/test_{word(n)}.py:{n % 90 + 1}: AssertionError\n"
        for n, name in enumerate(names)
    )
    summary = "".join(f"FAILED tests/test_{word(n)}.py::{name} - assert {n} == 0\n" for n, name in enumerate(names))
    return f"=== FAILURES ===\n{reports}=== short test summary info ===\n{summary}=== {count} failed in 9.1s ===\n"


def type_errors(count: int) -> str:
    return "".join(
        f'{module(n)}:{n % 90 + 1}: error: Name "{word(n)}" is not defined  [name-defined]\n' for n in range(count)
    )


def problems_of_few_files(count: int) -> str:
    def row(n: int) -> str:
        heading = "" if n % 1000 else f"\n/builds/acme/shop/web/{word(n)}.js\n"
        return f"{heading}  {n % 1000 + 1}:7  error  '{word(n)}' is assigned a value but never used  no-unused-vars\n"

    return "".join(map(row, range(count)))


def unknown_errors(count: int) -> str:
    chance = random.Random(2)
    return "".join(f"{STAMP}ERROR {prose(chance, 4)} failed: cannot {prose(chance, 6)}\n" for _ in range(count))


def one_line(kilobytes: int) -> str:
    parts = (f'{{"{word(n)}":"error in {module(n)}:{n}: token={word(n + 1)}"}},' for n in range(kilobytes * 13))
    return f"Error: {''.join(parts)}\n{ENDING}"


def progress_bars(count: int) -> str:
    def bar(n: int) -> str:
        frames = (
            f"\x1b[2K\x1b[36m{word(n)}\x1b[0m \x1b[38;5;{step}m{'━' * step}\x1b[0m {step * 4}%" for step in range(25)
        )
        return "\r".join(frames) + "\r\n"

    return "".join(map(bar, range(count))) + failed_tests(1)


def steps(count: int) -> str:
    def step(n: int) -> str:
        header = f"##[group]Run make {word(n)}\nmake {word(n)}\nshell: /usr/bin/bash -e {{0}}\n##[endgroup]\n"
        return header + passed_tests(5)

    return "".join(map(step, range(count))) + failed_tests(1) + ENDING


def team_rules(count: int) -> str:
    return "rules:\n" + "".join(
        f"  - {{pattern: 'no {word(n)} in pool \\w+', category: resources}}\n" for n in range(count)
    )


def issues(count: int, first: int = 0) -> str:
    chance = random.Random(first)
    kinds = {"bug": "crashes with an error", "feature": "would be nice to add", "question": "how do I use"}
    rows = (
        {"repo": "acme/shop", "number": first + n + 1, "label": kind}
        | {
            "title": f"{prose(chance, 5)} {kinds[kind]}",
            "body": f"{prose(chance, 60)}\n\n```\n{prose(chance, 40)}\n```",
        }
        for n, kind in enumerate(chance.choices(list(kinds), k=count))
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def tickets(count: int) -> str:
    chance = random.Random(3)
    rows = (
        f"OPS-{n},{prose(chance, 8)},{prose(chance, 80)},{prose(chance, 20)},{n % 28 + 1} March 2026\n"
        for n in range(count)
    )
    return "Key,Summary,Description,Resolution,Resolved\n" + "".join(rows)


def post_mortems(count: int) -> str:
    chance = random.Random(4)
    return "".join(
        f"## {prose(chance, 6)} {n}\n\n{prose(chance, 20)}\n\nCause: {prose(chance, 8)}\n\nFix: {prose(chance, 8)}\n\n"
        for n in range(count)
    )


def python_code(count: int, space: str) -> str:
    return "".join(
        f"def {word(n)}_{n}(a: int) -> int:\n    return a{space}+{space}{n}  # noqa: E226\n\n\n" for n in range(count)
    )


def python_tests(count: int, space: str) -> str:
    return "".join(
        f"def test_{word(n)}_{n}():\n    assert total({n}){space}=={space}{n + 1}\n\n\n" for n in range(count)
    )


def script_tests(count: int, space: str) -> str:
    return "".join(
        f"it('{word(n)} {n}',{space}() => {{\n  expect(total({n},{space}1)).toBe({n + 1});\n}});\n"
        for n in range(count)
    )


def lock_file(count: int, version: str) -> str:
    packages = {
        f"node_modules/{word(n)}{n}": {
            "version": version,
            "resolved": f"https://npm.example/{word(n)}{n}/-/{version}.tgz",
        }
        for n in range(count)
    }
    return json.dumps({"lockfileVersion": 3, "packages": packages}, indent=2)


Change = dict[str, tuple[str, str]]


def many_files(count: int) -> Change:
    makers = (("src/{}.py", python_code), ("tests/test_{}.py", python_tests), ("web/{}.test.js", script_tests))
    return {
        path.format(f"{word(n)}{n}"): (make(20, ""), make(20, " ")) for n in range(count // 3) for path, make in makers
    }


def long_files(count: int) -> Change:
    makers = {"src/big.py": python_code, "tests/test_big.py": python_tests, "web/big.test.js": script_tests}
    return {path: (make(count, ""), make(count, " ")) for path, make in makers.items()}


def new_tests(count: int) -> Change:
    """Each file loses its tests, and gets others and a skip."""
    fresh = "import pytest\n\n\n@pytest.mark.skip\n" + python_tests(20, "").replace("test_", "test_new_").replace(
        "total", "cost"
    )
    return {f"tests/test_{word(n)}{n}.py": (python_tests(20, ""), fresh) for n in range(count)}


def new_lock(count: int) -> Change:
    return {"package-lock.json": (lock_file(count, "1.0.0"), lock_file(count, "1.0.1"))}
