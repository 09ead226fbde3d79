"""What `regreen kb` does and prints."""

import json
import math
import sys
from collections.abc import Iterable, Mapping
from functools import cache, partial
from pathlib import Path

from regreen.errors import UsageError
from regreen.operating.console import choice, console, existing_store, you
from regreen.wiring import Installation
from regreen_config.settings import Settings
from regreen_console.acting.naming import repository_key
from regreen_console.refusals import Refusal
from regreen_events.cases import Case
from regreen_knowledge import pruning
from regreen_knowledge.base import KnowledgeBase
from regreen_knowledge.cases import Effect
from regreen_knowledge.reading.files import NO_REPOSITORY, Options, read_cases
from regreen_knowledge.reading.records import UnreadableCases
from regreen_knowledge.transfer import exported, store_cases
from regreen_logs.diagnosis import Category
from regreen_logs.terminal import without_controls

_LINE_CHARACTERS = 240


def _settings() -> Settings:
    return Installation.find(look_in=Path()).settings


def _line(text: str) -> str:
    return " ".join(without_controls(text).split())


def _tell(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"regreen: {_line(note)}", file=sys.stderr)


def _report(counts: Mapping[str, object], sentence: str, as_json: bool) -> None:
    print(json.dumps(counts) if as_json else sentence)


def _cases(count: int) -> str:
    return f"{count:,} case{'' if count == 1 else 's'}"


def _repo_key(settings: Settings, named: str) -> str:
    try:
        return repository_key(settings, named, option="--repo ")
    except Refusal as refusal:
        raise UnreadableCases(str(refusal)) from None


def import_files(
    paths: list[Path],
    repo: str | None,
    form: str | None,
    encoding: str,
    day_first: bool | None,
    replace: bool,
    as_json: bool,
) -> None:
    installation = Installation.find(look_in=Path())
    store, repo_key = installation.open_store(), cache(partial(_repo_key, installation.settings))
    try:
        options = Options(repo_key, store.redact, repo and repo_key(repo), form, encoding, day_first)
        reading = read_cases(paths, options)
        effects = store_cases(store, reading.cases, replace=replace)
    except UnreadableCases as error:
        raise UsageError(f"{_line(store.redact(str(error)))}. Nothing was imported.") from None
    repos = sorted({read.case.repo for read in reading.cases})
    notes = [store.redact(note) for note in reading.notes]
    if NO_REPOSITORY in repos and not installation.settings.knowledge.share:
        notes.append(
            f"Cases with no repository show in no pull request: add --repo, or share {NO_REPOSITORY} in settings"
        )
    _tell(notes)
    counts = {effect.value: effects[effect] for effect in Effect}
    where = f" for {repos[0] if len(repos) == 1 else f'{len(repos)} repositories'}" if repos else ""
    sentence = f"Read {_cases(len(reading.cases))}{where}: " + ", ".join(f"{n:,} {name}" for name, n in counts.items())
    _report({**counts, "repositories": repos, "notes": notes}, f"{sentence}.", as_json)


def add(fields: Mapping[str, str], as_json: bool) -> None:
    from regreen_console.acting import cases

    with console() as means:
        category = choice(Category, fields["category"], "category")
        case = cases.add(means, you(), cases.NewCase.model_validate({**fields, "category": category}))
    _report(case.model_dump(mode="json"), f"Added {case.incident} to the cases of {case.repo}.", as_json)


def search(words: str, glob: str, limit: int, as_json: bool) -> None:
    found = KnowledgeBase(existing_store(), _settings()).search(words, glob, limit, may_fetch=False)
    _tell(found.notes)
    for case in found.cases:
        print(json.dumps(case.model_dump(mode="json")) if as_json else _shown(case))
    if not found.cases and not as_json:
        print("No case matches.")


def _shown(case: Case) -> str:
    match = case.match
    assert match is not None
    how = f"{match.similarity:.2f} by {' and '.join(match.by)}, " if match.by else ""
    tally = f", merged {match.merges}, refused {match.refusals}" if match.merges + match.refusals > 1 else ""
    lines = [
        f"{case.at:%Y-%m-%d} {case.repo} {case.incident} {case.fingerprint} ({how}weight {match.weight:.2f}{tally})",
        f"{case.category}: {case.summary}",
        case.cause and f"cause: {case.cause}",
        f"{case.outcome}: {case.fix}" if case.fix else case.outcome,
        *(f"reason: {reason}" for reason in match.reasons),
    ]
    return "\n    ".join(filter(None, [*(_line(line)[:_LINE_CHARACTERS] for line in lines), _line(case.url)]))


def export(glob: str) -> None:
    for row in exported(existing_store(), glob):
        print(json.dumps(row))


def prune(older_than: int | None, glob: str, dry_run: bool, as_json: bool) -> None:
    store, keep_days = existing_store(), _settings().knowledge.keep_days
    stale = pruning.untouched_for(keep_days) if older_than is None else pruning.older_than(older_than)
    count = len(pruning.stale_cases(store, stale, glob)) if dry_run else pruning.prune(store, stale, glob)
    _report(
        {"pruned": count, "dry_run": dry_run}, f"{'Would prune' if dry_run else 'Pruned'} {_cases(count)}.", as_json
    )


def embed(as_json: bool) -> None:
    installation = Installation.find(look_in=Path())
    if not installation.settings.knowledge.embeddings:
        raise UsageError("embeddings are turned off (knowledge.embeddings)")
    done = KnowledgeBase(installation.open_store(), installation.settings).embed_waiting(math.inf)
    _tell(done.notes)
    _report({"embedded": done.embedded, "notes": done.notes}, f"Embedded {_cases(done.embedded)}.", as_json)
    if done.model_failed:
        sys.exit(1)
