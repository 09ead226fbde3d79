"""The accounts that the operator writes as. The other services' tokens may belong to another."""

from sqlalchemy.orm import Session

from regreen_store.tables import OnceRow
from regreen_store.transaction import Transaction


def note_account(transaction: Transaction, host: str, login: str) -> None:
    transaction.first_time(_key(host, login))


def is_our_account(session: Session, host: str, login: str) -> bool:
    return session.get(OnceRow, _key(host, login)) is not None


def _key(host: str, login: str) -> str:
    return f"account:{host}:{login.lower()}"
