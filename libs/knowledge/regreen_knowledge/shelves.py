"""Whose cases a search may see. One repository's never show for another unless the settings share them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session, aliased

from regreen_config.globs import matches_repository
from regreen_config.knowledge import Sharing
from regreen_events.forge import LOCAL
from regreen_store.case_tables import ShelfRow

_ALL = select(ShelfRow.id, ShelfRow.repo, ShelfRow.entries).where(ShelfRow.entries > 0)
_TOTAL = select(func.sum(aliased(ShelfRow).entries)).scalar_subquery()
_OWN = select(ShelfRow.id, ShelfRow.entries, _TOTAL).filter_by(repo=bindparam("repo"))
_matches = lru_cache(maxsize=2**16)(matches_repository)


@dataclass(frozen=True)
class Scope:
    shelves: tuple[int, ...]
    entries: int
    all_entries: int
    """Of every shelf, in the scope or not."""

    @property
    def is_everything(self) -> bool:
        return self.entries == self.all_entries


def shelf_name(repo: str) -> str:
    """Forges ignore the letter case of a path, and file systems may not."""
    return repo if repo.startswith(f"{LOCAL}:") else repo.lower()


def shelf_term(shelf: int) -> str:
    """It stands among each entry's terms, so that the full-text index can skip other shelves. No text gives it."""
    return f"_{shelf}"


def seen_by(session: Session, repo: str, rules: Sequence[Sharing]) -> Scope:
    globs = [glob for rule in rules if matches_repository(repo, rule.shown_to) for glob in rule.cases_of]
    if globs:
        return _scope(session, shelf_name(repo), tuple(globs))
    own = session.connection().execute(_OWN, {"repo": shelf_name(repo)}).first()
    return Scope((own[0],), own[1], int(own[2])) if own else Scope((), 0, 0)


def matching(session: Session, glob: str) -> Scope:
    return _scope(session, None, (glob,))


def _scope(session: Session, own: str | None, globs: tuple[str, ...]) -> Scope:
    rows = session.connection().execute(_ALL).all()
    sizes = {shelf: size for shelf, repo, size in rows if repo == own or _matches(repo, globs)}
    return Scope(tuple(sizes), sum(sizes.values()), sum(size for _, _, size in rows))
