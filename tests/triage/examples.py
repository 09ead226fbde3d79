"""The made-up issues of examples.yaml, and how triage does on them."""

from functools import cache, partial
from pathlib import Path
from statistics import mean

import yaml

from regreen_config.flows.triage import Triage
from regreen_config.settings import Settings
from regreen_knowledge.embedders import LocalEmbedder
from regreen_knowledge.meanings import unit_vectors
from regreen_triage.duplicates import RELATED
from regreen_triage.meaning import Reader
from regreen_triage.offline import Batch, Senses
from regreen_triage.rows import Row
from regreen_triage.text import Text
from tests.knowledge.examples import model_folder

EXAMPLES = yaml.safe_load(Path(__file__).with_name("examples.yaml").read_text(encoding="utf-8"))
LANGUAGES = ("English", "Chinese")


@cache
def reader():
    return Reader(partial(unit_vectors, LocalEmbedder(Settings(knowledge={"local_model": str(model_folder())}))))


def text(written):
    return Text.of(*written.partition(" | ")[::2])


def labelled(language):
    issues = [(kind, pair[LANGUAGES.index(language)]) for kind, pairs in EXAMPLES["kinds"].items() for pair in pairs]
    return [Row("acme/shop", number, text(written), (kind,)) for number, (kind, written) in enumerate(issues, 1)]


@cache
def _sense(issue):
    return reader().senses([issue])[0]


def verdicts(rows, history=(), embedded=True):
    texts = [row.text for row in (*history, *rows)]
    senses = Senses({each: _sense(each) for each in texts}, reader().unrelated) if embedded else Senses({})
    batch = Batch(history, senses, lambda _: Triage())
    return [batch.verdict(row) for row in rows]


def _kinds(pairs):
    sure = [(verdict.kind,) == row.labels for row, verdict in pairs if verdict.confidence >= 0.9]
    right = mean((verdict.kind,) == row.labels for row, verdict in pairs)
    return {"right": right, "acted on": len(sure) / len(pairs), "right when acted on": mean(sure or [1])}


def on_day_one(language):
    rows = labelled(language)
    return _kinds(list(zip(rows, verdicts(rows), strict=True)))


def after_learning(language, taught_in):
    """Each quarter in turn, with the other three as the history."""
    pairs = []
    for quarter in range(4):
        rows = labelled(language)[quarter::4]
        history = [row for row in labelled(taught_in) if (row.number - 1) % 4 != quarter]
        pairs += zip(rows, verdicts(rows, history), strict=True)
    return _kinds(pairs)


def duplicates(language, embedded=True):
    originals, column = labelled(language), 2 + LANGUAGES.index(language)
    repeats = [Row("acme/shop", 100 + place, text(each[column])) for place, each in enumerate(EXAMPLES["repeats"])]
    meant = [[row for row in originals if row.labels == (kind,)][place] for kind, place, *_ in EXAMPLES["repeats"]]
    found = verdicts([*originals, *repeats], embedded=embedded)
    best = [(verdict.duplicates[0], row) for verdict, row in zip(found[len(originals) :], meant, strict=True)]
    return {
        "original first": mean(match.number == row.number for match, row in best),
        "original linked": mean(match.number == row.number and match.score >= RELATED for match, row in best),
        "others linked": mean(
            any(match.score >= RELATED for match in each.duplicates) for each in found[: len(originals)]
        ),
    }
