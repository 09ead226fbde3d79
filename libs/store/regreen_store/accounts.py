"""The accounts that the operator writes as. The other services' tokens may belong to another."""

from sqlalchemy.orm import Session

from regreen_events.forge import Repo
from regreen_events.threads import Happening, Thread
from regreen_store.tables import OnceRow
from regreen_store.transaction import Transaction


def note_account(transaction: Transaction, host: str, login: str) -> None:
    transaction.first_time(_key(host, login))


def is_our_account(session: Session, host: str, login: str) -> bool:
    return session.get(OnceRow, _key(host, login)) is not None


def note_deed(transaction: Transaction, repo: Repo, thread: Thread, what: Happening, label: str = "") -> None:
    """Before we label or close another's thread. The account may be a maintainer's, who does such things too."""
    transaction.first_time(_deed(repo, thread, what, label))


def is_our_deed(session: Session, repo: Repo, thread: Thread, what: Happening, label: str = "") -> bool:
    return session.get(OnceRow, _deed(repo, thread, what, label)) is not None


def _deed(repo: Repo, thread: Thread, what: Happening, label: str) -> str:
    return f"deed:{repo.key}:{thread.kind}:{thread.number}:{what}:{label.strip().casefold()}"


def _key(host: str, login: str) -> str:
    return f"account:{host}:{login.lower()}"
