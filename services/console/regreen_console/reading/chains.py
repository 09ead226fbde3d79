"""An incident's evidence: every step in it, and whether it is as it was written."""

import zlib
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from functools import cache, partial
from typing import Any

from pydantic_core import from_json
from sqlalchemy import select
from sqlalchemy.orm import Session

from regreen_console.reading.paging import typed
from regreen_console.refusals import Missing
from regreen_events.chains import BrokenChain, Links, with_evidence
from regreen_events.value import Value
from regreen_proof.summary import summarise
from regreen_store.ledger import INSTALLATION, links
from regreen_store.proof_tables import BundleRow, ExpiryRow
from regreen_store.store import Store
from regreen_store.tables import IncidentRow, LedgerRow

_CHAINS_A_QUERY = 1000
_TELLING = (
    *("action", "state", "status", "what", "description", "branch", "model", "outcome"),
    *("doubt", "reason", "url", "by"),
)


class Step(Value):
    at: datetime
    actor: str
    kind: str
    gist: str
    hash: str
    data: dict[str, Any]


class Chain(Value):
    """Every hash is computed again for each reading."""

    intact: bool
    problem: str | None = None
    head: str | None = None
    signed_head: str | None = None
    """The head in the latest proof bundle. It lags while the incident is at work."""
    patch: str | None = None
    """The SHA-256 of the patch that `proven` is about."""
    proven: bool = False
    completeness: int = 0
    """The percentage of the steps that such an incident should have on record."""
    missing: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    prompts: tuple[str, ...] = ()


class Timeline(Value):
    chain: Chain
    steps: tuple[Step, ...]
    """The oldest first. A broken chain gives none."""


def timeline(store: Store, incident: str) -> Timeline:
    with store.reading() as session:
        found = timeline_in(session, typed(incident))
        if found.chain.intact and not found.steps and typed(incident) != INSTALLATION:
            raise no_incident(session, typed(incident))
        return found


def timeline_in(session: Session, incident: str) -> Timeline:
    # Read before the chain, which can then only be longer.
    signed = session.scalar(select(BundleRow.head).filter_by(incident=incident))
    own = links(session, incident)
    of_runs = cache(partial(_chains_named_in, session, own))
    try:
        entries = with_evidence(incident, lambda chain: own if chain == incident else tuple(of_runs()[chain]))
        if signed and signed not in {digest for _, digest in own}:
            raise BrokenChain(f"{incident} lacks the entry that its signed bundle ends with")
    except BrokenChain as error:
        return Timeline(chain=Chain(intact=False, problem=str(error), signed_head=signed), steps=())
    facts = summarise(entries).model_dump(include={"patch", "proven", "completeness", "missing", "rules", "prompts"})
    steps = (
        Step(
            at=datetime.fromisoformat(one.at),
            actor=one.actor,
            kind=one.kind,
            gist=_gist(one.kind, one.data),
            hash=one.hash,
            data=one.data,
        )
        for one in sorted(entries, key=lambda entry: entry.at)
    )
    chain = Chain(intact=True, head=own[-1][1] if own else None, signed_head=signed, **facts)
    return Timeline(chain=chain, steps=tuple(steps))


def _chains_named_in(session: Session, own: Links) -> dict[str, list[tuple[str, str]]]:
    """In a few queries, since an incident that stays red rests on hundreds of runs."""
    facts = (from_json(text)["data"] for text, _ in own if '"evidence":' in text)
    names = list({data["evidence"]["chain"] for data in facts if "evidence" in data})
    query = select(LedgerRow.chain, LedgerRow.entry, LedgerRow.hash).order_by(LedgerRow.chain, LedgerRow.position)
    chains = defaultdict(list)
    for start in range(0, len(names), _CHAINS_A_QUERY):
        some = query.where(LedgerRow.chain.in_(names[start : start + _CHAINS_A_QUERY]))
        for chain, text, digest in session.connection().execute(some):
            chains[chain].append((text, digest))
    return chains


def bundle(store: Store, incident: str) -> str:
    """The signed DSSE envelope, in JSON. Only the operator service makes one."""
    incident = typed(incident)
    with store.reading() as session:
        if row := session.get(BundleRow, incident):
            return zlib.decompress(row.packed).decode()
        if session.get(IncidentRow, incident):
            raise Missing(f"there is no bundle of {incident} yet: one is signed when the incident comes to rest")
        raise no_incident(session, incident)


def no_incident(session: Session, incident: str) -> Missing:
    if expiry := session.get(ExpiryRow, incident):
        return Missing(f"retention removed {incident} on {expiry.at:%Y-%m-%d}; its chain's head was {expiry.head}")
    return Missing(f"there is no incident {incident}")


def _gist(kind: str, data: Mapping[str, Any]) -> str:
    match kind, data:
        case "diagnosed", {"causes": [first, *_]}:
            return f"{first['category']}: {first['summary']}"
        case "planned", {"steps": steps}:
            return ", ".join(step["step"] for step in steps)
        case "checked", {"after": after, "doubt": doubt}:
            return f"{after['check']['command']}: {doubt or 'failed before the change, passed after it'}"
        case "fixer ran", {"run": {"check": {"command": str(command)}}}:
            return command
        case "voted", {"verdict": {"reason": str(reason)}}:
            return reason
        case "plan finished", {"stop": {"reason": str(reason)}}:
            return reason
        case "run failed" | "run passed", {"commit": commit}:
            return f"at {commit[:8]}"
        case "paused" | "resumed" | "replayed", {"what": what, "by": by}:
            return f"{what}, by {by}"
        case "approval", {"action": action, "commit": commit, "state": state, "reason": reason}:
            decided = f", decided by {data['decided_by']}" if data["decided_by"] else ""
            told = f"{action} at {commit[:8]} is {state} (asked by {data['requested_by']}{decided})"
            return f"{told}: {reason}" if reason else told
        case "steered", {"by": by, "steering": steering, "reason": refusal}:
            said = (steering.get(name) for name in ("reason", "cause", "hint", "description"))
            return ": ".join(filter(None, (f"{steering['order']}, by {by}", *said, refusal)))
    return "; ".join(data[name] for name in _TELLING if data.get(name) and isinstance(data[name], str))
