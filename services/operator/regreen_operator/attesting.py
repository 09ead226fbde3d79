"""On `seal.due`: sign an incident's evidence as it stands."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlalchemy import bindparam, update

from regreen_events.catalog import SealDue
from regreen_events.chains import Entry, with_evidence
from regreen_proof import bundle
from regreen_proof.summary import summarise
from regreen_store import ledger
from regreen_store.dispatch import Turn
from regreen_store.proof_tables import BundleRow
from regreen_store.store import Store

_REPLACE = update(BundleRow).where(BundleRow.incident == bindparam("of"))


@dataclass(frozen=True)
class Notary:
    key: Ed25519PrivateKey

    def __call__(self, event: SealDue, turn: Turn) -> None:
        with turn.store.reading() as session:
            read = cache(partial(ledger.links, session))
            if not read(event.incident):  # Retention has removed it.
                return
            made = bundle.make(event.incident, read, turn.store.blob)
        row = {"head": made.head, "packed": zlib.compress(bundle.sign(made, self.key), 1)}
        with turn.finish() as transaction:
            if not transaction.insert_new(BundleRow, incident=event.incident, **row):
                transaction.session.connection().execute(_REPLACE, {"of": event.incident, **row})


def read_evidence(store: Store, incident: str) -> tuple[list[Entry], str | None]:
    """The incident's entries with those that it rests on, and its chain's head."""
    with store.reading() as session:
        read = cache(partial(ledger.links, session))
        return with_evidence(incident, read), next((digest for _, digest in reversed(read(incident))), None)


def evidence_note(entries: Sequence[Entry], head: str | None, incident: str, page: str) -> str:
    """For a pull request. With the head on the forge, nobody can quietly shorten or rewrite the chain."""
    summary = summarise(entries)
    runs = sum(2 * proof.times for proof in summary.runs)
    in_full = f" [The console]({page}) shows every step." if page else ""
    return (
        f"<sub>Evidence so far: {len(summary.timeline)} steps and {runs} runs of the check, "
        f"{'proven' if summary.proven else 'not proven'} by Regreen's own runner. Chain head `{head}`. "
        f"`regreen proof {incident}` gives the signed bundle.{in_full}</sub>"
    )
