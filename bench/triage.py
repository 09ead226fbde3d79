"""Measure triage: `python -m bench.triage speed`, `languages`, or `history LABELLED.jsonl`."""

import argparse
import random
import time
from dataclasses import replace
from pathlib import Path
from statistics import mean, quantiles

import numpy as np

from regreen_config.flows.triage import Kind, Triage
from regreen_triage.meaning import Sense
from regreen_triage.offline import Batch, Senses
from regreen_triage.rows import Row, read_rows
from regreen_triage.text import Text
from tests.triage import examples

FOLDS, TIMED = 10, 200


def _made_up(count: int) -> list[Row]:
    """Of 200 words on average, drawn from 50,000 with the frequencies that words have."""
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(3, 9))) for _ in range(50_000)]
    weights = np.cumsum(1 / np.arange(1, len(words) + 1)).tolist()

    def line(length: int) -> str:
        return " ".join(chance.choices(words, cum_weights=weights, k=length))

    def text() -> Text:
        return Text.of(line(8), "\n".join(line(10) for _ in range(chance.randint(1, 39))))

    return [Row("acme/shop", number, text(), (chance.choice(list(Kind)),)) for number in range(count)]


def speed(earlier: int) -> None:
    rows = _made_up(earlier + 1 + TIMED)
    vectors = np.random.default_rng(1).normal(size=(len(rows), 2, 384)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=2, keepdims=True)
    senses = Senses({row.text: Sense(*pair) for row, pair in zip(rows, vectors, strict=True)})
    began = time.process_time()
    batch = Batch(rows[:earlier], senses, lambda _: Triage())
    batch.verdict(rows[earlier])
    print(f"Indexing {earlier:,} labelled issues and fitting took {time.process_time() - began:.1f} s of CPU")
    spent = []
    for row in rows[earlier + 1 :]:
        wall, cpu = time.perf_counter(), time.process_time()
        batch.verdict(row)
        spent.append(((time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000))
    for name, times in zip(("clock", "CPU"), zip(*spent, strict=True), strict=True):
        marks = quantiles(times, n=20)
        print(f"An issue, by {name} time: median {marks[9]:.1f} ms, 95th percentile {marks[18]:.1f} ms")


def languages() -> None:
    for language in examples.LANGUAGES:
        figures = {
            "no history": examples.on_day_one(language),
            "history in the same language": examples.after_learning(language, language),
            "history in English": examples.after_learning(language, "English"),
            "duplicates": examples.duplicates(language),
        }
        for setting, shares in figures.items():
            print(f"{language}, {setting}:", ", ".join(f"{name} {share:.0%}" for name, share in shares.items()))


def history(path: Path) -> None:
    """Cross-validate on a file of labelled issues."""
    rows = read_rows(path, "utf-8-sig", str)
    texts, reader = [row.text for row in rows], examples.reader()
    senses = Senses(dict(zip(texts, reader.senses(texts), strict=True)), reader.unrelated)
    parts = [(rows[fold::FOLDS], [r for n, r in enumerate(rows) if n % FOLDS != fold]) for fold in range(FOLDS)]
    repos = {row.repo for row in rows}
    settings = {
        "all repositories": (senses, parts),
        "its own repository alone": (
            senses,
            [tuple([row for row in side if row.repo == repo] for side in part) for part in parts for repo in repos],
        ),
        "no embedding model": (Senses({}), parts),
        "no history": (senses, [(rows, [])]),
    }
    for name, (known, splits) in settings.items():
        answers = []
        for asked, taught in splits:
            batch = Batch(taught, known, lambda _: Triage())
            answers += [(batch.verdict(replace(row, labels=())), row.labels) for row in asked]
        right = [((verdict.kind,) == labels, verdict.confidence) for verdict, labels in answers]
        sure = [is_right for is_right, confidence in right if confidence >= 0.9]
        print(
            f"{name}: {mean(is_right for is_right, _ in right):.1%} right at a mean confidence of"
            f" {mean(confidence for _, confidence in right):.1%}; {len(sure) / len(right):.1%} at 0.9 or more,"
            f" of which {mean(sure or [0]):.1%} right"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("speed").add_argument("--earlier", type=int, default=10_000)
    commands.add_parser("languages")
    commands.add_parser("history").add_argument("file", type=Path)
    options = parser.parse_args()
    if options.command == "speed":
        speed(options.earlier)
    elif options.command == "languages":
        languages()
    else:
        history(options.file)


if __name__ == "__main__":
    main()
