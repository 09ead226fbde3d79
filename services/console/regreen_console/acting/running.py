"""Stop and restart the writes to forges, and hand dead letters back."""

import logging
from collections.abc import Sequence

from sqlalchemy import select, union

from regreen_config.globs import matches_repository
from regreen_console.access.callers import Caller
from regreen_console.acting.means import Means, Receipt
from regreen_console.refusals import Missing
from regreen_store import brakes, ledger
from regreen_store.outbox import SqlOutbox
from regreen_store.tables import RepositoryRow, RunRow
from regreen_store.transaction import Transaction

log = logging.getLogger(__name__)


def pause(means: Means, caller: Caller, glob: str = "*") -> Receipt:
    glob = means.name(glob, "glob")
    with means.writing(caller) as transaction:
        brakes.pause(transaction, glob)
        _record(transaction, caller, "paused", glob)
    with means.store.reading() as session:
        known = list(session.scalars(union(select(RepositoryRow.key), select(RunRow.repo))))
    message = f"Writes to {'all repositories' if glob == '*' else glob} are paused until `regreen resume`."
    if known and not any(matches_repository(key, [glob]) for key in known):
        message += f" That matches none of the repositories seen so far, whose names are like {min(known)}."
    return Receipt(message)


def resume(means: Means, caller: Caller, glob: str | None = None) -> Receipt:
    """One pause, as it was given, or all of them."""
    glob = None if glob is None else means.name(glob, "glob")
    with means.writing(caller) as transaction:
        lifted = brakes.resume(transaction, glob)
        for one in lifted:
            _record(transaction, caller, "resumed", one)
        left = brakes.pauses(transaction.session)
    still = f" Still paused: {', '.join(left)}." if left else ""
    if glob and not lifted:
        raise Missing(f"there is no pause named {glob}.{still}")
    return Receipt((f"Resumed: {', '.join(lifted)}." if lifted else "Nothing was paused.") + still)


def replay(means: Means, caller: Caller, ids: Sequence[str] | None) -> Receipt:
    """These dead letters, or all of them."""
    caller.require_operator()
    outbox = SqlOutbox(means.store)
    dead = [letter.id for letter in outbox.dead_letters()]
    wanted = dead if ids is None else ids
    if unknown := set(wanted).difference(dead):
        raise Missing(f"{means.name(min(unknown), 'id')} is no dead letter")
    if wanted:
        with means.writing(caller) as transaction:
            _record(transaction, caller, "replayed", ", ".join(wanted))
    return Receipt(f"Replayed {sum(map(outbox.replay, wanted))} of {len(dead)} dead letters.")


def _record(transaction: Transaction, caller: Caller, kind: str, what: str) -> None:
    transaction.record(ledger.INSTALLATION, kind, what=what, by=caller.name)
    log.info("%s %s %s", caller.name, kind, what)
