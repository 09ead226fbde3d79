"""What `regreen triage` does and prints."""

import json
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict
from functools import partial
from pathlib import Path

from regreen.errors import UsageError
from regreen.wiring import Installation
from regreen_config.flows.triage import Triage
from regreen_config.settings import Settings
from regreen_knowledge.embedders import Embedder, LocalEmbedder, Unavailable, embedder_for
from regreen_knowledge.meanings import unit_vectors
from regreen_knowledge.reading.records import UnreadableCases
from regreen_logs.redaction import redact
from regreen_logs.terminal import on_one_line
from regreen_triage.duplicates import RELATED
from regreen_triage.labels import sole_kind
from regreen_triage.meaning import Reader
from regreen_triage.offline import Action, Batch, Senses, Verdict
from regreen_triage.rows import Row, read_rows


def run(issues: Path, labelled: Path | None, encoding: str, as_json: bool) -> None:
    installation = Installation.find(look_in=Path())
    settings = installation.settings
    secrets = settings.secrets()
    read = partial(read_rows, encoding=encoding, redact=lambda text: redact(text, secrets))
    try:
        rows, history = read(issues), read(labelled) if labelled else []
    except UnreadableCases as error:
        raise UsageError(str(error)) from None
    if not rows:
        _tell(f"{issues} holds no issue")
        return
    if labelled:
        _remark_on(labelled, history, rows, settings)
    batch = Batch(history, _senses(installation, [*history, *rows]), partial(_policy, settings))
    for row in rows:
        verdict = batch.verdict(row)
        print(json.dumps(asdict(verdict)) if as_json else _line(row, verdict))


def _policy(settings: Settings, repo: str) -> Triage:
    """A row need not name its host."""
    return settings.policy_for(repo if ":" in repo else f":{repo}").triage


def _tell(note: str) -> None:
    print(f"regreen: {on_one_line(note)}", file=sys.stderr)


def _remark_on(path: Path, history: Sequence[Row], rows: Sequence[Row], settings: Settings) -> None:
    unlabelled = [row for row in history if not sole_kind(row.labels, _policy(settings, row.repo).labels)]
    if unlabelled:
        names = ", ".join(list(dict.fromkeys(label for row in unlabelled for label in row.labels))[:5]) or "none"
        _tell(
            f"{len(unlabelled):,} of {len(history):,} issues in {path} are only compared as duplicates, since their"
            f" labels ({names[:200]}) name no one kind; policy.triage.labels says which do"
        )
    if not {row.key[0] for row in history} & {row.key[0] for row in rows}:
        _tell(f"{path} has no issue of the same repo, so it gives no duplicates")


def _senses(installation: Installation, rows: Sequence[Row]) -> Senses:
    settings = installation.settings
    if not settings.knowledge.embeddings:
        return Senses({})
    with ExitStack() as stack:
        embedder: Embedder
        if settings.knowledge.remote_model:
            embedder = embedder_for(stack.enter_context(closing(installation.open_store())), settings)
        else:
            embedder = LocalEmbedder(settings)
            if embedder.needs_fetching():
                _tell(f"fetching the embedding model {embedder.name}")
        reader, texts = Reader(partial(unit_vectors, embedder)), [row.text for row in rows]
        try:
            return Senses(dict(zip(texts, reader.senses(texts), strict=True)), reader.unrelated)
        except Unavailable as error:
            _tell(f"going by words alone, which is less exact: {redact(str(error), settings.secrets())}")
            return Senses({})


def _line(row: Row, verdict: Verdict) -> str:
    alike = ", ".join(f"#{match.number} ({match.score:.2f})" for match in verdict.duplicates if match.score >= RELATED)
    is_repeat = verdict.action in (Action.CLOSE, Action.LINK)
    detail = f" ({verdict.concern})" if verdict.concern else f" of {alike}" if is_repeat else ""
    said = f"{verdict.kind} {int(verdict.confidence * 100)}%, {verdict.action}{detail}"
    return on_one_line(f"{row.repo}#{row.number} {said}: {row.text.title[:80]}")
