"""Bring cases in from files, and write them out in a form that comes back whole."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence

from sqlalchemy import select

from regreen_config.globs import matches_repository
from regreen_events.cases import Case
from regreen_knowledge.cases import BATCH, Effect, Key, key_of, remember_all, stored_rows
from regreen_knowledge.reading.files import Read
from regreen_knowledge.reading.records import UnreadableCases
from regreen_knowledge.results import case_of
from regreen_logs.redaction import redact_bytes, spellings
from regreen_store.case_tables import CaseRow
from regreen_store.store import Store
from regreen_store.tables import BlobRow
from regreen_store.transaction import Transaction


def store_cases(store: Store, reads: Sequence[Read], *, replace: bool = False) -> Counter[Effect]:
    """A batch at a time, so that the services can write in between. If it is cut off, run it again."""
    latest: dict[Key, Read] = {}
    for read in reads:
        earlier = latest.get(key_of(read.case))
        if earlier and _is_another(earlier.case, read.case):
            raise UnreadableCases(f"{read.place} has the same id as {earlier.place}, and is another case")
        latest[key_of(read.case)] = read
    unique = list(latest.values())
    batches = [unique[start : start + BATCH] for start in range(0, len(unique), BATCH)]
    if not replace:
        for batch in batches:
            _refuse_overwriting(store, batch)
    effects = Counter({Effect.UNCHANGED: len(reads) - len(unique)})
    for batch in batches:
        with store.transaction() as transaction:
            effects.update(remember_all(transaction, [_with_patch(transaction, read, store.secrets) for read in batch]))
    return effects


def _is_another(known: Case, new: Case) -> bool:
    """Two spreadsheets may each number their rows from 1, while an edited ticket keeps its title or its text."""
    return known.summary != new.summary and not (known.evidence and known.evidence == new.evidence)


def _refuse_overwriting(store: Store, batch: Sequence[Read]) -> None:
    with store.reading() as session:
        rows = stored_rows(session, [read.case for read in batch])
        for read in batch:
            if (row := rows.get(key_of(read.case))) and _is_another(case_of(row), read.case):
                raise UnreadableCases(
                    f"{read.place}: {row.repo} already has another case with this id;"
                    " give it an id of its own, or add --replace"
                )


def _with_patch(transaction: Transaction, read: Read, secrets: Sequence[str]) -> Case:
    if read.patch is None:
        return read.case
    patch = redact_bytes(read.patch, spellings(tuple(secrets)))
    return read.case.model_copy(update={"patch": transaction.put_blob(patch)})


def exported(store: Store, glob: str = "*") -> Iterator[dict[str, object]]:
    """A patch goes as its text, since the name of a blob means nothing in another database."""
    query = select(CaseRow, BlobRow.packed).outerjoin(BlobRow, BlobRow.id == CaseRow.patch).order_by(CaseRow.id)
    with store.reading(in_transaction=True) as session:
        for row, packed in session.execute(query.execution_options(yield_per=BATCH)):
            if matches_repository(row.repo, [glob]):
                patch = zlib.decompress(packed).decode(errors="surrogateescape") if packed else None
                yield case_of(row).model_dump(mode="json", exclude={"match", "patch"}) | {"patch_text": patch}
