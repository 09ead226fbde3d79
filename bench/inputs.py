"""Commands and guards on usual inputs and on ten times as much: `python -m bench.inputs [PART OF A NAME]`.

Times are CPU seconds. Those of commands include start-up. Nothing is embedded, so no model is fetched.
"""

import ast
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pygit2

from bench import input_shapes as shapes
from bench.diagnose_speed import ALARM, measure
from regreen_config.flows.review import Review
from regreen_diagnoser.reviewing.diffs import read_diff
from regreen_diagnoser.reviewing.parts import parts_of, pieces_of
from regreen_diagnoser.reviewing.passing_over import Passing
from regreen_diagnoser.reviewing.plain_checks import plain_findings
from regreen_guards import FileChange, review
from regreen_logs.diagnosis import Category, Cause, Finding
from regreen_logs.redaction import redact
from regreen_repo.trees import TreeFiles
from regreen_tools.fixers.ruff import FIXER
from regreen_tools.fixing import Failure
from tests.checkouts import REGREEN

LOOP = (
    f"import re, sys; alarm = re.compile(b'{ALARM}', re.I);"
    " print(sum(1 for name in sys.argv[1:] for line in open(name, 'rb') if alarm.search(line)))"
)

Timing = Callable[[int], tuple[float, float]]
"""From a size to our seconds and the baseline's. It runs in an empty folder."""


def saved(name: str, text: str) -> str:
    Path(name).write_text(text, newline="")
    return name


def command(*arguments: str, reading: list[str]) -> tuple[float, float]:
    return measure([REGREEN, *arguments], runs=1)[1], measure([sys.executable, "-c", LOOP, *reading], runs=1)[1]


def diagnose(make: Callable[[int], str], size: int, *options: str) -> tuple[float, float]:
    log = saved("job.log", make(size))
    return command("diagnose", "--json", log, *options, reading=[log])


def many_logs(count: int, *options: str) -> tuple[float, float]:
    usual = shapes.passed_tests(2000)
    logs = [saved(f"{n}.log", usual + shapes.failed_tests(3, n)) for n in range(count)]
    return command("diagnose", "--json", *logs, *options, reading=logs)


def many_logs_with_passing(count: int) -> tuple[float, float]:
    return many_logs(count, "--passing", saved("green.log", shapes.passed_tests(20_000)))


def long_passing(lines: int) -> tuple[float, float]:
    logs = [saved("job.log", shapes.failed_tests(3)), saved("green.log", shapes.passed_tests(lines))]
    return command("diagnose", logs[0], "--passing", logs[1], reading=logs)


