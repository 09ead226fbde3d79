"""On `seal.due`: sign an incident's evidence as it stands."""

import zlib
from dataclasses import dataclass
from functools import partial

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from regreen_events.catalog import SealDue
from regreen_events.chains import with_evidence
from regreen_proof import bundle
from regreen_proof.summary import summarise
from regreen_store import ledger
from regreen_store.dispatch import Turn
from regreen_store.proof_tables import BundleRow
from regreen_store.store import Store


@dataclass(frozen=True)
class Notary:
    key: Ed25519PrivateKey

    def __call__(self, event: SealDue, turn: Turn) -> None:
        with turn.store.reading() as session:
            known, head = session.get(BundleRow, event.incident), ledger.head(session, event.incident)
            if head is None or (known and known.head == head):
                return
            made = bundle.make(event.incident, partial(ledger.links, session), turn.store.blob)
        packed = zlib.compress(bundle.sign(made, self.key), 1)
        with turn.finish() as transaction:
            transaction.session.merge(BundleRow(incident=event.incident, head=made.head, packed=packed))


def evidence_note(store: Store, incident: str, page: str) -> str:
    """For a pull request. With the head on the forge, nobody can quietly shorten or rewrite the chain."""
    with store.reading() as session:
        summary = summarise(with_evidence(incident, partial(ledger.links, session)))
        head = ledger.head(session, incident)
    runs = sum(2 * proof.times for proof in summary.runs)
    in_full = f" [The console]({page}) shows every step." if page else ""
    return (
        f"<sub>Evidence so far: {len(summary.timeline)} steps and {runs} runs of the check, "
        f"{'proven' if summary.proven else 'not proven'} by Regreen's own runner. Chain head `{head}`. "
        f"`regreen proof {incident}` gives the signed bundle.{in_full}</sub>"
    )