def in_checkout(files: int) -> tuple[float, float]:
    """Only git's index is filled, which is all that the command reads."""
    subprocess.run(["git", "init", "-q"], check=True)
    empty = str(pygit2.hash(b""))
    index = "".join(f"100644 {empty}\tapp/{shapes.module(n)}\n" for n in range(files))
    subprocess.run(["git", "update-index", "--add", "--index-info"], input=index.encode(), check=True)
    return diagnose(shapes.type_errors, files // 50, "--repo", ".")


def with_rules(lines: int) -> tuple[float, float]:
    subprocess.run(["git", "init", "-q"], check=True)
    saved(".regreen.yml", shapes.team_rules(50))
    return diagnose(lambda size: shapes.passed_tests(size) + shapes.failed_tests(3), lines, "--repo", ".")


def triage(count: int) -> tuple[float, float]:
    files = [saved("new.jsonl", shapes.issues(count, 10**6)), saved("past.jsonl", shapes.issues(5 * count))]
    return command("triage", files[0], "--history", files[1], "--json", reading=files)


def kb_import(name: str, make: Callable[[int], str], count: int) -> tuple[float, float]:
    return command("kb", "import", saved(name, make(count)), reading=[name])


def kb(arguments: tuple[str, ...], count: int) -> tuple[float, float]:
    """It reads what the import of as many tickets has left in the state folder."""
    if not Path(f"../state-{count}").exists():
        kb_import("tickets.csv", shapes.tickets, count)
    return command("kb", *arguments, reading=[saved("tickets.csv", shapes.tickets(count))])


def seconds_of(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def commits_of(change: shapes.Change) -> tuple[pygit2.Repository, list[pygit2.Tree], float]:
    """With the baseline: the time that git takes to compare the two, and Python to parse what it can of them."""
    repository, trees = pygit2.init_repository("repository", bare=True), []
    for side in (0, 1):
        index = pygit2.Index()
        for path, texts in change.items():
            index.add(pygit2.IndexEntry(path, repository.create_blob(texts[side].encode()), pygit2.enums.FileMode.BLOB))
        trees.append(repository[index.write_tree(repository)].peel(pygit2.Tree))
    sources = [text for path, texts in change.items() for text in texts if path.endswith(".py")]
    return repository, trees, seconds_of(lambda: (trees[0].diff_to_tree(trees[1]).patch, list(map(ast.parse, sources))))


def guards(make: Callable[[int], shapes.Change], size: int) -> tuple[float, float]:
    _, (old, _), baseline = commits_of(change := make(size))
    changes = [FileChange(path, before.encode(), after.encode()) for path, (before, after) in change.items()]
    return seconds_of(lambda: review(changes, by_tool=False, files=TreeFiles(old))), baseline


def reviewer(make: Callable[[int], shapes.Change], size: int) -> tuple[float, float]:
    repository, (old, new), baseline = commits_of(make(size))

    def without_the_model() -> None:
        policy, diff = Review(), read_diff(repository, str(old.id), str(new.id), Passing((), b""))
        plain_findings(diff, policy)
        list(parts_of(pieces_of(diff, policy.characters, redact)))

    return seconds_of(without_the_model), baseline


def unused_imports(count: int) -> tuple[float, float]:
    """Another module may take the name from it, so every one is searched. The baseline searches each once."""
    content = b"import requests\n" + shapes.python_code(30, "").encode()
    files = {f"part_{n // 100}/module_{n}.py": content for n in range(count)}
    findings = {path: [Finding(path, 1, "F401", message="`requests` imported but unused")] for path in list(files)[:50]}
    cause = Cause(Category.LINT, False, 1, "", "", ())
    failure = Failure(cause, ["check"], list(findings), files.get, list(files), findings)
    return seconds_of(lambda: FIXER.repair(failure)), seconds_of(lambda: [b"module" in text for text in files.values()])


def timings() -> Iterator[tuple[str, int, Timing]]:
    yield "`diagnose`: {:,} logs", 30, many_logs
    yield "`diagnose`: {:,} logs with `--passing`", 10, many_logs_with_passing
    yield "`diagnose`: a passing log of {:,} lines", 50_000, long_passing
    yield "`diagnose`: {:,} failed tests", 500, partial(diagnose, shapes.failed_tests)
    yield "`diagnose`: {:,} type errors", 2000, partial(diagnose, shapes.type_errors)
    yield "`diagnose`: {:,} ESLint errors, 1,000 to a file", 2000, partial(diagnose, shapes.problems_of_few_files)
    yield "`diagnose`: {:,} errors of no known tool", 5000, partial(diagnose, shapes.unknown_errors)
    yield "`diagnose`: one line of {:,} kB", 1000, partial(diagnose, shapes.one_line)
    yield "`diagnose`: {:,} coloured progress bars", 2000, partial(diagnose, shapes.progress_bars)
    yield "`diagnose`: {:,} steps", 500, partial(diagnose, shapes.steps)
    yield "`diagnose --repo`: {:,} files", 5000, in_checkout
    yield "`diagnose --repo`: 50 rules, {:,} lines", 50_000, with_rules
    yield "`triage`: {:,} issues, five times as many earlier", 100, triage
    yield "`kb import`: {:,} post-mortems in one file", 200, partial(kb_import, "all.md", shapes.post_mortems)
    yield "`kb import`: {:,} tickets", 1000, partial(kb_import, "tickets.csv", shapes.tickets)
    yield "`kb export`: {:,} cases", 1000, partial(kb, ("export",))
    yield "`kb search`: {:,} cases", 1000, partial(kb, ("search", shapes.word(3), shapes.word(300)))
    yield "ruff's fixer: unused imports in 50 of {:,} files", 2000, unused_imports
    for name, judge in (("guards", guards), ("review", reviewer)):
        yield name + ": {:,} reformatted files", 60, partial(judge, shapes.many_files)
        yield name + ": 3 files of {:,} functions", 500, partial(judge, shapes.long_files)
        yield name + ": {:,} files of rewritten tests", 50, partial(judge, shapes.new_tests)
        yield name + ": a lock file of {:,} packages", 2000, partial(judge, shapes.new_lock)


def main() -> None:
    os.environ["REGREEN_KNOWLEDGE__EMBEDDINGS"] = "false"
    print("The baseline is a Python loop that looks for a pattern in each line, or git's diff and Python's parser.")
    print("| Input | CPU | Ten times as much | Its baseline |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, usual, timing in timings():
            if all(part in name for part in sys.argv[1:]):
                seconds = []
                for size in (usual, 10 * usual):
                    os.chdir(tempfile.mkdtemp(dir=scratch))
                    os.environ["REGREEN_HOME"] = f"{scratch}/state-{size}"
                    seconds.append(timing(size))
                (few, _), (many, baseline) = seconds
                print(f"| {name.format(usual)} | {few:.2f} s | {many:.2f} s | {baseline:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
